"""Put the assignment into an nbgrader course, overwriting nothing that a person wrote."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import nbformat

from grader import config
from grader.errors import UserError
from grader.notebook.cells import ASSIGNMENT
from grader.notebook.gradebook import checks_in
from grader.notebook.points import as_checked, disagreements
from grader.notebook.source import source_notebook, template
from grader.spec.course import Course
from grader.storage import write_atomically

NAME = "gridwalk-notebook.json"
FORMAT = 1


class Link(msgspec.Struct, frozen=True):
    format: int = FORMAT
    config: str = ""  # from the course's folder, or else absolute
    notebook: str = ""  # a digest of the notebook as it was written, to tell if it was edited

    def config_path(self, root: Path) -> Path | None:
        if self.config and not (root / self.config).is_file():
            raise UserError(
                f"The config of this course, {root / self.config}, is gone. Name its new place: "
                f"gridwalk notebook {root} --config FILE"
            )
        return root / self.config if self.config else None


def read_link(root: Path) -> Link:
    """Read where the course's config is. The file is kept outside all that students get."""
    path = root / NAME
    try:
        link = msgspec.json.decode(path.read_bytes(), type=Link)
    except (FileNotFoundError, NotADirectoryError):
        return Link()
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Delete it, and run `gridwalk notebook` again."
        ) from None
    if link.format > FORMAT:
        raise UserError(f"{path} was written by a newer gridwalk. Upgrade this one.")
    return link


def write_link(root: Path, config: Path | None, notebook: str) -> None:
    place = ""
    if config:
        config, inside = config.parent.resolve() / config.name, root.resolve()
        place = (config.relative_to(inside) if config.is_relative_to(inside) else config).as_posix()
    write_atomically(root / NAME, msgspec.json.encode(Link(FORMAT, place, notebook)) + b"\n")


_OUR_SETTING = re.compile(r'^#.*\nc\.\w+\.\w+ = "(grader\.notebook\.\w+).*\n', re.M)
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
    ours = _absent(notebook) or _digest(notebook.read_bytes()) == link.notebook
    files = {notebook: text} if ours else {}
    edited_checks = None if ours or not config_path else _checks_in(course, notebook)
    if config_path:
        _refuse_what_would_ship(course, root, config_path)
        public = config.public_files(_following(course, edited_checks))
        files |= {notebook.with_name(name): data for name, data in public.items()}
    if _absent(settings):
        files[settings] = f"{_course_settings(root)}\n{our_lines}".encode()

    written = {notebook: False, settings: False}
    for path, data in files.items():
        written[path] = _absent(path) or path.read_bytes() != data
        if written[path]:
            write_atomically(path, data)
    differs = notebook.read_bytes() != text
    write_link(root, config_path, link.notebook if differs else _digest(text))
    lacking = _lacking(our_lines, settings.read_text("utf-8", "replace"))
    at_odds = tuple(disagreements(course, edited_checks)) if edited_checks else ()
    return Installed(written, differs, at_odds, lacking)


def _lacking(ours: str, theirs: str) -> str:
    """Return each of our settings that is not in force, with the comment that explains it."""
    in_force = re.sub("#.*", "", theirs)
    return "".join(found[0] for found in _OUR_SETTING.finditer(ours) if found[1] not in in_force)


def _refuse_what_would_ship(course: Course, root: Path, config_path: Path) -> None:
    for path in (config_path, *(Path(own.folder) for own in course.settings.folders)):
        for folder in (root / name for name in _STUDENTS_FOLDERS):
            if path.resolve().is_relative_to(folder.resolve()):
                raise UserError(
                    f"{path} lies in {folder}, whose files go to students or come from them. "
                    f"Move it out, for instance to {root}."
                )


def _checks_in(course: Course, notebook: Path) -> dict[str, float] | None:
    try:
        return checks_in(course, nbformat.read(notebook, 4))
    except (ValueError, AttributeError, nbformat.ValidationError):
        return None  # nbgrader will say what is wrong with the file


def _following(course: Course, checks: dict[str, float] | None) -> Course:
    """Return the course with an edited notebook's points, since nbgrader refuses higher scores."""
    if not checks:
        return course
    points = as_checked(course, checks).points
    left_out = [id for id in course.exercises if id not in points]
    return course.build(replace(course.settings, points=dict(points), leave_out=left_out))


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
