"""The check cells, in IPython."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import gridwalk, require_module
from tests.tables import SOLUTIONS

RIGHT = """
def neighbours(cell, grid):
    near = [(cell[0] + down, cell[1] + right) for down, right in DIRECTIONS]
    return [place for place in near if is_open(*place, grid)]
"""
HELPERS = """
DIRECTIONS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
def is_open(row, column, grid):
    return 0 <= row < len(grid) and 0 <= column < len(grid[0]) and grid[row][column] != "#"
"""
STUB = "def neighbours(cell, grid):\n    raise NotImplementedError()"


@pytest.mark.parametrize("ids", [("answer", "helpers"), (None, None)])
def test_a_check_follows_the_cells_as_they_are_edited(notebook, ids):
    answer, helpers = ids
    notebook.run(HELPERS.replace(", (-1, 0)", ""), helpers)
    for source, cell, score, words in [
        (STUB, answer, 0, "Not started"),
        (RIGHT, answer, 0, "Hint 1 of"),
        (f"%%time\n{HELPERS}", helpers, 8, "passed"),
        (RIGHT.replace("grid):", "grid)"), answer, 0, "Syntax error at cell ["),
        (RIGHT, answer, 8, "passed"),
        (STUB, answer, 0, "Not started"),
        (RIGHT, answer, 8, "passed"),
        ("del neighbours", None, 0, "does not define neighbours"),
    ]:
        notebook.run(source, cell)
        view = notebook.call()
        assert (float(repr(view)), words in view.html) == (score, True), source


def test_a_check_shows_the_line_and_keeps_the_edit_for_the_last_hint(notebook, monkeypatch):
    notebook.run(HELPERS.replace("(-1, 0)", "(-2, 0)"))
    notebook.run(RIGHT)
    told, hints = notebook.call().html.split("Hint 1 of 5")
    assert "Look at cell [1], line" in told and "(-1, 0)" not in told and "(-1, 0)" in hints
    with monkeypatch.context() as patch:
        patch.setenv("NBGRADER_EXECUTION", "autograde")
        assert "Hint 1 of 4" in notebook.call().html
    Path("gridwalk.toml").write_text("reveal_edits = false")
    html = notebook.call().html
    assert "Look at cell [1], line" in html and "(-1, 0)" not in html


def test_a_helper_that_only_the_kernel_remembers_is_named(notebook):
    notebook.run(HELPERS, "scratch")
    notebook.run(RIGHT, "answer")
    notebook.run("1 + 1", "scratch")
    assert "The kernel still remembers DIRECTIONS" in notebook.call().html


def test_a_check_tells_how_the_cells_were_read(notebook):
    notebook.run(f"{HELPERS}\nnot Python at all!", "helpers")
    notebook.run(RIGHT, "answer")
    view = notebook.call()
    assert (float(repr(view)), "cell [1]" in view.html) == (8, True)


def test_helpers_may_come_from_a_file_beside_the_notebook(notebook, tmp_path):
    (tmp_path / "my_helpers.py").write_text(HELPERS)
    notebook.run(f"{RIGHT}\nfrom my_helpers import DIRECTIONS, is_open")
    assert float(repr(notebook.call())) == 8


def test_student_code_runs_elsewhere_and_its_text_stays_text(notebook, capfd):
    notebook.run(
        "import sys\ncalls = []\ndef neighbours(cell, grid):\n    calls.append(cell)\n"
        "    print('noise', file=sys.stderr)\n    raise ValueError('<img src=x>')"
    )
    html = notebook.call().html
    assert ("&lt;img src=x&gt;" in html, "<img" in html) == (True, False)
    assert (notebook.run("calls"), capfd.readouterr().err) == ([], "")


@pytest.mark.slow
def test_an_endless_loop_comes_back_with_its_line(notebook):
    notebook.run("def neighbours(cell, grid):\n    while True: pass")
    view = notebook.call()
    assert (float(repr(view)), "while True: pass" in view.html) == (0, True)


def test_the_value_never_exceeds_what_the_cell_is_worth(notebook):
    notebook.run(SOLUTIONS["knight.py"])
    bonus = notebook.call('check("dead_end")')
    assert (float(repr(bonus)), "10/10" in bonus.html) == (0, True)
    assert float(repr(notebook.call('check("knight_moves", points=2.5)'))) == 2.5


def test_replays_and_tables_come_from_the_students_code(notebook):
    notebook.run(SOLUTIONS["maze.py"])
    assert "It answered 4 after 5 steps" in notebook.call('replay("bfs", ("S.#", "..T"))').html
    assert "there is no T" in notebook.call('replay("bfs", maze="S.")').html
    assert "two whole numbers" in notebook.call('replay("find_tour", board=5)').html
    tables = notebook.call("tables()").html
    assert ("<b>90111</b>" in tables, "needs knight_moves" in tables) == (True, True)


def test_checks_work_in_the_student_release_without_nbgrader(tmp_path):
    require_module("IPython")
    gridwalk("release", tmp_path / "kit", code=0)
    program = """
import json, sys
sys.modules.update(nbgrader=None, nbformat=None, hypothesis=None)
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
for cell in json.load(sys.stdin):
    shell.run_cell(cell, store_history=True)
"""
    cells = [
        HELPERS,  # before the grader is imported
        RIGHT,
        "import grader.notebook\nprint('score', grader.notebook.check('neighbours'))",
        "print('reference', bool(grader.config.load(None).course.solutions))",
    ]
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=json.dumps(cells),
        cwd=tmp_path / "kit",
        env={**os.environ, "IPYTHONDIR": str(tmp_path / "ipython")},
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["score", "8.0", "reference", "False"], done.stderr
    assert not list((tmp_path / "kit").rglob("questions.md"))
