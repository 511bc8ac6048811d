"""Handed-in files: what their names say, and one lazy view of them on disk or in an archive."""

import copy
import json
import os
import re
import stat
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, Self

from grader.intake.decoding import encoding_of
from grader.storage import unlimited

# Some systems refuse to upload scripts, so people add `.txt`.
WORK_NAME = re.compile(r"\.(?:py(?:\.txt)?|ipynb(?:\.txt|\.json)?)\Z", re.I)
ARCHIVE_NAME = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)\Z", re.I)
OTHER_ARCHIVE_NAME = re.compile(r"\.(?:rar|7z|gz|bz2|xz|(?:tar\.)?zst)\Z", re.I)
ANSWERS_NAME = re.compile(r"answers?(?:[^a-z/][^/]*)?\.(?:md|markdown|txt)\Z", re.I)
# `gridwalk pack` writes this as its zip's comment, so the file ends with these bytes.
PACK_MARK = b"gridwalk pack, format 1"

NAME_ENCODINGS = ("utf_8", "cp437", "cp1252", "cp850", "cp866", "gb18030", "cp932", "cp949")

_RESULTS_MARKER = "gridwalk-results.json"
_LITTER = {"__macosx", "__pycache__", "desktop.ini", "icon\r", "thumbs.db"}
_PACKAGES = {"dist-packages", "node_modules", "site-packages"}
_ENVIRONMENT_NAMES = {"venv", "env", "virtualenv"}
_ENVIRONMENT_PARTS = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
# Should a file be swapped after it was listed, neither follow a link nor wait on a pipe.
_SAFE_OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class Assignment(NamedTuple):
    """What a pack was made for. It is a line of JSON in the zip's comment, above the mark."""

    title: str
    exercises: tuple[str, ...]

    def __str__(self) -> str:
        return f'"{self.title}"' if self.title else f"the one with {some(self.exercises, 3)}"

    def differs_from(self, other: "Assignment") -> bool:
        if self.title and other.title and {*self.exercises} & {*other.exercises}:
            return self.title != other.title
        return {*self.exercises} != {*other.exercises}

    def as_comment(self) -> bytes:
        return b"\n%b\n%b" % (json.dumps([self.title, self.exercises]).encode(), PACK_MARK)

    @classmethod
    def of_pack(cls, data: bytes) -> "Assignment | None":
        """Return None for a pack that does not say, as those of earlier releases do not."""
        with suppress(ValueError, IndexError, RecursionError):
            match json.loads(data[-(1 << 16) :].rsplit(b"\n", 2)[-2]):
                case [str(title), [*exercises]]:
                    return cls(title, tuple(map(str, exercises)))
        return None


class Unreadable(Exception):
    """One student's work cannot be read. The message says why."""

    def __init__(self, message: str = "", files: "Files | None" = None) -> None:
        super().__init__(message)
        self.files = Files() if files is None else files  # no code, but perhaps attachments


class Files(dict[str, bytes]):
    """One student's scripts and notebooks by relative path, oldest first."""

    # These report problems met while reading, such as a damaged zip beside readable work.
    notes: tuple[str, ...] = ()
    # These are the paths of the files that are neither scripts nor notebooks.
    others: tuple[str, ...] = ()
    # These are the contents of those other files, such as written answers, by path.
    attachments: Mapping[str, bytes] = MappingProxyType({})
    # These are the paths of those that are past the limit, or damaged, and so have no contents.
    unkept: tuple[str, ...] = ()
    # If the LMS keeps uploads apart, this numbers the upload that each file came in.
    uploads: Mapping[str, int] = MappingProxyType({})
    # These are the assignments that packs among the files were made for.
    packed_for: tuple[Assignment, ...] = ()

    def code_only(self) -> "Files":
        """Return all that grading needs, without the attachments."""
        files = copy.copy(self)
        files.attachments = {}
        return files


def split_ending(name: str) -> tuple[str, str]:
    """Return a name's stem and its ending. `.py.txt` and `.tar.gz` each count as one ending."""
    ending = WORK_NAME.search(name) or ARCHIVE_NAME.search(name) or re.search(r"\.\w+\Z", name)
    return (name[: ending.start()], ending[0]) if ending else (name, "")


def some(names: Iterable[str], most: int = 5, joint: str = ", ") -> str:
    """List the first few names for a message, and say how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return joint.join(names[:most]) + more


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()
    SPECIAL = auto()  # a pipe, socket or device
    ESCAPE = auto()  # an absolute path, or one with `..` in it


@dataclass(frozen=True, slots=True)
class Node(ABC):
    """A file or folder, which is read only when its contents are asked for."""

    name: str
    kind: Kind

    @abstractmethod
    def entries(self) -> list["Node"]:
        """Return everything that is directly in this folder."""

    @abstractmethod
    def size(self) -> int:
        """Return the size that the file claims to have."""

    @abstractmethod
    def modified(self) -> float:
        """Return the time of the last change in seconds, which is reliable only for ordering."""

    @abstractmethod
    def read(self, limit: int) -> bytes:
        """Return at most the first `limit` bytes."""

    @property
    def is_folder(self) -> bool:
        return self.kind is Kind.FOLDER

    @property
    def label(self) -> str:
        return f"{self.name}/" if self.is_folder else self.name

    @property
    def is_litter(self) -> bool:
        """Whether a tool left this behind, as with `.git`, `__pycache__` and macOS's `._` files."""
        hidden = self.name.startswith(".") and not self.name.startswith("..")
        unwanted = hidden or self.name.lower() in _LITTER or self.name.lower() in _PACKAGES
        return unwanted and self.kind is not Kind.ESCAPE

    def renamed(self, name: str) -> Self:
        return replace(self, name=name)

    def children(self) -> list["Node"]:
        """Return the entries sorted by name, without tools' leftovers and installed packages."""
        entries = self.entries()
        names = {entry.name for entry in entries}
        if "conda-meta" in names:
            return []
        # Beginners do save their work in or beside an environment, so only its own parts go.
        if "pyvenv.cfg" in names or self.name.lower() in _ENVIRONMENT_NAMES:
            entries = [entry for entry in entries if entry.name.lower() not in _ENVIRONMENT_PARTS]
        return sorted((e for e in entries if not e.is_litter), key=lambda entry: entry.name)

    def peek(self) -> list["Node"]:
        """Return the children, or none if they cannot be listed. A later read reports why."""
        try:
            return self.children() if self.is_folder else []
        except Unreadable:
            return []


def are_results(children: list[Node]) -> bool:
    """Whether these are the contents of a folder that `grade` wrote."""
    names = [child.name for child in children]
    return _RESULTS_MARKER in names and not any(map(WORK_NAME.search, names))


def disk_folder(folder: Path, *, follow_links: bool = False) -> Node:
    """Return a folder as a node. Links to files in it are followed only with `follow_links`."""
    path = folder.resolve()
    return _DiskNode(path.name, Kind.FOLDER, str(unlimited(path)), follow_links)


@dataclass(frozen=True, slots=True)
class _DiskNode(Node):
    path: str
    follow_links: bool

    def entries(self) -> list[Node]:
        with self._as_unreadable(), os.scandir(self.path) as found:
            return [self._child(entry) for entry in found]

    def size(self) -> int:
        with self._as_unreadable():
            return os.lstat(self.path).st_size

    def modified(self) -> float:
        # Fractions are dropped: the order in which one copy wrote its files means nothing.
        with self._as_unreadable():
            return os.lstat(self.path).st_mtime // 1

    def read(self, limit: int) -> bytes:
        with self._as_unreadable(), open(self.path, "rb", opener=_open_safely) as file:
            return file.read(limit) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b""

    def _child(self, entry: os.DirEntry[str]) -> Node:
        path = entry.path
        if entry.is_symlink() and self.follow_links and os.path.isfile(path):
            kind, path = Kind.FILE, os.path.realpath(path)
        elif entry.is_symlink():
            kind = Kind.LINK
        elif entry.is_dir():
            kind = Kind.FOLDER
        else:
            kind = Kind.FILE if entry.is_file() else Kind.SPECIAL
        return _DiskNode(readable_name(entry.name), kind, path, self.follow_links)

    @contextmanager
    def _as_unreadable(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unreadable(f"{self.name} cannot be read ({error.strerror})") from error


def _open_safely(path: str, flags: int) -> int:
    return os.open(path, flags | _SAFE_OPEN_FLAGS)


def readable_name(name: str, encoding: str | None = None) -> str:
    """Return a file name as Unicode. Archives leave the bytes of old code pages in names."""
    raw = name.encode("utf-8", "surrogateescape")
    if raw.decode("utf-8", "replace") != name:
        name = raw.decode(encoding or encoding_of(raw, NAME_ENCODINGS), "replace")
    return unicodedata.normalize("NFC", name)
