"""The checks as tests, for `pytest exercises`."""

from pathlib import Path

import pytest

from grader.cli.arguments import course_for
from grader.engine.checking import graded, proven
from grader.errors import UserError
from grader.feedback.text import Commands, as_text, in_full
from grader.model.result import ExerciseResult
from grader.sandbox.launch import Sandbox


def exercises_in(folder: Path) -> list[str]:
    """Return the ids of the exercises that count, by the folder's config."""
    try:
        return list(course_for(None, folder).points)
    except UserError as error:
        problem = str(error)
    pytest.fail(problem, pytrace=False)


def require_pass(folder: Path, id: str) -> None:
    """Fail the test with the message of `gridwalk check`. The bonus can only be skipped."""
    result = _graded(folder, id)
    if isinstance(result, str):
        pytest.fail(result, pytrace=False)
    if result.status != "passed":
        message = as_text(in_full(result, Commands(_as_typed(folder))))
        if result.bonus:
            pytest.skip(message)
        pytest.fail(message, pytrace=False)


def _as_typed(folder: Path) -> Path:
    here, folder = Path.cwd(), folder.resolve()
    return folder.relative_to(here) if folder.is_relative_to(here) else folder


def _graded(folder: Path, id: str) -> ExerciseResult | str:
    try:
        course = course_for(None, folder)
        if id in course.exercises and id not in course.points:
            pytest.skip(f"{id} is left out of this course by its config.")
        with Sandbox() as sandbox:
            return proven(*graded(course, folder, sandbox, [id]))[id]
    except UserError as error:
        return str(error)
