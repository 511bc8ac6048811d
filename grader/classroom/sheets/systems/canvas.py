"""Canvas: `Student,ID,[SIS User ID,SIS Login ID,]Section,Title (12345)`, by position."""

import re
from collections.abc import Sequence

from grader.classroom.sheets.columns import choose, find, find_all, squeeze
from grader.classroom.sheets.model import Column, Layout, Student
from grader.classroom.sheets.numbers import parse_number
from grader.classroom.sheets.table import Row

_ASSIGNMENT = re.compile(r"(?P<title>.*)\([0-9]+\)", re.S)
_ROSTER = r"student|id|sis.*id|integrationid|rootaccount|section|notes|(?:last|first)name"
_COMPUTED = r".*(?:current|final|override)(?:score|points|grade|status)"


def recognises(header: Row, body: Sequence[Row]) -> bool:
    if len(find_all(header, "student|lastname", "id")) == 2:
        return True
    has_assignment = any(_ASSIGNMENT.fullmatch(cell) for cell in list(header)[2:])
    ids = [row[1] for row in body if row[1]]
    return has_assignment and bool(ids) and all(map(str.isdigit, ids))


def layout(header: Row, body: Sequence[Row], wanted: str | None) -> Layout:
    key = find(header, "id")
    key = 1 if key is None else key
    columns = [
        Column(index, cell, found["title"].strip())
        for index, cell in enumerate(header)
        if (found := _ASSIGNMENT.fullmatch(cell))
    ]
    # Canvas makes a new assignment of a column that the instructor added without an id.
    added = [
        Column(index, cell, cell)
        for index, cell in enumerate(header)
        if index > key
        and cell
        and not _ASSIGNMENT.fullmatch(cell)
        and not re.fullmatch(f"{_ROSTER}|{_COMPUTED}", squeeze(cell))
    ]
    asked = squeeze(wanted or "gridwalk")
    column = choose([*columns, *(c for c in added if squeeze(c.title) == asked)], wanted)
    # The rows of points and of posting policies have no id.
    points = (row[column.index] for row in body if not row[key] and _is_points_row(row, body, key))
    maximum = next((cell for cell in points if cell), "")
    # In any language, the other ids lie between ID and Section.
    section = min(c.index for c in (*columns, column)) - 1
    others = find_all(header, "sisuserid", "sisloginid", "integrationid") or range(key + 1, section)
    names = find_all(header, "student") or range(key)
    students = [
        Student(row, (row[key], *(row[i] for i in others)), _name(row, names))
        for row in body
        if row[key] or (any(row[i] for i in others) and not _is_points_row(row, body, key))
    ]
    return Layout(column, students, maximum)


def _name(row: Row, names: Sequence[int]) -> str:
    return ", ".join(row[index] for index in names)


def _is_points_row(row: Row, body: Sequence[Row], key: int) -> bool:
    if any(squeeze(cell) == "pointspossible" for cell in row):
        return True
    has_points = any(parse_number(cell) is not None for cell in row)
    return row in body[:3] and has_points and not row[key + 1]
