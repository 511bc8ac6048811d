"""What every exercise says about itself. A new one needs `id`, `file`, `points` and `draw`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from random import Random
from types import MappingProxyType, ModuleType
from typing import Any, NoReturn

from grader.errors import UserError
from grader.model.answers import WrongType, counted, literal, plain, written
from grader.model.observation import Observation, read_value
from grader.model.picture import Picture
from grader.model.result import Film, Part, WrongStep
from grader.model.trial import Arguments, Case, Cell, Trial, Unusable, budget_for
from grader.sandbox.inside.plain import Flattener
from grader.sandbox.inside.steps import Bench, Steps
from grader.spec import general_mistakes, plain_call, symptoms
from grader.spec.diagnosis import Evidence, Mistake
from grader.spec.driver import Driver
from grader.spec.reference import reference

Keep = Callable[[], bool]
ShowRequest = Mapping[str, Any]  # the options of `gridwalk show` that were given, by name


class TooCostly(Exception):
    """The reference needs more steps on this input than a routine check should spend."""


class Exercise(ABC):
    number = 0  # its place in the course, if it has one
    id: str
    file: str
    lesson = 2  # the lesson that leads up to it
    points: int
    step_points = 0  # how many of the points the step counts earn
    bonus = False
    needs: tuple[str, ...] = ()  # the helpers that the reference may stand in for
    returns = "plain data, as its docstring says"  # the answer's type, in words
    step_is = "a call of `steps.count`"  # what one step is, in words
    hints: tuple[str, ...] = ()
    mistakes: Iterable[Mistake] = ()
    draws: tuple[tuple[object, int], ...] = ((None, 30),)  # how many of each kind the seed gives
    ranked_by = ""  # the measure that a class is ranked by, lowest first
    replay_example = ""  # keyword arguments for the notebook's `replay`, as they are typed
    driver = Driver.of(plain_call)
    solutions: Mapping[str, str] = MappingProxyType({})  # the course's, set when it joins one
    examples: tuple[ShowRequest, ...] = ({},)  # that a handout has a right search for
    # What serves in the place of the solutions. Also set by the course, and read only if needed.
    stand_in: Callable[[], str | None] = staticmethod(lambda: None)  # source that defines `id`
    recorded: Callable[[], str] = staticmethod(lambda: "{}")  # JSON, with right "searches"

    @cached_property
    def reference(self) -> ModuleType:
        """The solved file that this exercise belongs in."""
        return reference(self.solutions, self.file)

    # Making cases. Only these use the reference.

    def lesson_inputs(self) -> Iterable[Arguments]:
        return ()

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        """The same under every seed, and strong enough alone to fail every known mistake."""
        return ()

    @abstractmethod
    def draw(self, rng: Random) -> Arguments | None:
        """One input made from Hypothesis's draws, or None for a useless one."""

    def kind_of(self, case: Case) -> object:
        """Which of `draws` a drawn case counts towards."""
        return None

    def simplify(self, arguments: Arguments, keep: Keep) -> Arguments | None:
        """The input with those pieces left out for which `keep()` is False."""
        return None

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        """Orders inputs from the easiest to read to the hardest."""
        return (len(repr(arguments)),)

    def case(self, arguments: Arguments, most_steps: int) -> Case:
        """What the reference does with this input. Raises TooCostly past `most_steps`."""
        answer, steps = self.solve(arguments, most_steps)
        return Case(arguments, self.read(answer), (steps, steps), budget_for(steps))

    def solve(
        self, arguments: Arguments, most_steps: int, trace: list[Cell] | None = None
    ) -> tuple[Any, int]:
        """The reference's answer and step count. Its steps are added to `trace`."""
        answer, steps = self.run_reference(arguments, most_steps, trace)
        return read_value(answer), steps

    def run_reference(
        self, arguments: Arguments, most_steps: int, trace: list[Cell] | None
    ) -> tuple[Any, int]:
        """As `solve`, with the answer in the form in which it is sent and stored."""

        def too_costly() -> NoReturn:
            raise TooCostly

        recorded = ([], 0) if trace is None else (trace, most_steps)
        steps = Steps(most_steps, *recorded, heartbeat=lambda: None, overrun=too_costly)
        bench = Bench(steps, {}, vars(self.reference), False, bool(self.step_points))
        answer = self.driver.drive(bench.namespace[self.id], bench, *arguments)
        return Flattener(most_steps).flatten(answer), steps.total

    # Judging.

    def read(self, answer: Any) -> Any:
        """The one form that all equally good answers share. Raises WrongType."""
        return plain(answer)

    def misbehaved(self, seen: Observation) -> bool:
        """Whether the driver noted something that spoils a right answer."""
        return False

    def judge(self, case: Case, seen: Observation) -> Trial:
        if seen.fault:
            return Trial(case, seen, Unusable(), right_answer=False, right_steps=False)
        try:
            answer = self.read(seen.answer)
        except WrongType:
            answer = Unusable()
        right_answer = answer == case.answer and not self.misbehaved(seen)
        right_steps = not self.step_points or case.steps[0] <= seen.steps <= case.steps[1]
        return Trial(case, seen, answer, right_answer, right_steps)

    def parts(self, trials: Sequence[Trial]) -> list[Part]:
        """The scored parts, each all or nothing."""
        stakes = [
            ("answers", self.points - self.step_points, all(t.right_answer for t in trials)),
            ("steps", self.step_points, all(t.right_steps for t in trials)),
        ]
        return [Part(name, worth if won else 0, worth) for name, worth, won in stakes if worth]

    def at_stake(self, trials: Sequence[Trial]) -> bool:
        """Whether any points can still be earned after these trials."""
        return any(part.score for part in self.parts(trials))

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        """Numbers of the student's own that are worth showing."""
        return {}

    def remark(self, trials: Sequence[Trial]) -> str:
        """What to say when no case fails."""
        return ""

    def notes(self, trials: Sequence[Trial]) -> Iterable[str]:
        """What was read generously in these answers. It costs no points."""
        if any(type(t.expected) is bool and type(t.raw) is int and t.right_answer for t in trials):
            yield f"{self.id} returns 1 or 0, which was read as True or False."

    # Explaining.

    @property
    def all_mistakes(self) -> list[Mistake]:
        return [*general_mistakes.FIRST, *self.mistakes, *general_mistakes.LAST]

    def diagnose(self, evidence: Evidence) -> tuple[Mistake | None, Trial | None]:
        """The first mistake whose rule applies, and the trial that the rule points at, if any."""
        for mistake in self.all_mistakes:
            if found := mistake.applies(evidence):
                return mistake, found if isinstance(found, Trial) else None
        return None, None

    def proven_mistake(self, named: str | None, edits: tuple[str, ...]) -> Mistake | None:
        """The mistake that a mend by these kinds of edit shows, given what the rules `named`."""
        return next(
            (m for m in self.mistakes if edits == (m.edit,) and named in m.instead_of), None
        )

    def symptoms(self, trial: Trial) -> Iterable[str]:
        """How a wrong answer of the right type is wrong, for when no rule applies: "it ..."."""
        return symptoms.of_answer(trial.answer, trial.expected)

    def complaint(self, trial: Trial) -> str:
        """What is wrong with an answer that has the right type."""
        theirs, right, place = trial.answer, trial.expected, ""
        # Long answers are cut short when they are written, and may then look the same.
        while written(theirs) == written(right) and isinstance(theirs, tuple):
            if len(theirs) != len(right):
                return f"The answer{place} has {counted(len(theirs), 'item')}, not {len(right)}."
            at = next((n for n, item in enumerate(theirs) if item != right[n]), None)
            if at is None:
                break
            theirs, right, place = theirs[at], right[at], f"{place}[{at}]"
        return f"The answer{place} is {written(theirs)}, but it should be {written(right)}."

    def pictures(self, trial: Trial) -> list[Picture]:
        """The input, and the student's answer or search on it. The trial may have faulted."""
        return []

    def film(self, arguments: Arguments, trace: Sequence[Cell], answer: Any) -> Film | None:
        """The steps of a search, ready to replay."""
        return None

    @property
    def replayable(self) -> bool:
        """Whether it has both an example to show and a film to make of it."""
        try:
            self.input_to_show({})
        except UserError:
            return False
        return type(self).film is not Exercise.film

    def read_request(self, typed: ShowRequest) -> ShowRequest:
        """The keyword arguments of the notebook's `replay`, checked. Raises UserError."""
        return typed

    def request_to_edit(self) -> ShowRequest:
        """What the site's drawing board starts from, as typed: a `maze`, or a `board` and so on."""
        return {}

    def input_to_show(self, request: ShowRequest) -> Arguments:
        """What `gridwalk show` runs: the input asked for, with an example's parts for the rest."""
        raise UserError(f"{self.id} is not a search, so there is nothing to replay.")

    def wrong_step(self, trial: Trial) -> WrongStep | None:
        """Where the replay jumps to. The case may have no expected answer. Raises TooCostly."""
        return None

    def first_wrong_step(self, trial: Trial) -> str:
        wrong = self.wrong_step(trial)
        return wrong.why if wrong else ""

    def as_list(self, trial: Trial, call: str) -> str:
        """A generator prints as nothing useful, while None cannot be made a list."""
        return call if trial.seen.types[0] in ("list", "NoneType") else f"list({call})"

    def call(self, trial: Trial) -> list[str]:
        """Lines of Python that make the call. The last is an expression: the answer."""
        words = [*map(literal, trial.arguments)]
        if self.step_points:
            words.append("steps")
        return [f"{self.id}({', '.join(words)})"]

    def after_call(self, trial: Trial) -> list[str]:
        """Lines of Python that show what the call did, besides answering."""
        return []
