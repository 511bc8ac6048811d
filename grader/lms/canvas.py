"""Canvas.

Download: `doejane[_LATE]_4821_99310_work-1.py`, all in one folder.
A quiz's: `doe_jane4821_question_815_99310_work.py`.
Sheet: `Student,ID,[SIS User ID,SIS Login ID,]Section,Title (12345)`, by position.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import median_low
from typing import NamedTuple

from grader.intake.files import (
    Node,
    split_ending,
)
from grader.lms.handins import (
    PAGE,
    Download,
    FolderListing,
    Handin,
    addressed,
    graded_uploads,
    handin,
    parse_names,
    without_prefix,
)
from grader.lms.system import SheetFormat, SheetLayout, SheetStudent, System
from grader.lms.table import Column, SheetRow, choose, find, find_all, parse_number, squeeze

HAS_A_LATE_POLICY = (
    "Canvas applies its own late policy to uploaded grades. If the course has one, lateness is "
    "taken twice: turn it off in Canvas, or remove [late] from the config."
)
IS_FOR_GROUPS = (
    "This seems to be a group assignment: Canvas gives each file a group's name and one member's "
    "id. Only that member has a grade here and in the upload. Check in Canvas that the other "
    "members get it too, and enter theirs by hand if the assignment grades them individually."
)
GROUP_NAME = re.compile(r"team|gr(?:oup|upp?[eo]|oep)|[eé]quip[eo]")

_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]{5})_(?:([0-9]{1,20})_|(?=\w+\.html\Z))(.+)")
_ENTRY = re.compile(r"(.*?)_(LATE_|late_)?([0-9]{1,20})_((?:text|link)\.html)")
_QUIZ = re.compile(r"(.*?)([0-9]{1,20})_question_[0-9]{1,20}_([0-9]{1,20})_(.+)")
_IDS = re.compile(r"(?:^|_)(?=(LATE_|late_)?([0-9]{1,20})_([0-9]{1,20})_(.+))")
_REPEAT = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\Z")

_ASSIGNMENT = re.compile(r"(?P<title>.*)[(\uff08][0-9]+[)\uff09]", re.S)
_ROSTER = r"student|id|sis.*id|integrationid|rootaccount|section|notes|(?:last|first)name"
_COMPUTED = r".*(?:current|final|override)(?:score|points|grade|status)"


class _Name(NamedTuple):
    student: str
    late: bool
    user: str
    attachment: str
    file: str
    quiz: bool = False


def _download(listing: FolderListing) -> Download | None:
    known, ignored = parse_names(listing.nodes, _readings)
    if all(node.is_folder for _, node in known):
        return None
    plain = [readings[0] for readings, _ in known if len(readings) == 1 and readings[0].attachment]
    user_digits = median_low([len(name.user) for name in plain] or [3])
    attachment_digits = median_low([len(name.attachment) for name in plain] or [3])

    def oddness(name: _Name) -> tuple[bool, int, int]:
        # In `team_1_4821_99310_2_work.py` the ids are the pair that is as long as the others'.
        short_attachment = max(0, attachment_digits - len(name.attachment))
        return not name.late, short_attachment, max(0, user_digits - len(name.user))

    students: defaultdict[tuple[str, str], list[tuple[_Name, Node]]] = defaultdict(list)
    for readings, node in known:
        name = min(readings, key=oddness)
        students[name.user, name.student].append((name, node))
    # `ann_2026_10_work.py` and `bob_2026_10_work.py` share an "id", so they are not from Canvas.
    if 2 * len({user for user, _ in students}) <= len(students):
        return None
    handins = [_handin(files, listing, user_digits) for files in students.values()]
    return Download(SYSTEM.name, handins, ignored)


def _readings(text: str) -> list[_Name]:
    if found := _ANONYMOUS.fullmatch(text):
        return [_Name("", bool(found[1]), found[2], found[3] or "", found[4])]
    if found := _QUIZ.fullmatch(text):
        return [_Name(found[1], False, found[2], found[3], found[4], quiz=True)]
    readings = [
        _Name(text[: found.start()], bool(found[1]), found[2], found[3], found[4])
        for found in _IDS.finditer(text)
        if not text[: found.start()].lower().endswith("_late")
    ]
    if found := _ENTRY.fullmatch(text):
        return [name for name in readings if len(name.user) > 2] or [
            _Name(found[1], bool(found[2]), found[3], "", found[4])
        ]
    return readings


def _handin(files: list[tuple[_Name, Node]], listing: FolderListing, user_digits: int) -> Handin:
    files.sort(key=lambda file: int(file[0].attachment or 0))
    present = {name.file.casefold() for name, _ in files}
    versions: dict[str, list[tuple[_Name, Node]]] = {}
    for name, node in files:
        original = _original_name(name.file, present, listing)
        earlier = versions.pop(original.casefold(), [])
        versions[original.casefold()] = [*earlier, (name, without_prefix(node, original))]
    latest = [uploads[-1] for uploads in versions.values()]
    last = files[-1][0]
    doubts = []
    if last.quiz and (last.student.endswith("_") or len(last.user) > user_digits + 1):
        doubts.append(f"some digits of the id {last.user} may be the end of the name")
    one = handin(
        last.user,
        _quiz_name(last.student) if last.quiz else last.student,
        [[node] for _, node in latest],
        late=last.late,
        doubts=doubts,
        notes=[
            f"{uploads[-1][0].file} was taken, the latest of {len(uploads)} uploads"
            for uploads in versions.values()
            if len(uploads) > 1
        ],
    )
    if len({name.late for name, _ in files}) > 1:
        uploads = [upload for same_file in versions.values() for upload in same_file]
        uploads.sort(key=lambda upload: upload[0].late)
        graded = graded_uploads(one, [[node] for _, node in uploads], listing.wanted)
        one = replace(one, late=any(uploads[number][0].late for number in graded))
    if last.quiz or not (last.attachment and last.user.isdigit() and last.student):
        return one
    # Canvas takes the first two numbers between underscores for the ids.
    letters = re.sub(r"[\W\d_]", "", last.student) or "student"
    return addressed(one, SYSTEM.name, f"{letters}_{last.user}_{last.attachment}_{PAGE}")


def _quiz_name(text: str) -> str:
    """`doe_jane` is Jane Doe. With more words, where the last name ends is not known."""
    words = text.strip("_").split("_")
    return " ".join(reversed(words) if len(words) == 2 else words).title()


def _original_name(file: str, present: set[str], listing: FolderListing) -> str:
    """Without the `-1` that Canvas adds to a repeat. `part-1.py` and `part-2.py` are no repeats."""
    stem, ending = split_ending(file)
    stem = _REPEAT.sub("", stem)
    is_repeat = listing.kit_words.fullmatch(stem) or (stem + ending).casefold() in present
    return stem + ending if is_repeat else file


def _is_sheet(header: SheetRow, body: Sequence[SheetRow]) -> bool:
    if len(find_all(header, "student|lastname", "id")) == 2:
        return True
    has_assignment = any(_ASSIGNMENT.fullmatch(cell) for cell in list(header)[2:])
    ids = [row[1] for row in body if row[1]]
    return has_assignment and bool(ids) and all(map(str.isdigit, ids))


def _layout(header: SheetRow, body: Sequence[SheetRow], wanted: str | None) -> SheetLayout:
    key = find(header, "id")
    key = 1 if key is None else key
    columns = [
        Column(index, cell, found["title"].strip(), not _is_read_only(index, body, key))
        for index, cell in enumerate(header)
        if (found := _ASSIGNMENT.fullmatch(cell))
    ]
    # Canvas makes a new assignment of a column that the instructor added without an id.
    added = [
        Column(index, cell, cell)
        for index, cell in enumerate(header)
        if index > key
        and cell
        and not _ASSIGNMENT.fullmatch(cell)
        and not re.fullmatch(f"{_ROSTER}|{_COMPUTED}", squeeze(cell))
    ]
    asked = squeeze(wanted or "gridwalk")
    column = choose([*columns, *(c for c in added if squeeze(c.title) == asked)], wanted)
    # The rows of points and of posting policies have no id.
    points = (row[column.index] for row in body if not row[key] and _is_points_row(row, body, key))
    maximum = next((cell for cell in points if cell), "")
    # In any language, the other ids lie between ID and Section.
    section = min(c.index for c in (*columns, column)) - 1
    others = find_all(header, "sisuserid", "sisloginid", "integrationid") or range(key + 1, section)
    names = find_all(header, "student") or range(key)
    sections = find_all(header, "section") or ([section] if section not in (key, *others) else [])
    students = [
        replace(
            SheetStudent.of(row, [key, *others], [], sections),
            name=", ".join(row[i] for i in names),
        )
        for row in body
        if row[key] or (any(row[i] for i in others) and not _is_points_row(row, body, key))
    ]
    roster = {*names, key, *others, *sections, *find_all(header, "firstname", "rootaccount")}
    return SheetLayout(column, students, maximum, only_columns=sorted({*roster, column.index}))


def _is_read_only(index: int, body: Sequence[SheetRow], key: int) -> bool:
    return any(row[index].startswith("(") for row in body[:3] if not row[key])


def _is_points_row(row: SheetRow, body: Sequence[SheetRow], key: int) -> bool:
    if any(squeeze(cell) == "pointspossible" for cell in row):
        return True
    has_points = any(parse_number(cell) is not None for cell in row)
    return row in body[:3] and has_points and not row[key + 1]


SYSTEM = System(
    "Canvas",
    _download,
    SheetFormat(_is_sheet, _layout, blank_erases=True),
    returning='in Canvas, choose "Re-Upload Submissions". Canvas gives each page the name of '
    "the student's own file, so tell them to save it as .html.",
)
