"""A student's own work, read from their own disk."""

from collections.abc import Iterable
from pathlib import Path

from grader.errors import UserError
from grader.intake.files import WORK_NAME, Files
from grader.intake.module import MAX_NOTEBOOK_BYTES
from grader.intake.submission import Submission, Wanted, read_files


def read_path(path: Path, wanted: Wanted) -> Submission:
    """The work at `path`: a file, a notebook, a folder, or a folder's `exercises/`."""
    if path.is_file():
        files = _read_bytes([*(f for f in _sources_in(path.parent) if f.suffix == ".py"), path])
        return read_files(files, wanted, only=path.name)
    if not path.is_dir():
        advice = f" For that exercise alone, use --only {path}." * (str(path) in wanted)
        raise UserError(f"There is no file or folder {path}.{advice}")
    return read_files(read_sources(work_folder(path, wanted)), wanted)


def read_sources(folder: Path) -> Files:
    return _read_bytes(_sources_in(folder))


def work_folder(path: Path, wanted: Wanted) -> Path:
    """`path`, unless the work is not there and it has an `exercises/`."""
    here = any((path / file).exists() for file in wanted.values())
    return path / "exercises" if not here and _sources_in(path / "exercises") else path


def _sources_in(folder: Path) -> list[Path]:
    return sorted(f for f in folder.glob("[!.]*") if WORK_NAME.search(f.name) and f.is_file())


def _read_bytes(paths: Iterable[Path]) -> Files:
    files = Files()
    for path in paths:
        try:
            with path.open("rb") as file:
                files[path.name] = file.read(MAX_NOTEBOOK_BYTES + 1)
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    return files
