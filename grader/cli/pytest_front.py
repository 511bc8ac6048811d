"""What `pytest exercises` is made of."""

from pathlib import Path

import pytest

from grader.course import two_lessons
from grader.engine.checking import grading_of
from grader.errors import UserError
from grader.feedback.text import as_text, in_full
from grader.model.result import ExerciseResult
from grader.sandbox.launch import Sandbox


def require_pass(folder: Path, id: str) -> None:
    """Fail the test with the message of `gridwalk check`. The bonus can only be skipped."""
    result = _graded(folder, id)
    if isinstance(result, str):
        pytest.fail(result, pytrace=False)
    if result.status != "passed":
        message = as_text(in_full(result))
        if result.bonus:
            pytest.skip(message)
        pytest.fail(message, pytrace=False)


def _graded(folder: Path, id: str) -> ExerciseResult | str:
    try:
        with Sandbox() as sandbox:
            return grading_of(two_lessons(), folder, sandbox).outcome(id).result
    except UserError as error:
        return str(error)
