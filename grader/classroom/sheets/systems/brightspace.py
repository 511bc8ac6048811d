"""Brightspace: `#`-marked ids, `<Item> Points Grade <Numeric MaxPoints:10>`, and a last `#`."""

import re
from collections.abc import Sequence

from grader.classroom.sheets.columns import EMAIL, USERNAME, choose, find, find_all
from grader.classroom.sheets.model import Column, Layout, Student
from grader.classroom.sheets.table import Row
from grader.errors import UserError

_POINTS_GRADE = re.compile(r"\s*Points[ _]Grade\s*(?:<.*>)?\Z", re.I | re.S)
_DETAILS = re.compile(r"<[^<>:]*:\s*(?P<points>\d+(?:[.,]\d+)*)[^<>]*>\Z")
_NOT_POINTS = re.compile(r"(?:Weighted Grade|Scheme Symbol|Numerator|Denominator)\s*<", re.I)


def recognises(header: Row, body: Sequence[Row]) -> bool:
    if find(header, "endoflineindicator|orgdefinedid") is not None:
        return True
    last = len(header) - 1
    return header[last] not in ("", "#") and bool(body) and all(row[last] == "#" for row in body)


def layout(header: Row, body: Sequence[Row], wanted: str | None) -> Layout:
    columns = [
        Column(index, cell, cell[: suffix.start()].strip())
        for index, cell in enumerate(header)
        if (suffix := _POINTS_GRADE.search(cell) or _DETAILS.search(cell))
        and not _NOT_POINTS.search(cell)
    ]
    column = choose(columns, wanted)
    details = _DETAILS.search(column.header)
    # In any language, the ids are marked and the two names follow them.
    roster = range(columns[0].index)
    marked = [index for index in roster if any(row[index].startswith("#") for row in body)]
    emails = [index for index in roster if any("@" in row[index] for row in body)]
    ids = [*dict.fromkeys([*find_all(header, "orgdefinedid", USERNAME, EMAIL), *marked, *emails])]
    if not ids:
        raise UserError(
            "The Brightspace grade sheet has no OrgDefinedId or Username column. Export it again."
        )
    unmarked = [index for index in roster if index not in ids]
    names = find_all(header, "firstname", "lastname") or unmarked[:2][::-1]
    students = [
        Student(
            row,
            tuple(row[index].removeprefix("#") for index in ids),
            " ".join(row[index] for index in names).strip(),
        )
        for row in body
        if any(row[index] for index in ids)
    ]
    return Layout(column, students, details["points"] if details else "")
