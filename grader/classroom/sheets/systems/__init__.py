"""Tells which system a grade sheet comes from. Each module knows one system's layout."""

from dataclasses import dataclass
from itertools import islice

from grader.classroom.sheets.model import Layout
from grader.classroom.sheets.systems import blackboard, brightspace, canvas, moodle
from grader.classroom.sheets.table import SEPARATORS, Row, parse
from grader.errors import UserError

# The most distinctive first.
_SYSTEMS = {
    "Brightspace": (brightspace.recognises, brightspace.layout),
    "Blackboard": (blackboard.recognises, blackboard.layout),
    "Canvas": (canvas.recognises, canvas.layout),
    "Moodle": (moodle.recognises, moodle.layout),
}
_TITLE_ROWS = 10  # such as Excel's `sep=;`


@dataclass(frozen=True)
class Sheet:
    system: str
    rows: list[Row]
    layout: Layout


def read_sheet(text: str, column: str | None) -> Sheet:
    if not text.strip():
        raise UserError("The grade sheet is empty.")
    system, separator, start = _find_header(text)
    rows = list(parse(text, separator))
    header = rows[start]
    body = [row for row in rows[start + 1 :] if any(row) and list(row) != list(header)]
    for row in body:
        # Writing into a row whose cells have shifted would put the grade in another column.
        if row.has_broken_quote or any(row[i] for i in range(len(header), len(row))):
            raise UserError(
                f"Line {row.line} of the grade sheet has a stray quote or more cells than the "
                "header. Download the sheet again."
            )
    _, layout = _SYSTEMS[system]
    sheet = Sheet(system, rows, layout(header, body, column))
    if not sheet.layout.students:
        raise UserError(f"The {system} grade sheet lists no students.")
    return sheet


def _find_header(text: str) -> tuple[str, str, int]:
    """The system, the separator and the header's row."""
    heads = [list(islice(parse(text, mark), _TITLE_ROWS + 20)) for mark in SEPARATORS]
    for start in range(_TITLE_ROWS):
        for rows in sorted((h for h in heads if len(h) > start), key=lambda h: -len(h[start])):
            header, body = rows[start], [row for row in rows[start + 1 :] if any(row)]
            for system, (recognises, _) in _SYSTEMS.items():
                if sum(map(bool, header)) > 1 and recognises(header, body):
                    return system, header.separator, start
    first_line = text.strip().splitlines()[0][:80]
    raise UserError(
        "The grade sheet is not a gradebook export from Canvas, Blackboard or Brightspace, nor a "
        f"Moodle assignment's grading worksheet. It begins: {first_line!r}"
    )
