"""`gridwalk notebook`, and what it writes."""

import ast
import json
import subprocess
import sys

import pytest

from grader.course import EXERCISES, materials
from tests.conftest import gridwalk, require_module, write_files

NOTEBOOK = "source/gridwalk/gridwalk.ipynb"


@pytest.fixture(autouse=True)
def _nbgrader():
    require_module("nbgrader")


def source_cells():
    from grader.notebook.source import source_notebook

    return {cell["id"]: cell for cell in json.loads(source_notebook())["cells"]}


def test_the_points_are_the_exercises_and_the_bonus_is_outside_the_maximum():
    cells = source_cells()
    points = {id: cells[f"check-{id}"]["metadata"]["nbgrader"]["points"] for id in EXERCISES}
    assert points == {id: 0 if e.bonus else e.points for id, e in EXERCISES.items()}
    assert sum(points.values()) == 100
    assert sum(id.startswith("written-") for id in cells) == 3


def test_every_paragraph_of_the_lessons_is_there():
    text = "\n".join("".join(cell["source"]) for cell in source_cells().values())
    for lesson in materials.STUBS.glob("lesson-*.md"):
        for paragraph in lesson.read_text("utf-8").split("\n\n"):
            assert paragraph.strip() in text


def test_an_answer_cell_is_one_function_that_has_its_imports_inside_the_solution():
    cells = source_cells()
    for id in EXERCISES:
        source = "".join(cells[f"answer-{id}"]["source"])
        assert [node.name for node in ast.parse(source).body] == [id]
        assert "import " not in source.partition("### BEGIN SOLUTION")[0]


def test_an_exercise_that_no_lesson_mentions_still_gets_its_cells(tmp_path, monkeypatch):
    handouts = {file.name: file.read_text("utf-8") for file in materials.handouts()}
    handouts["lesson-1.md"] = handouts["lesson-1.md"].replace("## Exercise 2: `waves`", "## More")
    monkeypatch.setattr(materials, "STUBS", write_files(tmp_path, handouts))
    assert {"about-waves", "answer-waves", "check-waves", "replay-waves"} <= source_cells().keys()


def test_nothing_that_exists_is_overwritten(tmp_path):
    mine = {NOTEBOOK: "{edited}", "nbgrader_config.py": "c.Execute.timeout = 60\n"}
    done = gridwalk("notebook", write_files(tmp_path, mine), code=0)
    assert {name: (tmp_path / name).read_text() for name in mine} == mine
    assert 'c.Autograde.exporter_class = "grader.notebook.autograde.Gridwalk"\n' in done.stdout
    assert "was edited" in done.stdout


def test_a_second_run_has_nothing_to_say(tmp_path):
    from grader.notebook.course import install

    assert len(install(tmp_path / "new course").written) == 2
    again = install(tmp_path / "new course")
    assert (again.written, again.notebook_differs, again.lines_to_add) == ((), False, "")
    assert 'course_id = "new-course"' in again.config.read_text()


def test_without_nbgrader_it_says_how_to_install_it(tmp_path):
    program = (
        "import sys; sys.modules['nbgrader'] = None; from grader.cli.main import main; "
        "sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, "notebook", tmp_path / "course"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "pip install nbgrader" in done.stderr) == (2, True)
    assert not (tmp_path / "course").exists()
