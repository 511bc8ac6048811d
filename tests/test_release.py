"""What is handed out, each piece installed afresh outside the checkout."""

import ast
import json
import os
import re
import shutil
import sys
import tempfile
import venv
from pathlib import Path

import pytest

from grader.course import EXERCISES
from tests.commands import called, checked, with_cases
from tests.conftest import gridwalk, require, write_files
from tests.grading import appended, edited
from tests.releases import PRIVATE, copy_of_the_kit, gradescope_results, run, unpack_autograder
from tests.tables import CORRECT, ROOT, SOLUTIONS, WRONG

STACK = edited("maze.py", ("queue.popleft()", "queue.pop()"))


def install(folder, requirement):
    """A new environment with `requirement` in it. Returns its scripts' folder."""
    venv.create(folder)
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    pip = (sys.executable, "-m", "pip", "--python", scripts / "python")
    run(*pip, "install", "--quiet", "--no-compile", requirement, cwd=folder)
    return scripts


@pytest.mark.slow
def test_plain_install_inits_checks_and_grades(tmp_path, confined):
    """From a git address: pip builds the wheel, of the committed files only."""
    require(shutil.which("git"), "git")
    kit = copy_of_the_kit(tmp_path / "kit")
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *step, cwd=kit)
    command = install(tmp_path / "env", f"git+{kit.as_uri()}") / "gridwalk"
    shutil.rmtree(kit)

    run(command, "release", "handout", cwd=tmp_path)
    guide = "docs/students.md"
    unused = r"(?s:<!-- if questions -->.*?<!-- end -->\n)"  # no written question is marked
    unmarked = re.sub(rf"{unused}|<!-- .* -->\n", "", (ROOT / guide).read_text("utf-8"))
    assert (tmp_path / "handout" / guide).read_text("utf-8") == unmarked
    with_cases(tmp_path / "out")
    work = tmp_path / "class/made-up"
    run(command, "init", work, cwd=tmp_path)
    assert "Score: 0/100" in run(command, "check", cwd=work, code=1)
    write_files(work, appended("maze.py", "def neighbours(cell, grid): return []"))
    assert "Score: 48/100" in run(command, "check", cwd=work, code=1)
    assert "Mean 48" in run(command, "grade", "class", "--out", "out", cwd=tmp_path)
    for needs_an_extra in (
        ("lesson", "--plot", "a.png"),
        ("notebook", "course"),
        ("grade", "..", "--out", "x", "--scheduler", "x"),
    ):
        assert "pip install" in run(command, *needs_an_extra, cwd=work, code=2)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    write_files(folder, {"course.toml": PRIVATE + "[points]\ndead_end = 7"})
    called("release", "handout", "--config", "course.toml", cwd=folder, code=0)
    return folder / "handout", install(folder / "env", folder / "handout")


def test_release_holds_no_tools_for_linting(release):
    names = {path.name for path in release[0].rglob("*")}
    assert names.isdisjoint({"node_modules", "biome.json", "tsconfig.json", ".npmrc"})


def test_release_holds_no_solution(release):
    shipped = [
        file.read_text("utf-8")
        for file in release[0].rglob("*")
        if file.is_file() and file.suffix != ".pyc"
    ]
    functions = [
        n
        for text in SOLUTIONS.values()
        for n in ast.parse(text).body
        if isinstance(n, ast.FunctionDef)
    ]
    assert len(functions) == len(EXERCISES)
    assert not any("a-private" in text for text in shipped)
    for function in functions:
        source = SOLUTIONS[EXERCISES[function.name].file].splitlines()
        longest = max(
            (line.strip() for line in source[function.body[1].lineno - 1 : function.end_lineno]),
            key=len,
        )
        assert not any(longest in text for text in shipped), longest
    assert not [
        path
        for path in release[0].parent.rglob("*solutions*")
        if "site-packages/pip" not in str(path)
    ]


GRADE_TABLES = """
import json, sys
from concurrent.futures import ThreadPoolExecutor
from grader.config import builtin
from grader.course import FILES
from grader.engine.grading import grade
from grader.engine.key import public_key
from grader.intake.submission import read_files
from grader.sandbox.launch import Sandbox
assert not builtin.SOLUTIONS.exists()
def verdicts(asked):
    files, ids = asked
    submission = read_files({name: text.encode() for name, text in files.items()}, FILES)
    result = grade(submission, public_key(), sandbox, ids)
    return [[e.status, e.score, e.mistake] for e in result.exercises]
with Sandbox() as sandbox, ThreadPoolExecutor(3) as pool:
    print(json.dumps(list(pool.map(verdicts, json.load(sys.stdin)))))
"""


@pytest.mark.slow
def test_release_gives_the_same_verdicts_on_the_tables(release):
    """A sample: test_tables.py shows of every program that its verdict needs no solutions."""
    wrong, correct = WRONG[::25], CORRECT[::12]
    entries = wrong + correct
    asked = [({name: data.decode() for name, data in e.files.items()}, e.graded) for e in entries]
    output = run(release[1] / "python", "-c", GRADE_TABLES, cwd=release[1], input=json.dumps(asked))
    expected = [[["failed", int(e.fields["score"]), e.mistake]] for e in wrong]
    expected += [[["passed", EXERCISES[id].points, None] for id in e.graded] for e in correct]
    assert dict(zip(map(str, entries), json.loads(output), strict=True)) == dict(
        zip(map(str, entries), expected, strict=True)
    )


def test_release_without_the_reference(release, tmp_path):
    command = release[1] / "gridwalk"
    assert "Next: write neighbours" in run(command, cwd=release[0])
    assert "9 failed, 1 skipped" in run(release[1] / "pytest", cwd=release[0], code=1)
    write_files(tmp_path, appended("maze.py", "def neighbours(cell, grid): return []"))
    result = json.loads(run(command, "check", "--only", "bfs", "--json", cwd=tmp_path))
    assert result["exercises"][0]["stand_ins"] == ["neighbours"]
    result = json.loads(run(command, "check", "--only", "dead_end", "--json", cwd=tmp_path))
    assert result["exercises"][0]["max_score"] == 7  # far from the handout's folder
    write_files(tmp_path, STACK)
    replay = run(command, "show", "bfs", cwd=tmp_path)
    assert "Your search" in replay and "The reference" in replay
    write_files(tmp_path, {"own.txt": "S..#.\n....T\n"})
    replay = run(command, "show", "bfs", "--maze", "own.txt", cwd=tmp_path)
    assert "Your answer is right" in replay and "The reference" in replay
    for refused in (("check", "--seed", "1"), ("grade", ".", "--out", "out"), ("demo",)):
        assert "student release" in run(command, *refused, cwd=tmp_path, code=2)


@pytest.mark.parametrize(
    "change", ["return []", "found = []\n    raise NotImplementedError", "oops("]
)
def test_filled_stub_is_not_shipped(tmp_path, change):
    stub = copy_of_the_kit(tmp_path) / "exercises/maze.py"
    stub.write_text(
        stub.read_text().replace('"""\n    raise NotImplementedError', f'"""\n    {change}', 1)
    )
    says = "is not Python" if change == "oops(" else "neighbours has been filled in"
    assert says in gridwalk("release", "out", cwd=tmp_path, code=2).stderr
    assert not (tmp_path / "out").exists()


def test_release_needs_an_empty_folder(tmp_path):
    assert "not empty" in called("release", write_files(tmp_path, {"notes": "x"}), code=2).stderr


@pytest.fixture(scope="module")
def autograder():
    """Gradescope's layout, where every user can get in, as on Gradescope."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        called("release", "--gradescope", cwd=root, code=0)
        yield unpack_autograder(root)


def test_gradescope_run(autograder, confined):
    results, _ = gradescope_results(autograder, SOLUTIONS | STACK)
    wanted = (autograder / "source/requirements.txt").read_text()
    assert "hypothesis" in wanted and "dateparser" not in wanted
    assert results["score"] == 84 == sum(test["score"] for test in results["tests"])
    assert sum(test["max_score"] for test in results["tests"]) == 100
    assert {entry["output_format"] for entry in (results, *results["tests"])} == {"text"}
    assert "the newest cell" in " ".join(results["tests"][2]["output"].split())
    assert "One change there" in results["tests"][2]["output"] and "popleft" not in str(results)
    assert [(entry["name"], entry["order"]) for entry in results["leaderboard"]] == [
        ("dead_end nodes", "asc")
    ]
    results, _ = gradescope_results(autograder, {"maze.pdf": "x"})
    assert results["score"] == 0 and "maze.pdf" in results["output"]


@pytest.mark.slow
def test_one_config_gives_one_score_in_every_front(tmp_path, confined):
    config = (
        "leave_out = ['waves', 'path_oracle', 'paths_by_length']" + PRIVATE + "[points]\nbfs = 2.5"
    )
    knight = SOLUTIONS["knight.py"].replace("def find_tour", "def unused")
    files = {"maze.py": SOLUTIONS["maze.py"].split("def path_oracle")[0], "knight.py": knight}
    write_files(tmp_path, {"course.toml": config, "gridwalk.toml": "never picked up by grade"})
    write_files(tmp_path / "class/a-private-id", files)

    def command(*arguments):
        return called(*arguments, "--config", "course.toml", cwd=tmp_path, code=0).stdout

    result = checked("class/a-private-id", "--config", "course.toml", cwd=tmp_path)
    assert (result["score"], result["max_score"], result["total"]) == (40.5, 54.5, 50.5)
    command("grade", "class", "--out", with_cases(tmp_path / "out"))
    assert "a-private-id,graded,a-private-reason.,50.5," in (
        (tmp_path / "out/grades.csv").read_text()
    )
    called("grade", "class", "--out", "out", cwd=tmp_path, code=0)

    assert "the extensions" in " ".join(command("release", "--gradescope", "far").split())
    assert gradescope_results(unpack_autograder(tmp_path / "far"), files)[0]["score"] == 50.5
    assert "a-private" not in (tmp_path / "far/source/config.toml").read_text()

    command("release", "handout")
    write_files(tmp_path / "handout/exercises", files)
    assert "Score: 50.5/54.5, including 10" in called(cwd=tmp_path / "handout").stdout
    assert checked("--only", "bfs", cwd=tmp_path / "handout/exercises")["score"] == 2.5
    assert (
        "not used from this folder"
        in called("check", "../handout", "--only", "bfs", cwd=tmp_path / "far").stderr
    )
    collected = run(sys.executable, "-m", "pytest", "--collect-only", cwd=tmp_path / "handout")
    assert "bfs" in collected and "waves" not in collected


WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def test_gradescope_without_landlock_runs_as_nobody(autograder, confined):
    if os.geteuid():
        pytest.skip("only root can change user")
    solution = autograder / "source/grader/_solutions/maze.py"
    prying = f"def waves(g, s):\n    import os\n    print(os.getuid())\n    open({str(solution)!r})"
    results, log = gradescope_results(
        autograder, appended("maze.py", prying), sys.executable, "-c", WITHOUT_LANDLOCK
    )
    assert "Landlock is missing" in log and results["score"] == 46
    assert (
        "PermissionError" in results["tests"][1]["output"]
        and "65534" in results["tests"][1]["output"]
    )
