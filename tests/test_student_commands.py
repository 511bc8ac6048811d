"""The commands of a student's working loop, run as a student would."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from grader.classroom.grades import StudentGrade
from grader.config.courses import default_course
from grader.course import EXERCISES
from grader.engine import answer_key, checking
from grader.feedback.data import as_data
from grader.feedback.pages import render
from grader.feedback.text import message
from grader.intake.files import Files
from grader.model.result import ExerciseResult, Result
from grader.workspace import next_hint_number
from tests.commands import called
from tests.conftest import gridwalk, require_module, write_files
from tests.grading import appended, edited
from tests.tables import ROOT, SOLUTIONS

GOLDEN = Path(__file__).parent / "golden"
STUBS_COUNTER = (ROOT / "exercises/maze.py").read_text().split("\n\n\n")[1]
STACK = edited(
    "maze.py",
    ("queue.popleft()", "queue.pop()"),
    ("def neighbours", f"{STUBS_COUNTER}\n\n\ndef neighbours"),
)
CRASH = edited(
    "maze.py",
    ("    found = []\n", "    found = []\n    print('at', start, '\\x1b[31m')\n    grid[9]\n"),
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals or a pseudo-terminal")


@pytest.fixture
def work(tmp_path):
    called("init", tmp_path, code=0)
    return tmp_path


@pytest.mark.parametrize(
    "name, files, command",
    [
        ("check-solutions", SOLUTIONS, "check"),
        ("check-stack", STACK, "check"),
        ("check-crash", CRASH, "check --only waves"),
        (
            "check-steps",
            edited(
                "maze.py",
                (
                    "            lengths.append(len(on_path))\n        else:",
                    "            lengths.append(len(on_path))\n        if True:",
                ),
            ),
            "check --only path_oracle",
        ),
        (
            "check-ties",
            edited("knight.py", ("key=ways_on", "key=lambda s: (ways_on(s), s)")),
            "check --only warnsdorff_order",
        ),
        (
            "check-unsound",
            edited("knight.py", ("must_be_last > 1", "must_be_last > 0")),
            "check --only dead_end",
        ),
        ("progress-start", {}, ""),
        ("show-bfs", SOLUTIONS, "show bfs"),
        ("show-oracle", SOLUTIONS, "show path_oracle"),
        ("show-tour", SOLUTIONS, "show find_tour --board 3x4 --start 0,1"),
        ("lesson-maze-only", {"maze.py": SOLUTIONS["maze.py"]}, "lesson"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_main_messages(work, name, files, command):
    """After a deliberate change, run with UPDATE_GOLDEN=1 and read the diff."""
    output = called(*command.split(), cwd=write_files(work, files)).stdout
    if os.environ.get("UPDATE_GOLDEN"):
        write_files(GOLDEN, {f"{name}.txt": output})
    assert output == (GOLDEN / f"{name}.txt").read_text()
    uncut = "   > "  # a proven line is shown whole
    assert all(len(row) <= 80 or row.startswith(uncut) for row in output.splitlines())
    assert output.isascii() and "\x1b" not in output


def test_readme_shows_a_real_failure():
    shown = (ROOT / "README.md").read_text().split("```text\n")[1].split("```")[0]
    assert shown.startswith("bfs  0/16") and shown in (GOLDEN / "check-stack.txt").read_text()


def test_json_keeps_the_contract():
    result = json.loads(called("check", "solutions", "--json", code=0).stdout)
    assert (result["format"], result["score"], result["max_score"]) == (1, 100, 100)
    assert [(e["id"], e["max_score"]) for e in result["exercises"]] == [
        ("neighbours", 8), ("waves", 10), ("bfs", 16), ("path_oracle", 14), ("paths_by_length", 8),
        ("knight_moves", 8), ("warnsdorff_order", 12), ("find_tour", 14), ("verify_tour", 10),
        ("dead_end", 10),
    ]  # fmt: skip
    assert {(e["status"], e["mistake"]) for e in result["exercises"]} == {("passed", None)}
    assert [headline["value"] for headline in result["headlines"]] == [3604, 29976, 104]


def test_what_was_left_out_is_told_under_a_failure_only():
    failed = ExerciseResult("bfs", "failed", 0, 16, "No.", reading="r", left_out=("line <4>",))
    (data,) = as_data(Result((failed,)))["exercises"]
    assert (data["reading"], data["left_out"]) == ("r", ["line <4>"])
    assert "line <4>" in data["message"] and "line <4>" not in message(
        replace(failed, status="passed")
    )
    row = StudentGrade("1", "Made Up", (), "1.html", (), (), total=0, scores={"bfs": 0})
    page = {"row": row, "result": Result((failed,)), "files": Files(), "course": default_course()}
    assert "line &lt;4&gt;" in render("feedback.html", **page)


def test_a_passing_check_loads_no_heavy_library():
    imports = gridwalk("check", "solutions", env={"PYTHONPROFILEIMPORTTIME": "1"}, code=0).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "grader.engine" in loaded and loaded.isdisjoint(
        {"hypothesis", "pytest", "jinja2", "msgspec"}
    )


def test_stubs_score_nothing():
    result = json.loads(called("check", "--json", code=1).stdout)
    assert (result["score"], {e["status"] for e in result["exercises"]}) == (0, {"todo"})


def test_one_file_one_exercise_and_another_seed():
    command = ("check", "solutions/maze.py", "--only", "bfs", "--seed", "-5", "--json")
    for _ in ("drawn", "cached"):
        result = json.loads(called(*command, code=0).stdout)
        assert (result["score"], result["max_score"], len(result["exercises"])) == (16, 16, 1)


def test_advice_under_a_seed_reaches_the_same_cases(work, monkeypatch):
    write_files(work, STACK)
    failure = called("check", "bfs", "--seed", "-5", cwd=work, code=1).stdout
    seeds = []

    def key_for(course, seed):
        seeds.append(seed)
        return answer_key.key_for(course, seed)

    monkeypatch.setattr(checking, "key_for", key_for)
    for command in ("hint", "show"):
        assert f"gridwalk {command} bfs --seed -5" in failure
        called(command, "bfs", "--seed", "-5", cwd=work, code=0)
    assert seeds == [-5, -5]


def test_portable_path_gives_the_same_result(work):
    write_files(work, STACK | {"knight.py": SOLUTIONS["knight.py"]})
    portable = gridwalk("check", "--json", cwd=work, env={"GRIDWALK_PORTABLE": "1"}, code=1)
    assert portable.stdout == called("check", "--json", cwd=work).stdout


@pytest.mark.parametrize(
    "command, says",
    [
        ("check", "No submission file"),
        ("check nowhere", "no file or folder nowhere"),
        ("check --only bsf", "Did you mean bfs?"),
        ("check --seed x", "invalid int"),
        ("show bfs --board 5x5", "searches a maze"),
        ("show find_tour --board 3x3 --start 3,0", "not on a 3x3 board"),
        ("show find_tour --board big", "two numbers"),
        ("show 9", "verify_tour is not a search"),
        ("show bfs --html maze.py", "ends in .html"),
        ("show bfs --maze nowhere.txt", "Cannot read the maze"),
        ("lesson --plot plot.doc", ".png"),
    ],
)
def test_wrong_call(tmp_path, command, says):
    if command.startswith("show"):
        write_files(tmp_path, SOLUTIONS)
    assert says in called(*command.split(), cwd=tmp_path, code=2).stderr


def test_init_never_overwrites(work):
    (work / "maze.py").write_text("mine")
    (work / "knight.py").unlink()
    assert "kept" in called("init", work, code=0).stdout
    assert (work / "maze.py").read_text() == "mine" and (work / "knight.py").exists()


def test_cp1252_console_escapes_what_it_lacks(work):
    write_files(work, appended("maze.py", "def waves(g, s):\n    raise ValueError('\u9a91\u58eb')"))
    done = gridwalk("check", cwd=work, env={"PYTHONIOENCODING": "cp1252"}, code=1)
    assert "ValueError: \\u9a91\\u58eb" in done.stdout


@posix_only
@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal_unless_refused(work, no_color):
    import pty

    screen, terminal = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color, "PYTHONIOENCODING": "utf-8"}
    if not no_color:
        del env["NO_COLOR"]
    subprocess.run([sys.executable, "-m", "grader", "check"], cwd=work, stdout=terminal, env=env)
    assert (b"\x1b[" in os.read(screen, 10_000)) == (not no_color)


def test_pytest_gives_a_test_per_exercise_with_the_same_message(work):
    write_files(work, STACK)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", work], cwd=work, capture_output=True, text=True
    )
    assert "5 failed, 4 passed, 1 skipped" in done.stdout
    assert "One change there makes every case pass" in done.stdout


def test_hints_come_one_more_each_time(work):
    assert "neighbours: hint 1 of 4" in called("hint", cwd=work, code=0).stdout
    outputs = [called("hint", "neighbours", cwd=work, code=0).stdout for _ in range(4)]
    assert ["Outline" in output for output in outputs] == [False, False, True, True]
    assert all(exercise.hints[-1].startswith("Outline") for exercise in EXERCISES.values())


def test_stored_progress_opens(tmp_path):
    shutil.copytree(ROOT / "tests/samples/progress-1", tmp_path / ".gridwalk")
    assert next_hint_number(tmp_path, "bfs", 4) == (3, "")
    assert next_hint_number(tmp_path, "waves", 4) == (2, "")
    (tmp_path / ".gridwalk/progress.json").write_text("{broken")
    assert next_hint_number(tmp_path, "bfs", 4) == (1, "")


@posix_only
def test_watch_checks_again_on_save(work):
    command = [sys.executable, "-m", "grader", "watch", "--only", "bfs"]
    with subprocess.Popen(command, cwd=work, stdout=subprocess.PIPE, text=True) as watching:

        def next_score():
            return next(line for line in watching.stdout if line.startswith("Score"))

        try:
            assert "0/16" in next_score()
            write_files(work, {"saved.tmp": SOLUTIONS["maze.py"]})
            (work / "saved.tmp").replace(work / "maze.py")
            assert "16/16" in next_score()
            watching.send_signal(signal.SIGINT)
            assert watching.wait(30) == 0
        finally:
            watching.kill()


@pytest.mark.parametrize("path", ["solutions", "exercises"])
@pytest.mark.slow
def test_lesson_plots(tmp_path, path):
    require_module("matplotlib")
    output = called("lesson", path, "--plot", tmp_path / "plot.svg", code=0).stdout
    drawing = (tmp_path / "plot.svg").read_text()
    finished = path == "solutions"
    assert "*" not in output and ("needs" not in output) == finished
    assert ("90111" in drawing, "not drawn" in drawing) == (finished, not finished)
