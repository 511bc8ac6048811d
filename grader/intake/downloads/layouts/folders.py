"""No LMS: a folder, zip or loose files per student, or the work of just one."""

import re
from collections import defaultdict
from collections.abc import Sequence

from grader.intake.downloads.layouts.common import handin
from grader.intake.downloads.model import Download
from grader.intake.downloads.names import is_other_archive, is_work, is_zip, split_ending
from grader.intake.downloads.tree import Kind, Node

_KIT_WORD = re.compile(
    r"[-_. ]*(?<![a-z])(?:my_?)?(?:maze|knight|gridwalk)s?(?![a-z])"
    r"(?:[-_ ]*(?:solver|solution|tour|final|copy|old|new|v?\d\d?\b|\(\d+\)))*",
    re.I,
)
# What one person calls the parts of their work.
_PART = re.compile(
    r"(?:exercises?|solutions?|src|code|grader|docs?|data|images?|notebooks|tests|v?env|old|backup"
    r"|drafts?|final|work|main|helpers?|utils?|(?:part|task|lesson|attempt|v)[-_ ]?(?:\d+|[ab])"
    r"|setup|conftest|__\w+__|test_\w+|nbgrader_config|readme|gridwalk-(?:main|master))",
    re.I,
)
# What an instructor calls the folders around a class.
_WRAPPER = re.compile(
    r"(?<![a-z])(?:submissions?|downloads?|exports?|class|course|students|handins?|assignments?"
    r"|homework|hw|lab|section|wrapper|archive|gridwalk)(?![a-z])|^[a-z]{2,4}[-_ ]?\d{3}\b",
    re.I,
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|odt|pages|png|jpe?g)\Z", re.I)


def is_kit_file(name: str) -> bool:
    """`maze.py`, `Maze (1).py`, `gridwalk.ipynb`: a name that says nothing of its author."""
    return is_work(name) and not _without_kit_words(split_ending(name)[0])


def may_be_handin(node: Node) -> bool:
    if node.kind is Kind.FILE:
        return is_work(node.name) or is_zip(node.name) or is_other_archive(node.name)
    return node.kind is Kind.LINK or (node.is_folder and not node.is_results_folder())


def names_someone(node: Node) -> bool:
    return _owner(node) is not None and not _WRAPPER.search(_stem(node))


def sole_student(trail: Sequence[Node], candidates: Sequence[Node]) -> Node | None:
    """The folder or zip on `trail` that is one person's, if `candidates` are only parts of it."""
    root, *below = trail
    named = [node for node in below if names_someone(node) and _stem(node) != root.name]
    owned = [node for node in candidates if _owner(node)]
    if any(is_kit_file(node.name) or node.name == "exercises" for node in candidates):
        owned = [node for node in owned if _is_complete_work(node)]
    if len({_owner(node) for node in owned}) >= (2 if named else 1) or not (candidates or below):
        return None
    return (named or [node for node in reversed(below) if _owner(node)] or [root])[0]


def class_of_one(student: Node) -> Download:
    return Download("folders", [handin(_stem(student) or "student", "", [[student]])], ())


def many_students(nodes: Sequence[Node], candidates: Sequence[Node]) -> Download:
    # Where students hand in single files, a lone PDF is somebody's hand-in too.
    if not any(node.is_folder for node in candidates):
        documents = [n for n in nodes if n.kind is Kind.FILE and _DOCUMENT.search(n.name)]
        candidates = [*candidates, *filter(names_someone, documents)] if candidates else []
    students: defaultdict[str, list[Node]] = defaultdict(list)
    for node in candidates:
        if student := node.name if node.is_folder else _owner(node):
            students[student].append(node)
    handins = []
    for student, own in students.items():
        # Two folders whose names differ only in their Unicode form are two students.
        folders = [node for node in own if node.is_folder]
        groups = [[node] for node in own] if len(folders) > 1 else [own]
        handins += [handin(student, "", [group]) for group in groups]
    claimed = {id(node) for own in students.values() for node in own}
    rest = (node for node in nodes if id(node) not in claimed and not node.is_results_folder())
    return Download("folders", handins, tuple(node.label for node in rest))


def _stem(node: Node) -> str:
    is_loose = is_work(node.name) or is_zip(node.name) or node.kind is Kind.FILE
    return split_ending(node.name)[0] if is_loose and not node.is_folder else node.name


def _without_kit_words(stem: str) -> str:
    return _KIT_WORD.sub("", stem).strip("-_. ")


def _owner(node: Node) -> str | None:
    """Whose this is, if its name can be a person's: `ann/`, `ann.zip`, `ann_maze.py`."""
    stem = _stem(node)
    rest = _without_kit_words(stem)
    if not rest or _PART.fullmatch(stem) or _PART.fullmatch(rest):
        return None
    return stem if node.is_folder else rest


def _is_complete_work(node: Node, depth: int = 3) -> bool:
    """Whether this could be a classmate's hand-in, rather than a helper or a folder of pictures."""
    if node.is_folder:
        return depth > 0 and any(_is_complete_work(child, depth - 1) for child in node.peek())
    return is_zip(node.name) or (is_work(node.name) and bool(_KIT_WORD.search(node.name)))
