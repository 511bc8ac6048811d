"""Finds the class inside any wrapper folders, and tells which system laid it out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from grader.intake.downloads import limits
from grader.intake.downloads.contents import Reader
from grader.intake.downloads.layouts import (
    blackboard,
    brightspace,
    canvas,
    folders,
    gradescope,
    moodle,
    nbgrader,
)
from grader.intake.downloads.model import Download, Unreadable
from grader.intake.downloads.names import is_zip
from grader.intake.downloads.tree import Kind, Node

_CLASS_NAMES = ("submitted/", "submissions/", "submissions.zip")
_MAX_SECTIONS = 20


def recognise(root: Node) -> Download:
    trail, nodes = [root], root.children()
    beside: list[list[str]] = []  # what was passed on each step into a wrapper
    while not (download := gradescope.recognise(nodes) or _by_prefix(nodes)):
        candidates = [node for node in nodes if folders.may_be_handin(node)]
        wrapper = _class_folder(candidates)
        if wrapper is None:
            if download := _sections(candidates) or nbgrader.recognise(trail[-1], nodes):
                break
            wrapper = candidates[0] if len(candidates) == 1 else None
        if wrapper is None or (inside := _enter(wrapper, trail)) is None:
            if student := folders.sole_student(trail, candidates):
                download = folders.class_of_one(student)
                del beside[trail.index(student) :]
            else:
                download = folders.many_students(nodes, candidates)
            break
        passed = (node for node in nodes if node is not wrapper and not node.is_results_folder())
        beside.append([_path(trail) + node.label for node in passed])
        trail.append(wrapper)
        nodes = inside
    inmost = (_path(trail) + label for label in download.ignored)
    return replace(download, ignored=tuple(chain(*beside, inmost)))


def _path(trail: Sequence[Node]) -> str:
    return "".join(f"{node.name}/" for node in trail[1:])


def _by_prefix(nodes: Sequence[Node]) -> Download | None:
    """A system that puts the student in each name, if most of the work is named its way."""
    for layout in (moodle, blackboard, brightspace, canvas):
        download: Download | None = layout.recognise(nodes)
        if download and download.handins:
            ignored = set(download.ignored)
            rivals = sum(node.label in ignored and folders.may_be_handin(node) for node in nodes)
            if len(nodes) - len(ignored) >= rivals:
                return download
    return None


def _sections(candidates: Sequence[Node]) -> Download | None:
    """Several unpacked downloads side by side, such as one for each section of a course."""
    if not 1 < len(candidates) <= _MAX_SECTIONS:
        return None
    downloads = [_by_prefix(node.peek()) for node in candidates]
    if not any(download and len(download.handins) > 1 for download in downloads):
        return None
    pairs = list(zip(candidates, downloads, strict=True))
    merged = _by_prefix([child for node, download in pairs if download for child in node.peek()])
    others = [node.label for node, download in pairs if not download]
    return merged and replace(merged, ignored=(*merged.ignored, *others))


def _class_folder(candidates: Sequence[Node]) -> Node | None:
    for label in _CLASS_NAMES:
        for node in candidates:
            if node.label.casefold() == label and node.kind is not Kind.LINK:
                return node
    return None


def _enter(wrapper: Node, trail: Sequence[Node]) -> list[Node] | None:
    """What is in a wrapper, or None where it is better taken as one student's."""
    try:
        if wrapper.is_folder and len(trail) < limits.FOLDER_DEPTH:
            return wrapper.children()
        in_plain_wrappers = all(n.is_folder and not folders.names_someone(n) for n in trail[1:])
        if wrapper.kind is Kind.FILE and is_zip(wrapper.name) and in_plain_wrappers:
            return Reader().open_zip(wrapper).children()
    except Unreadable:
        pass  # Reading the hand-in gives the reason.
    return None
