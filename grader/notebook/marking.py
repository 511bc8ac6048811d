"""Write an outcome into a notebook's cells and into nbgrader's gradebook."""

from collections.abc import Iterator

from nbformat import NotebookNode, v4
from nbgrader.api import SubmittedNotebook
from nbgrader.utils import is_grade, is_solution

from grader.classroom.job import Outcome
from grader.course import EXERCISES
from grader.model.result import Result
from grader.notebook import views
from grader.notebook.cells import CHECK_IDS, grade_id_of, new_cell
from grader.notebook.views import View

_EXERCISE_OF = {check: id for id, check in CHECK_IDS.items()}


def write_outputs(notebook: NotebookNode, outcome: Outcome) -> None:
    """Every test cell gets a score: nbgrader gives full marks to one with no output."""
    result = outcome.result
    for cell in _test_cells(notebook):
        id = _EXERCISE_OF.get(grade_id_of(cell) or "")
        if result is None:
            view = views.not_graded("Not graded: the work could not be read.")
        elif id is None:
            view = views.not_graded("This test is not gridwalk's, so it was not run.")
        else:
            view = views.checked(result[id], cell.metadata.nbgrader.points)
        cell.outputs = [_output(view)]
    problem = f"Your work could not be read, so it has no grade yet. {outcome.problem}"
    view = views.overall(result, outcome.notes) if result else views.not_graded(problem)
    summary = new_cell("code", "# Graded by gridwalk")
    summary.outputs = [_output(view)]
    notebook.cells.insert(0, summary)


def foreign_tests(notebook: NotebookNode) -> list[str]:
    """The ids of test cells that the instructor has added. Only a kernel could run them."""
    ids = (grade_id_of(cell) or "" for cell in _test_cells(notebook))
    return [id for id in ids if id not in _EXERCISE_OF]


def credit_bonus(submitted: SubmittedNotebook, result: Result) -> None:
    for grade in submitted.grades:
        id = _EXERCISE_OF.get(grade.name)
        if id and EXERCISES[id].bonus and not grade.max_score:
            grade.extra_credit = result[id].score


def leave_to_a_person(submitted: SubmittedNotebook, grade_ids: list[str]) -> None:
    for grade in submitted.grades:
        if grade.name in grade_ids:
            grade.auto_score, grade.needs_manual_grade = None, True


def _test_cells(notebook: NotebookNode) -> Iterator[NotebookNode]:
    return (cell for cell in notebook.cells if is_grade(cell) and not is_solution(cell))


def _output(view: View) -> NotebookNode:
    data = {"text/plain": view.text, "text/html": view.html}
    output: NotebookNode = v4.new_output("execute_result", data, execution_count=None)
    return output
