"""The files that an instructor takes away: grades, pages, and the LMS's sheet filled in."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from grader.classroom.grades import StudentGrade
from grader.classroom.outputs import file_names
from grader.classroom.sheets import FilledSheet, fill
from grader.classroom.store import Store
from grader.classroom.summary import Summary
from grader.feedback.pages import points, render
from grader.feedback.text import harmless
from grader.intake.files import Files
from grader.lms.handins import Handin
from grader.lms.returns import ReturnZip, by_zip, return_zip
from grader.lms.sheet import Grade, GradeSheet
from grader.model.result import Result
from grader.spec.course import Course


class SheetUpload(NamedTuple):
    path: Path
    sheet: FilledSheet


def write_grades(store: Store, rows: Sequence[StudentGrade], course: Course) -> None:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    extras = ["bonus", "late_penalty", "adjustment", "sandboxed", "page", "section", "look"]
    writer.writerow(["student", "name", "status", "note", "total", *course.exercises, *extras])
    for row in rows:
        words = map(inert, (row.student, row.name, row.status, " ".join(row.notes)))
        changes = (row.late_penalty or None, row.adjustment or None)
        numbers = (row.total, *map(row.scores.get, course.exercises), row.bonus, *changes)
        last = map(inert, (f"feedback/{row.page}", row.section, " ".join(row.concerns)))
        writer.writerow([*words, *map(points, numbers), "yes" if row.confined else "no", *last])
    store.publish("grades.csv", table.getvalue().encode())


def inert(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    text = " ".join(harmless(text).replace("\t", " ").split("\n"))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_work(store: Store, folder: str, files: Files) -> dict[str, str]:
    """Keeps the files as they were graded, and tells the path that each has in the folder."""
    names = file_names(files)
    for path, name in names.items():
        store.publish(f"work/{folder}/{name}", files[path])
    return names


def feedback_page(row: StudentGrade, result: Result | None, files: Files) -> bytes:
    page = render("feedback.html", row=row.for_the_student(), result=result, files=files)
    return page.encode(errors="replace")


def write_feedback(store: Store, row: StudentGrade, result: Result | None, files: Files) -> None:
    store.publish(f"feedback/{row.page}", feedback_page(row, result, files))


def write_report(store: Store, summary: Summary) -> None:
    store.publish("report.html", render("report.html", summary=summary).encode(errors="replace"))


def write_upload(
    store: Store, sheet: GradeSheet, rows: Sequence[StudentGrade], course: Course
) -> SheetUpload:
    def comment(row: StudentGrade) -> str:
        scores = [f"{id} {points(n)}/{points(course.points[id])}" for id, n in row.scores.items()]
        return " ".join([f"{', '.join(scores)}." if scores else "", *row.notes]).strip()

    grades = [
        Grade(r.student, r.name, r.aliases, r.total, course.maximum, comment(r.for_the_student()))
        for r in rows
    ]
    filled = fill(sheet, grades, signed=True)
    name = f"upload-{sheet.name}"
    store.publish(name, filled.data)
    return SheetUpload(store.folder / name, filled)


def write_returns(store: Store, pages: Sequence[tuple[Handin, Path]]) -> Iterator[ReturnZip]:
    for name, theirs in by_zip(pages).items():
        # Beside the results, since the system's temporary folder may be in memory.
        with TemporaryFile(dir=store.folder) as packed:
            returned = return_zip(theirs, packed, name)
            if returned.pages:
                store.outputs.publish_from(name, packed)
        yield returned
