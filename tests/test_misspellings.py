"""A misspelling is repaired where it is, and called one."""

import pytest

from grader.feedback.text import message
from tests.grading import edited, grading_of

IMPORT = "from collections import Counter, deque"


def searched(sandbox, *replacements):
    files = edited("maze.py", *replacements)
    grading = grading_of(sandbox, files)
    return files["maze.py"].split("\n"), grading.with_repairs(grading.result(["bfs"]))["bfs"]


@pytest.mark.parametrize(
    ("right", "wrong", "word"),
    [
        ("steps.count(cell)", "steps.counts(cell)", "counts"),
        ("queue.popleft()", "queue.popLeft()", "popLeft"),
        ("queue.popleft()", "qeueu.popleft()", "qeueu"),
        ("length = {start: 1}", "lenght = {start: 1}", "lenght"),
        ("return None", "return none", "none"),
        (IMPORT, IMPORT.replace("collections", "colections"), "colections"),
        (IMPORT, IMPORT.replace("deque", "dequeue"), "dequeue"),
    ],
)
def test_a_misspelling_is_marked_at_its_own_line(sandbox, right, wrong, word):
    lines, result = searched(sandbox, (right, wrong))
    (spot,) = result.repair.spots
    assert wrong in lines[spot.line - 1]
    assert f"`{word}` is a misspelling" in message(result)


def test_swapped_arguments_are_blamed_on_the_call(sandbox):
    call = "neighbours(cell, grid):\n            if"
    lines, result = searched(sandbox, (call, call.replace("cell, grid", "grid, cell")))
    assert ["(grid, cell)" in lines[spot.line - 1] for spot in result.repair.spots] == [True]


def test_a_misspelt_module_that_is_imported_whole(sandbox):
    use = ("length = {start: 1}", "length = copy.copy({start: 1})")
    lines, result = searched(sandbox, (IMPORT, f"import coppy\n{IMPORT}"), use)
    assert [lines[spot.line - 1] for spot in result.repair.spots] == ["import coppy"]
