"""Choose the one edit to tell of, where a program needs more than two."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.engine.explain import TRACE_SIZE
from grader.engine.repair.bench import Workbench
from grader.engine.repair.candidates import Candidate, with_only
from grader.engine.repair.evidence import was_stopped
from grader.engine.repair.search import Search
from grader.model import limits
from grader.model.result import Effect
from grader.model.trial import Trial
from grader.spec.mistakes import Evidence, Mistake

_MOST_TRIED = 12
_FURTHEST_EDIT = 2.0  # with no whole repair to vouch for it
# A line that raises one of these is wrong on any input, and not only at an edge.
_PLAIN_ERRORS = ("NameError", "AttributeError", "TypeError")


@dataclass(frozen=True)
class Failure:
    """What the student was told, which a first step has to answer."""

    trials: Sequence[Trial]  # the light ones of the graded run, and the example
    example: Trial | None  # None where the one that is shown is no stored case
    mistake: Mistake | None

    @property
    def first(self) -> Trial:
        return self.example or next(trial for trial in self.trials if not trial.passed)

    def rerun(self, bench: Workbench, step: Candidate) -> list[Trial]:
        cases = [trial.case for trial in self.trials]
        return next(bench.screen([step.texts], cases, bench.work + limits.REPAIR_LINES), [])

    def is_fixed(self, after: Sequence[Trial]) -> bool:
        return any(trial.passed and trial.case is self.first.case for trial in after)

    def is_no_worse(self, after: Sequence[Trial]) -> bool:
        pairs = zip(self.trials, after, strict=False)
        return len(after) == len(self.trials) and all(b.passed for a, b in pairs if a.passed)


def part_of(repair: Candidate, failure: Failure, bench: Workbench) -> tuple[Candidate, Effect]:
    """Return the edit of a long repair that fixes the example, or else its first."""
    steps = [step for change in repair.changes if (step := with_only([change]))]
    for step in steps if failure.example else ():
        after = failure.rerun(bench, step)
        if failure.is_fixed(after) and failure.is_no_worse(after):
            return step, "example"
    return steps[0] if steps else Candidate({}).then(repair.changes[0], 0), "part"


def against_the_cause(
    search: Search, failure: Failure, bench: Workbench
) -> tuple[Candidate, Effect] | None:
    """Return an edit that removes the cause that was named, and breaks no case that passed."""
    if not (failure.mistake or failure.first.fault):
        return None
    for step in [c for c in search.beginnings if c.cost <= _FURTHEST_EDIT][:_MOST_TRIED]:
        after = failure.rerun(bench, step)
        if (
            failure.is_no_worse(after)
            and _is_better(step, failure, after)
            and not search.leaves_dead_code(step)
            and _cause_is_gone(step, failure, after, bench)
        ):
            return step, "example" if failure.example and failure.is_fixed(after) else "cause"
    return None


def _is_better(step: Candidate, failure: Failure, after: Sequence[Trial]) -> bool:
    """Any edit can upset a rule or dodge a crash, so it also has to be right for the failures."""
    first, ((statement, _, edit),) = failure.first, step.changes
    if first.fault and first.raised(*_PLAIN_ERRORS) and edit.kind != "needless":
        place = statement.file, statement.line + edit.line - 1
        if place in [each[:2] for each in (*first.fault.frames[-1:], *first.seen.skipped)]:
            return True
    pairs = zip(failure.trials, after, strict=True)
    alike = [now.passed for was, now in pairs if not was.passed and _sign(was) == _sign(first)]
    return failure.is_fixed(after) and 2 * sum(alike) > len(alike)


def _sign(trial: Trial) -> object:
    return trial.fault and (trial.fault.text, trial.fault.frames[-1:]), trial.usable


def _cause_is_gone(
    step: Candidate, failure: Failure, after: Sequence[Trial], bench: Workbench
) -> bool:
    fault = failure.first.fault
    if fault and fault.kind != "crash":
        return not any(was_stopped(t) or t.raised("RecursionError") for t in after)
    ending = [trial.case for trial in after if not was_stopped(trial)]
    trials = [*bench.run(step.texts, ending, TRACE_SIZE)]
    if fault:  # the same error further on is another crash
        ((statement, before, edit),) = step.changes
        moved = edit.text.count("\n") - before.count("\n")
        places = {(file, line + by) for file, line, _ in fault.frames[-1:] for by in (0, moved)}
        places.add((statement.file, statement.line + edit.line - 1))
        return bool(trials) and not any(
            frame[:2] in places for t in trials if t.fault for frame in t.fault.frames[-1:]
        )
    assert failure.mistake
    return not failure.mistake.applies(Evidence(trials, [t for t in trials if not t.passed]))
