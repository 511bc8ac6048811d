"""`nbgrader export`, with an empty score for work that has not been graded."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.plugins import CsvExportPlugin

from grader.notebook.cells import CHECK, exercise_of
from grader.notebook.gradebook import notebook_names


class Export(CsvExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Gradebook) -> None:
        super().export(gradebook)
        path = Path(self.to or "grades.csv")
        ungraded = {_opening(submission): submission for submission in _ungraded(gradebook)}
        lines = path.read_text().split("\n")  # in the locale's encoding, as nbgrader wrote it
        for number, line in enumerate(lines):
            for opening in filter(line.startswith, ungraded):
                who, _, penalty, _, maximum = line.rsplit(",", 4)
                lines[number] = f"{who},,{penalty},,{maximum}"
                self.log.warning(
                    "gridwalk: %s is NOT GRADED in %s, so the score is empty. "
                    "The feedback page says why.",
                    ungraded[opening].student.id,
                    ungraded[opening].assignment.name,
                )
        path.write_text("\n".join(lines))


def _opening(submission: SubmittedAssignment) -> str:
    """Return how the submission's line begins. nbgrader quotes nothing, so it is not CSV."""
    assignment = submission.assignment
    fields = (assignment.name, assignment.duedate, submission.timestamp, submission.student.id)
    return "".join(f"{field or ''}," for field in fields)


def _ungraded(gradebook: Gradebook) -> Iterator[SubmittedAssignment]:
    """Yield the submissions in which neither the grader nor a person has scored a check cell."""
    for assignment in gradebook.assignments:
        for name in notebook_names(gradebook, assignment.name)[0]:
            for notebook in gradebook.notebook_submissions(name, assignment.name):
                checks = (grade for grade in notebook.grades if exercise_of(grade.name, CHECK))
                if all(g.auto_score is None and g.manual_score is None for g in checks):
                    yield notebook.assignment
