"""Moodle.

Download: `Jane Doe_1234_assignsubmission_file_`, as a folder or before each file's name.
Sheet: the grading worksheet, with `Participant 1234`, and a grade beside its maximum.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from grader.errors import UserError
from grader.intake.tree import Node
from grader.lms.columns import EMAIL, USERNAME, Column, choose, find, find_all
from grader.lms.handins import (
    Download,
    Listing,
    handin,
    parse_names,
    without_prefix,
)
from grader.lms.numbers import parse_number
from grader.lms.system import Layout, SheetFormat, Student, System
from grader.lms.table import Record

NAME = re.compile(
    r"(?P<name>.*?)_(?P<participant>[0-9]+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)

_PARTICIPANT = re.compile(r"[^\W\d][^\d@]*(?P<id>[0-9]+)")
_COMMENT = (
    r"feedbackcomments|feedbackalskommentar|feedbackparcommentaires?"
    r"|comentariosderetroalimentación"
)


def _download(listing: Listing) -> Download:
    known, ignored = parse_names(listing.nodes, NAME.fullmatch)
    names: dict[str, str] = {}
    files: defaultdict[str, list[Node]] = defaultdict(list)
    for found, node in known:
        names[found["participant"]] = found["name"]
        files[found["participant"]].append(without_prefix(node, found["file"]))
    handins = [handin(student, name, [files[student]]) for student, name in names.items()]
    return Download(SYSTEM.name, handins, ignored)


def _is_sheet(header: Record, body: Sequence[Record]) -> bool:
    if len(find_all(header, "identifier", "grade")) == 2:
        return True
    participants = _participants(body, 0)
    if _PARTICIPANT.fullmatch(header[0]) or 2 * len(participants) <= len(body):
        return False
    return _grade_by_position(header, participants) is not None


def _layout(header: Record, body: Sequence[Record], wanted: str | None) -> Layout:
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


def _participants(body: Sequence[Record], key: int) -> list[Record]:
    return [row for row in body if _PARTICIPANT.fullmatch(row[key])]


def _grade_by_position(header: Record, rows: Sequence[Record]) -> int | None:
    """In any language, the grade comes just before the last column that holds one number only."""
    for index in range(len(header) - 2, 0, -1):
        maxima = {parse_number(row[index + 1]) for row in rows}
        grades = (row[index] for row in rows if row[index] not in ("", "-"))
        if len(maxima) == 1 and all(maxima) and None not in map(parse_number, grades):
            return index
    return None


def _comment(header: Record, grade: int) -> int | None:
    """In any language, the comment is last, after `Last modified (grade)`."""
    named = find(header, _COMMENT)
    if named is not None or find(header, "identifier") is not None:
        return named
    last = max(index for index, cell in enumerate(header) if cell)
    bracketed = [header[index].endswith((")", "\uff09")) for index in (last - 1, last)]
    return last if last > grade + 2 and bracketed == [True, False] else None


SYSTEM = System("Moodle", _download, SheetFormat(_is_sheet, _layout, only_within_maximum=True))
