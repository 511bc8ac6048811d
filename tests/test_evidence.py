"""The commands behind docs/figures.md still fit the engine."""

import pytest

from tests.evidence.verdicts import scores_of_all
from tests.grading import edited


@pytest.mark.slow
def test_scores_under_a_seed_tell_right_from_wrong():
    right = edited("maze.py")
    wrong = edited("maze.py", ("queue.popleft()", "queue.pop()"))
    full, lost = scores_of_all([(right, "bfs"), (wrong, "bfs")], seeds=[1])
    assert full[0] == full[1] > lost[0] == lost[1]
