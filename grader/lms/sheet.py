"""Fills in the instructor's own grade sheet, and changes no other cell of it."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain

from grader.errors import UserError
from grader.intake.files import (
    some,
)
from grader.lms import comments, numbers
from grader.lms.columns import takes_no_points
from grader.lms.known import WITH_SHEETS
from grader.lms.matching import Grade, match
from grader.lms.system import Layout, SheetFormat, Student, System, label
from grader.lms.table import Record, Table

_EXCUSED = frozenset({"ex", "excused", "exempt"})
_NOT_POINTS = re.compile(
    r"[A-F][-+\u2212]?|[PSU]|HD|(?:in)?complete|pass(?:ed)?|fail(?:ed)?"
    r"|(?:un)?satisfactory|[\d.,]+ ?%",
    re.I,
)
_NAMES_PER_NOTE = 20
_TITLE_ROWS = 10  # such as Excel's `sep=;`


@dataclass(frozen=True)
class FilledSheet:
    system: str
    column: str
    data: bytes
    filled: int
    only_in_sheet: tuple[str, ...]
    only_in_grades: tuple[str, ...]
    notes: tuple[str, ...]


def fill_sheet(
    data: bytes, grades: Sequence[Grade], column: str | None = None, *, signed: bool = False
) -> FilledSheet:
    """The sheet with the grades in it. With no grades, this only checks that it can be filled.

    A later run replaces the comments that list the scores, and all that are `signed`.
    """
    sheet = Sheet(Table(data), column)
    students = sheet.layout.students
    matches = match(grades, students, sheet.system)
    names = [label(grade.name, grade.student) for grade in grades]
    sheet.remarks["Matched by name, for want of an id"] = [names[i] for i in matches.by_name]
    sheet.remarks["Not filled in, because the name or id is not unique"] = [
        names[i] for i in sorted(matches.ambiguous)
    ]
    sheet.remarks["Not filled in, because they are in several teams"] = [
        students[row].label for row in matches.torn
    ]
    sheet.remarks["Taken for a team, of which the sheet has no member"] = [
        names[i] for i in sorted(matches.teams - matches.matched - matches.ambiguous)
    ]
    filled = set()
    for position, grade in sorted(matches.grade_of_row.items()):
        if sheet.write_points(students[position], grades[grade]):
            sheet.write_comment(students[position], grades[grade].comment, signed)
            filled.add(students[position].row)

    notes = [
        f"{remark}: {some(about, _NAMES_PER_NOTE, '; ')}."
        for remark, about in sheet.remarks.items()
        if about
    ]
    if len(matches.matched) < len(grades) and not any(student.name for student in students):
        notes.append("The sheet has no names to match by. Export it with first and last names.")
    if len(matches.matched) < len(grades) and not sheet.table.encoding.startswith("utf"):
        notes.append(
            f"The sheet was read as {sheet.table.encoding}, which is a guess. "
            "If names look wrong, save it as CSV in UTF-8."
        )
    if sheet.maximum is None:
        notes.append("The sheet gives no maximum, so the points were not scaled.")
    left_out = (
        {student.row for student in students} - filled if sheet.format.blank_erases else set()
    )
    if left_out:
        notes.append(f"Rows without a new grade ({len(left_out)}) were left out of the sheet.")
    only_in_sheet = [s.label for i, s in enumerate(students) if i not in matches.grade_of_row]
    return FilledSheet(
        system=sheet.system.name,
        column=sheet.layout.column.header,
        data=sheet.upload(left_out),
        filled=len(filled),
        only_in_sheet=tuple(only_in_sheet),
        only_in_grades=tuple(name for i, name in enumerate(names) if i not in matches.matched),
        notes=tuple(notes),
    )


class Sheet:
    def __init__(self, table: Table, column: str | None) -> None:
        self.table = table
        self.system, self.format, header = _find_header(table)
        self.rows = list(table.records(header.separator))
        self._header_line = header.line
        if self.format.check_title:
            self.format.check_title([row for row in self.rows if row.line < header.line])
        below = (row for row in self.rows if row.line > header.line)
        body = [row for row in below if any(row) and list(row) != list(header)]
        for row in body:
            # Writing into a row whose cells have shifted would put the grade in another column.
            if any(row[index] for index in range(len(header), len(row))):
                raise UserError(
                    f"Line {row.line} of the grade sheet has more cells than the header. "
                    "Download the sheet again."
                )
        self.layout = self.format.layout(header, body, column)
        if not self.layout.students:
            raise UserError(f"The {self.system.name} grade sheet lists no students.")
        if any(
            _NOT_POINTS.fullmatch(s.row[self.layout.column.index]) for s in self.layout.students
        ):
            raise takes_no_points(self.layout.column)
        self.maximum = _maximum(self.layout)
        self.remarks: defaultdict[str, list[str]] = defaultdict(list)  # and whom each is about
        self._decimal_mark = _decimal_mark(self.layout)

    def write_points(self, student: Student, grade: Grade) -> bool:
        column, maximum, remarks = self.layout.column.index, self.maximum, self.remarks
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
        if self.format.only_within_maximum and maximum and not 0 <= points <= maximum:
            points = min(max(points, Decimal(0)), maximum)
            remarks[f"Cut to the range that {self.system.name} accepts"].append(student.label)
        if numbers.parse_number(before) not in (None, points):
            remarks["An earlier grade was replaced"].append(student.label)
        if student.locked:
            remarks["Locked, so the upload will not change their grade"].append(student.label)
        student.row[column] = numbers.spell(points, self._decimal_mark)
        return True

    def write_comment(self, student: Student, comment: str, signed: bool) -> None:
        column = self.layout.comment
        if column is None:
            return
        renewed = comments.renew(
            student.row[column], comments.as_markup(comment, self.table.encoding, signed)
        )
        if renewed.cell != student.row[column]:
            student.row[column] = renewed.cell
        if renewed.withheld:
            self.remarks["The comment already in the sheet was kept"].append(student.label)
        if renewed.dropped:
            self.remarks["Removed with an earlier run's comment"].append(
                f"'{renewed.dropped}' of {student.label}"
            )

    def upload(self, left_out: Container[Record]) -> bytes:
        rows = [row for row in self.rows if row not in left_out]
        if self.layout.only_columns is not None:
            for row in rows:
                if row.line >= self._header_line:
                    row.keep(self.layout.only_columns)
        return self.table.encode(rows)


def _find_header(table: Table) -> tuple[System, SheetFormat, Record]:
    beginnings = table.beginnings(_TITLE_ROWS + 20)
    for start in range(_TITLE_ROWS):
        readings = (rows[start:] for rows in beginnings if len(rows) > start)
        for header, *below in sorted(readings, key=lambda rows: -len(rows[0])):
            body = [row for row in below if any(row)]
            for system in WITH_SHEETS if len([*filter(None, header)]) > 1 else ():
                if system.sheet and system.sheet.recognises(header, body):
                    return system, system.sheet, header
    systems = ", ".join(sorted(system.name for system in WITH_SHEETS))
    raise UserError(
        f"The grade sheet is not a gradebook export or grading worksheet of any of {systems}. "
        f"It begins: {table.text.strip().splitlines()[0][:80]!r}"
    )


def _maximum(layout: Layout) -> Decimal | None:
    text = layout.maximum
    if not text:
        return None
    maximum = numbers.parse_number(text)
    where = f"The grade sheet gives '{text}' as the maximum of '{layout.column.header}'"
    if not maximum:
        raise UserError(f"{where}. Set its points in the LMS, then download the sheet again.")
    if numbers.may_be_thousands(text):
        raise UserError(f"{where}, which can be read in two ways. Write it without the separator.")
    return maximum


def _decimal_mark(layout: Layout) -> str:
    students, column = layout.students, layout.column.index
    own_column = (student.row[column] for student in students)
    others = (cell for s in students for cell in s.row if cell not in s.ids)
    found = numbers.decimal_mark(chain(own_column, [layout.maximum], others))
    return found or ("," if students[0].row.separator == ";" else ".")
