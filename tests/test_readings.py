"""Each reading of a student's files, and what the result says about it."""

import pytest

from grader.config.courses import default_course
from grader.course import FILES
from grader.engine import lab
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.feedback.text import message
from grader.intake.submission import read_files
from grader.model import limits
from tests.grading import OWN_MOVES, appended, edited, graded, notebook_of, statuses
from tests.tables import KNIGHT, MAZE

SLOW = "import time\ndef animate(moves):\n    time.sleep(2)"


def notes_of(result):
    return " ".join(result.notes)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "LOADING_SECONDS", 0.3)
    monkeypatch.setattr(limits, "WHOLE_FILE_SECONDS", 0.3)


@pytest.mark.parametrize("cell", ["animate(MOVES)", "while True: pass", "shown = animate(MOVES)"])
def test_slow_cells_that_nothing_relies_on_are_not_run(sandbox, cell):
    result = graded(sandbox, notebook_of(KNIGHT, SLOW, *[cell] * 36), ["knight_moves"])
    assert (result.passed, result.notes, result["knight_moves"].reading) == (True, (), "as-written")
    assert "cell 3, line 1" in result["knight_moves"].left_out[0]
    assert "33 more" in result["knight_moves"].left_out[0]


@pytest.mark.parametrize(
    "cell", ["while True: MOVES = MOVES[::-1]", "MOVES = animate(MOVES) or MOVES"]
)
def test_slow_cells_that_change_a_needed_name_are_skipped_together(sandbox, impatient, cell):
    result = graded(sandbox, notebook_of(KNIGHT, SLOW, *[cell] * 11), ["knight_moves"])
    assert result.passed and result["knight_moves"].reading == "without-what-hangs"
    assert "cell 3, line 1 was still running" in notes_of(result)


@pytest.mark.parametrize(("last", "is_right"), [("(-2, -1)", True), ("(-2, -1), (1, 1)", False)])
def test_a_hang_does_not_cost_the_lines_that_set_a_constant_up(sandbox, impatient, last, is_right):
    set_up = KNIGHT.replace("\nclass ", f"\nMOVES = tuple([*MOVES[:7], {last}])\nclass ")
    assert set_up != KNIGHT
    result = graded(sandbox, notebook_of(set_up, "while True: MOVES.count(0)"), ["knight_moves"])
    assert result.passed == is_right


def test_a_needed_line_that_hangs_costs_only_what_needs_it(sandbox, impatient):
    source = "import time\nSIDES = time.sleep(9)\ndef waves(grid, start): return SIDES"
    result = graded(sandbox, appended("maze.py", source), ["waves", "bfs"])
    assert statuses(result) == {"waves": "failed", "bfs": "passed"}
    assert "was still running" in notes_of(result)


@pytest.mark.parametrize(
    "later",
    [
        "MOVES.pop()",
        "MOVES[0] = (5, 5)",
        "del MOVES[1:]",
        "MOVES += [(1, 1)]",
        "def spoil():\n    MOVES.clear()\nspoil()",
        "def spoil(moves):\n    moves.clear()\nspoil(MOVES)",
        "def fits(r, c, grid): return False",
        "def fits(row, column, maze): return False",
    ],
)
def test_a_later_cell_that_changes_a_name_is_skipped_with_a_note(sandbox, later):
    result = graded(sandbox, notebook_of(OWN_MOVES, later), ["neighbours"])
    assert result.passed and result["neighbours"].reading == "without-cells-below"
    assert "n.ipynb, cell 2" in notes_of(result)


def test_a_change_between_two_exercises_costs_neither(sandbox):
    first, rest = KNIGHT.split("def warnsdorff_order")
    cells = notebook_of(first, "MOVES = MOVES[:4]", f"def warnsdorff_order{rest}")
    assert graded(sandbox, cells, ["knight_moves", "warnsdorff_order", "verify_tour"]).passed


@pytest.mark.parametrize(
    ("table", "reading"), [("MOVES", "with-what-touches-data"), ("vars()['MOVES']", "whole-file")]
)
def test_set_up_that_cannot_be_seen_is_found_by_running_more(sandbox, table, reading):
    source = OWN_MOVES.replace("MOVES = [", f"MOVES = [[]]\nfor ways in {table}: ways += [")
    result = graded(
        sandbox, {"maze.py": source.replace("c in MOVES", "c in MOVES[0]")}, ["neighbours"]
    )
    assert result.passed and result["neighbours"].reading == reading


def test_the_lessons_tables_use_the_reading_that_was_graded(sandbox):
    files = notebook_of(MAZE.split("def path_oracle")[0], OWN_MOVES, "MOVES.clear()")
    submission = read_files({name: text.encode() for name, text in files.items()}, FILES)
    course = default_course()
    distances, *_ = lab.tables(Grading(course, submission, public_key(course), sandbox))
    assert [figure.value for figure in distances.rows["3x4"]] == ["01#5", "1234", "#3#5", "6"]


MOVES, FITS, *FUNCTION = OWN_MOVES.strip().split("\n")


@pytest.mark.parametrize(
    "line, files, note",
    [
        ("from kit.edge import *", {"kit/__init__.py": "", "kit/edge.py": FITS}, "kit/edge.py"),
        ("from kit import edge\nfits = edge.fits", {"kit/edge.py": FITS}, "kit/edge.py"),
        ("import kit.edge\nfits = kit.edge.fits", {"kit/edge.py": FITS}, "kit/edge.py"),
        (
            "from kit import fits",
            {"kit/__init__.py": "from .edge import *", "kit/edge.py": FITS},
            "kit/",
        ),
        (
            "from kit import fits",
            {"kit/__init__.py": "from . import edge\nfits = edge.fits", "kit/edge.py": FITS},
            "kit/",
        ),
        (
            "import sys\nsys.path.append('lib')\nfrom edge import fits",
            {"lib/edge.py": FITS},
            "lib/",
        ),
        ("from queue import fits", {"queue.py": FITS}, "Your own queue.py"),
        (
            "import math\nfits = math.fits",
            {"math.py": f"import math\nmath.pi\n{FITS}"},
            "Your own math",
        ),
        ("from types import *", {"types.py": FITS}, "Your own types.py"),
    ],
)
def test_own_packages_and_modules_are_imported_with_a_note(sandbox, line, files, note):
    work = {"maze.py": "\n".join([line, MOVES, *FUNCTION]), **files}
    result = graded(sandbox, work, ["neighbours"])
    assert result.passed, message(result["neighbours"])
    assert note in notes_of(result)


def test_an_own_module_hides_no_standard_one_that_is_meant(sandbox):
    result = graded(sandbox, {"maze.py": MAZE, "collections.py": "def mine(): pass"}, ["bfs"])
    assert result.passed and not result.notes


@pytest.mark.parametrize(
    "line, use",
    [
        ("import numpy as np", "np.zeros(3)"),
        ("from networkx import *", "Graph()"),
        ("import numpy\nEMPTY = numpy.zeros(3)", "EMPTY"),
    ],
)
def test_a_third_party_import_is_explained(sandbox, line, use):
    files = {"maze.py": f"{line}\ndef waves(grid, start): return {use}"}
    cause = graded(sandbox, files, ["waves"])["waves"].details.cause
    assert "line 1" in cause and "standard library only" in cause


@pytest.mark.parametrize("typo", ["(1, 2) (2, 1)", "(1, 2, (2, 1)", "(l, 2), (2, 1)"])
def test_a_typo_in_a_constant_costs_only_what_needs_it(sandbox, typo):
    files = edited("knight.py", ("(1, 2), (2, 1)", typo))
    result = graded(sandbox, files, ["knight_moves", "warnsdorff_order"])
    assert statuses(result) == {"knight_moves": "failed", "warnsdorff_order": "passed"}
    assert "knight.py, line 11" in result["knight_moves"].details.cause


def test_an_exercise_has_one_budget_for_all_its_runs(sandbox, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_SECONDS", 5)
    slow = "import time\nplain = waves\ndef waves(*a):\n    time.sleep(0.5)\n    return plain(*a)"
    result = graded(sandbox, appended("maze.py", slow), ["waves", "bfs"])
    assert statuses(result) == {"waves": "failed", "bfs": "passed"}
    assert "together took longer" in result["waves"].summary
    assert "waves used up its" in notes_of(result)


SIDES = "SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]\n"
BY_SIDES = """
def neighbours(cell, grid):
    near = [(cell[0] + down, cell[1] + right) for down, right in SIDES]
    inside = [(r, c) for r, c in near if 0 <= r < len(grid) and 0 <= c < len(grid[0])]
    return [(r, c) for r, c in inside if grid[r][c] != "#"]
"""


def neighbours_below(sandbox, top, **others):
    files = {f"{name}.py": text.encode() for name, text in others.items()}
    return graded(sandbox, {"maze.py": (top + BY_SIDES).encode(), **files}, ["neighbours"])


@pytest.mark.parametrize(
    "top",
    [
        SIDES + "same = SIDES\nsame.append((1, 1))",
        "from sides import SIDES\nSIDES.append((1, 1))",
        "import sides\nsides.widen()\nSIDES = sides.SIDES",
    ],
)
def test_a_change_under_another_name_is_not_taken_for_a_demo(sandbox, top):
    sides = SIDES + "def widen(): SIDES.append((1, 1))"
    assert not neighbours_below(sandbox, top, sides=sides).passed


@pytest.mark.parametrize(
    "top",
    [
        SIDES + "big = [0] * 10**9\nbigger = [0] * 10**10",
        SIDES + "class Demo:\n    while True: pass\nclass Other:\n    while True: pass",
        SIDES.replace("SIDES", "ALL") + "SIDES = []\nlist(map(SIDES.append, ALL))\nwhile 1: pass",
        "SIDES = LATER\n" + SIDES.replace("SIDES", "LATER"),
        "import importlib\nSIDES = importlib.import_module('sides').SIDES",
        "from math import *\n" + SIDES.replace("(0, 1)", "(0, floor(1.5))"),
    ],
)
def test_untidy_lines_above_right_work_cost_nothing(sandbox, top):
    assert neighbours_below(sandbox, top, sides=SIDES, math="scratch = 1").passed


def test_the_notebooks_own_calls_of_the_grader_get_no_note(sandbox):
    cell = 'import grader.notebook\n\ngrader.notebook.check("neighbours")'
    result = graded(sandbox, notebook_of(SIDES, BY_SIDES, cell), ["neighbours"])
    assert (result.passed, result.notes, result["neighbours"].left_out) == (True, (), ())


def test_a_file_that_is_not_run_is_named(sandbox):
    result = graded(sandbox, notebook_of("%run sides.py", BY_SIDES), ["neighbours"])
    assert not result.passed and "cell 1, line 1 was skipped: %run" in notes_of(result)


def test_a_cell_that_is_written_to_a_file_can_be_imported(sandbox):
    work = "import sides" + BY_SIDES.replace("SIDES", "sides.SIDES")
    result = graded(sandbox, notebook_of("%%writefile sides.py\n" + SIDES, work), ["neighbours"])
    assert (result.passed, result.notes) == (True, ())


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        (
            "try:\n    from numpy import SIDES\nexcept ImportError:\n    SIDES = None",
            "line 2 cannot",
        ),
        ("def main():\n    global SIDES\n    " + SIDES, "function at maze.py, line 1"),
        ("from collections import SIDES", "from 'collections'."),
    ],
)
def test_a_name_that_was_never_set_has_its_cause(sandbox, top, cause):
    told = message(neighbours_below(sandbox, top)["neighbours"])
    assert cause in " ".join(told.split())
