"""One lazy view of files and folders, whether they lie on disk or in a zip."""

import os
import stat
import unicodedata
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

from grader.intake.downloads.codepages import guess_encoding
from grader.intake.downloads.model import Unreadable
from grader.intake.downloads.names import RESULTS_MARKER, is_litter, is_work

_ENVIRONMENT_NAMES = frozenset({"venv", "env", "virtualenv"})
_ENVIRONMENT_PARTS = frozenset({"bin", "etc", "include", "lib", "lib64", "scripts", "share"})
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
        kept = (e for e in entries if e.kind is Kind.ESCAPE or not is_litter(e.name))
        return sorted(kept, key=lambda entry: entry.name)

    def peek(self) -> list["Node"]:
        """The children, if any can be listed. Trouble is reported when the hand-in is read."""
        try:
            return self.children() if self.is_folder else []
        except Unreadable:
            return []

    def is_results_folder(self) -> bool:
        names = [child.name for child in self.peek()]
        return RESULTS_MARKER in names and not any(map(is_work, names))


@dataclass(frozen=True, slots=True)
class DiskNode(Node):
    path: str

    def entries(self) -> list[Node]:
        try:
            with os.scandir(self.path) as found:
                return [DiskNode(_readable(e.name), _kind(e), e.path) for e in found]
        except OSError as error:
            raise self._failure(error) from error

    def size(self) -> int:
        return self._status().st_size

    def modified(self) -> float:
        # Whole seconds: the order in which one copy or checkout wrote its files means nothing.
        return self._status().st_mtime // 1

    def read(self, limit: int) -> bytes:
        try:
            with open(self.path, "rb", opener=lambda p, how: os.open(p, how | _CAUTIOUS)) as file:
                regular = stat.S_ISREG(os.fstat(file.fileno()).st_mode)
                return file.read(limit) if regular else b""
        except OSError as error:
            raise self._failure(error) from error

    def _status(self) -> os.stat_result:
        try:
            return os.lstat(self.path)
        except OSError as error:
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> Unreadable:
        return Unreadable(f"{self.name} cannot be read ({error.strerror})")


def name_encoding(raw_names: bytes) -> str:
    return guess_encoding(raw_names, western=("cp437", "cp1252", "cp850"), others=("cp866",))


def _readable(name: str) -> str:
    # An unzip tool may have left the bytes of an old code page in the name.
    raw = name.encode("utf-8", "surrogateescape")
    return unicodedata.normalize("NFC", raw.decode(name_encoding(raw), "replace"))


def _kind(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink():
        return Kind.LINK
    if entry.is_dir(follow_symlinks=False):
        return Kind.FOLDER
    return Kind.FILE if entry.is_file(follow_symlinks=False) else Kind.SPECIAL
