"""What earlier releases documented or generated keeps working."""

import json
import re
import shutil
import sys

import pytest

import grader
from grader import config, grids
from grader.engine.answer_key import load_key
from grader.notebook.course import read_link
from tests.class_runs import FIRST_THREE, rows_in
from tests.commands import checked, with_cases
from tests.conftest import gridwalk, require_module, write_files
from tests.releases import copy_of_the_kit, run
from tests.tables import ROOT, SOLUTIONS

SAMPLES = ROOT / "tests/samples"


def test_script_of_an_instructor(tmp_path, confined):
    from grader.classroom.run import Request, grade_class
    from grader.engine.grading import Grading, grade
    from grader.engine.key import public_key
    from grader.engine.selfcheck import check
    from grader.intake.downloads import Download, Handin, Unreadable, open_download, read_folder

    from grader.classroom.sheets import FilledSheet, Grade, fill_sheet
    from grader.cli.main import main
    from grader.cli.pytest_front import require_pass
    from grader.course import FILES
    from grader.intake.submission import read_files
    from grader.sandbox.launch import Sandbox

    source = write_files(tmp_path / "class", {"4821/maze.py": FIRST_THREE, "4822/maze.pdf": ""})
    with open_download(source) as download:
        assert isinstance(download, Download) and isinstance(download.handins[0], Handin)
        with pytest.raises(Unreadable):
            download.handins[1].read()
    submission = read_files(read_folder(source / "4821"), FILES)
    assert {case.origin for case in public_key()["bfs"]} <= {"fixed", "lesson", "drawn"}
    with Sandbox() as sandbox:
        assert grade(submission, public_key(), sandbox, ["bfs"]).score == 16
        grading = Grading(submission, public_key(), sandbox)
        result, attempt, types = grading.outcome("neighbours")
        assert (result.score, types) == (8, ("list", "tuple"))
        assert attempt.program is grading.program("neighbours")
        assert attempt.program.module is grading.submission.homes["neighbours"]
        assert check(source / "4821", sandbox, ["neighbours"]).passed
    assert main(["check", str(source / "4821"), "--only", "waves"]) == 0
    require_pass(source / "4821", "waves")
    with pytest.raises(pytest.fail.Exception, match="find_tour"):
        require_pass(source / "4821", "find_tour")

    out = with_cases(tmp_path / "out")
    finished = grade_class(Request(source, out, jobs=1, config=SAMPLES / "config-1.toml"))
    assert [row.total for row in finished.summary.rows] == [33, None]
    sheet = b"Student,ID,Section,gridwalk (77)\nPoints Possible,,,10\nAnn,4821,A,\n"
    filled = fill_sheet(sheet, [Grade("4821", "Ann", (), 50, 100, "")], None)
    assert isinstance(filled, FilledSheet) and b"Ann,4821,A,5" in filled.data


def test_names_for_an_exercise_s_author():
    from grader.course.boards import PositionExercise
    from grader.course.diagnosis import Evidence, Mistakes
    from grader.course.exercise import Exercise
    from grader.course.mazes import MazeExercise
    from grader.course.movement import Grid
    from grader.course.trial import Cell, Trial

    from grader.course import EXERCISES, answers
    from grader.sandbox.inside.steps import Bench

    assert isinstance(EXERCISES["knight_moves"], PositionExercise) and answers.number(2.0) == 2
    assert (Grid, Cell) == (tuple[str, ...], tuple[int, int])
    for released in (Evidence, Mistakes, Exercise, MazeExercise, Trial, Bench):
        assert getattr(grader, released.__name__) is released


def test_names_in_a_notebook_and_its_config():
    require_module("nbgrader")
    from grader.notebook import check, replay, tables
    from grader.notebook.autograde import Gridwalk

    assert all(map(callable, (check, replay, tables, Gridwalk)))


def test_declared_api_is_whole_documented_and_lazy():
    page = (ROOT / "docs/own-exercises.md").read_text()
    for package in (grader, grids):
        assert all(getattr(package, name) for name in package.__all__)
        assert [name for name in package.__all__ if not re.search(rf"`{name}\b", page)] == []
    loaded = run(sys.executable, "-c", "import sys, grader; print(*sys.modules)", cwd=ROOT).split()
    assert {name for name in loaded if name.startswith("grader.")} == {"grader.released"}


def test_pytest_file_of_a_handout(tmp_path):
    shutil.copy(SAMPLES / "handout-1/test_exercises.txt", tmp_path / "test_exercises.py")
    write_files(tmp_path, {"maze.py": FIRST_THREE})
    output = run(sys.executable, "-m", "pytest", "-q", cwd=tmp_path, code=1)
    assert "6 failed, 3 passed, 1 skipped" in output


def test_packed_exercise_of_format_1(tmp_path):
    shutil.copytree(SAMPLES / "packed-1", tmp_path, dirs_exist_ok=True)
    write_files(tmp_path, {"walls.py": "def count_walls(grid): return ''.join(grid).count('#')"})
    result = checked("--only", "count_walls", "--config", "gridwalk.toml", cwd=tmp_path)
    assert result["score"] == 5


def test_nbgrader_course_s_link_of_format_1():
    root = SAMPLES / "notebook-1"
    link = read_link(root)
    assert link.config_path(root) == root / "course.toml"
    assert link.notebook == json.loads((root / "gridwalk-notebook.json").read_text())["notebook"]


def test_gradescope_s_command(tmp_path, confined):
    key = next((SAMPLES / "results-1/private").glob("key-*")).read_text()
    source = {"source/key.json": key, "source/config.toml": "[points]\nbfs = 20"}
    write_files(tmp_path, source | {"submission/maze.py": FIRST_THREE})
    run(sys.executable, "-m", "grader.classroom.gradescope", tmp_path, cwd=ROOT)
    assert json.loads((tmp_path / "results/results.json").read_text())["score"] == 38


@pytest.mark.slow
def test_exercise_added_inside_the_kit(tmp_path, confined):
    require_module("nbgrader")
    kit = copy_of_the_kit(tmp_path)
    sample = {file.stem: file.read_text() for file in (SAMPLES / "exercise-1").iterdir()}
    for name, part in (("exercises/maze.py", "stub"), ("solutions/maze.py", "solution")):
        write_files(kit, {name: f"{(kit / name).read_text()}\n\n{sample[part]}"})
    write_files(kit, {"grader/course/exercises/room_size.py": sample["module"]})
    run(sys.executable, "-m", "grader.engine.draw", cwd=kit)

    right = SOLUTIONS["maze.py"].split("def bfs")[0] + sample["solution"]
    wrong = right.replace("waves(grid, start)))", "waves(grid, start))) - 1")
    write_files(kit / "class", {"right/maze.py": right, "wrong/maze.py": wrong})
    done = gridwalk("check", "class/wrong", "--only", "room_size", "--json", cwd=kit, code=1)
    assert json.loads(done.stdout)["exercises"][0]["mistake"] == "start-left-out"
    with_cases(kit / "out")
    gridwalk("grade", "class", "--out", "out", cwd=kit, code=0)
    assert [row["room_size"] for row in rows_in(kit / "out").values()] == ["5", "0"]
    gridwalk("notebook", "course", cwd=kit, code=0)
    assert "check-room_size" in (kit / "course/source/gridwalk/gridwalk.ipynb").read_text()
    gridwalk("release", "handout", cwd=kit, code=0)
    assert "Which exercise" in gridwalk("hint", "room_size", cwd=kit / "handout", code=0).stdout


def test_own_exercise_and_config_of_the_second_release(tmp_path, confined):
    sample = SAMPLES / "own-1"
    files = {p.relative_to(sample).with_suffix(""): p.read_text() for p in sample.rglob("*.txt")}
    solution = (sample / "wire/solution.py.txt").read_text()
    write_files(tmp_path, files | {"work/wire.py": solution.replace("path[::-1]", "path")})
    result = checked("work", "--config", "course.toml", cwd=tmp_path)
    assert (result["score"], result["max_score"]) == (4.8, 112)
    assert result["exercises"][-1]["mistake"] == "wire-backwards"


def test_packed_lesson_and_key_of_format_2(tmp_path):
    work = "def tally(items, skip): return {i: items.count(i) for i in items if i not in skip}"
    write_files(tmp_path, {"counting.py": work})
    assert checked(tmp_path, "--config", SAMPLES / "packed-2/gridwalk.toml")["score"] == 5
    (lesson,) = config.load(SAMPLES / "packed-2/gridwalk.toml").course.lessons
    assert ([*lesson.pictures], [q.id for q in lesson.questions]) == (["dot.svg"], ["cost"])
    cases = load_key((SAMPLES / "key-2.json").read_text())["tally"]
    assert (([17, 17, 3], {3}), {17: 2}) in [(c.arguments, dict(c.returned)) for c in cases]
