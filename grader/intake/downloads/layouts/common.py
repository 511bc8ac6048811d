"""What the layouts share."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import TypeVar

from grader.intake.decoding import decode
from grader.intake.downloads.contents import Upload, read_uploads
from grader.intake.downloads.model import Handin, Unreadable
from grader.intake.downloads.tree import Kind, Node

Parsed = TypeVar("Parsed")


def handin(
    student: str,
    name: str,
    uploads: Sequence[Upload],
    *,
    submitted: datetime | None = None,
    late: bool = False,
    aliases: Iterable[str] = (),
    notes: Iterable[str] = (),
    later_replaces: bool = False,
) -> Handin:
    read = partial(read_uploads, uploads, later_replaces=later_replaces)
    others = tuple(alias for alias in aliases if alias and alias != student)
    return Handin(student, name.strip() or student, submitted, late, others, tuple(notes), read)


def parse_names(
    nodes: Iterable[Node], parse: Callable[[str], Parsed | None]
) -> tuple[list[tuple[Parsed, Node]], tuple[str, ...]]:
    """The nodes whose names `parse` understands, and the labels of the rest."""
    known, ignored = [], []
    for node in nodes:
        # A path that climbs out is still pinned on its student, who is then refused.
        name = node.name.lstrip("./").partition("/")[0] if node.kind is Kind.ESCAPE else node.name
        if parsed := parse(name):
            known.append((parsed, node))
        elif not node.is_results_folder():
            ignored.append(node.label)
    return known, tuple(ignored)


def without_prefix(node: Node, name: str | None) -> Node:
    return node.renamed(name) if name and node.kind is not Kind.ESCAPE else node


def first_line(node: Node) -> str:
    """The start of a receipt or timestamp. A hand-in is still graded without one."""
    try:
        text = decode(node.read(1024)) if node.kind is Kind.FILE else ""
    except Unreadable:
        return ""
    return text.strip().partition("\n")[0].strip()
