"""The files that a student starts from."""

from pathlib import Path

from grader.course import materials
from grader.errors import UserError


def lay_out(folder: Path) -> dict[str, bool]:
    """Copy the stubs and lessons in. Tells, by name, which were written: none is overwritten."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    written = {}
    for source in materials.handouts():
        try:
            with (folder / source.name).open("xb") as file:
                written[source.name] = bool(file.write(source.read_bytes()))
        except FileExistsError:
            written[source.name] = False
    return written
