"""A handout does without the solutions: it has recordings, and nothing to paste."""

import json
import os
import subprocess
import sys
from copy import copy
from itertools import product

import pytest

from grader.config.courses import default_course
from grader.course import EXERCISES
from grader.engine.answer_key import public_key
from grader.engine.recording import right_search
from grader.sandbox.inside.loader import run_ours
from tests.commands import called
from tests.conftest import write_files
from tests.tables import ROOT, SOLUTIONS

PLANTED = {
    "exercises/notes.md": f"```python\n{SOLUTIONS['knight.py']}```",
    "grader/planted.py": """
class Finder:
    def route(self, target, grid, start):
        routes = {start: [start]}
        for cell in (queue := [start]):
            for other in neighbours(cell, grid):
                if other not in routes:
                    routes[other] = [*routes[cell], other]
                    queue.append(other)
        return len(routes[target]) if target in routes else None
""",
}


@pytest.mark.skipif(os.name == "nt", reason="calls are limited by a signal")
@pytest.mark.slow
def test_nothing_can_be_pasted_but_what_was_planted(tmp_path):
    called("release", "handout", cwd=tmp_path, code=0)
    folder = write_files(tmp_path / "handout", PLANTED)
    output = subprocess.check_output(
        [sys.executable, ROOT / "tests/pasting.py"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        stdin=subprocess.DEVNULL,
    )
    report = json.loads(output)
    knights = [id for id in EXERCISES if EXERCISES[id].file == "knight.py"]
    planted = [f"exercises/notes.md:{id} answers {id}" for id in knights]
    assert report["found"] == sorted([*planted, "grader/planted.py:route answers bfs"])
    assert report["tried"] > 1000
    assert not any(folder.rglob("making*"))


def both(id):
    return run_ours(EXERCISES[id].stand_in())[id], getattr(EXERCISES[id].reference, id)


CELLS = list(product(range(-4, 10), repeat=2))  # a student's function may ask about any


@pytest.mark.parametrize("id", ["knight_moves", "warnsdorff_order"])
def test_stand_in_on_a_board_answers_as_the_reference(id):
    stand_in, reference = both(id)
    for square, board in product(CELLS, [(1, 1), (2, 3), (4, 3), (6, 7), (100, 100)]):
        visited = {square, *CELLS[::5]}
        assert stand_in(square, visited, board) == reference(square, visited, board)


def test_stand_in_in_a_maze_answers_as_the_reference():
    stand_in, reference = both("neighbours")
    for cell, grid in product(CELLS, [(".",), ("S#.", "..T"), [list(".#..#..")] * 6]):
        assert stand_in(cell, grid) == reference(cell, grid)


@pytest.mark.parametrize("id", [id for id in EXERCISES if EXERCISES[id].replay])
def test_recorded_searches_are_the_references(id):
    """If not, run `python -m grader.cli.draw`."""
    exercise, in_a_handout = EXERCISES[id], copy(EXERCISES[id])
    in_a_handout.solutions = {}
    cases = [case for case in public_key(default_course())[id] if case.origin != "spare"]
    examples = [exercise.replay.arguments(each, cases, print) for each in exercise.replay.examples]
    for arguments in (*(case.arguments for case in cases), *examples):
        assert right_search(in_a_handout, arguments, 500) == right_search(exercise, arguments, 500)
