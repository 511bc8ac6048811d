"""Blackboard: keyed by `Username`, with columns such as `Quiz 3 [Total Pts: 10 Score] |664617`."""

import re
from collections.abc import Sequence

from grader.classroom.sheets.columns import EMAIL, USERNAME, choose, find, find_all
from grader.classroom.sheets.model import Column, Layout, Student
from grader.classroom.sheets.table import Row
from grader.errors import UserError

_POINTS = re.compile(
    r"\[[^\[\]:\uff1a]*[:\uff1a](?P<up_to>[^\d\[\]]*)(?P<points>\d(?:[\d., \xa0]*\d)?)"
    r"(?P<display>[^\[\]]*)\]\s*(?:\|\s*\w+)?\Z"
)
_COLUMN_ID = re.compile(r"\|\s*_?\d\w*\Z")


def recognises(header: Row, body: Sequence[Row]) -> bool:
    if len(find_all(header, USERNAME, "lastaccess|availability")) == 2:
        return True
    return any(_POINTS.search(cell) or _COLUMN_ID.search(cell) for cell in list(header)[1:])


def layout(header: Row, body: Sequence[Row], wanted: str | None) -> Layout:
    columns, maxima, first = [], {}, len(header)
    for index, cell in enumerate(header):
        points = _POINTS.search(cell)
        if suffix := points or _COLUMN_ID.search(cell):
            first = min(first, index)
            # Totals, which Blackboard computes, are worth "up to" so many points.
            if points and (points["up_to"].strip() or points["display"].strip() == "Text"):
                continue
            columns.append(Column(index, cell, cell[: suffix.start()].strip()))
            maxima[index] = points["points"] if points else ""
    column = choose(columns, wanted)
    # In any language, a download begins with last name, first name, username and student id.
    key = find(header, USERNAME)
    if key is None and (first < 3 or find(header, "lastname") is not None):
        raise UserError("The Blackboard grade sheet has no Username column. Download it again.")
    key = 2 if key is None else key
    in_order = key == 2 and find(header, "username") is None
    names = [1, 0] if in_order else find_all(header, "firstname", "lastname")
    others = [3] if in_order and first > 3 else find_all(header, "studentid", EMAIL)
    students = [
        Student(
            row,
            tuple(row[index] for index in (key, *others)),
            " ".join(row[index] for index in names).strip(),
        )
        for row in body
        if row[key]
    ]
    return Layout(column, students, maxima[column.index])
