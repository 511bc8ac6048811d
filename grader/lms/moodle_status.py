"""What Moodle's worksheet says of a hand-in: `Submitted for grading - 1 day 2 hours late`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from grader.intake.files import Unreadable, some
from grader.lms.handins import Handin
from grader.lms.system import Student
from grader.lms.times import parse_spoken_time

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


class _Status(NamedTuple):
    late_by: timedelta | None  # None if not understood
    extended: bool
    submitted: datetime | None  # in the teacher's zone, which is not named


def standing(listed: Sequence[tuple[Handin, Student]], due: datetime | None) -> list[Handin]:
    statuses = [_read(student) for _, student in listed]
    deadline = due and due.replace(tzinfo=None)
    # One late row that fits shows that Moodle has the config's deadline, and its zone.
    shared = any(_fits(status, deadline) for status in statuses)
    handins = []
    for (one, student), status in zip(listed, statuses, strict=True):
        if _DRAFT.search(student.status.partition(" - ")[0]):
            one = _doubting(one, f"Moodle has this as '{student.status}'; it was graded as it is")
        if one.team and one.address and not one.address.path:
            one = _doubting(one, f"{one.team} is everyone who is in no group, or in several")
        if status.extended:
            one = replace(one, notes=(*one.notes, "has an extension in Moodle"))
        if not student.status:
            one = replace(one, submitted=status.submitted)
        elif status.late_by is None:
            doubt = f"Moodle's status was not understood: '{student.status}'"
            one = _doubting(replace(one, submitted=status.submitted, late=True), doubt)
        else:
            late_by = status.late_by
            one = replace(one, submitted=status.submitted, late=bool(late_by), late_by=late_by)
            if deadline:
                one = _beside_other_files(_against(one, status, deadline, shared))
        handins.append(one)
    return handins


def _read(student: Student) -> _Status:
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


def _against(one: Handin, status: _Status, deadline: datetime, shared: bool) -> Handin:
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
        return _doubting(
            one,
            f"lateness is as Moodle counts it, which does not fit `due` and the time {when}: "
            "the sheet has another time zone, or Moodle another deadline",
        )
    return _doubting(
        replace(one, late=False, late_by=None),
        f"Moodle's deadline is not `due`, so lateness is counted from {when} in `due`'s zone",
    )


def _beside_other_files(one: Handin) -> Handin:
    with suppress(Unreadable):  # grading gives the reason
        if one.late and (others := one.read().others):
            return _doubting(one, f"Moodle times the last change, perhaps only to {some(others)}")
    return one


def _doubting(one: Handin, doubt: str) -> Handin:
    return replace(one, doubts=(*one.doubts, doubt))
