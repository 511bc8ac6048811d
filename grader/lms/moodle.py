"""Moodle.

Download: `Jane Doe_1234_assignsubmission_file_`, as a folder or before each file's name.
A team's folder has the group's name and id there, and the default group's has no id.
Sheet: the grading worksheet, with `Participant 1234`, and a grade beside its maximum.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.files import Node, Unreadable, some
from grader.lms.handins import (
    PAGE,
    Address,
    Download,
    FolderListing,
    Handin,
    address,
    handin,
    parse_names,
    without_prefix,
)
from grader.lms.system import SheetFormat, SheetLayout, SheetStudent, System
from grader.lms.table import (
    EMAIL,
    USERNAME,
    Column,
    SheetRow,
    choose,
    find,
    find_all,
    parse_number,
    squeeze,
)
from grader.lms.times import parse_spoken_time

NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)
NEEDS_SHEET = "Moodle tells who is late or in a team only in its grading worksheet: pass --sheet."
MAY_BE_A_TEAM = (
    "this seems to be a team, whose number is no student's: pass --sheet for its members"
)
SKIPS_NEWER_GRADES = (
    "Moodle skips a row that was graded after its worksheet was downloaded. To upload a regrade, "
    "pass a fresh worksheet, or let Moodle update records that were modified more recently."
)

_DUE = (
    r"duedate|fälligkeitsdatum|abgabetermin|datelimite|datederemise|fechadeentrega|datadeentrega"
    r"|termineconsegne|uitersteinleverdatum|終了日時|截止日期"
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


_TEAM_WORD = re.compile(
    r"(?<![^\W\d_])(?:team|group|groupe|gruppe|groep|grupo|gruppo|grupp|[eé]quipe|equipo|группа)"
    r"(?![^\W\d_])|グループ|小组",
    re.I,
)


_MINUTE, _HOUR, _DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
# How the word for each unit begins.
_UNITS = {
    365 * _DAY: "year|jahr|an|año|jaar|år|y\u0131l|rok|lat|год|лет|年|년",
    _DAY: "day|tag|jour|d[ií][ae]|giorn|dag|gün|dzie|dni|päiv|д[не]|日|天|일",
    _HOUR: "ho[ur]|hr|st[ud]|heure|or[ae]|uur|uren|tim|saat|godz|tunti|ч|時間|小[时時]|시간",
    _MINUTE: "min|dak|dk|мин|分|분",
    timedelta(seconds=1): "se[ckg]|s\\b|saniye|sn|сек|秒|초",
}
_AMOUNT = re.compile(r"(\d{1,4})\s*([^\W\d]*)")
_NOT_LATE = re.compile(
    r"early|overdue|remaining|früh|\bvor\b|überfällig|avance|antes|anticip|adiantad|vroeg|早", re.I
)
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")  # only an extension has a date
_DRAFT = re.compile(r"[(\uff08]|draft|reopened", re.I)  # every language has `(not submitted)`
_FARTHEST_ZONE = timedelta(hours=14)


def is_like_a_team(name: str) -> bool:
    return _TEAM_WORD.search(name) is not None


def _download(listing: FolderListing) -> Download:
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


def number_in(place: Address) -> str:
    found = NAME.fullmatch(place.path.partition("/")[0])
    return (found and found["number"]) or ""


def _is_sheet(header: SheetRow, body: Sequence[SheetRow]) -> bool:
    if len(find_all(header, "identifier", "grade")) == 2:
        return True
    participants = _participants(body, 0)
    if _PARTICIPANT.fullmatch(header[0]) or 2 * len(participants) <= len(body):
        return False
    return _grade_by_position(header, participants) is not None


def _layout(header: SheetRow, body: Sequence[SheetRow], wanted: str | None) -> SheetLayout:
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
    due = find(header, _DUE)
    has_teams = any(_cell(row, team) for row in rows)
    students = []
    for row in rows:
        number = re.sub("[^0-9]", "", row[key])
        student = SheetStudent(
            row,
            (number, *(row[index] for index in others)),
            _cell(row, name),
            team=_cell(row, team),
            status=_cell(row, status),
            time=_cell(row, time),
            due=_cell(row, due),
            locked=re.fullmatch(_NO, squeeze(_cell(row, lock))) is not None,
            # Where there are teams, Moodle would take the number for a group's.
            address=None if has_teams else _address(_cell(row, name), number),
        )
        students.append(student)
    return SheetLayout(column, students, points, _comment(header, column.index))


def _cell(row: SheetRow, index: int | None) -> str:
    return "" if index is None else row[index]


def _status_and_team(
    header: SheetRow, rows: Sequence[SheetRow], grade: int, taken: set[int | None]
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


def _participants(body: Sequence[SheetRow], key: int) -> list[SheetRow]:
    return [row for row in body if _PARTICIPANT.fullmatch(row[key])]


def _grade_by_position(header: SheetRow, rows: Sequence[SheetRow]) -> int | None:
    """In any language, the grade comes just before the last column that holds one number only."""
    for index in range(len(header) - 2, 0, -1):
        maxima = {parse_number(row[index + 1]) for row in rows}
        grades = (row[index] for row in rows if row[index] not in ("", "-"))
        if len(maxima) == 1 and all(maxima) and None not in map(parse_number, grades):
            return index
    return None


def _comment(header: SheetRow, grade: int) -> int | None:
    """In any language, the comment is last, after `Last modified (grade)`."""
    named = find(header, _COMMENT)
    if named is not None or find(header, "identifier") is not None:
        return named
    last = max(index for index, cell in enumerate(header) if cell)
    bracketed = [header[index].endswith((")", "\uff09")) for index in (last - 1, last)]
    return last if last > grade + 2 and bracketed == [True, False] else None


class _Status(NamedTuple):
    late_by: timedelta | None  # None if not understood
    extended: bool
    submitted: datetime | None  # in the teacher's zone, which is not named


def add_lateness(
    listed: Sequence[tuple[Handin, SheetStudent]], due: datetime | None
) -> list[Handin]:
    statuses = [_read_status(student) for _, student in listed]
    deadline = due and due.replace(tzinfo=None)
    # One late row that fits shows that Moodle has the config's deadline, and its zone.
    shared = any(_fits(status, deadline) for status in statuses)
    handins = []
    overrides = _overrides([student for _, student in listed], deadline)
    is_everyones = len(listed) > 1 and len({*overrides}) == 1
    for (one, student), status, override in zip(listed, statuses, overrides, strict=True):
        if due and override:
            one = replace(one, own_due=override.replace(tzinfo=due.tzinfo))
            if is_everyones:
                one = one.with_doubt(f"Moodle's deadline, {student.due}, was used instead of `due`")
        if _DRAFT.search(student.status.partition(" - ")[0]):
            one = one.with_doubt(f"Moodle has this as '{student.status}'; it was graded as it is")
        if one.team and one.address and not one.address.path:
            one = one.with_doubt(f"{one.team} is everyone who is in no group, or in several")
        if status.extended:
            one = replace(one, notes=(*one.notes, "has an extension in Moodle"))
        if not student.status:
            one = replace(one, submitted=status.submitted)
        elif status.late_by is None:
            doubt = f"Moodle's status was not understood: '{student.status}'"
            one = replace(one, submitted=status.submitted, late=True).with_doubt(doubt)
        else:
            late_by = status.late_by
            one = replace(one, submitted=status.submitted, late=bool(late_by), late_by=late_by)
            if deadline:
                one = _checked_against_due(one, status, override or deadline, shared)
                one = _beside_other_files(one)
        handins.append(one)
    return handins


def _overrides(students: Sequence[SheetStudent], course: datetime | None) -> list[datetime | None]:
    """Return each deadline that is not the course's, which the sheet may give in another zone."""
    dues = [parse_spoken_time(student.due) for student in students]
    if course is None:
        return [None] * len(dues)
    usual = course.replace(second=0, microsecond=0)
    near = Counter(due for due in dues if due and abs(due - usual) <= _FARTHEST_ZONE)
    if near and usual not in near and max(near.values()) > 1:
        usual = near.most_common(1)[0][0]
    return [None if due == usual else due for due in dues]


def _read_status(student: SheetStudent) -> _Status:
    parts = re.split(r"\s+[-\u2013]\s+", student.status)[1:]
    spans = [p for p in parts if re.search(r"\d", p) and not _YEAR.search(p)]
    if student.time == "-":  # nothing was handed in, so an unknown word stands for "overdue"
        spans = [span for span in spans if span.rstrip().endswith("late")]
    late = [span for span in spans if not _NOT_LATE.search(span)]
    return _Status(
        _duration(late[0]) if late else timedelta(),
        any(map(_YEAR.search, parts)),
        parse_spoken_time(student.time),
    )


def _duration(text: str) -> timedelta | None:
    total = timedelta()
    for number, word in _AMOUNT.findall(text.lower()):
        unit = next((unit for unit, start in _UNITS.items() if re.match(start, word)), None)
        if unit is None:
            return None
        total += int(number) * unit
    return total


def _fits(status: _Status, deadline: datetime | None) -> bool:
    """Moodle gives two units and drops the rest, and its time column has no seconds."""
    if not (status.late_by and status.submitted and deadline):
        return False
    dropped = _HOUR if status.late_by >= _DAY else _MINUTE
    return -2 * _MINUTE <= status.submitted - deadline - status.late_by <= dropped


def _checked_against_due(one: Handin, status: _Status, deadline: datetime, shared: bool) -> Handin:
    """Moodle's count stands, unless no time zone can explain how far the config's is from it."""
    if status.submitted is None or status.late_by is None or status.extended:
        return one
    by_config = max(status.submitted - deadline, timedelta())
    if _fits(status, deadline):
        return replace(one, late_by=max(status.late_by, by_config))
    if by_config == status.late_by:
        return one
    when = f"{status.submitted:%Y-%m-%d %H:%M}"
    if shared or abs(by_config - status.late_by) <= _FARTHEST_ZONE:
        return one.with_doubt(
            f"lateness was taken from Moodle, but does not agree with `due` and the time {when}: "
            "either the sheet is in another time zone, or Moodle has another deadline",
        )
    return replace(one, late=False, late_by=None).with_doubt(
        f"Moodle's deadline is not `due`, so lateness is counted from {when} in `due`'s zone",
    )


def _beside_other_files(one: Handin) -> Handin:
    with suppress(Unreadable):  # grading gives the reason
        if one.late and (others := one.read().others):
            return one.with_doubt(
                f"the work is late, but the late change may have been only to {some(others)}"
            )
    return one


SYSTEM = System(
    "Moodle",
    _download,
    SheetFormat(_is_sheet, _layout, only_within_maximum=True, add_lateness=add_lateness),
    returning='in Moodle, choose "Upload multiple feedback files in a zip".',
    has_teams=True,
)
