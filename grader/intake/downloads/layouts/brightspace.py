"""Brightspace: `123-456 - Jane Doe - Oct 11, 2026 803 PM`, as a folder or before ` - maze.py`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from grader.intake.downloads.layouts.common import handin, parse_names, without_prefix
from grader.intake.downloads.layouts.times import parse_spoken_time
from grader.intake.downloads.model import Download, Handin
from grader.intake.downloads.tree import Node

_NAME = re.compile(
    r"(?P<numbers>[0-9]+-[0-9]+) - (?P<student>.+?) ?- "
    r"(?P<time>(?:(?! - ).){0,30}\b20\d\d\b(?:(?! - ).){0,30})(?: - (?P<file>.+))?"
)


class _Name(NamedTuple):
    numbers: str
    student: str
    time: str
    file: str | None


def recognise(nodes: Sequence[Node]) -> Download:
    known, ignored = parse_names(nodes, _parse)
    # The first number is the student's, unless different students share it.
    first_numbers = {name.numbers.split("-")[0] for name, _ in known}
    own = 1 if len(first_numbers) == 1 and len({name.student for name, _ in known}) > 1 else 0
    students: defaultdict[tuple[str, str], list[tuple[_Name, Node]]] = defaultdict(list)
    for name, node in known:
        students[name.numbers.split("-")[own], name.student].append((name, node))
    return Download("Brightspace", [_handin(files) for files in students.values()], ignored)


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
