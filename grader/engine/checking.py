"""Grade the work at a path on all the cores, as a student's commands do."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from grader.cores import cores
from grader.engine.answer_key import key_for
from grader.engine.cache import users_cache
from grader.engine.scoring import Grading
from grader.intake.submission import read_path
from grader.model.result import ExerciseResult, Result
from grader.sandbox.runner import Runner
from grader.spec.course import Course

_MOST_THREADS = 4


def grading_of(
    course: Course, path: Path, runner: Runner, seed: int | None = None, cached: bool = False
) -> Grading:
    """With `cached`, code that has not changed since an earlier check is not run again."""
    submission, key = read_path(path, course.files), key_for(course, seed)
    return Grading(course, submission, key, runner, users_cache(course, runner) if cached else None)


def check(
    course: Course,
    path: Path,
    runner: Runner,
    only: Sequence[str] | None = None,
    seed: int | None = None,
    cached: bool = False,
) -> Result:
    return graded(course, path, runner, only, seed, cached)[1]


def graded(
    course: Course,
    path: Path,
    runner: Runner,
    only: Sequence[str] | None = None,
    seed: int | None = None,
    cached: bool = False,
) -> tuple[Grading, Result]:
    """Return the grading, which can go on to search for repairs, and its result."""
    ids = [course.exercise_named(name).id for name in only or course.points]
    grading = grading_of(course, path, runner, seed, cached)
    return grading, with_reminders(grading, grading.result(ids, threads()))


def with_reminders(grading: Grading, result: Result) -> Result:
    ids = [exercise.id for exercise in result.exercises if exercise.status != "blocked"]
    return replace(result, notes=(*result.notes, *reminders(grading, ids)))


def reminders(grading: Grading, ids: Sequence[str], place: str = "") -> list[str]:
    """Return a note for each earlier function that these exercises need, until it passes."""
    course, notes = grading.course, []
    needed = {name for id in ids for name in course.exercises[id].needs}
    for verdict in (grading.verdict(name) for name in course.earlier if name in needed):
        if verdict.status != "passed":
            yours = "" if verdict.status == "todo" else f" Yours fails: {verdict.summary}"
            notes.append(course.to_bring(verdict.id, place) + yours)
    return notes


def proven(grading: Grading, result: Result, only: Collection[str] | None = None) -> Result:
    """With the repairs as a student may have them: without the edit, if the course says so."""
    result = searched(grading, result, only, threads())
    if grading.course.settings.reveal_edits:
        return result
    return replace(result, exercises=tuple(map(_without_edit, result.exercises)))


def searched(
    grading: Grading, result: Result, only: Collection[str] | None = None, at_once: int = 1
) -> Result:
    try:
        return grading.with_repairs(result, only, at_once)
    except Exception as error:  # the score is settled, and a slip in the search must not lose it
        note = f"The grader's search for the line at fault failed ({error!r}). The score stands."
        exercises = (
            replace(e, search_ended="clock") if e.status == "failed" and not e.absence else e
            for e in result.exercises
        )
        return replace(result, exercises=tuple(exercises), notes=(*result.notes, note))


def _without_edit(exercise: ExerciseResult) -> ExerciseResult:
    repair = exercise.repair and replace(exercise.repair, change=(), diff="")
    step = exercise.first_step and replace(exercise.first_step, change=(), diff="")
    return replace(exercise, repair=repair, first_step=step)


def threads() -> int:
    return min(cores() + 1, _MOST_THREADS)
