"""Choose the one edit to tell of, where a program needs more than two."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.engine.explain import TRACE_SIZE, symptoms
from grader.engine.repair.bench import Workbench
from grader.engine.repair.candidates import Candidate, with_only
from grader.engine.repair.evidence import gains, was_stopped
from grader.engine.repair.search import Search
from grader.model import limits
from grader.model.result import Effect
from grader.model.trial import Trial
from grader.spec.mistakes import Evidence, Mistake

_MOST_TRIED = 16
_FURTHEST_EDIT = 2.5  # with no whole repair to vouch for it
# A line that raises one of these is wrong on any input, and not only at an edge.
_PLAIN_ERRORS = ("NameError", "UnboundLocalError", "AttributeError", "TypeError")
# Edits of these kinds can keep any line from running.
_AVOIDING = ("needless", "extra", "condition", "place", "indent", "exit", "goes-on")


@dataclass(frozen=True)
class Failure:
    """What the student was told, which a first step has to answer."""

    trials: Sequence[Trial]  # of the graded run: the light ones that pass, and a spread of the rest
    first: Trial
    is_shown: bool  # False where the example is a smaller input like it
    mistake: Mistake | None


def first_step(
    search: Search, repair: Candidate | None, failure: Failure, bench: Workbench
) -> tuple[Candidate, Effect] | None:
    """Return an edit that removes the named cause and breaks no case, or one of a whole repair."""
    if repair:
        steps = [step for change in repair.changes if (step := with_only([change]))]
        steps.sort(key=lambda step: step.cost)
    else:
        steps = [c for c in search.beginnings if c.cost <= _FURTHEST_EDIT][:_MOST_TRIED]
    cases, at = [t.case for t in failure.trials], failure.trials.index(failure.first)
    until = bench.work + limits.REPAIR_LINES
    before = search.survey(Candidate({}), cases) if steps else []
    for step in steps if len(before) == len(cases) else ():
        after = next(bench.screen([step.texts], cases, until), [])
        pairs = zip(failure.trials, after, strict=False)
        if len(after) < len(cases) or any(was.passed and not now.passed for was, now in pairs):
            continue
        is_sound = repair or (
            _is_better(step, failure, before, after) and not search.leaves_dead_code(step)
        )
        if is_sound and _cause_is_gone(step, failure, after, bench):
            return step, "example" if failure.is_shown and after[at].passed else "cause"
    if repair:
        return steps[0] if steps else Candidate({}).then(repair.changes[0], 0), "part"
    return None


def _is_better(
    step: Candidate, failure: Failure, before: Sequence[Trial], after: Sequence[Trial]
) -> bool:
    """Any edit can upset a rule or dodge a crash, so it also has to be right for the failures."""
    changes, at = gains(before, after), failure.trials.index(failure.first)
    is_plain = failure.first.raised(*_PLAIN_ERRORS)
    if is_plain and step.changes[0].edit.kind not in _AVOIDING:
        return changes[at] > 0
    helped = [gain >= 0.25 and not now.fault for gain, now in zip(changes, after, strict=True)]
    alike = [
        yes for yes, was in zip(helped, before, strict=True) if _sign(was) == _sign(before[at])
    ]
    return (
        (after[at].passed if step.changes[0].edit.kind in _AVOIDING else helped[at])
        and 4 * sum(alike) >= len(alike)
        and 3 * sum(gain < -0.1 for gain in changes) <= sum(helped)
    )


def _sign(trial: Trial) -> object:
    return trial.fault and trial.fault.text, trial.usable, trial.right_answer, trial.right_steps


def _cause_is_gone(
    step: Candidate, failure: Failure, after: Sequence[Trial], bench: Workbench
) -> bool:
    first, exercise = failure.first, bench.harness.exercise
    fault, now = first.fault, after[failure.trials.index(first)]
    if fault and fault.kind != "crash":
        return not any(was_stopped(t) or t.raised("RecursionError") for t in after)
    is_plain = first.raised(*_PLAIN_ERRORS)
    if now.passed and not is_plain and (fault or not failure.mistake):
        return True  # what was told is of the example alone
    if fault:  # the same error further on is another crash
        ((statement, before, edit),) = step.changes
        moved = edit.text.count("\n") - before.count("\n")
        places = {(file, line + by) for file, line, _ in fault.frames[-1:] for by in (0, moved)}
        places.add((statement.file, statement.line + edit.line - 1))
        suspects = [t.case for t in (after if is_plain else [now]) if t.raised(fault.text)][:4]
        again = [t.fault for t in bench.run(step.texts, suspects) if t.fault] if suspects else []
        return not any(frame[:2] in places for each in again for frame in each.frames[-1:])
    if not failure.mistake:
        left = {symptom for trial in after for symptom in symptoms(exercise, trial)}
        return not now.fault and not left.issuperset(symptoms(exercise, first))
    ending = [trial.case for trial in after if not was_stopped(trial)]
    trials = [*bench.run(step.texts, ending, TRACE_SIZE)]
    return not failure.mistake.applies(Evidence(trials, [t for t in trials if not t.passed]))
