"""Corrected files laid over a student's earlier ones. What they lack is kept."""

from pathlib import PurePosixPath

from grader.intake.files import Files, some
from grader.intake.submission import Wanted, stem_of


def overlay(earlier: Files, later: Files, wanted: Wanted) -> tuple[Files, str]:
    """The files to grade, and in words which of the earlier ones are among them."""
    usual = {stem_of(file)[0] for file in wanted.values()}

    def identity(path: str) -> tuple[str, bool]:
        """`hw/Maze (1).py` is `maze.py`, but `part_1.py` is not `part_2.py`."""
        stem, place = stem_of(path)[0], PurePosixPath(path.casefold())
        is_usual = stem in usual and ".ipynb" not in place.suffixes
        return stem if is_usual else place.name, "solutions" in place.parts

    replaced = set(map(identity, later))
    kept = {path: data for path, data in earlier.items() if identity(path) not in replaced}
    if not kept:
        return later, ""
    files = Files(kept | later)
    first = max(earlier.uploads.values(), default=0) + 1
    files.uploads = {path: earlier.uploads.get(path, 0) for path in kept} | {
        path: first + later.uploads.get(path, 0) for path in later
    }
    files.notes, files.others = (*earlier.notes, *later.notes), (*earlier.others, *later.others)
    return files, some(kept)
