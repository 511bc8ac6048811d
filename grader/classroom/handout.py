"""The files that a student starts from."""

from collections.abc import Mapping
from pathlib import Path

from grader.errors import UserError


def lay_out(folder: Path, files: Mapping[str, bytes]) -> dict[str, bool]:
    """Tells, by name, which were written: none is overwritten."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for name, data in files.items():
        written[name] = True
        try:
            with (folder / name).open("xb") as file:
                file.write(data)
        except FileExistsError:
            written[name] = False
    return written
