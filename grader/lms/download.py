"""A class's download, packed or unpacked, as one hand-in per student."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO

from grader.errors import UserError
from grader.intake.archives import open_archive
from grader.intake.collect import Collector
from grader.intake.files import (
    ARCHIVE_NAME,
    Kind,
    Node,
    Unreadable,
    disk_folder,
    some,
    split_ending,
)
from grader.intake.submission import Wanted
from grader.lms import blackboard, brightspace, canvas, folders, gradescope, moodle, nbgrader, sakai
from grader.lms.handins import (
    PAGE,
    Download,
    FolderListing,
    Handin,
    addressed,
    kit_words,
    labels,
)
from grader.lms.system import System
from grader.model import limits

# Told by the names in one folder.
BY_NAMES = (
    gradescope.SYSTEM,
    moodle.SYSTEM,
    blackboard.SYSTEM,
    brightspace.SYSTEM,
    sakai.SYSTEM,
    canvas.SYSTEM,
)
# Told by what the students' folders hold.
BY_CONTENTS = (nbgrader.SYSTEM,)


_CLASS_NAMES = ("submitted/", "submissions/", "submissions.zip", "submissions.tar.gz")
_MAX_SECTIONS = 20


@contextmanager
def open_download(source: Path, wanted: Wanted) -> Iterator[Download]:
    """The hand-ins in an archive or folder. They can be read until the block ends."""
    with tempfile.TemporaryFile() as scratch, ExitStack() as stack:
        root = _open_root(source, scratch, stack)
        try:
            download = _recognise(FolderListing(root, _children(root), wanted, kit_words(wanted)))
        except Unreadable as problem:
            raise UserError(f"{source}: {problem}") from problem
        if not download.handins:
            contents = f"only {some(download.ignored)}" if download.ignored else "nothing"
            raise UserError(f"{source} holds no submissions: found {contents}.")
        handins = sorted_and_distinct(download.handins)
        yield replace(download, handins=[_with_address(one, download.system) for one in handins])


def _with_address(one: Handin, system: str) -> Handin:
    if system == folders.SYSTEM.name:
        return addressed(one, system, one.student, PAGE)
    return one if one.address else addressed(one, system)


def _open_root(source: Path, scratch: IO[bytes], stack: ExitStack) -> Node:
    if source.is_dir():
        return disk_folder(source)
    if not source.is_file():
        raise UserError(f"There is no folder or zip file at {source}.")
    try:
        file = stack.enter_context(source.open("rb"))
        return open_archive(split_ending(source.name)[0], file, scratch, limits.CLASS_TAR_BYTES)
    except (OSError, Unreadable) as error:
        raise UserError(
            f"{source} cannot be read as a zip or tar ({error}). "
            "Download it again, or unpack it and give the folder."
        ) from error


def _children(folder: Node) -> list[Node]:
    """A student with one name may be enrolled as `. Sukarno` or `.Sukarno`, which hides nothing."""
    hidden = (node for node in folder.entries() if node.is_litter and node.name[:2] != "._")
    enrolled = [n for n in hidden if n.name.startswith(". ") or moodle.NAME.fullmatch(n.name)]
    return sorted([*folder.children(), *enrolled], key=lambda node: node.name)


def _recognise(listing: FolderListing) -> Download:
    """Finds the class inside any wrapper folders, and tells which system laid it out."""
    trail = [listing.folder]
    beside: list[list[str]] = []  # what was passed on each step into a wrapper
    while not (download := _laid_out(listing, BY_NAMES)):
        candidates = folders.candidates_in(listing)
        wrapper = _class_folder(candidates)
        if wrapper is None:
            if download := _sections(candidates, listing) or _laid_out(listing, BY_CONTENTS):
                break
            wrapper = candidates[0] if len(candidates) == 1 else None
        if wrapper is None or (inside := _enter(wrapper, trail, listing)) is None:
            if student := folders.sole_student(trail, listing):
                download = folders.class_of_one(student)
                del beside[trail.index(student) :]
            else:
                download = folders.many_students(listing)
            break
        passed = labels(node for node in listing.nodes if node is not wrapper)
        beside.append([_path(trail) + label for label in passed])
        trail.append(wrapper)
        listing = replace(listing, folder=wrapper, nodes=inside)
    inmost = (_path(trail) + label for label in download.ignored)
    return replace(download, ignored=tuple(chain(*beside, inmost)))


def _path(trail: Sequence[Node]) -> str:
    return "".join(f"{node.name}/" for node in trail[1:])


def _laid_out(listing: FolderListing, systems: Sequence[System]) -> Download | None:
    """Read the folder as the first system whose layout explains most of its files."""
    for system in systems:
        download = system.download(listing)
        if download and download.handins:
            ignored = set(download.ignored)
            rivals = [
                n for n in listing.nodes if n.label in ignored and folders.may_be_handin(n, listing)
            ]
            if len(listing.nodes) - len(ignored) >= len(rivals):
                return download
    return None


def _sections(candidates: Sequence[Node], listing: FolderListing) -> Download | None:
    """Several unpacked downloads side by side, such as one for each section of a course."""
    if not 1 < len(candidates) <= _MAX_SECTIONS:
        return None
    # Each Gradescope export has a list of owners under the same name, so they cannot be merged.
    systems = [system for system in BY_NAMES if system is not gradescope.SYSTEM]
    nodes: list[Node] = []
    others, largest = [], 0
    for folder in candidates:
        inside = _children(folder) if folder.peek() else []
        if download := _laid_out(replace(listing, nodes=inside), systems):
            nodes += inside
            largest = max(largest, len(download.handins))
        else:
            others.append(folder.label)
    merged = _laid_out(replace(listing, nodes=nodes), systems) if largest > 1 else None
    return merged and replace(merged, ignored=(*merged.ignored, *others))


def _class_folder(candidates: Sequence[Node]) -> Node | None:
    for label in _CLASS_NAMES:
        for node in candidates:
            if node.label.casefold() == label and node.kind is not Kind.LINK:
                return node
    return None


def _enter(wrapper: Node, trail: Sequence[Node], listing: FolderListing) -> list[Node] | None:
    """Return what is inside a wrapper, or None if it looks like one student's work."""
    with suppress(Unreadable):  # reading the hand-in gives the reason
        if wrapper.is_folder and len(trail) < limits.FOLDER_DEPTH:
            return _children(wrapper)
        plain = all(n.is_folder and not folders.names_someone(n, listing) for n in trail[1:])
        if wrapper.kind is Kind.FILE and ARCHIVE_NAME.search(wrapper.name) and plain:
            return _children(Collector().open(wrapper))
    return None


def sorted_and_distinct(handins: list[Handin]) -> list[Handin]:
    given = {handin.student for handin in handins}
    uses: Counter[str] = Counter()
    distinct = []
    for handin in sorted(handins, key=lambda handin: (handin.student, handin.name)):
        student = handin.student
        uses[student] += 1
        if uses[student] > 1:
            while (numbered := f"{student} ({uses[student]})") in given:
                uses[student] += 1
            doubt = f"another student has the id {student} too"
            handin = replace(handin, student=numbered).with_doubt(doubt)
        distinct.append(handin)
    return sorted(distinct, key=lambda handin: handin.student)
