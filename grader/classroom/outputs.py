"""The files that a run leaves for people. Only what gridwalk wrote is replaced or removed.

A ledger has the digest of each file, entered before it is written, so a crash disowns nothing.
"""

import hashlib
import io
import json
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from grader.intake.files import split_ending
from grader.storage import replacing, unlimited, write_atomically

_RESERVED = re.compile(r"(?i)(|con|con(in|out)\$|nul|aux|prn|(com|lpt)[\d¹²³]) *(\..*)?")
_FORBIDDEN = re.compile(r'[<>:"\\|?*\0-\x1f\x7f-\x9f\ud800-\udfff]|[. ]\Z')
_LONGEST_PATH = 150  # in bytes; Windows allows 260 characters with the folders above


def student_names(students: Iterable[str]) -> dict[str, str]:
    """What each student's page and work folder are called."""
    plain = {id: re.sub(r"[^\w@.-]+", "_", id).lstrip(".-")[:50] for id in students}
    uses = Counter(map(folded, plain.values()))

    def distinct(student: str, name: str) -> str:
        if uses[folded(name)] > 1 or _RESERVED.fullmatch(name) or name.endswith("."):
            return f"{name.replace('.', '_')}_{_tag(student)}"
        return name

    return {student: distinct(student, name) for student, name in plain.items()}


def file_names(paths: Collection[str]) -> dict[str, str]:
    """Where each of a student's files is kept. One that clashes gets a folder of its own."""
    safe = {path: "/".join(map(_safe_part, path.split("/"))) for path in paths}
    folders = {folded(p[: cut.start()]) for p in safe.values() for cut in re.finditer("/", p)}
    uses = Counter(map(folded, safe.values()))

    def distinct(path: str, name: str) -> str:
        clashes = uses[folded(name)] > 1 or folded(name) in folders
        if clashes or len(name.encode()) > _LONGEST_PATH:
            stem, ending = split_ending(name.rpartition("/")[2])
            return f"{_tag(path)}/{stem[:30]}{ending[:12]}"
        return name

    return {path: distinct(path, name) for path, name in safe.items()}


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _safe_part(part: str) -> str:
    part = _FORBIDDEN.sub("_", part)
    return f"_{part}" if _RESERVED.fullmatch(part) else part


def _tag(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()[:8]


_HEADER = '{"format": 1}\n'


class Outputs:
    def __init__(self, folder: Path) -> None:
        self.folder = unlimited(folder)
        self.set_aside: list[str] = []  # the new names of the user's files that were in the way
        self._ledger = self.folder / "private" / "written.jsonl"
        self.has_ledger = self._ledger.exists()
        self._written = set(self._entries())
        self._ours = {(folded(name), mark) for name, mark in self._written}
        self._current: dict[str, str] = {}

    def _entries(self) -> Iterator[tuple[str, str]]:
        for line in self._ledger.read_bytes().splitlines() if self.has_ledger else ():
            with suppress(msgspec.MsgspecError, ValueError):  # the header, or a line cut short
                name, mark = msgspec.json.decode(line, type=tuple[str, str])
                if not Path(name).anchor and ".." not in Path(name).parts:
                    yield name, mark

    def adopt(self, names: Iterable[str]) -> None:
        """Enter files as ours that were written before there was a ledger."""
        for name in names:
            self._enter(name, self._mark_of(name))

    def publish(self, name: str, data: bytes) -> Path:
        return self.publish_from(name, io.BytesIO(data))

    def publish_from(self, name: str, source: io.BufferedIOBase) -> Path:
        """Write a file, unless it is already as it should be."""
        source.seek(0)
        path, mark = self.folder / name, hashlib.file_digest(source, "sha256").hexdigest()
        self._current[name] = mark
        self._enter(name, mark)
        # The user may have linked a top folder elsewhere, but nothing below one is followed.
        for depth, parent in enumerate(Path(name).parents[-2::-1]):
            there = self.folder / parent
            if there.is_file() or (depth and there.is_symlink()):
                self._make_way(parent.as_posix())
        if self._mark_of(name) != mark:
            if path.is_symlink() or (path.exists() and not self._is_ours(name)):
                self._make_way(name)
            source.seek(0)
            with replacing(path) as file:
                shutil.copyfileobj(source, file)
        return path

    def remove_stale(self, spared: str) -> None:
        """Remove what only earlier runs wrote, except names that begin with `spared`."""
        current = {folded(name): self.folder / name for name in self._current}
        for name in {name for name, _ in self._written} - self._current.keys():
            path, twin = self.folder / name, current.get(folded(name))
            if not self._is_ours(name) or (twin and twin.exists() and twin.samefile(path)):
                continue
            if name.startswith(spared):
                self._current[name] = self._mark_of(name)
                continue
            path.unlink()
            with suppress(OSError):  # at the first folder that still holds something
                for parent in Path(name).parents[:-1]:
                    (self.folder / parent).rmdir()
        lines = (f"{json.dumps(entry)}\n" for entry in self._current.items())
        write_atomically(self._ledger, "".join([_HEADER, *lines]).encode())

    def _enter(self, name: str, mark: str) -> None:
        if (name, mark) not in self._written:
            self._ledger.parent.mkdir(mode=0o700, exist_ok=True)
            with self._ledger.open("a") as ledger:
                ledger.write(f"{'' if ledger.tell() else _HEADER}\n{json.dumps([name, mark])}")
            self._written.add((name, mark))
            self._ours.add((folded(name), mark))

    def _mark_of(self, name: str) -> str:
        path = self.folder / name
        if path.is_symlink() or not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _is_ours(self, name: str) -> bool:
        return (folded(name), self._mark_of(name)) in self._ours

    def _make_way(self, name: str) -> None:
        path = self.folder / name
        if self._is_ours(name):
            path.unlink()
            return
        names = (path.with_stem(f"{path.stem}.yours-{number}") for number in count(1))
        free = next(new for new in names if not new.exists() and not new.is_symlink())
        path.rename(free)
        self.set_aside.append(free.relative_to(self.folder).as_posix())


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
