"""Quizzes on a student's own code: the questions, a class's sheets, and practice."""

import io
import json
import re
import shutil
from random import Random

import pytest

from grader.quiz.questions import as_data, make_quiz
from tests import marking
from tests.commands import called
from tests.conftest import write_files
from tests.grading import edited, grading_of
from tests.quiz_keys import agrees
from tests.tables import CORRECT, MAZE, ROOT

CONFIG = "lessons = [1]\n[marked]\nquiz = 5\n"
BY_A_SET = MAZE.replace(
    "for beside in neighbours(cell, grid):", "for beside in {*neighbours(cell, grid)}:"
)


def questions_on(sandbox, files, ids, seed=0):
    grading = grading_of(sandbox, {name: text.encode() for name, text in files.items()})
    key = {id: tuple(grading.cases(id)) for id in ids}
    return [*map(as_data, make_quiz(grading, key, ids, Random(seed)).questions)]


@pytest.mark.slow
@pytest.mark.parametrize("entry", CORRECT, ids=str)
def test_every_key_agrees_with_a_plain_run(entry, sandbox):
    files = {name: data.decode() for name, data in entry.files.items()}
    questions = questions_on(sandbox, files, entry.graded, str(entry))
    assert [each for each in questions if not agrees(files, each)] == []
    assert questions or re.search("random|Thread", entry.source)


def test_no_answer_hangs_on_the_order_of_a_set(sandbox):
    questions = questions_on(sandbox, {"maze.py": BY_A_SET}, ["bfs"])
    assert questions
    for order in ("sorted(neighbours(cell, grid))", "sorted(neighbours(cell, grid))[::-1]"):
        files = {"maze.py": BY_A_SET.replace("{*neighbours(cell, grid)}", order)}
        assert all(agrees(files, question) for question in questions)


@pytest.fixture(scope="module")
def quizzed(tmp_path_factory):
    """Two made-up students with the same code, and one who has not begun."""
    files = {f"class/made-up-{name}/maze.py": MAZE for name in ("a", "<b>")}
    files |= {"class/made-up-c/maze.py": (ROOT / "exercises/maze.py").read_text()}
    folder = write_files(tmp_path_factory.mktemp("quiz"), files | {"course.toml": CONFIG})
    called("grade", "class", "--out", "out", "--config", "course.toml", cwd=folder, code=0)
    return folder, called("quiz", "out", "--out", "quiz", cwd=folder, code=0).stdout


def key_in(folder):
    return json.loads((folder / "key.json").read_text())


@pytest.mark.slow
def test_each_student_has_their_own_sheet_or_is_listed(quizzed):
    folder, said = quizzed
    key = key_in(folder / "quiz")
    assert key.pop("made-up-c") == []
    assert "made-up-c (no function passes" in said
    assert key["made-up-a"] != key["made-up-<b>"]
    for questions in key.values():
        assert len(questions) in (4, 5)
        assert all(agrees({"maze.py": MAZE}, question) for question in questions)
    printed = (folder / "quiz/all.html").read_text()
    assert "made-up-&lt;b&gt;" in printed
    assert key["made-up-a"][0]["explanation"] not in printed


@pytest.mark.slow
def test_the_same_results_give_the_same_sheets_and_a_seed_gives_others(quizzed, tmp_path):
    shutil.copytree(quizzed[0] / "out", tmp_path / "out")
    called("quiz", "out", "--out", "again", cwd=tmp_path, code=0)
    called("quiz", "out", "--out", "resit", "--seed", "2", cwd=tmp_path, code=0)
    assert key_in(tmp_path / "again") == key_in(quizzed[0] / "quiz") != key_in(tmp_path / "resit")
    kept = json.loads((tmp_path / "out/private/quiz.json").read_text())
    assert [*kept["sittings"]] == ["quiz", "quiz 2"]


@pytest.mark.slow
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_sheet_prints_on_one_page(quizzed, profile, paper):
    page = profile.new_page()
    page.goto((quizzed[0] / "quiz/all.html").as_uri())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2


@pytest.mark.slow
def test_a_stored_key_is_on_the_marking_page_and_its_mark_counts(quizzed, profile, tmp_path):
    folder = shutil.copytree(quizzed[0], tmp_path / "copy")
    shutil.copy(ROOT / "tests/samples/quiz-1.json", folder / "out/private/quiz.json")
    grade = ("grade", "class", "--out", "out", "--config", "course.toml")
    called(*grade, cwd=folder, code=0)
    page = profile.new_page()
    page.goto((folder / "out/mark.html").as_uri())
    page.fill("#marker", "Ann")
    page.select_option("#item", "quiz")
    page.wait_for_selector("#beside >> text=The key to this student's quiz")
    marking.press(page, "Escape", "p", "4", "Escape")
    called(*grade, "--marks", marking.export(page, folder), cwd=folder, code=0)
    assert (folder / "out/grades.csv").read_text().count(",38,") == 1


def test_practice_explains_a_wrong_answer_at_its_step(tmp_path, monkeypatch):
    write_files(tmp_path, {"maze.py": MAZE})
    monkeypatch.setattr("sys.stdin", io.StringIO("(9, 9)\n"))
    said = called("quiz", "bfs", "--seed", "1", cwd=tmp_path, code=0).stdout
    step = re.search(r"at\s+step\s+(\d)\?", said)[1]
    assert f"Step {step} of your own code" in said
    answer = re.search(r"The answer is \((\d), (\d)\)", said).expand(r"\1 \2")
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert "Right." in called("quiz", "bfs", "--seed", "1", cwd=tmp_path, code=0).stdout


def test_practice_needs_code_that_passes(tmp_path):
    write_files(tmp_path, edited("maze.py", ("queue.popleft()", "queue.pop()")))
    assert "does not pass yet" in called("quiz", "bfs", cwd=tmp_path, code=2).stderr
