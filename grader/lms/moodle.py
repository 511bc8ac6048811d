"""Moodle.

Download: `Jane Doe_1234_assignsubmission_file_`, as a folder or before each file's name.
A team's folder has the group's name and id there, and the default group's has no id.
Sheet: the grading worksheet, with `Participant 1234`, and a grade beside its maximum.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.errors import UserError
from grader.intake.files import Node
from grader.lms import moodle_status
from grader.lms.columns import EMAIL, USERNAME, Column, choose, find, find_all, squeeze
from grader.lms.handins import (
    PAGE,
    Address,
    Download,
    Listing,
    address,
    handin,
    parse_names,
    without_prefix,
)
from grader.lms.names import is_like_a_team
from grader.lms.numbers import parse_number
from grader.lms.system import Layout, SheetFormat, Student, System
from grader.lms.table import Record

NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)
NEEDS_SHEET = "Moodle tells who is late or in a team only in its grading worksheet: pass --sheet."
MAY_BE_A_TEAM = (
    "this seems to be a team, whose number is no student's: pass --sheet for its members"
)

_GROUP = (
    r"group|team|groupe|gruppe|groep|grupo|gruppo|grupp?a?|grup|ryhmä|группа|グループ|小组|群組"
)
_STATUS = r"status|statut|estado|estatus|estat|stato|durum|tila|статус|ステータス|状态|狀態"
_NO = r"no|nein|non|nee|não|nej|nei|ei|nie|ne|hay\u0131r|нет|いいえ|否"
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
        owner = found["number"] or found["name"] or "default group"
        names[owner] = found["name"]
        files[owner].append(without_prefix(node, found["file"]))
    has_default_group = not all(map(str.isdigit, names))
    handins = []
    for owner, name in names.items():
        doubts = [MAY_BE_A_TEAM] if has_default_group or is_like_a_team(name) else []
        one = handin(owner, name, [files[owner]], doubts=doubts)
        handins.append(replace(one, address=_address(name, owner) if owner.isdigit() else None))
    return Download(SYSTEM.name, handins, ignored, (NEEDS_SHEET,))


def _address(name: str, number: str) -> Address:
    """Moodle splits the folder's name at `_`, and takes the second part for the number."""
    folder = (
        f"{name.replace('_', ' ').lstrip('. ') or 'Participant'}_{number}_assignsubmission_file"
    )
    return address(SYSTEM.name, folder, PAGE)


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
    status, team = _status_and_team(header, rows, column.index, {key, name, *others})
    lock, time = find(header, "gradecanbechanged"), find(header, "lastmodifiedsubmission")
    if find(header, "identifier") is None and maximum is not None:
        later = range(maximum + 1, len(header))
        time = next((index for index in later if header[index].endswith((")", "\uff09"))), None)
        lock = time - 1 if time else maximum + 1
    has_teams = any(_cell(row, team) for row in rows)
    students = []
    for row in rows:
        number = re.sub("[^0-9]", "", row[key])
        student = Student(
            row,
            (number, *(row[index] for index in others)),
            _cell(row, name),
            team=_cell(row, team),
            status=_cell(row, status),
            time=_cell(row, time),
            locked=re.fullmatch(_NO, squeeze(_cell(row, lock))) is not None,
            # Where there are teams, Moodle would take the number for a group's.
            address=None if has_teams else _address(_cell(row, name), number),
        )
        students.append(student)
    return Layout(column, students, points, _comment(header, column.index))


def _cell(row: Record, index: int | None) -> str:
    return "" if index is None else row[index]


def _status_and_team(
    header: Record, rows: Sequence[Record], grade: int, taken: set[int | None]
) -> tuple[int | None, int | None]:
    """In any language they are the columns of words before the grade, the status first."""
    status, team = find(header, _STATUS), find(header, _GROUP)
    if find(header, "identifier") is not None:
        return status, team
    words = [
        index
        for index in range(2, grade)
        if index not in taken and all(re.search(r"[^\W\d]", row[index]) for row in rows)
    ]
    if status is None:
        status = next((index for index in words if index != team), None)
    if team is None and status is not None:
        undated = (i for i in words if not any(re.search(r"\d:\d\d", row[i]) for row in rows))
        team = next((index for index in undated if index > status), None)
    return status, team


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


SYSTEM = System(
    "Moodle",
    _download,
    SheetFormat(_is_sheet, _layout, only_within_maximum=True, standing=moodle_status.standing),
    returning='in Moodle, choose "Upload multiple feedback files in a zip".',
    has_teams=True,
)
