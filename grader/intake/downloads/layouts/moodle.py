"""Moodle: `Jane Doe_1234_assignsubmission_file_`, as a folder or before each file's name."""

import re
from collections import defaultdict
from collections.abc import Sequence

from grader.intake.downloads.layouts.common import handin, parse_names, without_prefix
from grader.intake.downloads.model import Download
from grader.intake.downloads.tree import Node

_NAME = re.compile(
    r"(?P<name>.*?)_(?P<participant>[0-9]+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)


def recognise(nodes: Sequence[Node]) -> Download:
    known, ignored = parse_names(nodes, _NAME.fullmatch)
    names: dict[str, str] = {}
    files: defaultdict[str, list[Node]] = defaultdict(list)
    for found, node in known:
        names[found["participant"]] = found["name"]
        files[found["participant"]].append(without_prefix(node, found["file"]))
    handins = [handin(student, name, [files[student]]) for student, name in names.items()]
    return Download("Moodle", handins, ignored)
