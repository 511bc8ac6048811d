"""Fills in the instructor's own grade sheet, and changes no other cell of it."""

import html
import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import chain
from typing import NamedTuple

from grader.errors import UserError
from grader.lms import blackboard, brightspace, canvas, moodle, sakai
from grader.lms.system import SheetFormat, SheetLayout, SheetStudent, System
from grader.lms.table import (
    CsvFile,
    SheetRow,
    decimal_mark,
    may_be_thousands,
    parse_number,
    takes_no_points,
)

_MARK = "[gridwalk]"
_SCORE = r"\w+ [\d.]+/\d+(?:\.\d+)?"
# Ours begin with the scores or the mark, and end with the mark or, from version 1, with their line.
_MARKED = re.compile(rf"(?:\b{_SCORE}(?:,\s{_SCORE})*\.|\[gridwalk\]).*?\[gridwalk\]", re.S)
_UNMARKED = re.compile(rf"\b{_SCORE}(?:,\s{_SCORE}){{2,}}\.(?P<rest>[^<\n]*)")


class Renewed(NamedTuple):
    cell: str
    withheld: bool = False  # the cell is a teacher's alone
    dropped: str = ""  # what went with an unmarked comment, and may have been a teacher's


def as_markup(comment: str, encoding: str, signed: bool) -> str:
    """A comment is shown as HTML, and a spreadsheet runs one that begins like a formula."""
    lines = "<br>".join(html.escape(line, quote=False) for line in comment.strip().splitlines())
    text = re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", " ", lines).strip()
    text = re.sub(r"\A[-=+@]", lambda sign: f"&#{ord(sign[0])};", text)
    text = text.replace(_MARK, "(gridwalk)")
    if _MARKED.match(text + _MARK):
        text = f"{text} {_MARK}"
    elif text and signed:
        text = f"{_MARK} {text} {_MARK}"
    return text.encode(encoding, "xmlcharrefreplace").decode(encoding)


def renew(cell: str, markup: str) -> Renewed:
    """The cell with our earlier comment replaced, and a teacher's words around it kept."""
    unmarked = _UNMARKED.search(cell)
    marked = _MARKED.search(cell, unmarked.start() if unmarked else 0)
    if earlier := marked or unmarked:
        rest = "" if marked else earlier["rest"].strip()
        renewed = cell[: earlier.start()] + markup + cell[earlier.end() :]
        return Renewed(renewed, dropped="" if rest in markup else rest)
    if not cell or cell == markup:
        return Renewed(markup)
    return Renewed(cell, withheld=bool(markup))


# In the order in which they are tried.
WITH_SHEETS = (sakai.SYSTEM, brightspace.SYSTEM, blackboard.SYSTEM, canvas.SYSTEM, moodle.SYSTEM)
_EXCUSED = frozenset({"ex", "excused", "exempt"})
_NOT_POINTS = re.compile(
    r"[A-F][-+\u2212]?|[PSU]|HD|(?:in)?complete|pass(?:ed)?|fail(?:ed)?"
    r"|(?:un)?satisfactory|[\d.,]+ ?%",
    re.I,
)
_TITLE_ROWS = 10  # such as Excel's `sep=;`


@dataclass(frozen=True)
class Grade:
    student: str
    name: str
    aliases: tuple[str, ...]
    total: float | None  # None for unreadable work, which is never written as 0
    maximum: float
    comment: str
    withheld: str = "the work was unreadable"  # why the total is None


class GradeSheet:
    """A system's grade sheet, with the column that takes our grades. A bad one is refused."""

    def __init__(self, data: bytes, column: str | None = None, name: str = "") -> None:
        self.name = name
        self.file = CsvFile(data)
        self.system, self.format, header = _find_header(self.file)
        self.rows = list(self.file.rows(header.separator))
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
        self.students = self.layout.students
        if not self.students:
            raise UserError(f"The {self.system.name} grade sheet lists no students.")
        if any(_NOT_POINTS.fullmatch(s.row[self.layout.column.index]) for s in self.students):
            raise takes_no_points(self.layout.column)
        self.maximum = _maximum(self.layout)
        self.remarks: defaultdict[str, list[str]] = defaultdict(list)  # and whom each is about
        self._decimal_mark = _decimal_mark(self.layout)

    def write_points(self, student: SheetStudent, grade: Grade) -> bool:
        column, maximum, remarks = self.layout.column.index, self.maximum, self.remarks
        before = student.row[column]
        if grade.total is None:
            remarks[f"Not filled in, because {grade.withheld}"].append(student.label)
            return False
        if before.casefold() in _EXCUSED:
            remarks["Not filled in, because the sheet excuses them"].append(student.label)
            return False
        if grade.maximum <= 0:
            raise UserError("The exercises are worth no points, so there is nothing to scale.")
        points = scale(grade.total, grade.maximum, maximum or Decimal(str(grade.maximum)))
        if self.format.only_within_maximum and maximum and not 0 <= points <= maximum:
            points = min(max(points, Decimal(0)), maximum)
            remarks[f"Cut to the range that {self.system.name} accepts"].append(student.label)
        if parse_number(before) not in (None, points):
            remarks["An earlier grade was replaced"].append(student.label)
        if student.locked:
            remarks["Locked, so the upload will not change their grade"].append(student.label)
        student.row[column] = _spell(points, self._decimal_mark)
        return True

    def write_comment(self, student: SheetStudent, comment: str, signed: bool) -> None:
        column = self.layout.comment
        if column is None:
            return
        renewed = renew(student.row[column], as_markup(comment, self.file.encoding, signed))
        if renewed.cell != student.row[column]:
            student.row[column] = renewed.cell
        if renewed.withheld:
            self.remarks["The comment already in the sheet was kept"].append(student.label)
        if renewed.dropped:
            self.remarks["Removed with an earlier run's comment"].append(
                f"'{renewed.dropped}' of {student.label}"
            )

    def upload(self, left_out: Container[SheetRow]) -> bytes:
        rows = [row for row in self.rows if row not in left_out]
        if self.layout.only_columns is not None:
            for row in rows:
                if row.line >= self._header_line:
                    row.keep(self.layout.only_columns)
        return self.file.encode(rows)


def _find_header(file: CsvFile) -> tuple[System, SheetFormat, SheetRow]:
    beginnings = file.beginnings(_TITLE_ROWS + 20)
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
        f"It begins: {file.text.strip().splitlines()[0][:80]!r}. "
        "Without --sheet, the grades are still written to grades.csv."
    )


def _maximum(layout: SheetLayout) -> Decimal | None:
    text = layout.maximum
    if not text:
        return None
    maximum = parse_number(text)
    where = f"The grade sheet gives '{text}' as the maximum of '{layout.column.header}'"
    if not maximum:
        raise UserError(f"{where}. Set its points in the LMS, then download the sheet again.")
    if may_be_thousands(text):
        raise UserError(f"{where}, which can be read in two ways. Write it without the separator.")
    return maximum


def _decimal_mark(layout: SheetLayout) -> str:
    students, column = layout.students, layout.column.index
    own_column = (student.row[column] for student in students)
    others = (cell for s in students for cell in s.row if cell not in s.ids)
    found = decimal_mark(chain(own_column, [layout.maximum], others))
    return found or ("," if students[0].row.separator == ";" else ".")


def scale(total: float, out_of: float, maximum: Decimal) -> Decimal:
    """Scale a total to two decimals, which every system keeps, never rounding past the maximum."""
    exact = Decimal(str(total)) * maximum / Decimal(str(out_of))
    rounded = exact.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return min(rounded, maximum) if total <= out_of else rounded


def _spell(number: Decimal, mark: str) -> str:
    return f"{number.normalize() + 0:f}".replace(".", mark)
