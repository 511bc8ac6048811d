"""Collect one student's code and other files from folders and archives, within the limits."""

import io
import re
from collections import defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.intake.decoding import ascii_view
from grader.intake.files import (
    ANSWERS_NAME,
    ARCHIVE_NAME,
    OTHER_ARCHIVE_NAME,
    PACK_MARK,
    WORK_NAME,
    Assignment,
    Files,
    Kind,
    Node,
    Unreadable,
    are_results,
    disk_folder,
    some,
    split_ending,
)
from grader.intake.module import MAX_NOTEBOOK_BYTES
from grader.model import limits

# An upload is what was handed in at one time. A folder in it stands for its contents.
Upload = Sequence[Node]

_DEFINES_FUNCTION = re.compile(rb"^[^ -~\t]*def \w+\(", re.MULTILINE)
_HANDED_OUT = re.compile(
    r"(?:^|/)(?:lesson-\d+\.md|gridwalk\.toml|gridwalk-\w+\.json|gridwalk\.egg-info/.*)\Z"
)
_KIT_MARK = "grader/__init__.py"
_IN_THE_KIT = ("grader/", "build/lib/grader/", "docs/students.md", "README.md", "pyproject.toml")
_NOT_A_FILE = {
    Kind.LINK: "is a symbolic link, and links are not followed",
    Kind.SPECIAL: "is a pipe or device, not a file",
    Kind.ESCAPE: "is a path that climbs out of the submission",
}


class _Place(NamedTuple):
    """A node, and where it was found among the student's uploads."""

    node: Node
    path: str
    upload: int
    archives: int = 0  # how many archives it is nested in
    packed: bool = False  # whether `gridwalk pack` made the innermost one
    packed_for: Assignment | None = None


def read_folder(folder: Path) -> Files:
    """Read one person's folder as their hand-in."""
    return read_handin([[disk_folder(folder)]])


def read_sources(folder: Path) -> Files:
    """Return what `grade` would read of one's own folder, following links to files.

    A zip made by `gridwalk pack` is read only if there is nothing else, or it would bring back code
    that has since been deleted.
    """
    uploads = [[disk_folder(folder, follow_links=True)]]
    return Collector(with_packs=False).collect(uploads) or Collector().collect(uploads)


def read_handin(uploads: Sequence[Upload], *, later_replaces: bool = False) -> Files:
    """Return the work. Raise Unreadable if there is none, or a part of it is not a real file."""
    collector = Collector(with_attachments=True)
    files = collector.collect(uploads, later_replaces=later_replaces)
    if collector.refusals:
        raise Unreadable(collector.refusals[0])
    if files:
        return files
    if files.notes:
        raise Unreadable("; ".join(files.notes), files)
    if files.others:
        only = some(files.others)
        raise Unreadable(f"no .py file or notebook was handed in, only {only}", files)
    raise Unreadable("no files were handed in")


class Collector:
    """Walks one student's files, shallowest first, and counts them against the limits."""

    def __init__(self, with_packs: bool = True, with_attachments: bool = False) -> None:
        """Without `with_attachments`, written answers are the only other files that are read."""
        self._with_packs, self._with_attachments = with_packs, with_attachments
        self._attached: list[tuple[int, float, _Place]] = []
        self.refusals: list[str] = []
        self._waiting: deque[_Place] = deque()
        self._found: list[tuple[int, float, _Place]] = []  # with the size and the time
        self._others: list[str] = []
        self._problems: list[str] = []
        self._past_limit: defaultdict[str, list[str]] = defaultdict(list)
        self._entries = self._archive_bytes = self._archive_entries = 0

    def collect(self, uploads: Sequence[Upload], *, later_replaces: bool = False) -> Files:
        """Return the work in `uploads`, which go from oldest to newest. Anything skipped is noted.

        With `later_replaces`, a file hides those of the same name in earlier uploads, in any
        folder.
        """
        for number, upload in enumerate(uploads):
            for node in upload:
                if node.name == "..":  # an LMS's prefix was removed, and this remains
                    node = replace(node, kind=Kind.ESCAPE)
                if node.is_folder or not node.is_litter:
                    self._waiting.append(_Place(node, "" if node.is_folder else node.name, number))
        while self._waiting:
            place = self._waiting.popleft()
            try:
                self._visit(place)
            except Unreadable as problem:
                self._problems.append(f"{place.path or place.node.name} was left out: {problem}")
        contents = self._read_found()
        places = _current([f for f in self._found if id(f[2]) in contents], later_replaces)
        files = Files()
        for place in places:
            files.pop(place.path, None)
            files[place.path] = contents[id(place)]
        files.uploads = {place.path: place.upload for place in places}
        files.packed_for = tuple(dict.fromkeys(p.packed_for for p in places if p.packed_for))
        files.others, files.notes = tuple(self._others), self._notes()
        self._attach(files, _current(self._attached, later_replaces))
        return files

    def _attach(self, files: Files, places: list[_Place]) -> None:
        """Read the other files. Answers and small files go first, so data cannot crowd them out."""
        kits = [path.removesuffix(_KIT_MARK) for path in files if path.endswith(_KIT_MARK)]
        handed_out = tuple(kit + part for kit in kits for part in _IN_THE_KIT)
        sizes = {id(place): size for size, _, place in self._attached}
        own = {
            place.path: place
            for place in places
            if not place.path.startswith(handed_out) and not _HANDED_OUT.search(place.path)
        }
        contents: dict[str, bytes] = {}
        room = limits.ATTACHMENT_BYTES
        for path in sorted(own, key=lambda p: (not ANSWERS_NAME.search(p), sizes[id(own[p])])):
            size = sizes[id(own[path])]
            if size <= room and len(contents) < limits.ATTACHMENTS:
                room -= size
                with suppress(Unreadable):  # its damage must not cost the work
                    contents[path] = own[path].node.read(size)
        files.attachments = {path: contents[path] for path in own if path in contents}
        files.unkept = tuple(path for path in own if path not in contents)

    def open(self, node: Node) -> Node:
        """Read a zip or tar into memory, and return its top folder."""
        from grader.intake.archives import open_archive  # most checks meet no archive

        if self._archive_bytes + node.size() > limits.ARCHIVE_BYTES:
            raise Unreadable(f"it is past the limit of {limits.ARCHIVE_BYTES >> 20} MB of archives")
        self._archive_bytes += node.size()
        data, scratch = node.read(node.size() + 1), io.BytesIO()
        # Count the entries before zipfile indexes them, as the header's count could be false.
        self._archive_entries += data.count(b"PK\x01\x02")
        if self._archive_entries > limits.ARCHIVE_ENTRIES:
            raise Unreadable(f"it is past the limit of {limits.ARCHIVE_ENTRIES:,} entries")
        name, room = split_ending(node.name)[0], limits.ARCHIVE_BYTES - self._archive_bytes
        try:
            return open_archive(name, io.BytesIO(data), scratch, room, limits.ARCHIVE_ENTRIES)
        finally:
            self._archive_bytes += scratch.seek(0, io.SEEK_END)

    def _visit(self, place: _Place) -> None:
        node, path = place.node, place.path
        if node.kind in _NOT_A_FILE:
            self._problems.append(f"{path} {_NOT_A_FILE[node.kind]}")
            if node.kind is Kind.ESCAPE or WORK_NAME.search(path) or ARCHIVE_NAME.search(path):
                self.refusals.append(self._problems[-1])
        elif node.is_folder:
            self._enter(place)
        elif WORK_NAME.search(node.name) or _is_code_saved_as_text(node):
            self._found.append((node.size(), node.modified(), place))
        elif not ARCHIVE_NAME.search(node.name):
            self._others.append(path)
            if self._with_attachments or ANSWERS_NAME.search(node.name):
                self._attached.append((node.size(), node.modified(), place))
            if OTHER_ARCHIVE_NAME.search(node.name):
                self._problems.append(f"{path} was not opened: only zip and tar archives are")
        elif place.archives == limits.ARCHIVE_DEPTH:
            self._past_limit[f"{limits.ARCHIVE_DEPTH} archives within archives"].append(path)
        else:
            top = self.open(node)
            if not top.children():
                self._others.append(f"{path} (empty)")
            data = node.read(node.size())
            packed = data.endswith(PACK_MARK)
            made_for = Assignment.of_pack(data) if packed else None
            if self._with_packs or not packed:
                self._enter(_Place(top, path, place.upload, place.archives + 1, packed, made_for))

    def _enter(self, place: _Place) -> None:
        prefix = f"{place.path}/" if place.path else ""
        if prefix.count("/") > limits.FOLDER_DEPTH:
            self._past_limit[f"{limits.FOLDER_DEPTH} levels of folders"].append(prefix)
            return
        children = place.node.children()
        # The top folder is always read, so that a crowd of data files cannot hide the work.
        if prefix and self._entries + len(children) > limits.ENTRIES:
            self._past_limit[f"{limits.ENTRIES:,} files"].append(prefix)
        elif not are_results(children):
            self._entries += len(children)
            self._waiting += (place._replace(node=n, path=prefix + n.name) for n in children)

    def _read_found(self) -> dict[int, bytes]:
        """Return the contents by `id(place)`. Small files go first, so data cannot hide work."""
        contents, room = {}, limits.WORK_BYTES
        for size, _, place in sorted(self._found, key=lambda found: found[0]):
            # One byte too many is enough for the file to be refused as too large.
            size = min(size, MAX_NOTEBOOK_BYTES) + 1
            if size > room:
                limit = f"{limits.WORK_BYTES >> 20} MB of scripts and notebooks"
                self._past_limit[limit].append(place.path)
                continue
            room -= size
            try:
                contents[id(place)] = place.node.read(size)
            except Unreadable as problem:
                self._problems.append(f"{place.path} was left out: {problem}")
                if not place.archives:
                    self.refusals.append(str(problem))
        return contents

    def _notes(self) -> tuple[str, ...]:
        notes = [
            f"{some(paths, 3)} could not be read within the limit of {limit}"
            for limit, paths in self._past_limit.items()
        ]
        return (*notes, some(self._problems, 3, "; ")) if self._problems else tuple(notes)


def _current(found: list[tuple[int, float, _Place]], later_replaces: bool) -> list[_Place]:
    """Return the files that no later one replaces, oldest first."""
    # Ties go by stem, so that `a.py` comes before `a (1).py` when their times are the same.
    found = sorted(found, key=lambda one: (one[2].upload, one[1], split_ending(one[2].path)))
    places = _without_stale_packed_files([place for _, _, place in found])
    if not later_replaces:
        return places
    latest = {_namesake_key(place.path): place.upload for place in places}
    return [place for place in places if place.upload == latest[_namesake_key(place.path)]]


def _without_stale_packed_files(places: list[_Place]) -> list[_Place]:
    """Drop a packed file if a loose one of that name is as new: the pack was made from it."""
    loose = {_namesake_key(place.path): place.upload for place in places if not place.packed}
    return [p for p in places if not p.packed or loose.get(_namesake_key(p.path), -1) < p.upload]


def _namesake_key(path: str) -> tuple[str, bool]:
    *folders, name = PurePosixPath(path.casefold()).parts
    return name, "solutions" in folders


def _is_code_saved_as_text(node: Node) -> bool:
    with suppress(Unreadable):  # it is probably not the work, so its damage must not cost the work
        if node.name.lower().endswith(".txt") and node.size() <= limits.TEXT_BYTES:
            return _DEFINES_FUNCTION.search(ascii_view(node.read(limits.TEXT_BYTES))) is not None
    return False
