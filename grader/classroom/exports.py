"""The files that an instructor takes away: grades, pages, and the LMS's sheet filled in."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from grader.classroom.account import in_words
from grader.classroom.grades import KeptFile, StudentGrade
from grader.classroom.outputs import digest, file_names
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

# Any other attachment is kept as `.txt`. Opened from disk, a student's web page or SVG could run
# its script with the storage that the marking page uses.
_INERT_FILE = re.compile(
    r"\.(?:pdf|md|markdown|txt|tex|rtf|docx?|od[tsp]|pages|xlsx?|pptx?|[ct]sv|json|toml"
    r"|png|jpe?g|gif|webp|heic|bmp|tiff?|mp[34]|mov|rar|7z|gz)\Z",
    re.I,
)


class SheetUpload(NamedTuple):
    path: Path
    sheet: FilledSheet


def write_grades(store: Store, rows: Sequence[StudentGrade], course: Course) -> None:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    items = [*course.exercises, *course.settings.marked]
    extras = ["bonus", "late_penalty", "adjustment", "sandboxed", "page", "section", "look"]
    writer.writerow(
        ["student", "name", "status", "note", "total", *items, *extras, "total_explained"]
    )
    for row in rows:
        words = map(inert, (row.student, row.name, row.status, " ".join(row.notes)))
        changes = (row.late_penalty or None, row.adjustment or None)
        numbers = (row.total, *map(row.scores.get, items), row.bonus, *changes)
        last = (f"feedback/{row.page}", row.section, " ".join(row.concerns), in_words(row.lines))
        confined = "yes" if row.confined else "no"
        writer.writerow([*words, *map(points, numbers), confined, *map(inert, last)])
    store.publish("grades.csv", table.getvalue().encode())


def inert(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    text = " ".join(harmless(text).replace("\t", " ").split("\n"))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_work(store: Store, folder: str, files: Files) -> tuple[KeptFile, ...]:
    """Keep the code as it was graded, and the attachments."""
    paths = {path: path for path in files}  # by the name that each is to have
    for path in files.attachments:
        name = path if _INERT_FILE.search(path) else f"{path}.txt"
        while name in paths:
            name += ".txt"
        paths[name] = path
    kept = []
    for name, saved in file_names(paths).items():
        path, place = paths[name], f"work/{folder}/{saved}"
        attached = path not in files
        data = files.attachments[path] if attached else files[path]
        store.publish(place, data)
        kept.append(KeptFile(path, place, digest(data), files.uploads.get(path, 0), attached))
    return tuple(kept)


def feedback_page(row: StudentGrade, result: Result | None, files: Files, course: Course) -> bytes:
    shown = row.for_the_student()
    page = render("feedback.html", row=shown, result=result, files=files, course=course)
    return page.encode(errors="replace")


def write_report(store: Store, summary: Summary) -> None:
    store.publish("report.html", render("report.html", summary=summary).encode(errors="replace"))


def write_upload(
    store: Store, sheet: GradeSheet, rows: Sequence[StudentGrade], course: Course
) -> SheetUpload:
    def comment(row: StudentGrade) -> str:
        scores = [
            f"{id} {points(row.scores[id])}/{points(most)}"
            for id, most in (*course.points.items(), *course.settings.marked.items())
            if id in row.scores
        ]
        return " ".join([f"{', '.join(scores)}." if scores else "", *row.notes]).strip()

    def grade(row: StudentGrade) -> Grade:
        said, most = comment(row.for_the_student()), course.maximum_with_marks
        whole = Grade(row.student, row.name, row.aliases, row.total, most, said)
        return (
            replace(whole, total=None, withheld="an item is not marked") if row.unmarked else whole
        )

    grades = [*map(grade, rows)]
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
