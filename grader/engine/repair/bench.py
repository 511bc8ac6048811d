"""Run edited versions of a student's program where it is graded, within a counted budget."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice

from grader.engine.harness import Harness
from grader.engine.repair.evidence import lines_run
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.trial import Case, Trial
from grader.sandbox.runner import Call, StatementSource, TimeBudget, Variant

Texts = Mapping[Statement, str]  # of the statements that differ from what the student wrote

_LINES_FOR_A_LOAD = 800  # about what it costs to compile a function and report on it
_BY_A_CLOCK = ("timeout", "asleep", "overtime")
_MOST_DEATHS = 2
_MOST_CONFIRMATIONS = 10  # where one that gets as far as the heavy cases counts as three


class Workbench:
    def __init__(
        self,
        harness: Harness,
        statements: Mapping[str, Sequence[Statement]],
        loaded: set[Statement],
    ) -> None:
        """Of the `statements` of each module, only the `loaded` are run for a variant."""
        self.harness = harness
        self._budget = TimeBudget(limits.REPAIR_SECONDS)
        self._job = harness.job([])
        self._statements = statements
        kept = {name: [s for s in each if s in loaded] for name, each in self._statements.items()}
        self._places = {s: (name, at) for name in kept for at, s in enumerate(kept[name])}
        self._modules = {
            name: [StatementSource(self.label(s), 1, s.source) for s in kept[name]] for name in kept
        }
        self.fuel: dict[Case, int] = {}
        self.work = 0  # in lines run
        self._deaths = self._confirmations = 0
        self._timed_out = False

    @property
    def out_of_time(self) -> bool:
        """Whether a clock ended the search, so that a faster machine might find more."""
        return self._budget.is_spent or (self._timed_out and self.broken)

    def label(self, statement: Statement) -> str:
        """In a variant each statement is a file of its own, so no edit moves another's lines."""
        return "{}:{}".format(*self._places[statement])

    def lines_run(self, statement: Statement, surveyed: Sequence[Trial]) -> set[int]:
        label = self.label(statement)
        return {line for trial in surveyed for file, line in lines_run(trial) if file == label}

    @property
    def broken(self) -> bool:
        return self._deaths >= _MOST_DEATHS or self._confirmations >= _MOST_CONFIRMATIONS

    def screen(
        self, versions: Sequence[Texts], cases: Sequence[Case], until: int, survey: bool = False
    ) -> Iterator[list[Trial]]:
        """The trials of each version in turn, while the work done is below `until`."""
        # Most versions meet one small case only, and many never end on it, so that has least room.
        room = 30 if survey else 1 if len(cases) == 1 < len(versions) else 4
        calls = [Call(c.arguments, c.budget, c.steps[1], self._fuel_for(c, room)) for c in cases]
        job = replace(self._job, modules=self._modules, calls=calls, survey=survey)
        waiting = deque(map(self._variant, versions))
        while waiting and self.work < until and not self.broken:
            running = self.harness.runner.run(replace(job, variants=[*waiting]), self._budget)
            with closing(running) as observations:
                while waiting:
                    waiting.popleft()
                    seen = islice(observations, len(cases))
                    trials = [*map(self.harness.exercise.judge, cases, seen)]
                    self.work += _LINES_FOR_A_LOAD + sum(t.seen.lines_run + 100 for t in trials)
                    yield trials
                    died = len(trials) < len(cases) or not all(map(_ended_in_order, trials))
                    self._deaths += died
                    self._timed_out |= any(trial.ended_by(*_BY_A_CLOCK) for trial in trials)
                    if died or self.work >= until:
                        break

    def run(
        self, texts: Texts, cases: Sequence[Case], trace_size: int = 0
    ) -> Generator[Trial, None, None]:
        """Run one version as the exercise is graded."""
        modules = {
            name: [StatementSource(s.file, s.line, texts.get(s, s.source)) for s in statements]
            for name, statements in self._statements.items()
        }
        job = replace(self.harness.job(cases, trace_size), modules=modules)
        with closing(self.harness.runner.run(job, self._budget)) as observations:
            yield from map(self.harness.exercise.judge, cases, observations)

    def confirm(self, texts: Texts, cases: Sequence[Case]) -> list[Trial]:
        """As the exercise is graded, up to the first case that fails."""
        trials = []
        with closing(self.run(texts, cases)) as running:
            for trial in running:
                trials.append(trial)
                if not trial.passed:
                    break
        if trials[-1].ended_by(*_BY_A_CLOCK):
            self._deaths, self._timed_out = self._deaths + 1, True
        self._confirmations += 3 if trials[-1].case.heavy else 1
        return trials

    def _variant(self, texts: Texts) -> Variant:
        return tuple((*self._places[statement], text) for statement, text in texts.items())

    def _fuel_for(self, case: Case, room: int) -> int:
        """Rounded up, as the step budget is, until it gives the right count away no more."""
        usual = 200 + 4 * len(repr(case.arguments)) + 50 * case.steps[1]
        return 1 << min(max(room * usual, self.fuel.get(case, 0)), 200_000).bit_length()


def _ended_in_order(trial: Trial) -> bool:
    return not trial.fault or trial.ended_by("crash")
