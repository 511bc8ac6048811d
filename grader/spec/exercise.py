"""What an exercise says about itself. A new one needs `id`, `file`, `points` and some inputs."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from types import ModuleType
from typing import Any, NoReturn

from grader.errors import UserError, authors_error
from grader.model.answers import WrongType, difference, plain, written
from grader.model.observation import Observation, read_value
from grader.model.picture import Picture
from grader.model.result import Part
from grader.model.trial import Arguments, Case, Trial, Unusable, budget_for
from grader.sandbox.inside.plain import Flattener, fresh
from grader.sandbox.inside.steps import Bench, Steps
from grader.spec import symptoms
from grader.spec.driver import Driver
from grader.spec.mistakes import Mistake
from grader.spec.reference import Reference
from grader.spec.replay import Replay

Keep = Callable[[], bool]
_LAZY_TYPES = ("generator", "map", "filter", "zip", "chain", "list_iterator", "reversed")


class TooCostly(Exception):
    """The reference needs more steps on this input than a routine check should spend."""


class Exercise:
    id: str
    file: str
    points: int
    step_points = 0  # how many of the points the step counts earn
    bonus = False
    needs: tuple[str, ...] = ()  # the helpers that the reference may stand in for
    returns = ""  # the answer's type, in words
    step_is = "a call of `steps.count`"  # what one step is, in words
    hints: tuple[str, ...] = ()
    mistakes: Iterable[Mistake] = ()
    draws: tuple[tuple[object, int], ...] = ((None, 30),)  # how many of each kind the seed gives
    ranked_by = ""  # the measure that a class is ranked by, lowest first
    driver = Driver()
    replay: Replay | None = None  # how its search is drawn, step by step

    # These are set when the exercise joins a course.
    number = 0
    lesson = 0  # the number of the lesson that leads up to it, or 0 if none does
    solutions: Reference | None = None  # a handout has none
    recorded: Callable[[], str] = staticmethod(lambda: "{}")  # JSON, with right "searches"

    @property
    def reference(self) -> ModuleType:
        """The solved file that this exercise belongs in."""
        if self.solutions is None:
            raise UserError("this also runs in the handout, so it cannot use `self.reference`")
        return self.solutions.module(self.file)

    def stand_in(self) -> str | None:
        """Return source that defines `id`, to serve other exercises. Students can read it."""
        return None

    # Making cases. Only these use the reference.

    def lesson_inputs(self) -> Iterable[Arguments]:
        """Return the inputs that the lesson speaks of. They may take many more steps."""
        return ()

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        """Return the inputs that are tried under every seed, such as the edge cases."""
        return ()

    def draw(self, rng: Random) -> Arguments | None:
        """Return one input that is made with `rng` alone, or None for a useless one."""
        return None

    def kind_of(self, case: Case) -> object:
        """Return the kind in `draws` that a drawn case counts towards."""
        return None

    def simplify(self, arguments: Arguments, keep: Keep) -> Arguments | None:
        """Return the input without those pieces for which `keep()` is False."""
        return None

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        """Return a key that sorts inputs from the easiest to read to the hardest."""
        return (len(repr(arguments)),)

    def step_range(self, arguments: Arguments, steps: int) -> tuple[int, int]:
        """Return the fewest and the most steps that are right, given the solution's count."""
        return steps, steps

    def case(self, arguments: Arguments, most_steps: int) -> Case:
        """Work out what is right for this input. Raises TooCostly past `most_steps`."""
        solved = self.solve(arguments, most_steps)
        fewest, most = self.step_range(fresh(arguments), solved.steps)
        answer = self.read(solved.answer)
        return Case(arguments, answer, (fewest, most), budget_for(most), sent=solved.sent)

    def solve(
        self, arguments: Arguments, most_steps: int, trace: list[Any] | None = None
    ) -> Observation:
        """Run the solution, and add its steps to `trace`. Raises TooCostly past `most_steps`."""

        def too_costly() -> NoReturn:
            raise TooCostly

        recorded = ([], 0) if trace is None else (trace, most_steps)
        steps = Steps(most_steps, *recorded, heartbeat=lambda: None, overrun=too_costly)
        bench = Bench(steps, {}, vars(self.reference), False, bool(self.step_points))
        answer = self.driver.drive(bench.namespace[self.id], bench, *fresh(arguments))
        sent = Flattener(most_steps).flatten(answer)
        return Observation(read_value(sent), steps.total, sent=sent)

    # Judging.

    def read(self, answer: Any) -> Any:
        """Return the one form that all equally good answers share. Raises WrongType."""
        return plain(answer)

    def accepts(self, arguments: Arguments, answer: Any, expected: Any) -> bool:
        """Return whether `answer` is right. It and the solution's have both been through `read`."""
        return bool(answer == expected)

    def judge(self, case: Case, seen: Observation) -> Trial:
        if seen.fault:
            return Trial(case, seen, Unusable(), right_answer=False, right_steps=False)
        right_steps = not self.step_points or case.steps[0] <= seen.steps <= case.steps[1]
        try:
            answer = self.read(seen.answer)
            right_answer = bool(self.accepts(fresh(case.arguments), answer, case.answer))
        except WrongType:
            return Trial(case, seen, Unusable(), False, right_steps)
        except Exception as error:  # no author foresees every answer that a student may give
            return Trial(case, seen, Unusable(), False, right_steps, authors_error(error))
        return Trial(case, seen, answer, right_answer, right_steps)

    def parts(self, trials: Sequence[Trial]) -> list[Part]:
        """Return the scored parts, each of which is all or nothing."""
        stakes = [
            ("answers", self.points - self.step_points, all(t.right_answer for t in trials)),
            ("steps", self.step_points, all(t.right_steps for t in trials)),
        ]
        return [Part(name, worth if won else 0, worth) for name, worth, won in stakes if worth]

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        """Return numbers of the student's own, for headlines and for ranking a class."""
        return {}

    def remark(self, trials: Sequence[Trial]) -> str:
        """Return what to say when no case fails."""
        return ""

    def notes(self, trials: Sequence[Trial]) -> Iterable[str]:
        """Say what was read generously in these answers. It costs no points."""
        if any(type(t.expected) is bool and type(t.raw) is int and t.right_answer for t in trials):
            yield f"{self.id} returns 1 or 0, which was read as True or False."

    # Explaining.

    def symptoms(self, trial: Trial) -> Iterable[str]:
        """Complete "it ..." for a wrong answer of the right type, for when no rule applies."""
        if type(self).accepts is not Exercise.accepts:  # then `expected` is one answer of many
            return ()
        return symptoms.of_answer(trial.answer, trial.expected)

    def complaint(self, trial: Trial) -> str:
        """Say what is wrong with an answer that has the right type."""
        theirs, right = trial.seen.returned, trial.case.returned
        if type(self).accepts is Exercise.accepts:
            return difference(theirs, right)
        return (
            f"The answer is {written(theirs)}, which is not right. One that is: {written(right)}."
        )

    def pictures(self, trial: Trial) -> list[Picture]:
        """Draw the input, and the student's answer or search on it. The call may have crashed."""
        return []

    def call(self, trial: Trial) -> list[str]:
        """Return lines of Python that make the graded call. The last is the answer's expression."""
        *setup, call = self.driver.call(self.id, trial.arguments, bool(self.step_points))
        # A call that did not end may be of a generator, which fails only once it is read.
        may_be_lazy = trial.fault and type(trial.case.returned) is list
        is_lazy = may_be_lazy or trial.seen.types[0] in _LAZY_TYPES
        return [*setup, f"list({call})" if is_lazy else call]

    def after_call(self, trial: Trial) -> list[str]:
        """Return lines of Python that show what the call did, besides answering."""
        return []
