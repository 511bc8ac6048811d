"""`pytest` in this folder runs the checks of `gridwalk check`, one test for each exercise."""

from pathlib import Path

import pytest

from grader.cli.pytest_front import require_pass
from grader.course import EXERCISES


@pytest.mark.parametrize("exercise", EXERCISES)
def test_exercise(exercise: str) -> None:
    require_pass(Path(__file__).parent, exercise)
