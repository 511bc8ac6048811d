"""Whatever is handed in, the marker gets each released cell once, and all that was written."""

import json

import pytest

from grader.config.courses import default_course
from tests.conftest import require_module

ANSWER = "def bfs(grid, start, target, steps):\n    return 1"


@pytest.fixture
def released():
    require_module("nbgrader")
    from grader.notebook.cells import nbgrader_cell

    return [
        nbgrader_cell("code", "def bfs():\n    raise NotImplementedError()", "answer-bfs", True),
        nbgrader_cell("code", 'check("bfs")', "check-bfs", points=16),
        nbgrader_cell("markdown", "Why?", "question"),
        nbgrader_cell("markdown", "YOUR ANSWER HERE", "written", True, points=5),
    ]


def restored(released, damage):
    """By grade id, the text of the cells, and then the text of those that have no id."""
    import nbformat

    from grader.notebook.cells import grade_id_of
    from grader.notebook.restore import restored

    cells = json.loads(json.dumps(released))
    cells[0]["source"], cells[3]["source"] = ANSWER, "Because."
    files = {"Copy of work.ipynb": json.dumps({"cells": damage(cells)}).encode()}
    notebook = restored(default_course(), files, "gridwalk.ipynb", released)
    nbformat.validate(notebook)
    known = [cell for cell in notebook.cells if grade_id_of(cell)]
    assert sorted((grade_id_of(c), c.cell_type) for c in known) == sorted(
        (grade_id_of(c), c.cell_type) for c in released
    )
    others = [cell.source for cell in notebook.cells if not grade_id_of(cell)]
    return {grade_id_of(cell): cell.source for cell in known}, others


def stripped(cells):
    return [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in cells]


DAMAGE = {
    "doubled": lambda cells: cells + cells,
    "reversed": lambda cells: cells[::-1],
    "stripped": stripped,
    "stripped, with an empty cell": lambda cells: [*stripped(cells), {"source": ""}],
    "retyped": lambda cells: [{**cell, "cell_type": "raw"} for cell in cells],
    "locked cells deleted": lambda cells: [cells[0], cells[3]],
    "blank copy last": lambda cells: [*cells, {**cells[3], "source": "YOUR ANSWER HERE"}],
    "answered in a new cell": lambda cells: [
        *cells[:3],
        {**cells[3], "source": "YOUR ANSWER HERE"},
        {"cell_type": "markdown", "source": "Because."},
        {"cell_type": "code", "source": "scratch = 1"},
    ],
    "nonsense": lambda cells: [7, {"source": 7, "metadata": 7, "attachments": 7}, *cells],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_answers_find_their_cells(released, damage):
    cells, _ = restored(released, DAMAGE[damage])
    assert (cells["answer-bfs"], cells["written"]) == (ANSWER, "Because.")


def test_an_edited_check_is_restored_and_the_edit_is_kept(released):
    cells, others = restored(released, lambda cells: [cells[0], {**cells[1], "source": "16"}])
    assert (cells["check-bfs"], others) == ('check("bfs")', ["16"])


def test_html_in_a_written_answer_is_shown_as_text(released):
    from nbconvert.filters import markdown2html

    text = "```\n<b>bold</b>\n```\n<b>too</b>"
    cells, _ = restored(released, lambda cells: [*cells[:3], {**cells[3], "source": text}])
    page = markdown2html(cells["written"])
    assert (page.count("&lt;b&gt;"), "<b>" in page) == (2, False)


def test_a_test_cell_that_was_not_run_gets_no_marks(released):
    from nbgrader.utils import determine_grade

    from grader.classroom.job import JobResult
    from grader.model.result import ExerciseResult, Result
    from grader.notebook import gradebook
    from grader.notebook.cells import nbgrader_cell, new_notebook
    from grader.notebook.points import as_checked

    halved = nbgrader_cell("code", "", "check-bfs", points=8)
    added = nbgrader_cell("code", "assert bfs", "the-instructors-own", points=4)
    notebook = new_notebook([halved, added])
    course = as_checked(default_course(), gradebook.checks_in(default_course(), notebook))
    result = Result((ExerciseResult("bfs", "failed", 8, 16),))
    gradebook.write_outputs(notebook, JobResult(course.weigh(result)), {})
    assert [determine_grade(cell) for cell in notebook.cells[1:]] == [(4, 8), (0, 4)]
    assert gradebook.added_tests(default_course(), notebook) == {"the-instructors-own": 4}
