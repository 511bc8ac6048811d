"""An exercise's status, score and message, from the reading that counted."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from types import MethodType
from typing import Any

from grader.engine.absence import Absence, missing
from grader.engine.explain import Explanation, explain, tell
from grader.engine.harness import Harness
from grader.engine.readings import TestRun
from grader.errors import GraderError, authors_error
from grader.model.answers import listed
from grader.model.result import Details, ExerciseResult, Status
from grader.model.trial import Trial
from grader.spec.exercise import Exercise

_SUSPECT_FAULTS = ("timeout", "overtime", "memory", "died", "garbled")
_MESSAGE_HOOKS = (
    "mistakes",
    "hints",
    "complaint",
    "symptoms",
    "pictures",
    "remark",
    "call",
    "after_call",
    "simplify",
    "replay",
)


def absent(exercise: Exercise, why: Absence) -> ExerciseResult:
    details = Details(places=why.places)
    return _result(
        exercise, why.status, why.summary, mistake=why.mistake, details=details, absence=why.kind
    )


def graders_fault(exercise: Exercise, problem: str) -> ExerciseResult:
    return _result(exercise, "error", f"The grader failed, through no fault of yours: {problem}.")


def taken_on_trust(exercise: Exercise) -> ExerciseResult:
    """Pass a function of an earlier week for which this course has no cases."""
    return _result(exercise, "passed", "")


def judged(run: TestRun) -> ExerciseResult:
    harness, trials = run.harness, run.trials
    exercise, module = harness.exercise, harness.program.module
    full = run.score == exercise.points
    stood_in = tuple(name for name in run.stood_in if name in harness.stand_ins)
    if not full and (lacking := [n for n in stood_in if harness.stand_ins[n].source is None]):
        summary = f"It uses {listed(lacking)}, which has no stand-in here and has to pass first."
        return _result(exercise, "blocked", summary)
    if not full and (
        needed := next((t.seen.unavailable for t in trials if t.seen.unavailable), "")
    ):
        summary = (
            f"It uses {needed}, which the grader's WebAssembly sandbox lacks. That is the grader's "
            "limit and no fault of yours: it has to be graded on Linux, or by hand."
        )
        return _result(exercise, "error", summary, suspect=True)
    if trials[0].fault and all(_reaches_own_stub(trial, exercise) for trial in trials):
        file, line, _ = trials[0].fault.frames[-1]
        summary = f"Not finished: {file}, line {line} still raises NotImplementedError."
        return absent(exercise, Absence("unfinished", "todo", summary))
    if trials[0].ended_by("undefined") and exercise.id not in module.written:
        return absent(exercise, missing(exercise.id, module))
    summary, mistake, details = _explanation(run)
    measures = {}
    with suppress(Exception):  # they earn nothing, so a slip in them must cost nothing
        measures = exercise.measures(trials)
    return _result(
        exercise,
        "passed" if full else "failed",
        summary,
        run.score,
        mistake=mistake,
        parts=tuple(exercise.parts(trials)),
        stand_ins=stood_in,
        measures=measures,
        suspect=any(map(_needs_a_look, trials)),
        details=details,
        is_attempt=_answers_vary(trials),
    )


def _answers_vary(trials: Sequence[Trial]) -> bool:
    """Only drawn inputs count, where there are any, since a lookup table may hold the others."""
    unseen = [trial for trial in trials if trial.case.origin == "drawn"] or trials
    return len({repr(trial.raw) for trial in unseen if not trial.fault}) > 1


def _explanation(run: TestRun) -> Explanation:
    try:
        return _explain(run.harness, run.trials)
    except (GraderError, OSError):
        raise
    except Exception as error:  # the score is settled, and a slip in the telling must not lose it
        note = (
            f"The exercise's own messages failed, which costs you nothing: {authors_error(error)}."
        )
    plain = replace(run.harness, exercise=_with_default_messages(run.harness.exercise))
    try:
        summary, mistake, details = _explain(plain, run.trials)
    except Exception as error:
        summary = f"Some cases fail, and the grader could not explain how ({error!r})."
        mistake, details = None, Details()
    return Explanation(summary, mistake, replace(details, notes=(*details.notes, note)))


def _explain(harness: Harness, trials: Sequence[Trial]) -> Explanation:
    failing = [trial for trial in trials if not trial.passed]
    if not failing:
        return Explanation(harness.exercise.remark(trials), None, Details())
    explanation = None if harness.budget.is_spent else explain(harness, trials)
    if explanation and not harness.budget.is_spent:
        if not harness.exercise.step_points and all(trial.right_answer for trial in trials):
            # It has a scale of its own, on which the remark says how far the work got.
            summary = f"{harness.exercise.remark(trials)} {explanation.summary}"
            return explanation._replace(summary=summary.strip())
        return explanation
    summary, details = tell(harness, failing[0])  # runs that were cut short prove nothing
    return Explanation(summary, None, details)


def _with_default_messages(exercise: Exercise) -> Exercise:
    plain = copy(exercise)
    for name in _MESSAGE_HOOKS:
        default = getattr(Exercise, name)
        setattr(plain, name, MethodType(default, plain) if callable(default) else default)
    return plain


def _needs_a_look(trial: Trial) -> bool:
    # An answer of the solution's own type may be right, though the author's code raises on it.
    unjudged = trial.author_error and type(trial.seen.returned) is type(trial.case.returned)
    return bool(unjudged) or trial.ended_by(*_SUSPECT_FAULTS) or trial.raised("PermissionError")


def _result(
    exercise: Exercise, status: Status, summary: str, score: float = 0, **more: Any
) -> ExerciseResult:
    return ExerciseResult(
        exercise.id, status, score, exercise.points, summary, exercise.bonus, **more
    )


def _reaches_own_stub(trial: Trial, exercise: Exercise) -> bool:
    frames = trial.fault.frames if trial.fault else ()
    own = bool(frames) and frames[-1].function == exercise.id and not trial.seen.stand_ins
    searched = trial.steps and exercise.step_points
    return own and trial.raised("NotImplementedError") and not searched
