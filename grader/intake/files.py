"""One student's files, as they were handed in, and what a file's name says about it."""

import os
import re
import stat
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from types import MappingProxyType
from typing import Self

from grader.intake.decoding import encoding_of
from grader.storage import unlimited

# Some systems refuse scripts, so people add `.txt`.
WORK_NAME = re.compile(r"\.(?:py(?:\.txt)?|ipynb(?:\.txt|\.json)?)\Z", re.I)
ARCHIVE_NAME = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)\Z", re.I)
OTHER_ARCHIVE_NAME = re.compile(r"\.(?:rar|7z|gz|bz2|xz|(?:tar\.)?zst)\Z", re.I)
# The comment of a zip that `gridwalk pack` made, and so its last bytes.
PACK_MARK = b"gridwalk pack, format 1"


class Unreadable(Exception):
    """One student's work cannot be read. The message says why."""


class Files(dict[str, bytes]):
    """Scripts and notebooks by relative path, oldest first."""

    # What only reading reveals, such as a damaged zip beside readable work.
    notes: tuple[str, ...] = ()
    # The paths of the files that are neither scripts nor notebooks.
    others: tuple[str, ...] = ()
    # Where the LMS tells: the number of the upload that each file came in, counted from the first.
    uploads: Mapping[str, int] = MappingProxyType({})


def split_ending(name: str) -> tuple[str, str]:
    """The stem and the ending, where `.py.txt` and `.tar.gz` are one ending."""
    ending = WORK_NAME.search(name) or ARCHIVE_NAME.search(name) or re.search(r"\.\w+\Z", name)
    return (name[: ending.start()], ending[0]) if ending else (name, "")


def some(names: Iterable[str], most: int = 5, joint: str = ", ") -> str:
    """The first few, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return joint.join(names[:most]) + more


NAME_ENCODINGS = ("utf_8", "cp437", "cp1252", "cp850", "cp866", "gb18030", "cp932", "cp949")

_RESULTS_MARKER = "gridwalk-results.json"
_LITTER = {"__macosx", "__pycache__", "desktop.ini", "icon\r", "thumbs.db"}
_PACKAGES = {"dist-packages", "node_modules", "site-packages"}
_ENVIRONMENT_NAMES = {"venv", "env", "virtualenv"}
_ENVIRONMENT_PARTS = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
# Should a file be swapped after it was listed, neither follow a link nor wait on a pipe.
_CAUTIOUS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()
    SPECIAL = auto()  # a pipe, socket or device
    ESCAPE = auto()  # an absolute path, or one with `..` in it


@dataclass(frozen=True, slots=True)
class Node(ABC):
    name: str
    kind: Kind

    @abstractmethod
    def entries(self) -> list["Node"]:
        """Everything directly in this folder."""

    @abstractmethod
    def size(self) -> int:
        """The size that the file claims to have."""

    @abstractmethod
    def modified(self) -> float:
        """Seconds since the epoch, good for ordering only."""

    @abstractmethod
    def read(self, limit: int) -> bytes:
        """At most the first `limit` bytes."""

    @property
    def is_folder(self) -> bool:
        return self.kind is Kind.FOLDER

    @property
    def label(self) -> str:
        return f"{self.name}/" if self.is_folder else self.name

    @property
    def is_litter(self) -> bool:
        """Hidden names cover `.git`, `.venv`, `.ipynb_checkpoints` and macOS's `._` files."""
        hidden = self.name.startswith(".") and not self.name.startswith("..")
        unwanted = hidden or self.name.lower() in _LITTER or self.name.lower() in _PACKAGES
        return unwanted and self.kind is not Kind.ESCAPE

    def renamed(self, name: str) -> Self:
        return replace(self, name=name)

    def children(self) -> list["Node"]:
        """The entries by name, without litter and installed packages."""
        entries = self.entries()
        names = {entry.name for entry in entries}
        if "conda-meta" in names:
            return []
        # Beginners do save their work in or beside an environment, so only its own parts go.
        if "pyvenv.cfg" in names or self.name.lower() in _ENVIRONMENT_NAMES:
            entries = [entry for entry in entries if entry.name.lower() not in _ENVIRONMENT_PARTS]
        return sorted((e for e in entries if not e.is_litter), key=lambda entry: entry.name)

    def peek(self) -> list["Node"]:
        """The children, if any can be listed. Trouble is reported when the hand-in is read."""
        try:
            return self.children() if self.is_folder else []
        except Unreadable:
            return []


def are_results(children: list[Node]) -> bool:
    """Whether these are the contents of a folder that `grade` wrote."""
    names = [child.name for child in children]
    return _RESULTS_MARKER in names and not any(map(WORK_NAME.search, names))


def disk_folder(folder: Path, *, follow_links: bool = False) -> Node:
    """The folder itself may be a link. With `follow_links`, so may the files in it."""
    path = folder.resolve()
    return _DiskNode(path.name, Kind.FOLDER, str(unlimited(path)), follow_links)


@dataclass(frozen=True, slots=True)
class _DiskNode(Node):
    path: str
    follow_links: bool

    def entries(self) -> list[Node]:
        with self._explained(), os.scandir(self.path) as found:
            return [self._child(entry) for entry in found]

    def size(self) -> int:
        with self._explained():
            return os.lstat(self.path).st_size

    def modified(self) -> float:
        # Whole seconds: the order in which one copy or checkout wrote its files means nothing.
        with self._explained():
            return os.lstat(self.path).st_mtime // 1

    def read(self, limit: int) -> bytes:
        with self._explained(), open(self.path, "rb", opener=_open_cautiously) as file:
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
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unreadable(f"{self.name} cannot be read ({error.strerror})") from error


def _open_cautiously(path: str, flags: int) -> int:
    return os.open(path, flags | _CAUTIOUS)


def readable_name(name: str, encoding: str | None = None) -> str:
    """Archives, and the tools that unpack them, leave the bytes of old code pages in names."""
    raw = name.encode("utf-8", "surrogateescape")
    if raw.decode("utf-8", "replace") != name:
        name = raw.decode(encoding or encoding_of(raw, NAME_ENCODINGS), "replace")
    return unicodedata.normalize("NFC", name)
