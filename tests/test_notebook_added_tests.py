"""An instructor's own test cells, scored by nbgrader's function from what the sandbox saw."""

import pytest

from grader.config.courses import default_course
from grader.model import limits
from tests.conftest import require_module, write_files


@pytest.fixture
def run(confined, tmp_path):
    require_module("nbgrader")
    from nbgrader.utils import determine_grade

    from grader.notebook.added_tests import run_tests
    from grader.notebook.cells import nbgrader_cell, new_cell, new_notebook

    def scores(*cells):
        """A cell in a list is a test, worth 2 points."""
        made = [
            new_cell("code", c) if type(c) is str else nbgrader_cell("code", *c, f"t{n}", points=2)
            for n, c in enumerate(cells)
        ]
        tests = {cell.metadata.nbgrader.grade_id: cell for cell in made if cell.metadata}
        outputs = run_tests(default_course(), new_notebook(made), tmp_path, tests, confined, 0)
        for id, cell in tests.items():
            cell.outputs = outputs[id]
        return [determine_grade(cell)[0] for cell in tests.values()]

    return scores


def test_scores_follow_nbgraders_rules(run):
    earned = {
        "assert True": 2,
        "assert False": 0,
        "print('x')\n1.5": 1.5,
        "1.5;": 2,
        "False": 2,
        "import sys\nprint('x', file=sys.stderr)": 0,
        "exit()": 0,
        "%run tests.py": 0,
    }
    assert run(*([source] for source in earned)) == [*earned.values()]


def test_cells_run_in_order_and_find_their_helpers(run, tmp_path):
    write_files(tmp_path, {"helpers.py": "ONE = 1"})
    cells = [
        "%matplotlib inline\nseen = []\nseen.append(1)",
        ["from helpers import ONE\nassert seen == [ONE]\nseen.append(2)"],
        "1 / 0\nseen.append(3)",
        ["assert seen == [1, 2, 3] == below()"],
        "def below():\n    return [1, 2, 3]",
    ]
    assert run(*cells) == [2, 2]


def test_a_script_below_the_test_replaces_the_stub_above_it(run):
    stub, script = (
        "def bfs():\n    raise NotImplementedError",
        "ONE = 1\ndef bfs():\n    return ONE",
    )
    assert run(stub, ["bfs()"], script) == [1]


def test_what_hangs_or_dies_costs_only_its_own_test(run, monkeypatch):
    for name in ("CPU_SECONDS", "LOADING_SECONDS"):
        monkeypatch.setattr(limits, name, 0.3)
    hang = "while True: pass"
    assert run("x = 1", hang, [hang], ["x"], ["import os\nos._exit(0)"], ["x + 1"]) == [0, 1, 0, 2]


def test_the_students_code_is_confined(run, tmp_path):
    secret = write_files(tmp_path, {"gradebook.db": "x"}) / "gradebook.db"
    assert run(f"def pry():\n    open({str(secret)!r})", ["pry()"], ["callable(pry)"]) == [0, 2]
