"""The notebook that students were given, as the gradebook remembers it."""

from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry

from grader.notebook.cells import CHECK, IMPORT, exercise_of, nbgrader_cell


def notebook_names(gradebook: Gradebook, assignment: str) -> tuple[list[str], list[str]]:
    """Those of an assignment: ours, and the others. Ours is known by its cells, not by its name."""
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
