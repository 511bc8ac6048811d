"""Try one exercise of one program on cases, with some of its helpers stood in for."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from grader.intake.salvage import Statement
from grader.model.trial import Case, Trial
from grader.sandbox.program import Call, Job, Program, StandIn
from grader.spec.exercise import Exercise


@dataclass(frozen=True)
class Attempt:
    exercise: Exercise
    program: Program
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)
    with_demos: bool = False
    without: Collection[Statement] = ()  # top-level statements that are not run

    def trials(self, cases: Sequence[Case], trace_size: int = 0) -> Iterator[Trial]:
        """All in one fresh process, as far as it lives."""
        calls = [Call(case.arguments, case.budget, case.steps[1]) for case in cases]
        job = Job(
            self.exercise.id,
            self.exercise.driver.source,
            bool(self.exercise.step_points),
            calls,
            self.stand_ins,
            trace_size,
            self.with_demos,
            self.without,
        )
        with closing(self.program.run(job)) as observations:
            for case, seen in zip(cases, observations, strict=False):
                yield self.exercise.judge(case, seen)

    def graded(self, cases: Sequence[Case]) -> list[Trial]:
        """The light cases always, since diagnosis needs them; the heavy ones while they matter."""
        trials: list[Trial] = []
        for trial in self.trials(cases):
            trials.append(trial)
            heavy_next = len(trials) < len(cases) and cases[len(trials)].heavy
            if heavy_next and not self.exercise.at_stake(trials):
                break
        return trials
