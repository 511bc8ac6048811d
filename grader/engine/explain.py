"""Turn failing trials into one failure, told in full: the input, the cause, and what to try."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.engine.attempt import Attempt
from grader.engine.faults import definition, describe_fault, why_missing
from grader.engine.replay import searches
from grader.model.answers import counted, written
from grader.model.result import Details
from grader.model.trial import Case, Trial
from grader.spec.diagnosis import Evidence

TRACE_SIZE = 3000
_MOST_TRACED = 40
_READABLE_SIZE = 25  # cells: a larger failing input is shrunk
_SLOW_TO_REPEAT = ("timeout", "asleep", "memory", "overtime", "died", "garbled")


class Explanation(NamedTuple):
    summary: str
    mistake: str | None
    details: Details


def explain(attempt: Attempt, trials: Sequence[Trial]) -> Explanation:
    exercise = attempt.exercise
    failing = sorted((t for t in trials if not t.passed), key=lambda trial: trial.right_answer)
    shown = failing[0]
    traced: list[Trial] = []
    if shown.seen.stuck_at:
        summary, details = tell(attempt, shown)
        return Explanation(summary, None, details)
    if not shown.ended_by(*_SLOW_TO_REPEAT):
        others = [t for t in failing[1:] if not t.case.heavy and not t.ended_by(*_SLOW_TO_REPEAT)]
        spread = others[:: len(others) // _MOST_TRACED + 1]
        traced = list(attempt.trials([trial.case for trial in (shown, *spread)], TRACE_SIZE))
    passes_alone = bool(traced) and traced[0].passed
    # The cause comes from stored cases alone, so the student release finds the same one.
    mistake, example = exercise.diagnose(Evidence(trials, traced, passes_alone))
    if example and example.case != shown.case:
        (again,) = attempt.trials([example.case], TRACE_SIZE)
        traced = traced if again.passed else [again]

    earlier: list[Trial] = []
    if passes_alone:
        earlier = _history(attempt, trials, shown)
    elif traced:
        shown = _smallest(attempt, traced[0])
    summary, details = tell(attempt, shown, earlier)
    if mistake is None:
        return Explanation(summary, None, details)
    return Explanation(
        summary, mistake.name, replace(details, cause=details.cause or mistake.explanation)
    )


def tell(attempt: Attempt, trial: Trial, earlier: Sequence[Trial] = ()) -> tuple[str, Details]:
    """What went wrong on one input."""
    exercise, program = attempt.exercise, attempt.program
    details = Details(
        pictures=tuple(exercise.pictures(trial)),
        first_wrong_step=exercise.first_wrong_step(trial),
        printed=trial.seen.printed,
        try_it=_try_it(attempt, [*earlier, trial]),
        arguments=trial.arguments,
        searches=searches(exercise, trial, TRACE_SIZE),
    )
    if trial.fault:
        summary, places = describe_fault(trial.seen, program, exercise.id)
        details = Details() if trial.ended_by("undefined") or trial.seen.stuck_at else details
        return summary, replace(
            details, places=places, cause=" ".join(why_missing(trial.seen, program, exercise.id))
        )
    if not trial.usable:
        summary = f"The answer is {written(trial.raw)}, but it should be {exercise.returns}."
        return summary, replace(details, places=definition(program, exercise.id))
    if not trial.right_answer:
        return exercise.complaint(trial), details
    fewest, most = trial.case.steps
    right = f"{fewest} to {most}" if most > fewest else str(most)
    took = counted(trial.steps, "step")
    return (
        f"Right answer, in {took}; it should take {right} (a step is {exercise.step_is}).",
        details,
    )


def _history(attempt: Attempt, trials: Sequence[Trial], shown: Trial) -> list[Trial]:
    """Find the few earlier calls after which this one fails."""
    before = list(trials[: trials.index(shown)])

    def fails_after(earlier: Sequence[Trial]) -> bool:
        return not [*attempt.trials([trial.case for trial in (*earlier, shown)])][-1].passed

    too_late = bisect(range(len(before)), False, key=lambda at: not fails_after(before[at:]))
    needed = before[max(too_late - 1, 0) :]
    return needed[:1] if fails_after(needed[:1]) else needed


def _smallest(attempt: Attempt, trial: Trial) -> Trial:
    exercise = attempt.exercise
    large = exercise.size(trial.arguments)[0] > _READABLE_SIZE
    if not (large and exercise.solutions and exercise.simplify(trial.arguments, lambda: True)):
        return trial
    from grader.engine.shrink import shrink  # Hypothesis is slow to import

    def fails_alike(case: Case) -> Trial | None:
        (smaller,) = attempt.trials([case], TRACE_SIZE)
        alike = (smaller.right_answer, bool(smaller.fault)) == (
            trial.right_answer,
            bool(trial.fault),
        )
        return smaller if alike and not smaller.passed else None

    return shrink(exercise, trial, fails_alike)


def _try_it(attempt: Attempt, trials: Sequence[Trial]) -> tuple[str, ...]:
    exercise = attempt.exercise
    # The stub's own counter, while the file still has it. A Mock counts calls anywhere.
    stubs_counter = any(
        "class Steps:" in text and "self.total += 1" in text
        for text in attempt.program.module.texts.values()
    )
    make, total = (
        ("Steps()", "steps.total") if stubs_counter else ("Mock()", "steps.count.call_count")
    )
    lines = ["from unittest.mock import Mock"] if exercise.step_points and not stubs_counter else []
    for trial in trials[-12:]:
        *setup, call = exercise.call(trial)
        if trial.ended_by("runaway", "timeout", "asleep"):
            lines.append("# This may not end by itself. Ctrl-C stops it.")
        if exercise.step_points:
            lines += [*setup, f"steps = {make}", f"print({call})", f'print({total}, "steps")']
        else:
            lines += [*setup, f"print({call})"]
        lines += exercise.after_call(trial)
    return tuple(lines)
