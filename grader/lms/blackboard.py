"""Blackboard.

Download: `<Title>_<username>_attempt_2026-10-11-20-03-09_work.py`, and a receipt each.
Sheet: keyed by `Username`, with columns such as `Quiz 3 [Total Pts: 10 Score] |664617`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import takewhile

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.files import Node, Unreadable
from grader.lms.handins import (
    Download,
    FolderListing,
    Handin,
    TimedUpload,
    first_line,
    merged,
    parse_names,
    without_prefix,
)
from grader.lms.system import SheetFormat, SheetLayout, SheetStudent, System
from grader.lms.table import EMAIL, USERNAME, Column, SheetRow, choose, find, find_all, squeeze

# The word "attempt" may be translated.
_NAME = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT = re.compile(r"[^:\uff1a]*[:\uff1a](?P<name>.*)[(\uff08](?P<username>[^()]+)[)\uff09]")
# A receipt has two indented lines for each file: `Original filename: ...` and `Filename: ...`.
_LISTED_FILE = re.compile(
    r"^(?:[ \t]+[^:\n]*|Original filename): *(?P<original>.+)\n[^:\n]*: *(?P<stored>.+)", re.M
)
_RECEIPT_BYTES = 1 << 20

_POINTS = re.compile(
    r"\[[^\[\]:\uff1a]*[:\uff1a](?P<up_to>[^\d\[\]]*)(?P<points>\d(?:[\d., \xa0]*\d)?)"
    r"(?P<display>[^\[\]]*)\]\s*(?:\|\s*\w+)?\Z"
)
_NOT_A_SCORE = re.compile(r"let|buchstab|te[xk]st?|p[eo]u?rcent|pro[cz]ent|compl|volt|abgeschl")
_COLUMN_ID = re.compile(r"\|\s*_?\d\w*\Z")


@dataclass(slots=True)
class _Attempt:
    files: list[Node] = field(default_factory=list)
    receipt: Node | None = None


def _download(listing: FolderListing) -> Download:
    known, ignored = parse_names(listing.nodes, _NAME.fullmatch)
    attempts: defaultdict[str, dict[str, _Attempt]] = defaultdict(dict)
    for found, node in known:
        attempt = attempts[found["owner"]].setdefault(found["time"], _Attempt())
        if found["file"]:
            attempt.files.append(without_prefix(node, found["file"]))
        else:
            attempt.receipt = node
    unowned = set(ignored)
    strays = {node.name: node for node in listing.nodes if node.label in unowned}
    every = [attempt for own in attempts.values() for attempt in own.values()]
    claimed = _claim_renamed(every, strays) if strays else set()
    ignored = tuple(label for label in ignored if label not in claimed)
    people = {owner: _from_receipt(owner, attempts[owner]) for owner in attempts}
    # Both the title and a username may hold `_`. Receipts tell them apart; else the title is
    # the part that all files share.
    titles = (owner.removesuffix(person[0]) for owner, person in people.items() if person)
    title = next(titles, None) or _shared_title(list(attempts))
    handins = []
    for owner, person in people.items():
        has_title = title and owner.startswith(title)
        username = owner.removeprefix(title) if has_title else owner.rpartition("_")[2]
        handins.append(_handin(*(person or (username or owner, "")), attempts[owner], listing))
    return Download(SYSTEM.name, handins, ignored)


def _claim_renamed(attempts: Sequence[_Attempt], strays: dict[str, Node]) -> set[str]:
    """Give each file that Blackboard renamed to the one attempt whose receipt lists it."""
    claims: defaultdict[str, list[tuple[_Attempt, str]]] = defaultdict(list)
    for attempt in attempts:
        with suppress(Unreadable):  # the file is then listed as nobody's
            text = decode(attempt.receipt.read(_RECEIPT_BYTES)) if attempt.receipt else ""
            for found in _LISTED_FILE.finditer(text):
                original = re.split(r"[/\\]", found["original"].strip())[-1]
                claims[found["stored"].strip()].append((attempt, original))
    claimed = set()
    for name, ((attempt, original), *rivals) in claims.items():
        if name in strays and not rivals:
            attempt.files.append(without_prefix(strays[name], original))
            claimed.add(strays[name].label)
    return claimed


def _shared_title(owners: list[str]) -> str:
    places = zip(*(owner.split("_")[:-1] for owner in owners), strict=False)
    return "".join(f"{words[0]}_" for words in takewhile(lambda w: len(set(w)) == 1, places))


def _from_receipt(owner: str, attempts: dict[str, _Attempt]) -> tuple[str, str] | None:
    """The username and the name, from a first line such as `Name: Jane Doe (jdoe)`."""
    for attempt in attempts.values():
        found = _RECEIPT.fullmatch(first_line(attempt.receipt)) if attempt.receipt else None
        if found and owner.endswith(f"_{found['username']}"):
            return found["username"], found["name"]
    return None


def _handin(
    username: str, name: str, attempts: dict[str, _Attempt], listing: FolderListing
) -> Handin:
    uploads, doubts = [], []
    for text, attempt in sorted(attempts.items()):
        try:
            time = datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            time = None
            doubts.append(f"the time '{text}' was not understood")
        receipt = (
            [attempt.receipt.renamed("Blackboard's receipt (.txt)")] if attempt.receipt else []
        )
        uploads.append(TimedUpload(time, attempt.files or receipt))
    return replace(merged(username, name, uploads, listing.wanted), doubts=tuple(doubts))


def _takes_points(title: str, points: re.Match[str] | None) -> bool:
    if points is None:
        return squeeze(title) not in ("total", "weightedtotal", "overallgrade")
    # Totals, which Blackboard computes, are worth "up to" so many points.
    if points["up_to"].strip() or squeeze(title) == "weightedtotal":
        return False
    display = squeeze(points["display"])
    if squeeze(points[0]).startswith("totalpts"):  # any other word names a grading schema
        return display in ("", "score", "points")
    return not _NOT_A_SCORE.match(display)


def _is_sheet(header: SheetRow, body: Sequence[SheetRow]) -> bool:
    if len(find_all(header, USERNAME, "lastaccess|availability")) == 2:
        return True
    return any(_POINTS.search(cell) or _COLUMN_ID.search(cell) for cell in list(header)[1:])


def _layout(header: SheetRow, body: Sequence[SheetRow], wanted: str | None) -> SheetLayout:
    columns, maxima, first = [], {}, len(header)
    for index, cell in enumerate(header):
        points = _POINTS.search(cell)
        if suffix := points or _COLUMN_ID.search(cell):
            first = min(first, index)
            title = cell[: suffix.start()].strip()
            columns.append(Column(index, cell, title, _takes_points(title, points)))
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
    sections = find_all(header, "childcourseid|section")
    students = [SheetStudent.of(row, [key, *others], names, sections) for row in body if row[key]]
    return SheetLayout(column, students, maxima[column.index])


SYSTEM = System("Blackboard", _download, SheetFormat(_is_sheet, _layout))
