"""Canvas: `doejane[_LATE]_4821_99310_maze-1.py`, all in one folder."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

from grader.intake.downloads.layouts.common import handin, parse_names, without_prefix
from grader.intake.downloads.model import Download, Handin
from grader.intake.downloads.names import split_ending
from grader.intake.downloads.tree import Node

_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]{5})_(?:([0-9]{1,20})_|(?=\w+\.html\Z))(.+)")
_ENTRY = re.compile(r"(.*?)_(LATE_|late_)?([0-9]{1,20})_((?:text|link)\.html)")
_IDS = re.compile(r"(?:^|_)(?=(LATE_|late_)?([0-9]{1,20})_([0-9]{1,20})_(.+))")
_REPEAT = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\Z")
_KIT_STEMS = frozenset({"maze", "knight", "gridwalk"})


class _Name(NamedTuple):
    student: str
    late: bool
    user: str
    attachment: str
    file: str


def recognise(nodes: Sequence[Node]) -> Download | None:
    known, ignored = parse_names(nodes, _readings)
    if all(node.is_folder for _, node in known):
        return None
    plain = [readings[0] for readings, _ in known if len(readings) == 1 and readings[0].attachment]
    user_digits = median_low([len(name.user) for name in plain] or [3])
    attachment_digits = median_low([len(name.attachment) for name in plain] or [3])

    def oddness(name: _Name) -> tuple[bool, int, int]:
        # In `team_1_4821_99310_2_maze.py` the ids are the pair that is as long as the others'.
        short_attachment = max(0, attachment_digits - len(name.attachment))
        return not name.late, short_attachment, max(0, user_digits - len(name.user))

    students: defaultdict[tuple[str, str], list[tuple[_Name, Node]]] = defaultdict(list)
    for readings, node in known:
        name = min(readings, key=oddness)
        students[name.user, name.student].append((name, node))
    # `ann_2026_10_maze.py` and `bob_2026_10_maze.py` share an "id", so they are not from Canvas.
    if 2 * len({user for user, _ in students}) <= len(students):
        return None
    return Download("Canvas", [_handin(files) for files in students.values()], ignored)


def _readings(text: str) -> list[_Name]:
    if found := _ANONYMOUS.fullmatch(text):
        return [_Name("", bool(found[1]), found[2], found[3] or "", found[4])]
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


def _handin(files: list[tuple[_Name, Node]]) -> Handin:
    files.sort(key=lambda file: int(file[0].attachment or 0))
    present = {name.file.casefold() for name, _ in files}
    versions: dict[str, list[tuple[_Name, Node]]] = {}
    for name, node in files:
        original = _original_name(name.file, present)
        earlier = versions.pop(original.casefold(), [])
        versions[original.casefold()] = [*earlier, (name, without_prefix(node, original))]
    latest = [uploads[-1] for uploads in versions.values()]
    return handin(
        files[0][0].user,
        files[0][0].student,
        [[node] for _, node in latest],
        late=any(name.late for name, _ in latest),
        notes=[
            f"{uploads[-1][0].file} was taken, the latest of {len(uploads)} uploads"
            for uploads in versions.values()
            if len(uploads) > 1
        ],
    )


def _original_name(file: str, present: set[str]) -> str:
    """Without the `-1` that Canvas adds to a repeat. `part-1.py` and `part-2.py` are no repeats."""
    stem, ending = split_ending(file)
    stem = _REPEAT.sub("", stem)
    is_repeat = stem.casefold() in _KIT_STEMS or (stem + ending).casefold() in present
    return stem + ending if is_repeat else file
