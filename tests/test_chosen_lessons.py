"""A course of chosen lessons, through the fronts that students see."""

import json
import re
import sys
import zipfile

import pytest

from grader import config, shipping
from grader.cli.main import main
from grader.errors import UserError
from grader.feedback import lesson as lessons
from grader.feedback.text import broken_up
from grader.intake.files import PACK_MARK
from grader.notebook.source import source_notebook
from grader.site.page import index_page
from grader.workspace import starting_files
from tests.conftest import write_files
from tests.releases import run
from tests.tables import SOLUTIONS

GRID_WORDS = re.compile(r"maze|knight|bfs|neighbours|\bgrids?\b", re.I)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
OWN = {
    "own/exercise.py": (
        "from grader import Exercise\n\nclass Twice(Exercise):\n"
        "    id, file, points = 'twice', 'doubling.py', 10\n"
        "    def fixed_inputs(self, rng):\n        return [(1,), (2,)]\n\nEXERCISES = [Twice()]\n"
    ),
    "own/stub.py": "GIVEN = 2\n\n\ndef twice(n):\n    raise NotImplementedError\n",
    "own/solution.py": "GIVEN = 2\n\n\ndef twice(n):\n    return GIVEN * n\n",
    "own/lesson.md": "# Doubling\n\n![A dot](pics/dot.svg)\n\nIt is $n^2 < x$, for $5 or $6.\n",
    "own/pics/dot.svg": SVG,
    "own/questions.md": "## why (3 points)\n\nWhy double?\n\nAnswer: A model answer.\n",
}
ORACLE = "def path_oracle" + SOLUTIONS["maze.py"].partition("def path_oracle")[2]


def course_in(folder, toml, files=None):
    write_files(folder, OWN | (files or {}) | {"course.toml": toml})
    return config.load(folder / "course.toml").course


@pytest.fixture
def gridwalk(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(*words):
        main([*words, "--config", "course.toml"])
        said = capsys.readouterr()
        return said.out if "--json" in words else " ".join((said.out + said.err).split())

    return call


def test_a_course_with_no_grid_ships_no_word_or_code_about_grids(tmp_path):
    toml = 'title = "Week <b>4</b>"\ndue = 2026-10-11T23:59:00\nlessons = ["own"]'
    course, out = course_in(tmp_path, toml), tmp_path / "out"
    shipping.write_handout(out, course)
    for package in ("course", "grids", "lms", "classroom", "shipping", "site"):
        assert not (out / "grader" / package).exists()
    shown = [*out.glob("*.*"), *out.glob("docs/*"), *out.glob("exercises/*.*")]
    page, notebook = index_page(course, "app", {}, {}), source_notebook(course)
    for text in (page, notebook, *(path.read_text() for path in shown)):
        assert not GRID_WORDS.findall(text)
    for text in (page, notebook, (out / "README.md").read_text()):
        assert "Due Sunday 11 October 2026, 23:59." in text and "Week <b>" not in text
    assert not any(b"A model answer" in path.read_bytes() for path in out.rglob("*.*"))
    assert (out / "exercises/pics/dot.svg").read_text() == SVG

    def student(*words, code=0):
        return run(sys.executable, "-m", "grader", *words, cwd=out, code=code)

    (out / "exercises/doubling.py").write_text(OWN["own/solution.py"])
    assert "10/10" in student("check")
    assert "n^2 < x" in student("lesson", "1")
    assert not GRID_WORDS.findall(student("--help") + student("show", "--help"))
    assert "is for instructors" in student("grade", ".", "--out", "results", code=2)


@pytest.mark.parametrize(
    ("chosen", "packages", "texts", "stubs", "questions"),
    [
        ("[1]", [1], [1], "neighbours waves bfs", "queue steps"),
        ("[1, 'own']", [1], [1], "neighbours waves bfs", "queue steps why"),
        ("[2]", [1, 2], [2], "neighbours path_oracle paths_by_length", "model memory ordering"),
    ],
)
def test_a_week_ships_its_own_lessons(tmp_path, chosen, packages, texts, stubs, questions):
    course = course_in(tmp_path, f"lessons = {chosen}")
    kit = shipping.student_package(course)
    names = " ".join(kit)
    assert sorted({*map(int, re.findall(r"course/lesson(\d)/", names))}) == packages
    assert [*map(int, re.findall(r"lesson-(\d).md", names))] == texts
    assert "making" not in names
    for files in (kit["grader/_exercises/maze.py"], starting_files(course)["maze.py"]):
        assert re.findall(r"^def (\w+)", files.decode(), re.M) == stubs.split()
    assert re.findall(r'"grade_id": "written-(\w+)', source_notebook(course)) == questions.split()
    assert not any(q.answer.encode() in data for q in course.questions for data in kit.values())


def test_the_default_course_keeps_its_questions_and_its_browser_storage(tmp_path):
    def storage(toml):
        page = index_page(course_in(tmp_path, toml), "app", {}, {})
        return re.search(r'"storage": "(.*?)"', page)[1]

    assert [q.id for q in config.load(None).course.questions] == ["model", "memory", "ordering"]
    assert storage("") == storage("title = 'New'\nexercises = ['own']") == ""
    assert len({storage(f"lessons = {each}") for each in ("[1]", "[2]", "['own']", "[1, 2]")}) == 4


def test_a_later_week_asks_for_the_earlier_function_and_stands_in(tmp_path, gridwalk):
    course_in(tmp_path, "lessons = [2]")
    assert "Bring your `neighbours`" in gridwalk("init", "work")
    file = tmp_path / "work/maze.py"
    assert "# Bring your `neighbours`" in file.read_text()
    given = file.read_text().partition("def path_oracle")[0]
    file.write_text(f"from collections import *\n{given}{ORACLE}")
    tables = gridwalk("lesson", "work")
    assert "90111" in tables.partition("published 8512")[0] and "needs bfs: bring" in tables

    file.write_text(
        f"{given}def path_oracle(grid, start, target, steps):\n"
        "    return len(neighbours(start, grid)) + 70, None\n"
    )
    before = json.loads(gridwalk("check", "work", "--json", "--only", "path_oracle"))
    assert "Bring your `neighbours`" in before["notes"][0]
    (failure,) = before["exercises"]
    file.write_text(file.read_text() + "\n".join(broken_up(failure["try_it"])) + "\n")
    answer = run(sys.executable, file, cwd=tmp_path).splitlines()[0]
    assert re.fullmatch(r"\(7\d, None\)", answer)
    assert json.loads(gridwalk("check", "work", "--json", "--only", "path_oracle")) == before


def test_an_earlier_function_with_no_stand_in_blocks(tmp_path, gridwalk):
    needs = OWN["own/exercise.py"].replace("    def", "    needs = ('add',)\n    def")
    twice = "def twice(n):\n    return add(n, n)\n"
    solution = f"def add(a, b):\n    return a + b\n\n\n{twice}"
    course_in(
        tmp_path, "lessons = ['own']", {"own/exercise.py": needs, "own/solution.py": solution}
    )
    write_files(tmp_path, {"without/doubling.py": twice, "with/doubling.py": solution})
    (blocked,) = json.loads(gridwalk("check", "without", "--json"))["exercises"]
    assert blocked["status"] == "blocked" and "Bring your `add`" in blocked["message"]
    assert "10/10" in gridwalk("check", "with")


def test_a_pack_of_another_assignment_is_recognised(tmp_path, gridwalk):
    course_in(tmp_path, "title = 'Week 1'\nlessons = [1]")
    write_files(tmp_path, {"work/maze.py": SOLUTIONS["maze.py"].partition("def path_oracle")[0]})
    (tmp_path / "class/al").mkdir(parents=True)
    assert "another" not in gridwalk("pack", "work", "--out", "class/al/gridwalk.zip")
    note = 'packed for another assignment, "Week 1"'
    for chosen in ("['own']", "[2]"):
        course_in(tmp_path, f"title = 'Week 2'\nlessons = {chosen}")
        assert note in gridwalk("check", "class/al/gridwalk.zip")
    with zipfile.ZipFile(tmp_path / "class/al/gridwalk.zip", "a") as pack:
        pack.comment = PACK_MARK  # as earlier releases wrote it
    assert "only functions of an earlier lesson" in gridwalk("check", "class/al/gridwalk.zip")


@pytest.mark.parametrize(
    ("text", "has", "lacks"),
    [
        ("It costs $5, or $6 with tax.", "$5, or $6", "<math"),
        ("From $5-$10, or \\$x\\$.", "$5-$10, or $x$", "<math"),
        ("`$x$`\n\n    $y$ ![](no.png)\n\n```\n$$z$$\n```", "$y$", "<math"),
        ("$a_i * b_j * c$", "<msub>", "<em>"),
        ("$$\nx\n- y\n$$", 'display="block"', "<li>"),
        ("$\\text{<script>}$ <script>", "&lt;script&gt;", "<script"),
        ("![a][dot]\n\n[dot]: pics/dot.svg", 'src="data:image/svg+xml;base64,', "pics/"),
        ('<img src="./pics/dot.svg" onload="x">', 'src="data:image/svg+xml;base64,', "onload"),
        ("![far](https://example.org/a.png)", '<a href="https://example.org/a.png">far', "<img"),
    ],
)
def test_pictures_and_formulas_in_a_page(tmp_path, text, has, lacks):
    course = course_in(tmp_path, "lessons = ['own']", {"own/lesson.md": text})
    html = lessons.as_html(course.lessons[0])
    assert has in html and lacks not in html


@pytest.mark.parametrize("text", ["![gone](gone.png)", "![up](../dot.svg)", "$x^$"])
def test_a_missing_picture_or_a_broken_formula_names_its_line(tmp_path, text):
    course = course_in(tmp_path, "lessons = ['own']", {"own/lesson.md": f"# Title\n\n{text}\n"})
    for build in (starting_files, source_notebook, lambda c: index_page(c, "app", {}, {})):
        with pytest.raises(UserError, match=r"own.lesson\.md, line 3: "):
            build(course)


def test_long_python_is_never_broken_inside_a_string():
    value = [("a), b" * 15,), ('c", d' * 15,), (1, 2)]
    rows = broken_up(repr(value))
    assert len(rows) == 3 and eval("\n".join(rows)) == value


@pytest.mark.parametrize("chosen", ["lessons = ['own']", "lessons = []\nexercises = ['own']"])
def test_a_lesson_with_no_text_is_never_referred_to(tmp_path, gridwalk, chosen):
    course = course_in(tmp_path, chosen, {"own/lesson.md": ""})
    assert "Write `twice` in doubling.py" in gridwalk("init", ".")
    assert "lesson" not in gridwalk()
    assert "no lesson text" in gridwalk("lesson", "twice")
    assert "no tables" in gridwalk("lesson")
    assert "lesson-tab-" not in index_page(course, "app", {}, {})
    assert "answer-twice" in source_notebook(course)
