"""What a student's cells call. Their code goes to the sandbox as source, and never runs here."""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from IPython.core.getipython import get_ipython

from grader import config
from grader.engine import lab
from grader.engine.answer_key import key_for
from grader.engine.checking import proven, reminders
from grader.engine.replay import Showing, show
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.feedback.text import message
from grader.model.result import ExerciseResult
from grader.notebook import views
from grader.notebook.kernel import CellLog
from grader.notebook.points import as_checked, cell_points
from grader.notebook.views import View
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.spec.exercise import Exercise

_shell = get_ipython()
_log = CellLog(_shell) if _shell else None


def check(id: str, points: float | None = None) -> View:
    """Grade one exercise. `points` is for an instructor who has changed what the cell is worth."""
    course = _course()
    exercise = _exercise(course, id)
    id = exercise.id
    if points is None:
        points = cell_points(course, id)
    with _grading(course) as grading:
        unweighed = proven(grading, grading.unweighed([id]))
        to_bring = reminders(grading, [id], "its cell")
    result = as_checked(course, {id: points}).weigh(unweighed)[id]
    if _validating() and result.status != "passed" and not exercise.bonus:
        print(message(result), file=sys.stderr)  # `nbgrader validate` shows nothing else
    # What a cell puts out under nbgrader becomes feedback, which nobody asked a hint of.
    edit_as_hint = course.settings.reveal_edits and not os.environ.get("NBGRADER_EXECUTION")
    notes = [*unweighed.notes, *to_bring, *_notes(result)]
    return views.checked(result, points, notes, exercise.hints, edit_as_hint)


def replay(
    id: str,
    maze: str | Sequence[str] | None = None,
    board: tuple[int, int] | None = None,
    start: tuple[int, int] | None = None,
    order: str | None = None,
    **others: object,
) -> View | None:
    """Play a search step by step: on the input given, or one that it fails on, or an example."""
    if _validating():
        return None
    options = dict(maze=maze, board=board, start=start, order=order, **others)
    try:
        course = _course()
        exercise = _exercise(course, id)
        request = {name: value for name, value in options.items() if value is not None}
        with _grading(course) as grading:
            return views.replayed(show(grading, exercise, request))
    except UserError as error:
        return views.replayed(Showing(id, remarks=(str(error),)))


def diagram(kind: str, text: str) -> View | None:
    """Show a lesson's diagram. `text` is what an author writes in a fenced block of that kind."""
    return None if _validating() else views.diagram(kind, text)


def tables() -> View | None:
    """Show the lessons' tables, as the student's functions compute them."""
    if _validating():
        return None
    with _grading(_course()) as grading:
        return views.tabled(lab.tables(grading))


def _course() -> Course:
    """Return the course of the config that nbgrader released beside the notebook."""
    path = _cell_log().folder / config.NAME
    return config.load(path if path.is_file() else None).course


def _exercise(course: Course, id: str) -> Exercise:
    try:
        return course.exercise_named(str(id))
    except UserError as error:
        if (folder := _cell_log().folder).joinpath(config.NAME).is_file():
            raise
        raise UserError(
            f"{error} If your instructor added it, {config.NAME} and the other files that came "
            f"with the notebook have to lie beside it, in {folder}."
        ) from None


def _cell_log() -> CellLog:
    if _log is None:
        raise UserError("This works only in a notebook. For files, run `gridwalk check`.")
    return _log


@contextmanager
def _grading(course: Course) -> Iterator[Grading]:
    # A warning would go to stderr, for which nbgrader gives 0.
    with warnings.catch_warnings(action="ignore"), Sandbox() as sandbox:
        submission = _cell_log().submission(course.known)
        yield Grading(course, submission, key_for(course, None), sandbox)


def _validating() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "validate"


def _notes(result: ExerciseResult) -> Iterator[str]:
    """Yield a note wherever the state of the kernel explains the result."""
    if result.status == "todo" and not result.mistake:
        yield f"Once you have written {result.id}, run its cell, and then this one."
    for name in sorted(_cell_log().orphans(result.id)):
        yield (
            f"The kernel still remembers {name}, but the cell that defined it was changed or "
            "deleted, so it would be missing from what you hand in. Define it again."
        )
