"""Put the assignment into an nbgrader course, overwriting nothing that a person wrote."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat

from grader import config
from grader.config.recipe import Recipe
from grader.errors import UserError
from grader.notebook.cells import ASSIGNMENT
from grader.notebook.link import read_link, write_link
from grader.notebook.marking import checks_in
from grader.notebook.points import disagreements
from grader.notebook.source import source_notebook, template
from grader.spec.course import Course
from grader.storage import write_atomically

_CONFIGURED = re.compile(r"^[^#\n]*grader\.notebook\.autograde", re.M)
_STUDENTS_FOLDERS = ("source", "release", "submitted", "autograded", "feedback")


@dataclass(frozen=True)
class Installed:
    written: dict[Path, bool]  # each file, and whether it was written or kept
    notebook_differs: bool  # from the one that would be written now
    disagreements: tuple[str, ...]  # between such a notebook and the config
    lines_to_add: str  # to an nbgrader_config.py that was there already


def install(course: Course, root: Path, config_path: Path | None = None) -> Installed:
    """`config_path` is the file that the course came from, where autograding will find it."""
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file. Name the course's folder.")
    notebook = root / "source" / ASSIGNMENT / f"{ASSIGNMENT}.ipynb"
    settings, our_lines = root / "nbgrader_config.py", template("nbgrader_config.txt")
    link, text = read_link(root), source_notebook(course).encode()
    files: dict[Path, bytes] = {}
    if _absent(notebook) or _digest(notebook.read_bytes()) == link.notebook:
        files[notebook] = text
    if config_path:
        _refuse_what_would_ship(course, root, config_path)
        files |= {notebook.with_name(n): data for n, data in config.public_files(course).items()}
    if _absent(settings):
        files[settings] = f"{_course_settings(root)}\n{our_lines}".encode()

    written = {notebook: False, settings: False}
    for path, data in files.items():
        written[path] = _absent(path) or path.read_bytes() != data
        if written[path]:
            write_atomically(path, data)
    differs = notebook.read_bytes() != text
    write_link(root, config_path, link.notebook if differs else _digest(text))
    configured = _CONFIGURED.search(settings.read_text("utf-8", "replace"))
    at_odds = tuple(_disagreements(course, notebook)) if differs and config_path else ()
    return Installed(written, differs, at_odds, "" if configured else our_lines)


def _refuse_what_would_ship(course: Course, root: Path, config_path: Path) -> None:
    own = course.recipe.own if isinstance(course.recipe, Recipe) else ()
    for path in (config_path, *(Path(exercise.folder) for exercise in own)):
        for folder in (root / name for name in _STUDENTS_FOLDERS):
            if path.resolve().is_relative_to(folder.resolve()):
                raise UserError(
                    f"{path} lies in {folder}, whose files go to students or come from them. "
                    f"Move it out, for instance to {root}."
                )


def _disagreements(course: Course, notebook: Path) -> Iterator[str]:
    with suppress(ValueError, AttributeError):  # nbgrader will say what is wrong with the file
        yield from disagreements(course, checks_in(course, nbformat.read(notebook, 4)))


def _absent(path: Path) -> bool:
    return not path.exists() and not path.is_symlink()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _course_settings(root: Path) -> str:
    # The exchange makes file names and patterns of the id.
    course_id = re.sub(r"[^\w.-]+", "-", root.resolve().name).strip("-.") or "course"
    return (
        "c = get_config()  # noqa: F821\n\n"
        f'c.CourseDirectory.course_id = "{course_id}"\n'
        '# c.Exchange.root = "/usr/local/share/nbgrader/exchange"  # where work is handed in\n'
    )
