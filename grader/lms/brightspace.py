"""Brightspace.

Download: `123-456 - Jane Doe - Oct 11, 2026 803 PM`, as a folder or before ` - work.py`.
Sheet: `#`-marked ids, `<Item> Points Grade <Numeric MaxPoints:10>`, and a last `#`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.files import Node
from grader.lms.handins import (
    PAGE,
    Download,
    FolderListing,
    Handin,
    TimedUpload,
    addressed,
    merged,
    natural,
    parse_names,
    without_prefix,
)
from grader.lms.system import SheetFormat, SheetLayout, SheetStudent, System
from grader.lms.table import EMAIL, USERNAME, Column, SheetRow, choose, find, find_all
from grader.lms.times import parse_spoken_time

_NAME = re.compile(
    r"(?P<numbers>[0-9]+-[0-9]+) - (?P<student>.+?) ?- "
    r"(?P<time>(?:(?! - ).){0,30}\b20\d\d\b(?:(?! - ).){0,30})(?: - (?P<file>.+))?"
)
# Some sites write `123-456 - A001_Jane_Doe_Oct 11, 2026 803 PM_work.py`.
_JOINED_NAME = re.compile(
    r"(?P<numbers>[0-9]+-[0-9]+) - (?P<student>.+?)_"
    r"(?P<time>[^_]{0,30}\b20\d\d\b[^_]{1,30}?(?:_\d\d\s?[AP]M)?)(?:(?:_| - )(?P<file>.+))?"
)

_POINTS_GRADE = re.compile(r"\s*Points[ _]Grade\s*(?:<.*>)?\Z", re.I | re.S)
_DETAILS = re.compile(r"<[^<>:]*:\s*(?P<points>\d+(?:[.,]\d+)*)[^<>]*>\Z")
_NOT_POINTS = re.compile(
    r"\s*(?:Weighted[ _]Grade|Scheme[ _]Symbol|Text[ _]Grade|Numerator|Denominator)\s*(?:<.*>)?\Z",
    re.I | re.S,
)
_NOT_NUMERIC = re.compile(r"<\s*(?:Select ?Box|Pass ?/?Fail|Formula|Calculated|Text)", re.I)


class _Name(NamedTuple):
    numbers: str
    student: str
    time: str
    file: str | None
    org_id: str = ""


def _download(listing: FolderListing) -> Download:
    known, ignored = parse_names(listing.nodes, _parse)
    # The first number is the student's, unless different students share it.
    first_numbers = {name.numbers.split("-")[0] for name, _ in known}
    own = 1 if len(first_numbers) == 1 and len({name.student for name, _ in known}) > 1 else 0
    students: defaultdict[tuple[str, str], list[tuple[_Name, Node]]] = defaultdict(list)
    for name, node in known:
        students[name.numbers.split("-")[own], name.student].append((name, node))
    return Download(SYSTEM.name, [_handin(files, listing) for files in students.values()], ignored)


def _parse(text: str) -> _Name | None:
    usual, joined = _NAME.fullmatch(text), _JOINED_NAME.fullmatch(text)
    if not joined or (usual and usual.start("time") <= joined.start("time")):
        return _Name(*usual.groups()) if usual else None
    words = joined["student"].split("_")
    org_id = words.pop(0) if len(words) > 1 and re.search(r"\d", words[0]) else ""
    return _Name(joined["numbers"], " ".join(words), joined["time"], joined["file"], org_id)


def _handin(files: list[tuple[_Name, Node]], listing: FolderListing) -> Handin:
    nodes: defaultdict[str, list[Node]] = defaultdict(list)
    for name, node in files:
        nodes[name.time].append(without_prefix(node, name.file))
    uploads = {text: TimedUpload(parse_spoken_time(text), own) for text, own in nodes.items()}
    in_order = sorted(uploads.values(), key=lambda upload: upload.time or datetime.min)
    first = min(files, key=lambda file: uploads[file[0].time].time or datetime.min)[0]
    one = merged(first.numbers, natural(first.student), in_order, listing.wanted)
    doubts = (f"the time '{text}' was not understood" for text in uploads if not uploads[text].time)
    one = replace(one, aliases=(first.org_id,) if first.org_id else (), doubts=tuple(doubts))
    return addressed(one, SYSTEM.name, f"{first.numbers} - {first.student}", PAGE)


def _is_sheet(header: SheetRow, body: Sequence[SheetRow]) -> bool:
    if find(header, "endoflineindicator|orgdefinedid") is not None:
        return True
    last = len(header) - 1
    return header[last] not in ("", "#") and bool(body) and all(row[last] == "#" for row in body)


def _layout(header: SheetRow, body: Sequence[SheetRow], wanted: str | None) -> SheetLayout:
    columns = []
    for index, cell in enumerate(header):
        other = _NOT_POINTS.search(cell)
        if suffix := other or _POINTS_GRADE.search(cell) or _DETAILS.search(cell):
            takes_points = not (other or _NOT_NUMERIC.search(cell))
            columns.append(Column(index, cell, cell[: suffix.start()].strip(), takes_points))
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
    sections = find_all(header, "sections?")
    students = [
        SheetStudent.of(row, ids, names, sections) for row in body if any(row[i] for i in ids)
    ]
    return SheetLayout(column, students, details["points"] if details else "")


SYSTEM = System(
    "Brightspace",
    _download,
    SheetFormat(_is_sheet, _layout),
    unlisted_id=re.compile(r"\d+-\d+"),
    returning='in Brightspace, choose "Add Feedback Files" among the submissions.',
)
