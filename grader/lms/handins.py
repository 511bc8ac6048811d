"""A student's hand-in, and the helpers with which each system's file builds one."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple, TypeVar

from grader.errors import UserError
from grader.intake.collect import Upload, read_handin
from grader.intake.decoding import decode
from grader.intake.files import (
    WORK_NAME,
    Files,
    Kind,
    Node,
    Unreadable,
    are_results,
    split_ending,
)
from grader.intake.submission import Wanted, imported_by, read_files
from grader.lms.table import squeeze

Parsed = TypeVar("Parsed")
PAGE = "feedback.html"


@dataclass(frozen=True)
class FolderListing:
    """A folder that may hold a class."""

    folder: Node
    nodes: Sequence[Node]
    wanted: Wanted
    kit_words: re.Pattern[str]  # what the course's own names add to a file's name

    def without_kit_words(self, stem: str) -> str:
        return self.kit_words.sub("", stem).strip("-_. ")

    def is_kit_file(self, name: str) -> bool:
        """Whether the name is the course's, perhaps with a `(1)`, and says nothing of an author."""
        return is_source(name) and not self.without_kit_words(split_ending(name)[0])


class Address(NamedTuple):
    """Where a system looks for a student's feedback in an uploaded zip."""

    system: str
    path: str  # empty if it takes none for this student


@dataclass(frozen=True, slots=True)
class Handin:
    student: str  # the LMS's id, else the folder's name; unique within the download
    name: str
    submitted: datetime | None  # of the files that are graded; aware only if the source has a zone
    late: bool  # as marked by the LMS
    aliases: tuple[str, ...]  # other ids that a grade sheet may use
    notes: tuple[str, ...]
    read: Callable[[], Files]  # raises Unreadable
    section: str = ""
    doubts: tuple[str, ...] = ()  # why a person should look; they are not among the notes
    team: str = ""  # its members have a hand-in each, with the same files
    # By the system's own clock, deadline and extensions, so it goes before `submitted`.
    # Zero is on time, and None is that the system does not say.
    late_by: timedelta | None = None
    own_due: datetime | None = None  # the deadline that the system gave this student alone
    address: Address | None = None  # work that replaces this hand-in should keep it
    listed_in: tuple[str, ...] = ()  # the names of the grade sheets in which the student was found
    listed_as: str = ""  # the student's key in the first of those sheets
    roster_id: str = ""  # the student's id in the `--roster` file

    @property
    def label(self) -> str:
        return label(self.name, self.student)

    def unaddressed(self) -> "Handin":
        """Return the hand-in with no place in its system's zip of feedback."""
        return replace(self, address=self.address and self.address._replace(path=""))

    def with_doubt(self, doubt: str) -> "Handin":
        return replace(self, doubts=(*self.doubts, doubt))


@dataclass(frozen=True)
class Download:
    system: str
    handins: list[Handin]
    ignored: tuple[str, ...]  # what belongs to no student
    notes: tuple[str, ...] = ()  # sentences about the whole download, for the instructor


def kit_words(wanted: Wanted) -> re.Pattern[str]:
    stems = "|".join(re.escape(split_ending(file)[0]) for file in {*wanted.values(), "gridwalk"})
    topics = "|".join({re.escape(word) for name in wanted for word in name.split("_") if word})
    return re.compile(
        rf"[-_. ]*(?<![a-z])(?:my_?)?(?:{stems})s?(?![a-z])(?:[-_ ]*"
        rf"(?:(?:solver|solution|final|copy|old|new|{topics})(?![a-z])|v?\d\d?\b|\(\d+\)))*",
        re.I,
    )


def is_source(name: str) -> bool:
    return bool(WORK_NAME.search(name)) or name.lower().endswith(".txt")


def labels(nodes: Iterable[Node]) -> tuple[str, ...]:
    """How nodes that belong to no student are listed. Our own results are passed over."""
    return tuple(node.label for node in nodes if not are_results(node.peek()))


def handin(
    student: str,
    name: str,
    uploads: Sequence[Upload],
    *,
    submitted: datetime | None = None,
    late: bool = False,
    aliases: Iterable[str] = (),
    notes: Iterable[str] = (),
    doubts: Iterable[str] = (),
    later_replaces: bool = False,
) -> Handin:
    read = partial(read_handin, uploads, later_replaces=later_replaces)
    others = tuple(alias for alias in aliases if alias and alias != student)
    name = name.strip() or student
    return Handin(student, name, submitted, late, others, tuple(notes), read, doubts=tuple(doubts))


def refused(student: str, name: str, reason: str) -> Handin:
    def read() -> Files:
        raise Unreadable(reason)

    return replace(handin(student, name, []), read=read)


def address(system: str, *parts: str) -> Address:
    """Join the parts into a path that stays inside the zip, whatever a student is called."""
    plain = (re.sub(r"[/\\\0-\x1f]|\A\.*\Z", "-", part) for part in parts)
    return Address(system, "/".join(plain))


def addressed(one: Handin, system: str, *parts: str) -> Handin:
    return replace(one, address=address(system, *parts))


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
        else:
            ignored.append(node)
    return known, labels(ignored)


def without_prefix(node: Node, name: str | None) -> Node:
    return node.renamed(name) if name and node.kind is not Kind.ESCAPE else node


def first_line(node: Node) -> str:
    """The start of a receipt or timestamp. A hand-in is still graded without one."""
    try:
        text = decode(node.read(1024)) if node.kind is Kind.FILE else ""
    except Unreadable:
        return ""
    return text.strip().partition("\n")[0].strip()


class TimedUpload(NamedTuple):
    time: datetime | None
    nodes: Upload


def merged(student: str, name: str, uploads: Sequence[TimedUpload], wanted: Wanted) -> Handin:
    """Each upload adds to the earlier ones. The time is that of the last one that is graded."""
    # A replaced file is never read, so that it cannot get its student refused.
    latest = {node.name: node for upload in uploads for node in upload.nodes}
    kept = [[n for n in upload.nodes if n.is_folder or latest[n.name] is n] for upload in uploads]
    whole = handin(student, name, kept, submitted=uploads[-1].time, later_replaces=True)
    if len(uploads) == 1:
        return whole
    notes = [f"the latest version of each file was taken from {len(uploads)} uploads"]
    last = max(graded_uploads(whole, [upload.nodes for upload in uploads], wanted))
    if last < len(uploads) - 1:
        notes.append("the last upload changed no graded file, so its time does not count")
    return replace(whole, submitted=uploads[last].time, notes=tuple(notes))


def graded_uploads(whole: Handin, uploads: Sequence[Upload], wanted: Wanted) -> set[int]:
    """Return which uploads first brought a graded file, or all of them if that is unknown."""
    try:
        files = whole.read()
        awaited = {files[path] for path in graded_paths(files, wanted)}
    except (Unreadable, UserError):
        return set(range(len(uploads)))
    bringing = set()
    for number, upload in enumerate(uploads):
        with suppress(Unreadable):  # such as a PDF by itself
            if brought := awaited.intersection(read_handin([upload]).values()):
                awaited -= brought
                bringing.add(number)
    return bringing if bringing and not awaited else set(range(len(uploads)))


def graded_paths(files: Files, wanted: Wanted) -> set[str]:
    """Return the files that hold an exercise, and those that they import."""
    homes = {home.path: home for home in read_files(files, wanted).homes.values()}
    helpers = {module.path for home in homes.values() for module in imported_by(home, files)}
    return {*homes, *helpers}


def label(name: str, student: str) -> str:
    return f"{name} ({student})" if name and student and name != student else name or student


def natural(name: str) -> str:
    """`Ash, Ann` is `Ann Ash`. With more commas, or a suffix after one, the order is not known."""
    parts = [part.strip() for part in name.split(",")]
    if len(parts) != 2 or squeeze(parts[1]) in ("jr", "sr", "ii", "iii"):
        return name
    return " ".join(filter(None, reversed(parts)))
