"""Reads one student's scripts and notebooks, within the limits."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.intake.decoding import decode
from grader.intake.downloads import limits
from grader.intake.downloads.archives import DAMAGE, archive_root
from grader.intake.downloads.model import Unreadable
from grader.intake.downloads.names import is_litter, is_other_archive, is_work, is_zip, split_ending
from grader.intake.downloads.tree import Kind, Node
from grader.intake.files import Files

# What was handed in at one time. A folder among these nodes stands for its contents.
Upload = Sequence[Node]

_DEFINES_FUNCTION = re.compile(r"^def \w+\(", re.MULTILINE)
_REFUSALS = {
    Kind.LINK: "is a symbolic link, and links are not followed",
    Kind.SPECIAL: "is a pipe or device, not a file",
    Kind.ESCAPE: "is a path that climbs out of the submission",
}


class _Refused(Unreadable):
    """Ends the whole hand-in, whereas damage costs only the zip that it is in."""


class _Found(NamedTuple):
    modified: float
    path: str
    data: bytes


def read_uploads(uploads: Sequence[Upload], *, later_replaces: bool = False) -> Files:
    """The work in `uploads`, which go from oldest to newest.

    With `later_replaces`, a file hides its namesakes in earlier uploads, in whatever folder or zip.
    """
    reader = Reader()
    files = Files()
    came_in = {}
    for number, upload in enumerate(uploads):
        found = [file for node in upload for file in reader.read(node)]
        if later_replaces:
            newer = {_identity(file.path) for file in found}
            files = Files({p: data for p, data in files.items() if _identity(p) not in newer})
        # By stem, so that `maze.py` comes before `maze (1).py` when their times are the same.
        for file in sorted(found, key=lambda file: (file.modified, split_ending(file.path))):
            files.pop(file.path, None)
            files[file.path], came_in[file.path] = file.data, number
    if not files:
        raise Unreadable("; ".join(reader.problems[:3]) or _only(reader.others))
    read = "".join(files).lower()
    unread = [
        f"{path} was not read: only scripts and notebooks are"
        for path in reader.others
        if any(
            word in path.lower().split("/")[-1] and word not in read for word in ("maze", "knight")
        )
    ]
    files.notes, files.uploads = (*reader.problems[:3], *unread[:2]), came_in
    return files


def _identity(path: str) -> tuple[str, bool]:
    *folders, name = PurePosixPath(path.casefold()).parts
    return name, "solutions" in folders


def _only(others: list[str]) -> str:
    if not others:
        return "no files were handed in"
    more = f" and {len(others) - 5} more" if len(others) > 5 else ""
    return f"no .py file or notebook was handed in, only {', '.join(others[:5])}{more}"


class Reader:
    """Walks one student's files and keeps the account of what they have cost."""

    def __init__(self) -> None:
        self.others: list[str] = []
        self.problems: list[str] = []
        self._entries = self._work_bytes = self._archive_bytes = self._archive_entries = 0

    def read(self, node: Node) -> list[_Found]:
        if node.is_folder and node.name != "..":
            return self._read_folder(node, "", zips=0)
        if node.kind is not Kind.ESCAPE and is_litter(node.name):
            return []
        return self._visit(node, node.name, zips=0)

    def open_zip(self, node: Node) -> Node:
        self._archive_bytes += node.size()
        _check_size(node.name, self._archive_bytes, limits.ARCHIVE_BYTES, "zips")
        data = node.read(node.size() + 1)
        # Counted before zipfile builds its index; the count in the header could be a lie.
        self._archive_entries += data.count(b"PK\x01\x02")
        if self._archive_entries > limits.ARCHIVE_ENTRIES:
            raise _Refused(f"{node.name} is past the limit of {limits.ARCHIVE_ENTRIES:,} entries")
        try:
            return archive_root(zipfile.ZipFile(io.BytesIO(data)), split_ending(node.name)[0])
        except DAMAGE as error:
            raise Unreadable("it is damaged or not a zip") from error

    def _read_folder(self, folder: Node, prefix: str, zips: int) -> list[_Found]:
        if prefix.count("/") > limits.FOLDER_DEPTH:
            raise _Refused(f"folders are nested past the limit of {limits.FOLDER_DEPTH} levels")
        children = folder.children()
        self._entries += len(children)
        if self._entries > limits.ENTRIES:
            raise _Refused(f"the submission is past the limit of {limits.ENTRIES:,} files")
        return [file for node in children for file in self._visit(node, prefix + node.name, zips)]

    def _visit(self, node: Node, path: str, zips: int) -> list[_Found]:
        kind = Kind.ESCAPE if node.name == ".." else node.kind
        if kind in _REFUSALS:
            raise _Refused(f"{path} {_REFUSALS[kind]}")
        if node.is_folder:
            return self._read_folder(node, f"{path}/", zips)
        if is_work(node.name) or _is_code_saved_as_text(node):
            self._work_bytes += node.size()
            _check_size(path, self._work_bytes, limits.WORK_BYTES, "scripts and notebooks")
            return [_Found(node.modified(), path, node.read(node.size() + 1))]
        if is_zip(node.name):
            return self._read_zip(node, path, zips + 1)
        if is_other_archive(node.name):
            self.problems.append(f"{path} was not opened: of archives, only .zip can be read")
        self.others.append(path)
        return []

    def _read_zip(self, node: Node, path: str, zips: int) -> list[_Found]:
        if zips > limits.ZIP_DEPTH:
            raise _Refused(f"{path} is nested past the limit of {limits.ZIP_DEPTH} zips")
        try:
            root = self.open_zip(node)
            if not root.children():
                self.others.append(f"{path} (empty)")
            return self._read_folder(root, f"{path}/", zips)
        except _Refused:
            raise
        except Unreadable as problem:
            self.problems.append(f"{path} could not be opened: {problem}")
            return []


def _is_code_saved_as_text(node: Node) -> bool:
    try:
        small = node.name.lower().endswith(".txt") and node.size() <= limits.TEXT_BYTES
        return small and _DEFINES_FUNCTION.search(decode(node.read(limits.TEXT_BYTES))) is not None
    except Unreadable:  # it is probably not the work, so its damage must not cost the work
        return False


def _check_size(path: str, used: int, limit: int, what: str) -> None:
    if used > limit:
        raise _Refused(f"{path} is too large: the limit is {limit // limits.MEGABYTE} MB of {what}")
