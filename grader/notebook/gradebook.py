"""Write a result into a notebook's cells and nbgrader's gradebook, and read what that holds."""

from collections.abc import Iterator, Mapping

from nbformat import NotebookNode, v4
from nbgrader.api import Gradebook, MissingEntry, SubmittedNotebook
from nbgrader.utils import is_grade, is_solution

from grader.classroom.job import JobResult
from grader.model.result import Result
from grader.notebook import views
from grader.notebook.cells import CHECK, IMPORT, exercise_of, grade_id_of, nbgrader_cell, new_cell
from grader.notebook.views import View
from grader.spec.course import Course


def checks_in(course: Course, notebook: NotebookNode) -> dict[str, float]:
    """Return the points of our check cells, by exercise."""
    points = {_checked_by(cell): cell.metadata.nbgrader.points for cell in _test_cells(notebook)}
    return {id: worth for id, worth in points.items() if id in course.exercises}


def write_outputs(
    notebook: NotebookNode, outcome: JobResult, tested: Mapping[str, list[NotebookNode]]
) -> None:
    """Every test cell gets a score: nbgrader gives full marks to one with no output.

    The outcome is of just the notebook's exercises, in the points of their cells. `tested` has
    the outputs of the instructor's own tests.
    """
    result = outcome.result
    graded = {exercise.id for exercise in result.exercises} if result else set()
    for cell in _test_cells(notebook):
        if cell.metadata.nbgrader.grade_id in tested:
            cell.outputs = tested[cell.metadata.nbgrader.grade_id]
            continue
        id = _checked_by(cell)
        if result is None:
            view = views.not_graded("Not graded: the work could not be read.")
        elif id not in graded:
            view = views.not_graded("This test is left for your instructor to grade.")
        else:
            view = views.checked(result[id], cell.metadata.nbgrader.points)
        cell.outputs = [_output(view)]
    problem = f"Your work could not be read, so it has no grade yet. {outcome.problem}"
    view = views.overall(result, outcome.notes) if result else views.not_graded(problem)
    summary = new_cell("code", "# Graded by gridwalk")
    summary.outputs = [_output(view)]
    notebook.cells.insert(0, summary)


def added_tests(course: Course, notebook: NotebookNode) -> dict[str, float]:
    """Return the points of the test cells that the instructor has added, by their ids."""
    roles = (cell.metadata.nbgrader for cell in _test_cells(notebook))
    ours = {CHECK + id for id in course.exercises}
    return {role.grade_id: role.points for role in roles if role.grade_id not in ours}


def credit_bonus(submitted: SubmittedNotebook, result: Result) -> None:
    bonus = {CHECK + e.id: e.score for e in result.exercises if e.bonus}
    for grade in submitted.grades:
        if grade.name in bonus and not grade.max_score:
            grade.extra_credit = bonus[grade.name]


def leave_to_a_person(submitted: SubmittedNotebook, grade_ids: list[str]) -> None:
    for grade in submitted.grades:
        if grade.name in grade_ids:
            grade.auto_score, grade.needs_manual_grade = None, True


def _checked_by(cell: NotebookNode) -> str:
    return exercise_of(grade_id_of(cell), CHECK)


def _test_cells(notebook: NotebookNode) -> Iterator[NotebookNode]:
    return (cell for cell in notebook.cells if is_grade(cell) and not is_solution(cell))


def _output(view: View) -> NotebookNode:
    data = {"text/plain": view.text, "text/html": view.html}
    output: NotebookNode = v4.new_output("execute_result", data, execution_count=None)
    return output


def notebook_names(gradebook: Gradebook, assignment: str) -> tuple[list[str], list[str]]:
    """Return an assignment's notebooks: those that have our check cells, and the others."""
    try:
        notebooks = gradebook.find_assignment(assignment).notebooks
    except MissingEntry:
        return [], []
    ours = [
        notebook.name
        for notebook in notebooks
        if any(exercise_of(c.name, CHECK) and IMPORT in c.source for c in notebook.source_cells)
    ]
    return ours, [notebook.name for notebook in notebooks if notebook.name not in ours]


def released_cells(gradebook: Gradebook, assignment: str, name: str) -> list[NotebookNode]:
    notebook = gradebook.find_notebook(name, assignment)
    points = {cell.name: cell.max_score for cell in (*notebook.grade_cells, *notebook.task_cells)}
    solutions = {cell.name for cell in notebook.solution_cells}
    tasks = {cell.name for cell in notebook.task_cells}
    cells = []
    for stored in notebook.source_cells:
        id = stored.name
        cell = nbgrader_cell(
            stored.cell_type, stored.source, id, id in solutions, points.get(id), id in tasks
        )
        cell.metadata.nbgrader.checksum = stored.checksum
        cells.append(cell)
    return cells
