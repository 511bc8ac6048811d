"""An instructor's own exercise: the example in docs/own-exercises.md, and slips in it."""

import json
import shlex
import shutil
import sys

import pytest

import grader
from tests.class_runs import rows_in
from tests.commands import called, checked
from tests.conftest import write_files
from tests.own_exercise import BACKWARDS, EXAMPLE, PAGE, RIGHT
from tests.releases import gradescope_results, run, unpack_autograder


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder after the page's commands."""
    folder = write_files(tmp_path_factory.mktemp("own"), EXAMPLE)
    write_files(folder / "submissions/right", RIGHT)
    write_files(folder / "submissions/wrong", BACKWARDS)
    for line in PAGE.split("```sh\n")[-1].split("```")[0].splitlines():
        program, *arguments = shlex.split(line)
        if program == "cp":
            shutil.copy(*(folder / name for name in arguments))
        else:
            called(*arguments, cwd=folder, code=0)
    return folder


pytestmark = pytest.mark.usefixtures("confined")


def test_its_lesson_can_be_read(example):
    assert "Lee's router" in called("lesson", "wire", cwd=example / "trial", code=0).stdout


def test_class_grade(example):
    rows = rows_in(example / "results").values()
    assert [(row["wire"], row["total"]) for row in rows] == [("12", "20"), ("4.8", "12.8")]
    assert "wire-backwards" in (example / "results/report.html").read_text()


def test_script(example):
    result = grader.check(example / "submissions/wrong", example / "course.toml", only=["wire"])
    assert (result.total, result["wire"].mistake) == (4.8, "wire-backwards")


@pytest.mark.slow
def test_handout_runs_by_itself_and_holds_no_solution(example, tmp_path, monkeypatch):
    handout = shutil.copytree(example / "handout", tmp_path / "handout")
    shipped = [file.read_text() for file in handout.rglob("*") if file.is_file()]
    assert not any("path.append(min(" in text for text in shipped)
    assert "Routing a wire" in (handout / "exercises/lesson-3.md").read_text()

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a student's cache"))
    write_files(handout / "exercises", BACKWARDS)
    own_kit = (sys.executable, "-m", "grader")
    result = json.loads(run(*own_kit, "check", "--json", cwd=handout, code=1))
    assert (result["score"], result["max_score"]) == (12.8, 112)
    tested = run(sys.executable, "-m", "pytest", "-k", "wire", cwd=handout, code=1)
    assert "1 failed" in tested and "should begin at the start" in " ".join(tested.split())
    assert "Which search" in run(*own_kit, "hint", "wire", cwd=handout)


@pytest.mark.slow
def test_gradescope(example, tmp_path):
    called("release", "--gradescope", tmp_path, "--config", example / "course.toml", code=0)
    results, _ = gradescope_results(unpack_autograder(tmp_path), {"wire.py": RIGHT["wire.py"]})
    assert (results["score"], results["tests"][-1]["name"]) == (12, "wire")


@pytest.mark.parametrize("part", ["exercise.py", "driver.py", "solution.py"])
def test_config_that_is_only_found_runs_no_unknown_code(example, tmp_path, part):
    work = write_files(tmp_path, EXAMPLE | RIGHT | {"gridwalk.toml": EXAMPLE["course.toml"]})
    assert "Which search" in called("hint", "wire", cwd=work, code=0).stdout  # named before
    code = EXAMPLE.get(f"wire/{part}", "def drive(): pass\n")
    write_files(work, {f"wire/{part}": f"{code}\nopen('ran', 'w').close()"})
    assert "outside the sandbox" in called("check", cwd=work, code=2).stderr
    assert not (work / "ran").exists()
    named = called("hint", "wire", "--config", "gridwalk.toml", cwd=work)
    assert "outside the sandbox" not in named.stderr


def test_exercise_in_an_existing_file_with_a_driver(tmp_path):
    solution = "def exits(grid, start, shut):\n    return len({*neighbours(start, grid)} - shut)\n"
    write_files(tmp_path, {
        "course.toml": "exercises = ['exits']",
        "exits/stub.py": "def exits(grid, start, shut):\n    raise NotImplementedError\n",
        "exits/solution.py": solution,
        "exits/driver.py": "def drive(function, bench, grid, start, cell):\n"
        "    return function(grid, start, {cell})\n",
        "exits/exercise.py": "import grader\nclass Exits(grader.MazeExercise):\n"
        "    id, points, needs = 'exits', 5, ('neighbours',)\nEXERCISE = Exits()\n",
    })  # fmt: skip
    called("init", "work", "--config", "course.toml", cwd=tmp_path, code=0)
    stub = (tmp_path / "work/maze.py").read_text()
    assert "def neighbours" in stub and "def exits" in stub
    write_files(tmp_path / "work", {"maze.py": RIGHT["maze.py"] + solution})
    assert checked("--only", "exits", cwd=tmp_path / "work")["score"] == 5
    assert "no hints" in called("hint", "exits", cwd=tmp_path / "work", code=0).stdout
    assert "replay" in called("show", "exits", cwd=tmp_path / "work", code=2).stderr


@pytest.mark.parametrize(
    "file, old, new, says",
    [
        ("exercise.py", "mistake = Mistakes()", "mistake = Mistakes(", "exercise.py, line 3"),
        ("exercise.py", "= Mistakes()", "= Mistake()", "exercise.py, line 3: NameError"),
        ("exercise.py", "EXERCISE = Wire()", "", "EXERCISE = First()"),
        ("exercise.py", '"wire"', '"bfs"', "line 13: `id` is 'bfs', which is taken"),
        ("exercise.py", '"wire.py"', '"../wire.py"', "line 14: `file` must be a plain name"),
        ("exercise.py", "    points = 10\n", "", "line 12: `points` must be set"),
        ("exercise.py", '("neighbours",)', '("neighbours")', "line 17: `needs` must be a tuple"),
        ("exercise.py", '"neighbours"', '"wire"', "not an exercise before this one"),
        ("exercise.py", "answers.cells(answer)", "answers.number(answer)", "exercise.py, line 27"),
        ("exercise.py", "answers.cells(answer)", "iter(answer)", "cannot be stored"),
        ("driver.py", "", "import grader\ndef drive(): pass", "driver.py, line 1: a driver runs"),
        ("stub.py", "raise NotImplementedError", "return []", "stub.py, line 4: students get"),
        ("solution.py", "def wire", "def route", "solution.py must define wire"),
        ("solution.py", "label[cell] + 1", "label[cell] + one", "solution.py, line 13: NameError"),
    ],
    ids=lambda value: "",
)
def test_slip_is_named(tmp_path, file, old, new, says):
    slip = {f"wire/{file}": EXAMPLE.get(f"wire/{file}", "").replace(old, new)}
    command = ("release", "out", "--config", "course.toml")
    assert says in called(*command, cwd=write_files(tmp_path, EXAMPLE | slip), code=2).stderr
    assert not (tmp_path / "out").exists()
