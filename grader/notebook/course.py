"""Put the assignment into an nbgrader course, overwriting nothing."""

import re
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UserError
from grader.notebook.cells import ASSIGNMENT
from grader.notebook.source import source_notebook, template
from grader.storage import write_atomically

_CONFIGURED = re.compile(r"^[^#\n]*grader\.notebook\.autograde", re.M)


@dataclass(frozen=True)
class Installed:
    notebook: Path
    config: Path
    written: tuple[Path, ...]
    notebook_differs: bool  # from the one that would be written now
    lines_to_add: str  # to a config that was there already


def install(course: Path) -> Installed:
    if course.exists() and not course.is_dir():
        raise UserError(f"{course} is a file. Name the course's folder.")
    notebook = course / "source" / ASSIGNMENT / f"{ASSIGNMENT}.ipynb"
    config = course / "nbgrader_config.py"
    settings = template("nbgrader_config.txt")
    texts = {notebook: source_notebook(), config: f"{_course_settings(course)}\n{settings}"}
    missing = tuple(path for path in texts if not path.exists() and not path.is_symlink())
    for path in missing:
        write_atomically(path, texts[path].encode())
    configured = _CONFIGURED.search(config.read_text("utf-8", "replace"))
    differs = notebook.read_bytes() != texts[notebook].encode()
    return Installed(notebook, config, missing, differs, "" if configured else settings)


def _course_settings(course: Path) -> str:
    # The exchange makes file names and patterns of the id.
    course_id = re.sub(r"[^\w.-]+", "-", course.resolve().name).strip("-.") or "course"
    return (
        "c = get_config()  # noqa: F821\n\n"
        f'c.CourseDirectory.course_id = "{course_id}"\n'
        '# c.Exchange.root = "/usr/local/share/nbgrader/exchange"  # where work is handed in\n'
    )
