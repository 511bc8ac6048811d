"""An exercise's status, score and message, from the reading that counted."""

from typing import Any

from grader.engine.absence import Absence, missing
from grader.engine.explain import Explanation, explain, tell
from grader.engine.readings import Tried
from grader.errors import GraderError
from grader.model.answers import listed
from grader.model.result import Details, ExerciseResult, Status
from grader.model.trial import Trial
from grader.spec.exercise import Exercise

_SUSPECT_FAULTS = ("timeout", "overtime", "memory", "died", "garbled")


def absent(exercise: Exercise, why: Absence) -> ExerciseResult:
    details = Details(places=why.places)
    return _result(
        exercise, why.status, why.summary, mistake=why.mistake, details=details, absence=why.kind
    )


def graders_fault(exercise: Exercise, error: Exception) -> ExerciseResult:
    return _result(exercise, "error", f"The grader failed, through no fault of yours: {error}.")


def judged(tried: Tried) -> ExerciseResult:
    attempt, trials = tried.attempt, tried.trials
    exercise, module = attempt.exercise, attempt.program.module
    full = tried.score == exercise.points
    stood_in = tuple(name for name in tried.stood_in if name in attempt.stand_ins)
    if not full and (lacking := [n for n in stood_in if attempt.stand_ins[n].source is None]):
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
    summary, mistake, details = _explanation(tried)
    return _result(
        exercise,
        "passed" if full else "failed",
        summary,
        tried.score,
        mistake=mistake,
        parts=tuple(exercise.parts(trials)),
        stand_ins=stood_in,
        measures=exercise.measures(trials),
        suspect=any(t.ended_by(*_SUSPECT_FAULTS) or t.raised("PermissionError") for t in trials),
        details=details,
    )


def _explanation(tried: Tried) -> Explanation:
    attempt, trials = tried.attempt, tried.trials
    failing = [trial for trial in trials if not trial.passed]
    if not failing:
        return Explanation(attempt.exercise.remark(trials), None, Details())
    try:
        explanation = None if attempt.budget.is_spent else explain(attempt, trials)
        if explanation and not attempt.budget.is_spent:
            return explanation
        summary, details = tell(attempt, failing[0])  # runs that were cut short prove nothing
        return Explanation(summary, None, details)
    except (GraderError, OSError):
        raise
    except Exception as error:  # the score is settled, and a slip in the telling must not lose it
        summary = f"Some cases fail, and the grader could not explain how ({error!r})."
        return Explanation(summary, None, Details())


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
