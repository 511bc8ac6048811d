"""`pytest` in this folder runs the checks of `gridwalk check`, one test for each exercise."""

from pathlib import Path

import pytest

from grader.cli.pytest_front import exercises_in, require_pass

HERE = Path(__file__).parent


@pytest.mark.parametrize("exercise", exercises_in(HERE))
def test_exercise(exercise: str) -> None:
    require_pass(HERE, exercise)
