"""nbgrader: `submitted/<student>/<assignment>/`, with a `timestamp.txt`."""

from collections.abc import Sequence
from datetime import UTC

from grader.intake.files import Kind, Node, are_results
from grader.lms.handins import (
    Download,
    FolderListing,
    Handin,
    first_line,
    handin,
    refused,
)
from grader.lms.system import System
from grader.lms.times import parse_timestamp

_TIMESTAMP = "timestamp.txt"


def _download(listing: FolderListing) -> Download | None:
    students = [n for n in listing.nodes if n.kind in (Kind.FOLDER, Kind.LINK)]
    stamped = (_timestamp(assignment) for one in students[:20] for assignment in one.peek())
    if not students or not (listing.folder.name == "submitted" or any(stamped)):
        return None
    assignment = _choose_assignment(students, listing)
    handins = [_handin(one, assignment) for one in students if not are_results(one.peek())]
    ignored = tuple(n.label for n in listing.nodes if n.kind not in (Kind.FOLDER, Kind.LINK))
    return Download(SYSTEM.name, handins, ignored)


def _timestamp(assignment: Node) -> Node | None:
    return next((node for node in assignment.peek() if node.name == _TIMESTAMP), None)


def _choose_assignment(students: Sequence[Node], listing: FolderListing) -> str | None:
    """Choose the assignment `gridwalk`, or else the only one that has the course's files."""
    with_kit_files = set()
    for student in students:
        for folder in student.peek():
            if folder.is_folder and folder.name.casefold() == "gridwalk":
                return "gridwalk"
            if any(listing.is_kit_file(node.name) for node in folder.peek()):
                with_kit_files.add(folder.name.casefold())
    return with_kit_files.pop() if len(with_kit_files) == 1 else None


def _handin(student: Node, assignment: str | None) -> Handin:
    children = student.peek()
    chosen = [node for node in children if assignment in (None, node.name.casefold())]
    if len(chosen) == 1 and chosen[0].is_folder:
        stamp = _timestamp(chosen[0])
        text = first_line(stamp) if stamp else ""
        submitted = parse_timestamp(text, UTC)
        doubts = []
        if text and not (submitted and submitted.tzinfo):
            doubts.append(f"the time or its zone was not understood: '{text}'")
        return handin(student.name, "", [chosen], submitted=submitted, doubts=doubts)
    if chosen or not children or not all(node.is_folder for node in children):
        return handin(student.name, "", [[student]])
    reason = f"{assignment} was not handed in, only {', '.join(n.label for n in children)}"
    return refused(student.name, "", reason)


SYSTEM = System("nbgrader", _download)
