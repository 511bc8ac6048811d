"""What a student's cells call. Their code goes to the sandbox as source, and never runs here."""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from IPython.core.getipython import get_ipython

from grader.course import two_lessons
from grader.course.maze_file import parse_maze
from grader.engine import lab, showing
from grader.engine.answer_key import key_for
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.feedback.text import message
from grader.model.result import ExerciseResult
from grader.notebook import views
from grader.notebook.kernel import CellLog
from grader.notebook.views import View
from grader.sandbox.launch import Sandbox

_shell = get_ipython()
_log = CellLog(_shell) if _shell else None


def check(id: str, points: float | None = None) -> View:
    """Grade one exercise. `points` is for an instructor who has changed what the cell is worth."""
    exercise = two_lessons().exercise_named(id)
    with _grading() as grading:
        result = grading.outcome(exercise.id).result
    if _validating() and result.status != "passed" and not exercise.bonus:
        print(message(result), file=sys.stderr)  # `nbgrader validate` shows nothing else
    if points is None:
        points = 0 if exercise.bonus else exercise.points
    return views.checked(result, points, list(_notes(result)), exercise.hints)


def replay(
    id: str,
    maze: str | Sequence[str] | None = None,
    board: tuple[int, int] | None = None,
    start: tuple[int, int] | None = None,
    order: str | None = None,
) -> View | None:
    """Play a search step by step: on the input given, or one that it fails on, or an example."""
    if _validating():
        return None
    try:
        if order not in (None, "natural", "warnsdorff"):
            raise UserError(f'order is "natural" or "warnsdorff", not {order!r}.')
        drawing = maze if isinstance(maze, str | None) else "\n".join(maze)
        parsed = None if drawing is None else parse_maze(drawing, "The maze")
        options = dict(
            maze=parsed, board=_pair(board, "board"), start=_pair(start, "start"), order=order
        )
        request = {name: value for name, value in options.items() if value}
        with _grading() as grading:
            return views.replayed(showing.show(grading, two_lessons().exercise_named(id), request))
    except UserError as error:
        return views.replayed(showing.Showing(id, remarks=(str(error),)))


def tables() -> View | None:
    """The lessons' tables, computed by the student's functions."""
    if _validating():
        return None
    with _grading() as grading:
        return views.tabled(lab.tables(grading))


def _cell_log() -> CellLog:
    if _log is None:
        raise UserError("This works only in a notebook. For files, run `gridwalk check`.")
    return _log


@contextmanager
def _grading() -> Iterator[Grading]:
    # A warning would go to stderr, for which nbgrader gives 0.
    with warnings.catch_warnings(action="ignore"), Sandbox() as sandbox:
        yield Grading(
            two_lessons(), _cell_log().submission(), key_for(two_lessons(), None), sandbox
        )


def _validating() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "validate"


def _notes(result: ExerciseResult) -> Iterator[str]:
    """Where the state of the kernel explains the result."""
    if result.status == "todo" and not result.mistake:
        yield f"Once you have written {result.id}, run its cell, and then this one."
    for name in sorted(_cell_log().orphans()):
        if f"name '{name}'" in result.summary:
            yield (
                f"The kernel still remembers {name}, but the cell that defined it was changed or "
                "deleted, so it would be missing from what you hand in. Define it again."
            )


def _pair(value: object, name: str) -> tuple[int, int] | None:
    match value:
        case None:
            return None
        case (int(first), int(second)):
            return first, second
    raise UserError(f"{name} is two whole numbers, such as (3, 4), not {value!r}.")
