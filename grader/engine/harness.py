"""Run one function of a student's program on cases, under one reading of its files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from grader.intake.program import Program
from grader.intake.scratch_code import in_working_order
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.trial import Case, Trial
from grader.sandbox.runner import Call, Job, Runner, StandIn, StatementSource, TimeBudget
from grader.spec.exercise import Exercise


@dataclass(frozen=True)
class Harness:
    exercise: Exercise
    program: Program
    runner: Runner
    budget: TimeBudget
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)
    unneeded: frozenset[Statement] = frozenset()  # not run, since nothing seems to rely on them
    in_the_way: frozenset[Statement] = frozenset()  # not run, though something does
    whole_file: bool = False  # the unneeded are run after all, and no statement is moved

    def afresh(self) -> "Harness":
        """Return the same harness with none of its time spent."""
        return replace(self, budget=TimeBudget(self.budget.seconds))

    def statements(self) -> dict[str, list[Statement]]:
        """Return the statements that are run of each module, in order."""
        skipped = self.in_the_way if self.whole_file else self.in_the_way | self.unneeded
        kept = {
            name: [statement for statement in statements if statement not in skipped]
            for name, statements in self.program.statements.items()
        }
        if self.whole_file:
            return kept
        return {name: in_working_order(self.program, each) for name, each in kept.items()}

    def job(self, cases: Sequence[Case], trace_size: int = 0) -> Job:
        return Job(
            {
                name: [StatementSource(s.file, s.line, s.source) for s in statements]
                for name, statements in self.statements().items()
            },
            self.program.imports.main,
            self.exercise.id,
            self.exercise.driver.source,
            [Call(case.arguments, case.budget, case.steps[1]) for case in cases],
            bool(self.exercise.step_points),
            self.program.imports.meanings,
            list(self.program.exercises),
            self.stand_ins,
            trace_size,
            limits.WHOLE_FILE_SECONDS if self.whole_file else limits.LOADING_SECONDS,
        )

    def trials(self, cases: Sequence[Case], trace_size: int = 0) -> Iterator[Trial]:
        """Run the cases in one fresh process. The trials end early if that process does."""
        with closing(self.runner.run(self.job(cases, trace_size), self.budget)) as observations:
            for case, seen in zip(cases, observations, strict=False):
                yield self.exercise.judge(case, seen)

    def graded(self, cases: Sequence[Case]) -> list[Trial]:
        """Run every light case, which diagnosis needs, and the heavy ones while they matter."""
        trials: list[Trial] = []
        for trial in self.trials(cases):
            trials.append(trial)
            heavy_next = len(trials) < len(cases) and cases[len(trials)].heavy
            if heavy_next and not self._at_stake(trials):
                break
        return trials

    def _at_stake(self, trials: Sequence[Trial]) -> bool:
        """Return whether any points can still be earned after these trials."""
        return all(t.passed for t in trials) or any(p.score for p in self.exercise.parts(trials))
