"""`gridwalk notebook`, and what it writes."""

import ast
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from grader.cli.main import main
from grader.config import load
from grader.config.courses import default_course
from grader.course import EXERCISES
from grader.feedback import diagrams
from tests.conftest import require_module, write_files

NOTEBOOK = "source/gridwalk/gridwalk.ipynb"


@pytest.fixture(autouse=True)
def _nbgrader():
    require_module("nbgrader")


def source_cells(course=None):
    from grader.notebook.source import source_notebook

    return {
        cell["id"]: cell
        for cell in json.loads(source_notebook(course or default_course()))["cells"]
    }


def test_the_points_are_the_exercises_and_the_bonus_is_outside_the_maximum():
    cells = source_cells()
    points = {id: cells[f"check-{id}"]["metadata"]["nbgrader"]["points"] for id in EXERCISES}
    assert points == {id: 0 if e.bonus else e.points for id, e in EXERCISES.items()}
    assert sum(points.values()) == 100
    assert sum(id.startswith("written-") for id in cells) == 3


def test_every_paragraph_of_the_lessons_is_there():
    text = "\n".join("".join(cell["source"]) for cell in source_cells().values())
    for lesson in default_course().lessons:
        for paragraph in diagrams.replaced(lesson.text, lambda _: "").split("\n\n"):
            assert paragraph.strip() in text


def test_an_answer_cell_is_one_function_that_has_its_imports_inside_the_solution():
    cells = source_cells()
    for id in EXERCISES:
        source = "".join(cells[f"answer-{id}"]["source"])
        assert [node.name for node in ast.parse(source).body] == [id]
        assert "import " not in source.partition("### BEGIN SOLUTION")[0]


def test_an_exercise_that_no_lesson_mentions_still_gets_its_cells():
    lessons = [
        replace(each, text=each.text.replace("## Exercise 2: `waves`", "## More"))
        for each in default_course().lessons
    ]
    cells = source_cells(replace(default_course(), lessons=lessons))
    assert {"about-waves", "answer-waves", "check-waves", "replay-waves"} <= cells.keys()


def written(capsys, root, *options, code=0):
    """What `gridwalk notebook` says, as one line."""
    assert main(["notebook", *map(str, (root, *options))]) == code
    return " ".join("".join(capsys.readouterr()).split())


def test_nothing_that_exists_is_overwritten(tmp_path, capsys):
    mine = {NOTEBOOK: "{edited}", "nbgrader_config.py": "c.Execute.timeout = 60\n"}
    said = written(capsys, write_files(tmp_path, mine))
    assert {name: (tmp_path / name).read_text() for name in mine} == mine
    assert 'c.Autograde.exporter_class = "grader.notebook.autograde.Gridwalk"' in said
    assert "was edited" in said


def test_a_second_run_has_nothing_to_say(tmp_path, capsys):
    assert written(capsys, tmp_path / "new course").count("Wrote") == 2
    again = written(capsys, tmp_path / "new course")
    assert [words for words in ("Wrote", "was edited", "Add these") if words in again] == []
    assert 'course_id = "new-course"' in (tmp_path / "new course/nbgrader_config.py").read_text()


def test_an_earlier_course_is_told_just_the_settings_that_it_lacks(tmp_path, capsys):
    settings = 'c.Autograde.exporter_class = "grader.notebook.autograde.Gridwalk"'
    (tmp_path / "nbgrader_config.py").write_text(settings)
    said = written(capsys, tmp_path)
    assert "export.Export" in said and "feedback.Feedback" in said and settings not in said


def test_a_changed_config_renews_the_notebook_unless_it_was_edited(tmp_path, capsys):
    config, notebook = tmp_path / "course.toml", tmp_path / NOTEBOOK
    written(capsys, tmp_path)
    config.write_text("[points]\nbfs = 20")
    written(capsys, tmp_path, "--config", config)
    assert "points=20" in notebook.read_text("utf-8")
    edited = notebook.read_text("utf-8").replace("Search on grids", "Week 3")
    notebook.write_text(edited, "utf-8")
    config.write_text('leave_out = ["waves"]\n[points]\nbfs = 30')
    said = written(capsys, tmp_path)  # the course remembers its config
    assert "waves has a check cell, but is not in the config" in said
    assert "bfs has 20 points in its cell, not 30" in said
    assert notebook.read_text("utf-8") == edited
    live = load(notebook.with_name("gridwalk.toml")).course
    assert (live.points["bfs"], live.points["waves"]) == (20, 10)


def test_a_config_that_nbgrader_would_release_is_refused(tmp_path, capsys):
    write_files(tmp_path, {"source/gridwalk/gridwalk.toml": "[adjustments]\nana = 5"})
    config = tmp_path / "source/gridwalk/gridwalk.toml"
    assert "go to students" in written(capsys, tmp_path, "--config", config, code=2)
    assert ("ana" in config.read_text(), (tmp_path / NOTEBOOK).exists()) == (True, False)


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ('{"format": 1, "config": "moved.toml", "notebook": ""}', "is gone"),
        ('{"format": 2}', "newer gridwalk"),
        ('{"format": 1, "con', "is damaged"),
    ],
)
def test_a_course_that_lost_its_config_says_so(tmp_path, capsys, stored, words):
    write_files(tmp_path, {"gridwalk-notebook.json": stored})
    assert words in written(capsys, tmp_path, code=2)


def test_a_name_that_two_stubs_define_differently_is_reported():
    from grader.notebook.source import clashes

    assert [*clashes(default_course())] == []
    assert "class Steps" not in "".join(source_cells()["given-knight"]["source"])
    stubs = {**default_course().stubs, "maze.py": "MOVES = ((0, 1), (1, 0))"}
    assert [*clashes(replace(default_course(), stubs=stubs))] == ["MOVES in maze.py and knight.py"]


def test_a_helper_that_is_left_out_can_still_be_written():
    cells = source_cells(replace(default_course(), points={"bfs": 16}))
    ours = {id for id in cells if id.startswith(("answer-", "check-", "given-"))}
    assert ours == {"given-maze", "answer-neighbours", "answer-bfs", "check-bfs"}


@pytest.mark.parametrize(
    ("stub", "solution"),
    [
        ("def bfs(a): raise NotImplementedError", "def bfs(a): return a + 1"),
        ('def bfs(a):\n\t"""Doc."""', "def one():\n  return 1\ndef bfs(a):\n  return a + one()"),
    ],
)
def test_an_answer_cell_runs_however_its_files_are_laid_out(stub, solution):
    files = {"stubs": {"maze.py": stub}, "solutions": {"maze.py": solution}}
    from grader.notebook.source import answer_code

    names = {}
    exec(answer_code(replace(default_course(), **files), EXERCISES["bfs"], ["bfs"]), names)
    assert names["bfs"](1) == 2


def test_without_nbgrader_it_says_how_to_install_it(tmp_path):
    program = (
        "import sys; sys.modules['nbgrader'] = None; from grader.cli.main import main; "
        "sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, "notebook", tmp_path / "course"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "pip install nbgrader" in done.stderr) == (2, True)
    assert not (tmp_path / "course").exists()
