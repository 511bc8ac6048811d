"""Fills in the instructor's own grade sheet, and changes nothing else in it."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain

from grader.classroom.sheets import numbers
from grader.classroom.sheets.matching import match
from grader.classroom.sheets.model import FilledSheet, Grade, Student, label
from grader.classroom.sheets.systems import Sheet, read_sheet
from grader.classroom.sheets.table import Encoding, decode
from grader.errors import UserError

__all__ = ["FilledSheet", "Grade", "fill_sheet"]

_EXCUSED = frozenset({"ex", "excused", "exempt"})
_NAMES_PER_NOTE = 20

# A remark, and the students that it is about.
_Remarks = defaultdict[str, list[str]]


def fill_sheet(data: bytes, grades: Sequence[Grade], column: str | None = None) -> FilledSheet:
    """The sheet with the grades in it. With no grades, this only checks that it can be filled."""
    text, encoding = decode(data)
    sheet = read_sheet(text, column)
    students = sheet.layout.students
    maximum = _maximum(sheet)
    mark = _decimal_mark(sheet)
    matches = match(grades, students, sheet.system)
    labels = [label(grade.name, grade.student) for grade in grades]
    remarks: _Remarks = defaultdict(list)
    remarks["Matched by name, for want of an id"] = [labels[i] for i in matches.by_name]
    remarks["Not filled in, because the name or id is not unique"] = [
        labels[i] for i in sorted(matches.ambiguous)
    ]
    filled = set()
    for position, student in enumerate(students):
        if position in matches.grade_of_row:
            grade = grades[matches.grade_of_row[position]]
            if _write_points(sheet, student, grade, maximum, mark, remarks):
                _write_comment(sheet, student, grade.comment, encoding, remarks)
                filled.add(student.row)

    notes = [f"{remark}: {_some(names)}." for remark, names in remarks.items() if names]
    if len(matches.matched) < len(grades) and not any(student.name for student in students):
        notes.append("The sheet has no names to match by. Export it with first and last names.")
    if maximum is None:
        notes.append("The sheet gives no maximum, so the points were not scaled.")
    # Canvas takes a blank cell as an order to erase the grade.
    left_out = {student.row for student in students} - filled if sheet.system == "Canvas" else set()
    if left_out:
        notes.append(f"Rows without a new grade ({len(left_out)}) were left out of the sheet.")
    return FilledSheet(
        system=sheet.system,
        column=sheet.layout.column.header,
        data=encoding.encode("".join(str(row) for row in sheet.rows if row not in left_out)),
        filled=len(filled),
        only_in_sheet=tuple(
            student.label for i, student in enumerate(students) if i not in matches.grade_of_row
        ),
        only_in_grades=tuple(name for i, name in enumerate(labels) if i not in matches.matched),
        notes=tuple(notes),
    )


def _maximum(sheet: Sheet) -> Decimal | None:
    text = sheet.layout.maximum
    if not text:
        return None
    maximum = numbers.parse_number(text)
    where = f"The grade sheet gives '{text}' as the maximum of '{sheet.layout.column.header}'"
    if not maximum:
        raise UserError(f"{where}. Set its points in the LMS, then download the sheet again.")
    if numbers.may_be_thousands(text):
        raise UserError(f"{where}, which can be read in two ways. Write it without the separator.")
    return maximum


def _decimal_mark(sheet: Sheet) -> str:
    students, column = sheet.layout.students, sheet.layout.column.index
    own_column = (student.row[column] for student in students)
    others = (cell for s in students for cell in s.row if cell not in s.ids)
    found = numbers.decimal_mark(chain(own_column, [sheet.layout.maximum], others))
    return found or ("," if students[0].row.separator == ";" else ".")


def _write_points(
    sheet: Sheet,
    student: Student,
    grade: Grade,
    maximum: Decimal | None,
    mark: str,
    remarks: _Remarks,
) -> bool:
    column = sheet.layout.column.index
    before = student.row[column]
    if grade.total is None:
        remarks["Not filled in, because the work was unreadable"].append(student.label)
        return False
    if before.casefold() in _EXCUSED:
        remarks["Not filled in, because the sheet excuses them"].append(student.label)
        return False
    if grade.maximum <= 0:
        raise UserError("The exercises are worth no points, so there is nothing to scale.")
    points = numbers.scale(grade.total, grade.maximum, maximum or Decimal(str(grade.maximum)))
    if sheet.system == "Moodle" and maximum and not 0 <= points <= maximum:
        points = min(max(points, Decimal(0)), maximum)
        remarks["Cut to the range that Moodle accepts"].append(student.label)
    if numbers.parse_number(before) not in (None, points):
        remarks["An earlier grade was replaced"].append(student.label)
    student.row[column] = numbers.spell(points, mark)
    return True


def _write_comment(
    sheet: Sheet, student: Student, comment: str, encoding: Encoding, remarks: _Remarks
) -> None:
    column = sheet.layout.comment
    if column is None or not comment.strip():
        return
    markup = _as_html(comment).encode(encoding.name, "xmlcharrefreplace").decode(encoding.name)
    if not student.row[column]:
        student.row[column] = markup
    elif student.row[column] != markup:
        remarks["The comment already in the sheet was kept"].append(student.label)


def _as_html(comment: str) -> str:
    """Moodle shows a comment as HTML, and a spreadsheet runs one that begins like a formula."""
    lines = "<br>".join(html.escape(line, quote=False) for line in comment.strip().splitlines())
    text = re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", " ", lines).strip()
    return re.sub(r"\A[-=+@]", lambda sign: f"&#{ord(sign[0])};", text)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_PER_NOTE
    return "; ".join(names[:_NAMES_PER_NOTE]) + (f"; and {more} more" if more > 0 else "")
