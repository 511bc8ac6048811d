"""A lesson's maze and board blocks, its primers and its examples, without a browser."""

import json
import re
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from grader import shipping
from grader.config import builtin, load
from grader.config.courses import default_course
from grader.errors import UserError
from grader.feedback.lesson import as_files, as_html, as_page, for_terminal
from grader.site import example
from tests.commands import called
from tests.conftest import require_module

SEARCH = """```maze
S.#
..T

search: breadth-first
exercise: bfs
caption: A `queue`
  at work.
```
"""


def lesson_of(text):
    return replace(builtin.lesson(1), text=text, questions=(), path="week/lesson.md")


@pytest.mark.parametrize(
    ("kind", "block", "line", "words"),
    [
        ("maze", "", 0, "has no grid"),
        ("maze", "S..\n.T", 2, "length is 2"),
        ("maze", "." * 31, 1, "at most 30"),
        ("maze", "1 123456", 1, "longer than 5"),
        ("maze", "ST\nserach: waves", 2, "'serach' is not one of"),
        ("maze", "ST\nsearch: bfs", 2, "not one of waves, breadth-first"),
        ("board", "N.\nsearch: dijkstra", 2, "not one of tour"),
        ("maze", "ST\ncaption: a\ncaption: b", 3, "twice"),
        ("maze", "ST\ncaption: a\nand more", 3, "indent it"),
        ("maze", "S.\nsearch: a-star", 1, "needs one T, and has 0"),
        ("maze", "ST\nS.\nsearch: waves", 1, "needs one S, and has 2"),
        ("maze", "ST\n.x\nsearch: waves", 2, "not 'x'"),
        ("maze", "ST\n\nST\nsearch: waves", 4, "needs one grid"),
        ("maze", "ST\nsearch: waves\nties: newest", 3, "needs a `search`: dijkstra"),
        ("maze", "ST\nsearch: a-star\nties: first", 3, "not one of oldest"),
        ("maze", "ST\nsearch: a-star\nestimate: euclid", 3, "3 x manhattan"),
        ("maze", "ST\nsearch: waves\nexercise: neighbours", 3, "Those are: waves, bfs"),
        ("board", "N.\nsearch: tour\nexercise: bfs", 3, "replayed on a board"),
        ("maze", "S.T\nroute: (0, 0) (0, 2)", 2, "no move leads from (0, 0) to (0, 2)"),
        ("maze", "S#T\nroute: (0, 0) (0, 1)", 2, "(0, 1) is a wall"),
        ("maze", "S.T\nroute: (0, 0) (0 1)", 2, "a route is cells"),
        ("board", "12\nroute: numbers", 2, "no move leads"),
        ("maze", "S9\ndigits: cost", 2, "not one of costs"),
    ],
)
def test_a_slip_is_named_by_file_and_line(kind, block, line, words):
    with pytest.raises(UserError) as raised:
        as_files(lesson_of(f"# Title\n\n```{kind}\n{block}\n```\n"), {})
    assert str(raised.value).startswith(f"week/lesson.md, line {line + 3}: ")
    assert words in str(raised.value)


def test_a_terminal_and_a_text_file_have_the_grid_and_the_caption_alone():
    lesson = lesson_of(SEARCH)
    for text in (for_terminal(lesson, None), as_files(lesson, {})["lesson-1.md"].decode()):
        assert text.strip() == "```text\nS.#\n..T\n```\n\n*A `queue` at work.*"


def test_a_drawing_has_its_cells_labels_and_route_and_the_authors_text_stays_text():
    html = as_html(lesson_of("```maze\n1 <b>\n2 #\nroute: numbers\ncaption: <i> $1 or $x$\n```"))
    svg = ElementTree.fromstring(re.search("<svg.*</svg>", html)[0])
    assert [text.text for text in svg.iterfind(".//{*}text")] == ["1", "<b>", "2"]
    assert len(svg.findall(".//{*}rect")) == 4
    assert svg.find("{*}polyline").get("points") == "18,18 18,54"
    assert "&lt;i&gt; $1 or $x$" in html and html.startswith("<div")


def test_a_block_that_is_only_quoted_is_not_drawn_and_brings_no_script():
    page = as_page(lesson_of(f"````markdown\n{SEARCH}````\n"))
    assert "search: breadth-first" in page and "<svg" not in page and "script" not in page


def test_a_primer_is_folded_but_never_withheld():
    primer = '<details class="primer"><summary>Tuples</summary>\n\nRound.\n\n</details>\n'
    lesson = lesson_of(f"{primer}\n<details>Secret.</details>\n")
    terminal = for_terminal(lesson, "ask")
    assert "Round." in terminal and "Secret." not in terminal
    assert as_files(lesson, {})["lesson-1.md"].decode().startswith(primer)
    assert '<details class="primer"><summary>Tuples' in as_html(lesson, answers=True)


@pytest.mark.slow
def test_a_notebook_has_an_image_and_then_a_cell_that_plays_it():
    require_module("nbgrader")
    import grader.notebook
    from grader.notebook.source import source_notebook

    text = f"## A\n\n{SEARCH}\nNext.\n\n<details>\n\n{SEARCH}\nInside.\n\n</details>\n\nLast.\n"
    course = replace(default_course(), lessons=[lesson_of(text)])
    cells = [c for c in json.loads(source_notebook(course))["cells"] if c["id"].startswith("text")]
    assert [cell["cell_type"][0] for cell in cells] == [*"mcmcm"]
    first, code, folded, _, last = ("".join(cell["source"]) for cell in cells)
    assert b"S . # / . . T" in b64decode(re.search('base64,(.*?)"', first)[1])
    assert folded.startswith("Next.") and folded.endswith("</details>") and last == "Last."
    shown = eval(code.removeprefix("import grader.notebook").strip(), {"grader": grader})
    assert repr(shown) == "S.#\n..T" and "data-diagram=" in shown.html


def test_a_course_without_grids_ships_them_once_its_lesson_draws_one(tmp_path):
    called("new", tmp_path / "week", code=0)
    (text,) = (tmp_path / "week").rglob("lesson.md")

    def shipped():
        return shipping.student_package(load(tmp_path / "week/course.toml").course)

    assert "grader/grids/diagrams.py" not in shipped()
    text.write_text("# Week\n\n```board\nN.\n```\n")
    assert "grader/grids/diagrams.py" in shipped()


def test_an_example_runs_as_at_a_prompt_after_the_earlier_ones_that_it_needs(capsys):
    earlier = ["n = 2\nprint('old')", "while True: pass", "def twice(x):\n    return n * x", "if"]
    example.drive(None, None, "twice(4)\n1 / 0\nfor c in 'a':\n    print(c)\n", earlier)
    assert capsys.readouterr().out.splitlines() == [
        *(">>> twice(4)", "8", ">>> 1 / 0", "ZeroDivisionError: division by zero"),
        *(">>> for c in 'a':", "...     print(c)", "a"),
    ]
