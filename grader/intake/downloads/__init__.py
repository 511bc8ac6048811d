"""A class's download, zipped or unpacked, as one hand-in per student. Nothing is extracted."""

import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from grader.errors import UserError
from grader.intake.downloads.archives import DAMAGE, archive_root
from grader.intake.downloads.contents import read_uploads
from grader.intake.downloads.layouts import recognise
from grader.intake.downloads.model import Download, Handin, Unreadable
from grader.intake.downloads.tree import DiskNode, Kind, Node
from grader.intake.files import Files

__all__ = ["Download", "Files", "Handin", "Unreadable", "open_download", "read_folder"]


@contextmanager
def open_download(source: Path) -> Iterator[Download]:
    """The hand-ins in a zip or folder. They can be read until the block ends."""
    with ExitStack() as stack:
        root = _open_root(source, stack)
        try:
            download = recognise(root)
        except Unreadable as problem:
            raise UserError(f"{source}: {problem}") from problem
        if not download.handins:
            found = ", ".join(download.ignored[:5])
            contents = f"only {found}" if found else "nothing"
            raise UserError(f"{source} holds no submissions: found {contents}.")
        yield replace(download, handins=_sorted_and_distinct(download.handins))


def read_folder(folder: Path) -> Files:
    """One person's folder, under the same rules and limits as a hand-in."""
    return read_uploads([[_disk_root(folder)]])


def _disk_root(folder: Path) -> Node:
    # The caller named this folder, so it is the one link that is followed.
    path = folder.resolve()
    return DiskNode(path.name, Kind.FOLDER, str(path))


def _open_root(source: Path, stack: ExitStack) -> Node:
    try:
        if source.is_dir():
            return _disk_root(source)
        if not source.is_file():
            raise UserError(f"There is no folder or zip file at {source}.")
        return archive_root(stack.enter_context(zipfile.ZipFile(source)), source.stem)
    except DAMAGE as error:
        raise UserError(
            f"{source} cannot be read as a zip ({error}). "
            "Download it again, or unpack it and give the folder."
        ) from error


def _sorted_and_distinct(handins: list[Handin]) -> list[Handin]:
    given = {handin.student for handin in handins}
    uses: Counter[str] = Counter()
    distinct = []
    for handin in sorted(handins, key=lambda handin: (handin.student, handin.name)):
        student = handin.student
        uses[student] += 1
        if uses[student] > 1:
            while (numbered := f"{student} ({uses[student]})") in given:
                uses[student] += 1
            note = f"another student has the id {student} too"
            handin = replace(handin, student=numbered, notes=(*handin.notes, note))
        distinct.append(handin)
    return sorted(distinct, key=lambda handin: handin.student)
