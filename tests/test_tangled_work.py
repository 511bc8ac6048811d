"""Work whose parts get in each other's way: shared names, aliases, and several files."""

import pytest

from grader.feedback.text import message
from grader.intake.files import Files
from tests.grading import OWN_MOVES, appended, edited, graded, notebook_of, statuses
from tests.tables import KNIGHT, MAZE, ROOT

FIRST_THREE = ["neighbours", "waves", "bfs"]
KNIGHT_WITH_A_NAMESAKE = KNIGHT.replace("len(knight_moves(landing", "len(neighbours(landing") + (
    "\ndef neighbours(*position): return knight_moves(*position)"
)


@pytest.mark.parametrize(
    "later",
    [KNIGHT, "def fits(square, board): return 1", KNIGHT_WITH_A_NAMESAKE],
    ids=["constant", "helper", "exercise's name"],
)
def test_a_name_used_again_in_a_later_cell_costs_nothing(sandbox, later):
    result = graded(sandbox, notebook_of(MAZE, OWN_MOVES, later), FIRST_THREE)
    assert result.passed and not result["bfs"].stand_ins


def test_a_later_cell_can_still_repair_a_helper_or_replace_an_answer(sandbox):
    wrong = OWN_MOVES.replace("0 <= r", "0 < r")
    assert graded(sandbox, notebook_of(wrong, OWN_MOVES.splitlines()[2]), ["neighbours"]).passed
    assert not graded(sandbox, notebook_of(OWN_MOVES, wrong), ["neighbours"]).passed


@pytest.mark.parametrize(
    "last_line, passes",
    [
        ("fits = True", True),
        ("MOVES = neighbours((0, 0), ('..',))", True),
        ("len = 0\nfor cell in neighbours((0, 0), ('..',)):\n    len += 1", True),
        ("MOVES = MOVES[:3]", False),
        ("fits = lambda r, c, grid: True", False),
        ("fits = (lambda f: lambda *a: not f(*a))(fits)", False),
    ],
)
def test_a_demo_may_take_a_name_but_a_real_change_counts(sandbox, last_line, passes):
    assert graded(sandbox, {"maze.py": OWN_MOVES + last_line}, ["neighbours"]).passed == passes


@pytest.mark.parametrize(
    "helper, call, passes",
    [
        (
            "def neighbors(cell, grid): return []\nneighbours = neighbors",
            "neighbors(cell, grid)",
            1,
        ),
        ("def neighbours(at, maze): return []", "neighbours(cell, maze=grid)", 1),
        ("def neighbours(at, maze, far=False): return []", "neighbours(cell, grid, False)", 1),
        ("def neighbours(at, maze, far=False): return []", "neighbours(cell, grid, far=True)", 0),
    ],
)
def test_stand_in_takes_the_calls_that_the_students_helper_takes(sandbox, helper, call, passes):
    source = MAZE.replace("in neighbours(cell, grid)", f"in {call}") + helper
    assert graded(sandbox, {"maze.py": source}, ["bfs"]).passed == passes


def test_helper_that_passes_only_in_another_file_is_stood_in_for(sandbox):
    stubs = (ROOT / "exercises/maze.py").read_text()
    work = stubs + MAZE[MAZE.index("def waves") :] + "from collections import deque"
    assert graded(sandbox, {"maze.py": work, "scratch.py": OWN_MOVES}, FIRST_THREE).passed


def test_a_later_upload_for_the_other_lesson_does_not_replace_an_answer(sandbox):
    files = Files({"maze.py": MAZE.encode(), "tour.py": KNIGHT_WITH_A_NAMESAKE.encode()})
    files.uploads = {"maze.py": 0, "tour.py": 1}
    result = graded(sandbox, files, ["neighbours", "warnsdorff_order"])
    assert result.passed and not result.notes


@pytest.mark.parametrize(
    "file, module",
    [("tools.py", ".tools"), ("tools.py", "exercises.tools"), ("tools (1).py", "tools")],
)
def test_file_beside_is_imported_however_it_is_spelt(sandbox, file, module):
    moves, fits, *function = OWN_MOVES.strip().split("\n")
    work = "\n".join([f"from {module} import fits", moves, *function])
    assert graded(sandbox, {"maze.py": work, file: fits}, ["neighbours"]).passed


@pytest.mark.parametrize(
    "old, new",
    [
        ("from collections import Counter, deque", "<<<<<<< HEAD\n{}\n=======\n>>>>>>> main"),
        ("from collections import Counter, deque", "{}\n DEBUG = True"),
        ("    return found", "{}\n)"),
        ("    return None\n", "{}\n\n      print(bfs(('S',), (0, 0), (0, 0), Steps()))\n"),
    ],
    ids=["conflict", "stray indent", "stray bracket", "pasted call"],
)
def test_stray_lines_do_not_cost_the_statement_above(sandbox, old, new):
    result = graded(sandbox, edited("maze.py", (old, new.format(old))), FIRST_THREE)
    assert result.passed and "Syntax error" in result.notes[0]


@pytest.mark.parametrize("ending", ["<<<<<<< HEAD\n    return found", "else: return found"])
def test_stray_line_inside_a_function_is_its_syntax_error(sandbox, ending):
    files = edited("maze.py", ("    return found", ending))
    result = graded(sandbox, files, FIRST_THREE)
    assert [*statuses(result).values()] == ["passed", "failed", "passed"]
    assert "Syntax error" in message(result["waves"])


def test_a_huge_thread_stack_does_not_use_up_the_memory(sandbox):
    source = """
import threading
from concurrent.futures import ThreadPoolExecutor
threading.stack_size(1 << 29)
plain = waves
def waves(*arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(plain, *arguments).result()
"""
    assert graded(sandbox, appended("maze.py", source), ["waves"]).passed
