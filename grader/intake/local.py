"""A student's own work, read from their own disk."""

from dataclasses import replace
from pathlib import Path

from grader.errors import UserError
from grader.intake.files import ARCHIVE_NAME, WORK_NAME, Files, some
from grader.intake.gathering import Gatherer
from grader.intake.module import MAX_NOTEBOOK_BYTES, Module
from grader.intake.parsing import Wanted, likely_work
from grader.intake.submission import SET_ASIDE, NoSubmission, Submission, read_files
from grader.intake.tree import disk_folder, readable_name

_EXERCISES = "exercises"


def read_path(path: Path, wanted: Wanted) -> Submission:
    """The work at `path`: a file, a notebook, an archive, a folder, or a folder's `exercises/`."""
    if not path.exists():
        advice = f" For that exercise alone, use --only {path}." if str(path) in wanted else ""
        raise UserError(f"There is no file or folder {path}.{advice}")
    if path.is_file() and not ARCHIVE_NAME.search(path.name):
        return read_files(_with_neighbours(path), wanted, only=path.name)
    files = _in_archive(path) if path.is_file() else read_sources(path)
    if {file.partition("/")[0] for file in likely_work(files, wanted)} == {_EXERCISES}:
        files = _below(_EXERCISES, files)
    notes = [f"{note}." for note in files.notes]
    try:
        work = read_files(files, wanted)
    except NoSubmission as error:
        raise NoSubmission(" ".join([str(error), *notes])) from None
    if path.is_dir():
        _refuse_several_people(path, work)
        if far := sorted({home.path for home in work.homes.values() if _is_further_down(home)}):
            notes.append(f"Work was taken from {some(far)}.")
    return replace(work, notes=tuple(dict.fromkeys([*notes, *work.notes])))


def read_sources(folder: Path) -> Files:
    """What `grade` would read of this folder. On one's own disk, a link to a file is followed.

    A pack is read only where nothing else is, or it would bring back what has been deleted since.
    """
    uploads = [[disk_folder(folder, follow_links=True)]]
    return Gatherer(with_packs=False).gather(uploads) or Gatherer().gather(uploads)


def work_folder(path: Path, wanted: Wanted) -> Path:
    """`path`, unless the work is not there and it has an `exercises/`."""
    here = any((path / file).exists() for file in wanted.values())
    there = any(WORK_NAME.search(file.name) for file in (path / _EXERCISES).glob("[!.]*"))
    return path / _EXERCISES if there and not here else path


def _with_neighbours(path: Path) -> Files:
    """The file, whatever it is called, and what it may import."""
    files = read_sources(path.parent)
    try:
        with path.open("rb") as file:
            files[path.name] = file.read(MAX_NOTEBOOK_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return files


def _in_archive(path: Path) -> Files:
    beside = disk_folder(path.parent, follow_links=True).peek()
    return Gatherer().gather([[node for node in beside if node.name == readable_name(path.name)]])


def _below(folder: str, files: Files) -> Files:
    prefix = f"{folder}/"
    inside = Files({p.removeprefix(prefix): files[p] for p in files if p.startswith(prefix)})
    inside.notes, inside.others = files.notes, files.others
    return inside


def _is_further_down(module: Module) -> bool:
    return module.path.rpartition("/")[0] not in ("", _EXERCISES)


def _refuse_several_people(path: Path, work: Submission) -> None:
    """Where the work lies further down, and other such folders hold the same exercise."""
    far = [m for m in work.modules if _is_further_down(m) and not SET_ASIDE.search(m.path.lower())]
    for name, home in work.homes.items():
        folders = {f"{m.path.rpartition('/')[0]}/" for m in far if name in m.attempted | m.stubs}
        if _is_further_down(home) and len(folders) > 1:
            raise UserError(
                f"{path.resolve()} holds work in several folders: {some(sorted(folders))}. "
                "Name the one to check. For a class, use `gridwalk grade`."
            )
