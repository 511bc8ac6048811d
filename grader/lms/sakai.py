"""Sakai.

Download: `<Title>/Ash, Ann(aash)/Submission attachment(s)/work.py`, and a `timestamp.txt` each.
Sheet: the download's `grades.csv`, with the title and the kind of grade above its header.
A group stands in a student's place in both. Graded anonymously, a folder is `<uuid> anonymous`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from grader.errors import UserError
from grader.intake.files import Node
from grader.lms.handins import (
    PAGE,
    Download,
    FolderListing,
    Handin,
    addressed,
    first_line,
    handin,
    labels,
    natural,
    without_prefix,
)
from grader.lms.system import SheetFormat, SheetLayout, SheetStudent, System
from grader.lms.table import Column, SheetRow, choose, find, find_all, squeeze
from grader.lms.times import parse_timestamp

_OWNER = re.compile(r"(?P<name>.+)\((?P<eid>[^()]+)\)")
# Downloaded without folders, the parts of a path are joined by `_`.
_FLAT = re.compile(
    r"(?P<owner>[0-9a-f-]{36} [^_]+|.+?\([^()]+\))_+"
    r"(?:Submission attachment\(s\)_(?P<file>.+)"
    r"|Feedback Attachment\(s\).*|submissionText\.html|feedbackText\.html|comments\.txt)"
)
_ANONYMOUS = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} ")
_TIMESTAMP = "timestamp.txt"
_WORK, _FEEDBACK = "Submission attachment(s)", "Feedback Attachment(s)"
_FEEDBACK_WORD = re.compile(
    r"feedback|retroaliment|coment|comment|correc|r[ée]troaction|フィードバック|反馈", re.I
)
_MAX_TITLES = 20
_NOT_POINTS = r"letter.*|pass.*|check.*|ungraded.*|nograde|gradetypenone"


def _download(listing: FolderListing) -> Download | None:
    if download := _assignment(listing.folder, listing.nodes):
        return download
    # The title's folder is entered here, since from above it looks like nbgrader's student.
    titles = [node for node in listing.nodes if node.is_folder]
    if len(titles) > _MAX_TITLES:
        return None
    found = {node.name: _assignment(node, node.peek()) for node in titles}
    downloads = {title: download for title, download in found.items() if download}
    inside = (f"{title}/{name}" for title, one in downloads.items() for name in one.ignored)
    ignored = (*labels(node for node in listing.nodes if node.name not in downloads), *inside)
    return Download(SYSTEM.name, [h for one in downloads.values() for h in one.handins], ignored)


def _assignment(title: Node, nodes: Sequence[Node]) -> Download | None:
    folders = [node for node in nodes if node.is_folder and _is_owner(node.name)]
    if not any(part.name in (_TIMESTAMP, _WORK) for node in folders for part in node.peek()):
        folders = []
    handins = [_from_folder(title, node) for node in folders]
    claimed = {"grades.csv", "grades.xls", "grades.xlsx", *(node.name for node in folders)}
    flat: defaultdict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        if found := _FLAT.fullmatch(node.name):
            claimed.add(node.name)
            flat[found["owner"]] += [without_prefix(node, found["file"])] if found["file"] else []
    handins += [_handin(title, owner, files, _FEEDBACK) for owner, files in flat.items()]
    ignored = labels(node for node in nodes if node.name not in claimed)
    return Download(SYSTEM.name, handins, ignored) if handins else None


def _is_owner(name: str) -> bool:
    return bool(_OWNER.fullmatch(name) or _ANONYMOUS.match(name))


def _from_folder(title: Node, folder: Node) -> Handin:
    parts = folder.peek()
    feedback = [node for node in parts if node.is_folder and _FEEDBACK_WORD.search(node.name)]
    own = (_TIMESTAMP, "comments.txt", "feedbackText.html", *(node.name for node in feedback))
    work = [node for node in parts if node.name not in own]
    one = _handin(title, folder.name, work, feedback[0].name if feedback else _FEEDBACK)
    doubts = []
    if len(unknown := [node.label for node in work if node.is_folder]) > 1:
        doubts.append(f"all of {', '.join(unknown)} was taken to be the work")
    text = next((first_line(node) for node in parts if node.name == _TIMESTAMP), "")
    submitted = _time(text)
    if text and not submitted:
        doubts.append(f"the time was not understood: '{text}'")
    return replace(one, submitted=submitted, doubts=tuple(doubts))


def _handin(title: Node, owner: str, work: Sequence[Node], feedback: str) -> Handin:
    name, _, eid = owner.removesuffix(")").rpartition("(")
    if _ANONYMOUS.match(owner):
        name = eid = owner
    path = (title.name, owner, feedback, PAGE)
    return addressed(handin(eid, natural(name), [work]), SYSTEM.name, *path)


def _time(text: str) -> datetime | None:
    """Read a time in UTC. Older versions of Sakai write `20261010200309123`."""
    if re.fullmatch(r"[0-9]{17}", text):
        with suppress(ValueError):
            return datetime.strptime(text, "%Y%m%d%H%M%S%f").replace(tzinfo=UTC)
        return None
    return parse_timestamp(text, UTC)


def _is_sheet(header: SheetRow, body: Sequence[SheetRow]) -> bool:
    if find(header, "displayid") is not None or _is_for_groups(header):
        return True
    times = [row[5] for row in body if row[5]]
    stamped = bool(times) and all(time.endswith("Z") and _time(time) for time in times)
    return stamped and len(header) in (7, 8) and all(header[i] for i in range(7))


def _is_for_groups(header: SheetRow) -> bool:
    """Sakai does not translate the first header."""
    return squeeze(header[0]) == "group" and len([*filter(None, header)]) == 6


def _check_title(above: Sequence[SheetRow]) -> None:
    for row in above:
        if re.fullmatch(_NOT_POINTS, squeeze(row[1])):
            raise UserError(
                f"The Sakai assignment is graded as '{row[1]}'. "
                "Set its grade scale to points, then download it again."
            )


def _layout(header: SheetRow, body: Sequence[SheetRow], wanted: str | None) -> SheetLayout:
    # In any language: display id, eid, last name, first name, grade, time.
    named = find(header, "displayid") is not None
    ids = find_all(header, "id", "displayid") if named else [1, 0]
    names = find_all(header, "firstname", "lastname") if named else [3, 2]
    grades = find_all(header, "grade|mark") if named else [4]
    time = find(header, "submissiondate") if named else 5
    if _is_for_groups(header):  # group, id, members, grade, time
        ids, names, grades, time = [1], [0], [3], 4
    column = choose([Column(index, header[index], header[index]) for index in grades], wanted)
    students = [
        replace(SheetStudent.of(row, ids, names), time="" if time is None else row[time])
        for row in body
        if row[ids[0]]
    ]
    return SheetLayout(column, students, "")


def _standing(listed: Sequence[tuple[Handin, SheetStudent]], due: datetime | None) -> list[Handin]:
    """A download without folders has its times only in the sheet."""
    return [replace(one, submitted=one.submitted or _time(row.time)) for one, row in listed]


SYSTEM = System(
    "Sakai",
    _download,
    SheetFormat(_is_sheet, _layout, add_lateness=_standing, check_title=_check_title),
    returning='in Sakai, choose "Upload All" and tick only the feedback attachments.',
)
