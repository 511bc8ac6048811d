"""Marks that people gave: read from CSV files, given to students, and checked."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom.identity import Found
from grader.feedback.pages import points
from grader.intake.files import Files, some
from grader.lms.table import parse_number, read_records, squeeze
from grader.spec.course import Course
from grader.spec.settings import guess

_COLUMNS = {
    "student": "student(?:id)?|id",
    "item": "item",
    "points": "points",
    "comment": "comments?",
    "work": "work",
}


class ManualMark(NamedTuple):
    points: float | None  # None if there is only a comment, or the points are in doubt
    comment: str = ""
    work: str = ""  # the `work_digest` of what was marked


class MarkRow(NamedTuple):
    """A row of a marks file, as it was typed."""

    student: str
    item: str
    points: str
    comment: str
    work: str  # only mark.html fills it in
    place: str  # the file and the line
    by: str = "id"  # how its student was found


def read_marks(paths: Sequence[Path]) -> list[MarkRow]:
    rows = []
    for path in paths:
        for line, cells in read_records(path, _COLUMNS, ("student", "item", "points")):
            # A leading apostrophe only keeps a spreadsheet from running the text.
            typed = {n: cell[cell[:2] in ("'=", "'+", "'-", "'@") :] for n, cell in cells.items()}
            if typed["points"] or typed["comment"]:
                rows.append(MarkRow(**typed, place=f"{path.name}, line {line}"))
    return rows


def by_student(
    rows: Sequence[MarkRow], find: Callable[[str], Found[str]]
) -> tuple[dict[str, list[MarkRow]], list[str]]:
    """Return each student's rows, and a note on those that fit nobody or several people."""
    theirs: defaultdict[str, list[MarkRow]] = defaultdict(list)
    unknown: dict[str, str] = {}
    unclear: dict[str, str] = {}
    for row in rows:
        found = find(row.student)
        if len(found.people) == 1 or found.by == "team":
            for student in found.people:
                theirs[student].append(row._replace(by=found.by))
        else:
            unused = unclear if found.people else unknown
            unused.setdefault(row.student, f"{row.student!r} ({row.place})")
    notes = [
        f"Marks were not used for {some(unused.values(), 20)}, since {why}."
        for unused, why in (
            (unknown, "no student in these sources has that id"),
            (unclear, "that fits several students"),
        )
        if unused
    ]
    return dict(theirs), notes


def work_digest(files: Files, item: str, course: Course) -> str:
    """Identify what a marker of this item reads: the written answers, or else the code."""
    is_written = any(question.id == item for question in course.questions)
    read = files.attachments if is_written and files.attachments else files
    digests = sorted(hashlib.sha256(data).digest() for data in read.values())
    return "w" + hashlib.sha256(b"".join(digests)).hexdigest()[:12]  # a sheet keeps it as text


def settle(
    rows: Sequence[MarkRow], files: Files, course: Course, earlier: Mapping[str, ManualMark]
) -> tuple[dict[str, ManualMark], list[str]]:
    """Return one student's marks by item, and each doubt about them.

    `earlier` holds the last run's marks, which tell what work a typed mark was first given for.
    """
    maxima = {**course.points, **course.settings.marked}
    items = {squeeze(item): item for item in maxima}
    by_item: defaultdict[str, list[MarkRow]] = defaultdict(list)
    for row in rows:
        by_item[row.item if row.item in maxima else items.get(squeeze(row.item), row.item)] += [row]
    marks, doubts = {}, []
    for item, given in by_item.items():
        if item not in maxima:
            doubts.append(
                f"The mark for {item!r} ({given[0].place}) was not used: that is no exercise, "
                f"and the config's [marked] does not have it.{guess(item, maxima)}"
            )
            continue
        now = work_digest(files, item, course)
        scored = _foremost([row for row in given if row.points], now)
        said = _foremost([row for row in given if row.comment and not row.points], now)
        values = {row: _value(row.points, maxima[item]) for row in scored}
        agreed = {*values.values()}
        comment = " ".join(dict.fromkeys(row.comment for row in (*scored, *said) if row.comment))
        mark = ManualMark(
            agreed.pop() if len(agreed) == 1 else None, comment, (scored or said)[0].work
        )
        if not mark.work:
            before = earlier.get(item)
            mark = before if before and before[:2] == mark[:2] else mark._replace(work=now)
        marks[item] = mark
        doubts += _doubts(item, maxima[item], values)
        if mark.work != now:
            doubts.append(f"The mark for {item} was given to work that has since been replaced.")
        if named := next((row for row in given if row.by == "name"), None):
            doubts.append(f"The mark for {item} ({named.place}) was matched by name alone.")
    return marks, doubts


def _foremost(rows: list[MarkRow], work: str) -> list[MarkRow]:
    """A member's own mark goes before the team's, and one for this work before an older one."""
    rows = [row for row in rows if row.by != "team"] or rows
    return [row for row in rows if row.work in ("", work)] or rows


def _value(typed: str, most: float) -> float | None:
    """Read `4`, `4,5` or `4/5`. Return None for anything but a number in the item's range."""
    number, slash, out_of = (part.strip() for part in typed.removeprefix("+").partition("/"))
    value = parse_number("0" + number if number[:1] in (".", ",") else number)
    if (
        value is None
        or float(value) > most
        or (slash and float(parse_number(out_of) or -1) != most)
    ):
        return None
    return round(float(value), 2)


def _doubts(item: str, most: float, values: Mapping[MarkRow, float | None]) -> Iterator[str]:
    for row, value in values.items():
        if value is None:
            yield (
                f"The mark for {item} was not used: {row.points!r} ({row.place}) is not a number "
                f"from 0 to {points(most)}."
            )
    if len({*values.values()} - {None}) > 1:
        given = some(f"{row.points} ({row.place})" for row in values)
        yield f"The marks for {item} disagree, so none was used: {given}."
