"""Cells with nbgrader's metadata, and the ids by which the gradebook knows ours."""

from typing import Any

from nbformat import NotebookNode, v4

ASSIGNMENT = "gridwalk"
IMPORT = "import grader.notebook"
CHECK, ANSWER = "check-", "answer-"  # followed by the exercise's id


def new_cell(kind: str, source: str) -> NotebookNode:
    cell: NotebookNode = (
        v4.new_code_cell(source) if kind == "code" else v4.new_markdown_cell(source)
    )
    return cell


def nbgrader_cell(
    kind: str,
    source: str,
    grade_id: str,
    solution: bool = False,
    points: float | None = None,
    task: bool = False,
) -> NotebookNode:
    """A cell that is not a solution is locked."""
    metadata: dict[str, Any] = {
        "schema_version": 3,
        "grade_id": grade_id,
        "grade": points is not None and not task,
        "solution": solution,
        "locked": not solution,
        "task": task,
    }
    if points is not None:
        metadata["points"] = points
    cell = new_cell(kind, source)
    cell.metadata.nbgrader = metadata
    return cell


def new_notebook(cells: list[NotebookNode]) -> NotebookNode:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    notebook: NotebookNode = v4.new_notebook(cells=cells, metadata=metadata)
    return notebook


def grade_id_of(cell: NotebookNode) -> str | None:
    grade_id: str | None = cell.metadata.get("nbgrader", {}).get("grade_id")
    return grade_id


def exercise_of(grade_id: str | None, kind: str) -> str:
    """Return the exercise that a CHECK or an ANSWER cell names, or nothing for another cell."""
    return grade_id.removeprefix(kind) if grade_id and grade_id.startswith(kind) else ""
