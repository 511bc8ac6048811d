"""A proven repair, as each front tells it. The edit itself is given only to those who ask."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from html import escape

import pytest

import grader
from grader import config
from grader.classroom.account import account_of
from grader.classroom.grades import make_grade
from grader.classroom.job import JobResult, grade_files
from grader.classroom.summary import summarise
from grader.cli.pytest_front import require_pass
from grader.config.courses import default_course
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.feedback.pages import render
from grader.feedback.text import message
from grader.intake.files import Files
from grader.lms.handins import Handin
from grader.model.result import Details, ExerciseResult, Place, Repair, Result, Spot
from grader.notebook import views
from tests.commands import called, checked, with_cases
from tests.conftest import require, write_files
from tests.grading import edited

WRONG = """def neighbours(cell, grid):
    # the four sides
    found = []
    for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        r, c = cell[0] + down, cell[1] + right
        if 0 < r < len(grid) and 0 <= c < len(grid[0]) and grid[r][c] != "#":
            found.append((r, c))
    return found
"""
RIGHT = WRONG.replace("0 < r", "0 <= r")
THE_EDIT = "0 <= r"
ONLY = ("--only", "neighbours")
UNRETURNED = RIGHT.replace("    return found\n", "    found.sort()")
UNIMPORTED = RIGHT.replace("found = []", "found = deque()")


def notebook(*sources, **layout):
    cells = [{"cell_type": "code", "source": s.splitlines(True), "outputs": []} for s in sources]
    return json.dumps({"cells": cells, "nbformat": 4}, **layout)


@pytest.fixture
def work(tmp_path):
    return write_files(tmp_path, {"maze.py": WRONG})


SAVED = {
    "plain": ({"maze.py": WRONG}, "maze.py", 6),
    "crlf": ({"maze.py": WRONG.replace("\n", "\r\n")}, "maze.py", 6),
    "cr": ({"maze.py": WRONG.replace("\n", "\r")}, "maze.py", 6),
    "bom": ({"maze.py": f"\ufeff{WRONG}"}, "maze.py", 6),
    "bom, and an import to add": ({"maze.py": f"\ufeff{UNIMPORTED}"}, "maze.py", 3),
    "no final newline": ({"maze.py": WRONG.rstrip()}, "maze.py", 6),
    "a line to add after it": ({"maze.py": UNRETURNED.replace("\n", "\r\n")}, "maze.py", 8),
    "cp1252": (
        {"maze.py": WRONG.replace("+ right", "+ right  # côté").encode("cp1252")},
        "maze.py",
        6,
    ),
    "tabs": ({"maze.py": UNRETURNED.replace("    ", "\t")}, "maze.py", 8),
    "a space in the name": ({"maze (1).py": WRONG}, "maze (1).py", 6),
    "a subfolder": ({"my work/maze.py": WRONG}, "my work/maze.py", 6),
    "a helper module": ({"maze.py": "from own import neighbours\n", "own.py": WRONG}, "own.py", 6),
    "a notebook": ({"a.ipynb": notebook("x = 1", f"%pwd\n{WRONG}", indent=1)}, "a.ipynb", 7),
    "a notebook on one line": ({"a.ipynb": "\ufeff" + notebook("x = 1", WRONG)}, "a.ipynb", 6),
}


def patch(folder, diff):
    require(shutil.which("patch"), "patch on PATH")
    subprocess.run(["patch", "-p0", "--fuzz=0"], input=diff, cwd=folder, check=True)


@pytest.mark.parametrize("files, file, line", SAVED.values(), ids=SAVED)
def test_the_edit_applies_to_the_file_as_it_was_saved(tmp_path, files, file, line):
    (found,) = checked(*ONLY, "--reveal", cwd=write_files(tmp_path, files))["exercises"]
    cell = {"cell": 2} if file.endswith(".ipynb") else {}
    assert found["where"][0] == {"file": file, "line": line, **cell}
    before = (tmp_path / file).read_bytes()
    patch(tmp_path, found["edit"].encode())
    called("check", *ONLY, cwd=tmp_path, code=0)
    after = (tmp_path / file).read_bytes()
    for kept in (b"\xef\xbb\xbf", b"\r\n", b"\t", b"\xf4", b"%pwd"):
        assert (kept in after) == (kept in before)
    assert after.rfind(b"\xef\xbb\xbf") <= 0


def test_an_edited_line_in_another_encoding_keeps_its_letters(tmp_path):
    text = WRONG.replace('"#":', '"#":  # côté fermé')
    write_files(tmp_path, {"maze.py": text.encode("cp1252")})
    patch(
        tmp_path, checked(*ONLY, "--reveal", cwd=tmp_path)["exercises"][0]["edit"].encode("cp1252")
    )
    assert (tmp_path / "maze.py").read_text("cp1252") == text.replace("0 < r", THE_EDIT)


def test_work_in_exercises_is_patched_there(tmp_path):
    write_files(tmp_path, {"exercises/maze.py": WRONG})
    (found,) = checked(*ONLY, "--reveal", cwd=tmp_path)["exercises"]
    patch(tmp_path / "exercises", found["edit"].encode())
    assert (tmp_path / "exercises/maze.py").read_text() == RIGHT


def test_the_edit_is_shown_only_on_request(work):
    for options in ((), ("--json",)):
        said = called("check", *ONLY, *options, cwd=work, code=1).stdout
        assert "Look at maze.py, line 6. One change there" in said and THE_EDIT not in said
        assert THE_EDIT in called("check", *ONLY, *options, "--reveal", cwd=work, code=1).stdout
    with pytest.raises(pytest.fail.Exception, match=r"maze\.py, line 6") as failure:
        require_pass(work, "neighbours")
    assert THE_EDIT not in str(failure.value)
    assert THE_EDIT in grader.check(work, only=["neighbours"])["neighbours"].repair.diff


def test_the_verdict_comes_first_and_one_exercise_is_searched(work, monkeypatch):
    searches = []

    def search(grading, result, only, threads):
        searches.append((only, sys.stdout.getvalue()))
        raise ValueError("a slip")

    monkeypatch.setattr(Grading, "with_repairs", search)
    write_files(work, {"knight.py": "def verify_tour(path, board):\n    return True\n"})
    said = called("check", cwd=work, code=1).stdout
    ((only, before),) = searches
    assert only == ["neighbours"] and "Score: 0/100" in before and "neighbours  0/8" in before
    assert "a slip" in said and "Stuck:" in said


def test_the_last_hint_is_the_edit(work):
    hints = [called("hint", "neighbours", cwd=work, code=0).stdout for _ in range(5)]
    assert [THE_EDIT in hint for hint in hints] == [False] * 4 + [True]
    assert "hint 4 of 5" in hints[3] and "the edit itself" in hints[3]
    write_files(work, {"maze.py": RIGHT})
    assert "hint 4 of 4" in called("hint", "neighbours", cwd=work, code=0).stdout


def test_an_instructor_can_turn_the_edit_off(work, tmp_path_factory):
    theirs = write_files(tmp_path_factory.mktemp("course"), {"c.toml": "reveal_edits = false"})
    write_files(work, config.public_files(config.load(theirs / "c.toml").course))
    for options in ((), ("--json",)):
        done = called("check", *ONLY, "--reveal", *options, cwd=work, code=1)
        assert "line 6" in done.stdout and THE_EDIT not in done.stdout
        assert "--reveal is turned off" in done.stderr
    assert "hint 1 of 4" in called("hint", "neighbours", cwd=work, code=0).stdout
    repair = grader.check(work, theirs / "c.toml", ["neighbours"])["neighbours"].repair
    assert (repair.spots[0].line, repair.diff, repair.change) == (6, "", ())


def spot(line, question="Why `a<b`?"):
    around = tuple((n, f"    code_{n}") for n in (line - 1, line, line + 1))
    return Spot("maze.py", line, None, around, question, "maze.py")


def failure(*spots, id="bfs", elsewhere=(), **more):
    repair = Repair(spots, ("comparison",) * len(spots), ("- old", "+ repaired"), "diff", elsewhere)
    return ExerciseResult(id, "failed", 0, 16, "No <b>.", repair=repair if spots else None, **more)


def test_two_edits_and_other_places():
    said = message(failure(spot(7), spot(5, "And?")))
    assert "maze.py, lines 5 and 7. Two changes, one at each" in said
    assert said.count("code_6") == 1 and "Line 5: And?" in said
    assert "Two changes there" in message(failure(spot(5), spot(5)))
    said = message(failure(spot(5), elsewhere=(spot(9),)))
    assert "One change at maze.py, line 9 would do instead." in said


def test_nothing_is_said_twice():
    skipped = "maze.py, line 1 was skipped: it failed."
    details = Details(cause=skipped, places=(Place("maze.py", 5, "bfs", "code_5"),))
    crash = failure(spot(5), details=details, left_out=(skipped,))
    for told in (message(crash), views.checked(crash, 16, [skipped]).html):
        assert told.count("code_5") == told.count(skipped) == 1 and "Likely cause" not in told
    assert "Likely cause" in message(replace(crash, repair=None, mistake="undefined-name"))


def test_a_cell_shows_code_as_code_and_the_edit_as_a_hint_only():
    html = views.checked(failure(spot(5)), 16).html
    assert "<code>a&lt;b</code>" in html and "+ repaired" not in html
    html = views.checked(failure(spot(5)), 16, hints=["Think."], edit_as_hint=True).html
    assert html.index("Hint 2 of 2") < html.index("+ repaired")


def test_a_job_searches_for_each_failure(sandbox):
    files = Files()
    maze = edited("maze.py", ("queue.popleft()", "queue.pop()"))["maze.py"]
    files["maze.py"] = f"{maze}\n{WRONG}".encode()
    course = default_course()
    result = grade_files(course, files, public_key(course), sandbox).result
    assert [bool(result[id].repair) for id in ("neighbours", "bfs")] == [True, True]


def test_repairs_are_stored_and_only_the_report_has_the_edit(tmp_path):
    write_files(tmp_path, {"class/made-up/maze.py": WRONG})
    write_files(tmp_path, {"c.toml": f"leave_out = {[*default_course().points][1:]}"})
    command = ("grade", "class", "--out", with_cases(tmp_path / "out"), "--config", "c.toml")
    called(*command, cwd=tmp_path, code=0)
    assert "1 unchanged" in called(*command, cwd=tmp_path, code=0).stdout
    page = (tmp_path / "out/feedback/made-up.html").read_text()
    assert "Look at maze.py, line 6" in page and escape(THE_EDIT) not in page
    assert escape(THE_EDIT) in (tmp_path / "out/report.html").read_text()


def test_the_report_groups_every_failure_and_finds_who_is_one_edit_away():
    course, policy = config.load(None)

    def row(name, *failures):
        passed = {id: ExerciseResult(id, "passed", 1, 1) for id in course.points}
        result = Result((*(passed | {each.id: each for each in failures}).values(),))
        handin = Handin(name, name, None, False, (), (), Files)
        return make_grade(
            handin, f"{name}.html", JobResult(result), course, account_of(handin, policy)
        )

    rows = [
        row("near", failure(spot(5))),
        row("shared", failure(spot(5), mistake="stack"), failure(spot(5), id="waves")),
        row("two", failure(spot(5), spot(9))),
        row("more", failure(spot(5)), failure(id="waves")),
        *(row(f"lost{n}", failure()) for n in range(30)),
    ]
    summary = summarise(rows, course, [])
    assert [row.name for row in summary.one_edit_away] == ["near", "shared"]
    assert {(m.exercise, m.name): len(m.rows) for m in summary.mistakes} == {
        ("bfs", "repaired by an edit (comparison)"): 3,
        ("waves", "repaired by an edit (comparison)"): 1,
        ("bfs", "stack"): 1,
    }
    page = render("report.html", summary=summary)
    assert page.count("No &lt;b&gt;.") == 31 and page.count("+ repaired") == 2
