"""Moodle's grading worksheet: `Participant 1234`, then a grade and its maximum side by side."""

import re
from collections.abc import Sequence

from grader.classroom.sheets.columns import EMAIL, USERNAME, choose, find, find_all
from grader.classroom.sheets.model import Column, Layout, Student
from grader.classroom.sheets.numbers import parse_number
from grader.classroom.sheets.table import Row
from grader.errors import UserError

_PARTICIPANT = re.compile(r"[^\W\d][^\d@]*(?P<id>[0-9]+)")
_COMMENT = (
    r"feedbackcomments|feedbackalskommentar|feedbackparcommentaires?"
    r"|comentariosderetroalimentación"
)


def recognises(header: Row, body: Sequence[Row]) -> bool:
    if len(find_all(header, "identifier", "grade")) == 2:
        return True
    participants = _participants(body, 0)
    if _PARTICIPANT.fullmatch(header[0]) or 2 * len(participants) <= len(body):
        return False
    return _grade_by_position(header, participants) is not None


def layout(header: Row, body: Sequence[Row], wanted: str | None) -> Layout:
    key = find(header, "identifier") or 0
    rows = _participants(body, key)
    if find(header, "scale") is not None:
        raise UserError(
            "The Moodle assignment is graded on a scale. "
            "Set its grade type to points, then download the worksheet again."
        )
    grade, maximum = find(header, "grade"), find(header, "maximumgrade")
    if grade is None and (grade := _grade_by_position(header, rows)) is not None:
        maximum = grade + 1
    columns = [] if grade is None else [Column(grade, header[grade], header[grade])]
    column = choose(columns, wanted)
    name = find(header, "fullname")
    if name is None and find(header, "identifier") is None and column.index > 2:
        name = 1
    others = find_all(header, EMAIL, USERNAME, "idnumber|matrikelnummer|idnummer") or [
        index for index in range(2, column.index) if any("@" in row[index] for row in rows)
    ]
    points = "" if maximum is None else next((row[maximum] for row in rows if row[maximum]), "")
    students = [
        Student(
            row,
            (re.sub("[^0-9]", "", row[key]), *(row[index] for index in others)),
            "" if name is None else row[name],
        )
        for row in rows
    ]
    return Layout(column, students, points, _comment(header, column.index))


def _participants(body: Sequence[Row], key: int) -> list[Row]:
    return [row for row in body if _PARTICIPANT.fullmatch(row[key])]


def _grade_by_position(header: Row, rows: Sequence[Row]) -> int | None:
    """In any language, the grade comes just before the last column that holds one number only."""
    for index in range(len(header) - 2, 0, -1):
        maxima = {parse_number(row[index + 1]) for row in rows}
        grades = (row[index] for row in rows if row[index] not in ("", "-"))
        if len(maxima) == 1 and all(maxima) and None not in map(parse_number, grades):
            return index
    return None


def _comment(header: Row, grade: int) -> int | None:
    """In any language, the comment is last, after `Last modified (grade)`."""
    named = find(header, _COMMENT)
    if named is not None or find(header, "identifier") is not None:
        return named
    last = max(index for index, cell in enumerate(header) if cell)
    bracketed = [header[index].endswith((")", "\uff09")) for index in (last - 1, last)]
    return last if last > grade + 2 and bracketed == [True, False] else None
