"""No LMS: a folder, archive or loose files per student, or the work of just one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from grader.intake.decoding import ascii_view
from grader.intake.files import (
    ARCHIVE_NAME,
    OTHER_ARCHIVE_NAME,
    WORK_NAME,
    Kind,
    Node,
    Unreadable,
    are_results,
    split_ending,
)
from grader.intake.module import MAX_NOTEBOOK_BYTES
from grader.lms.handins import (
    Download,
    FolderListing,
    handin,
    is_source,
    labels,
)
from grader.lms.system import System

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


def may_be_handin(node: Node, listing: FolderListing) -> bool:
    if node.kind is not Kind.FILE:
        return node.kind is Kind.LINK or (node.is_folder and not are_results(node.peek()))
    endings = (WORK_NAME, ARCHIVE_NAME, OTHER_ARCHIVE_NAME)
    return any(ending.search(node.name) for ending in endings) or _names_the_kit(node, listing)


def candidates_in(listing: FolderListing) -> list[Node]:
    return [node for node in listing.nodes if may_be_handin(node, listing)]


def names_someone(node: Node, listing: FolderListing) -> bool:
    return _owner(node, listing) is not None and not _WRAPPER.search(_stem(node))


def sole_student(trail: Sequence[Node], listing: FolderListing) -> Node | None:
    """The folder or archive on `trail` that is one person's, if `listing` has only parts of it."""
    root, *below = trail
    candidates = candidates_in(listing)
    named = [node for node in below if names_someone(node, listing) and _stem(node) != root.name]
    owned = [node for node in candidates if _owner(node, listing)]
    if any(listing.is_kit_file(node.name) or node.name == "exercises" for node in candidates):
        owned = [node for node in owned if _is_complete_work(node, listing)]
    if named:
        parts = _parts_of_one_work(candidates, listing)
        owned = [node for node in owned if node.name not in parts]
    owners = {_owner(node, listing) for node in owned}
    if len(owners) >= (2 if named else 1) or not (candidates or below):
        return None
    return (named or [node for node in reversed(below) if _owner(node, listing)] or [root])[0]


def class_of_one(student: Node) -> Download:
    return Download(SYSTEM.name, [handin(_stem(student) or "student", "", [[student]])], ())


def many_students(listing: FolderListing) -> Download:
    candidates = candidates_in(listing)
    # Where students hand in single files, a lone PDF is somebody's hand-in too.
    if candidates and not any(node.is_folder for node in candidates):
        documents = (n for n in listing.nodes if n.kind is Kind.FILE and _DOCUMENT.search(n.name))
        candidates += (node for node in documents if names_someone(node, listing))
    students: defaultdict[str, list[Node]] = defaultdict(list)
    for node in candidates:
        if student := node.name if node.is_folder else _owner(node, listing):
            students[student].append(node)
    handins = []
    for student, own in students.items():
        # Two folders whose names differ only in their Unicode form are two students.
        folders = [node for node in own if node.is_folder]
        groups = [[node] for node in own] if len(folders) > 1 else [own]
        handins += [handin(student, "", [group]) for group in groups]
    claimed = {id(node) for own in students.values() for node in own}
    return Download(SYSTEM.name, handins, labels(n for n in listing.nodes if id(n) not in claimed))


def _parts_of_one_work(nodes: Sequence[Node], listing: FolderListing) -> set[str]:
    """The loose files that are no rival hand-ins: helpers, or a share each of the exercises."""
    loose = (node for node in nodes if node.kind is Kind.FILE and is_source(node.name))
    defined = {node.name: _exercises_in(node, listing) for node in loose}
    every = [name for names in defined.values() for name in names]
    if not every:
        return set()
    rivalry = len(every) > len(set(every))
    return {file for file, names in defined.items() if not (names and rivalry)}


def _exercises_in(node: Node, listing: FolderListing) -> set[str]:
    with suppress(Unreadable):  # reading the hand-in gives the reason
        text = ascii_view(node.read(MAX_NOTEBOOK_BYTES))
        return {name.decode() for name in re.findall(rb"def +(\w+)", text)} & listing.wanted.keys()
    return set()


def _stem(node: Node) -> str:
    is_loose = node.kind is Kind.FILE or is_source(node.name) or ARCHIVE_NAME.search(node.name)
    return split_ending(node.name)[0] if is_loose and not node.is_folder else node.name


def _owner(node: Node, listing: FolderListing) -> str | None:
    """Whose this is, if its name can be a person's: `ann/`, `ann.zip`, `ann_gridwalk.py`."""
    stem = _stem(node)
    rest = listing.without_kit_words(stem)
    if not rest or _PART.fullmatch(stem) or _PART.fullmatch(rest):
        return None
    return stem if node.is_folder else rest


def _names_the_kit(node: Node, listing: FolderListing) -> bool:
    return is_source(node.name) and listing.kit_words.search(node.name) is not None


def _is_complete_work(node: Node, listing: FolderListing, depth: int = 3) -> bool:
    """Whether this could be a classmate's hand-in, rather than a helper or a folder of pictures."""
    if node.is_folder:
        return depth > 0 and any(_is_complete_work(n, listing, depth - 1) for n in node.peek())
    return bool(ARCHIVE_NAME.search(node.name)) or _names_the_kit(node, listing)


SYSTEM = System(
    "folders", many_students, returning="it holds a folder of feedback for each student."
)
