"""Brightspace.

Download: `123-456 - Jane Doe - Oct 11, 2026 803 PM`, as a folder or before ` - work.py`.
Sheet: `#`-marked ids, `<Item> Points Grade <Numeric MaxPoints:10>`, and a last `#`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.tree import Node
from grader.lms.columns import EMAIL, USERNAME, Column, choose, find, find_all
from grader.lms.handins import (
    Download,
    Handin,
    Listing,
    handin,
    parse_names,
    without_prefix,
)
from grader.lms.system import Layout, SheetFormat, Student, System
from grader.lms.table import Record

_NAME = re.compile(
    r"(?P<numbers>[0-9]+-[0-9]+) - (?P<student>.+?) ?- "
    r"(?P<time>(?:(?! - ).){0,30}\b20\d\d\b(?:(?! - ).){0,30})(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"(?<!\d)(\d{1,2}) ?[:_.h]? ?(\d\d) ?(?:([ap])\.? ?m\.?)?(?: ?\(\d+\))?\Z")
# Trying every language that dateparser has takes seconds.
_LANGUAGES = ["en", "fr", "es", "pt", "de", "nl", "it", "sv", "da", "tr", "ja", "ko", "zh"]
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?\W+\d\d?\W+\d{4}")

_POINTS_GRADE = re.compile(r"\s*Points[ _]Grade\s*(?:<.*>)?\Z", re.I | re.S)
_DETAILS = re.compile(r"<[^<>:]*:\s*(?P<points>\d+(?:[.,]\d+)*)[^<>]*>\Z")
_NOT_POINTS = re.compile(r"(?:Weighted Grade|Scheme Symbol|Numerator|Denominator)\s*<", re.I)


class _Name(NamedTuple):
    numbers: str
    student: str
    time: str
    file: str | None


def _download(listing: Listing) -> Download:
    known, ignored = parse_names(listing.nodes, _parse)
    # The first number is the student's, unless different students share it.
    first_numbers = {name.numbers.split("-")[0] for name, _ in known}
    own = 1 if len(first_numbers) == 1 and len({name.student for name, _ in known}) > 1 else 0
    students: defaultdict[tuple[str, str], list[tuple[_Name, Node]]] = defaultdict(list)
    for name, node in known:
        students[name.numbers.split("-")[own], name.student].append((name, node))
    return Download(SYSTEM.name, [_handin(files) for files in students.values()], ignored)


def _parse(text: str) -> _Name | None:
    found = _NAME.fullmatch(text)
    return _Name(*found.groups()) if found else None


def _handin(files: list[tuple[_Name, Node]]) -> Handin:
    """Each upload adds to the earlier ones, so the latest version of every file counts."""
    times = {name.time: parse_spoken_time(name.time) for name, _ in files}
    files.sort(key=lambda file: times[file[0].time] or datetime.min)
    # A replaced file is never read, so that it cannot get its student refused.
    latest = {name.file or node.name: node for name, node in files}
    uploads: defaultdict[str, list[Node]] = defaultdict(list)
    for name, node in files:
        if latest[name.file or node.name] is node:
            uploads[name.time].append(without_prefix(node, name.file))
    notes = [f"the time '{text}' was not understood" for text, time in times.items() if not time]
    if len(times) > 1:
        notes.append(f"the latest version of each file was taken from {len(times)} uploads")
    first, last = files[0][0], files[-1][0]
    return handin(
        first.numbers,
        first.student,
        list(uploads.values()),
        submitted=times[last.time],
        notes=notes,
        later_replaces=True,
    )


def parse_spoken_time(text: str) -> datetime | None:
    """`Oct 11, 2026 803 PM`, `11 octobre 2026 20 h 03` or `2026-10-11 2003`."""
    text = " ".join(text.lower().split())
    clock = _CLOCK.search(text)
    day = _day(text[: clock.start()]) if clock else None
    if clock is None or day is None:
        return None
    hour, minute = int(clock[1]), int(clock[2])
    if clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    return day.replace(hour=hour, minute=minute) if hour < 24 and minute < 60 else None


@cache
def _day(text: str) -> datetime | None:
    import dateparser  # slow to import, and not part of a student's install

    if _DAY_OR_MONTH_FIRST.match(text):
        return None
    day: datetime | None = dateparser.parse(
        text, languages=_LANGUAGES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    )
    return day


def _is_sheet(header: Record, body: Sequence[Record]) -> bool:
    if find(header, "endoflineindicator|orgdefinedid") is not None:
        return True
    last = len(header) - 1
    return header[last] not in ("", "#") and bool(body) and all(row[last] == "#" for row in body)


def _layout(header: Record, body: Sequence[Record], wanted: str | None) -> Layout:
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
    students = [Student.of(row, ids, names) for row in body if any(row[i] for i in ids)]
    return Layout(column, students, details["points"] if details else "")


SYSTEM = System(
    "Brightspace", _download, SheetFormat(_is_sheet, _layout), unlisted_id=re.compile(r"\d+-\d+")
)
