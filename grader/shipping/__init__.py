"""Choose the files that leave an installation: for a work folder, a handout or Gradescope."""

import ast
import importlib.metadata
import io
import json
import re
import secrets
import zipfile
from collections.abc import Mapping
from pathlib import Path

from grader import __version__, config
from grader.config import builtin
from grader.config.courses import default_course
from grader.engine.answer_key import draw_key
from grader.errors import UserError
from grader.feedback.lesson import answers_last
from grader.intake.module import is_stub
from grader.spec.course import Course
from grader.storage import write_atomically

_NEVER_COPIED = {"__pycache__", "_solutions", "_exercises", config.INSTALLED.parent.name}
_NEVER_COPIED |= {"node_modules", "biome.json", "tsconfig.json"}  # for linting the site's script
_NEVER_COPIED |= {"new-course", "author.py", "audit.py"}  # for a lesson's author
_QUOTES_THE_SOLUTIONS = "sample-class.toml"
_FOR_INSTRUCTORS = ("/making/", "/making.py")  # a lesson's code that holds working searches


def work_files(course: Course) -> dict[str, bytes]:
    """What a student starts from."""
    lessons = {name: answers_last(text) for name, text in course.lesson_texts.items()}
    texts = {**lessons, **course.stubs}
    files = {name: text.encode() for name, text in texts.items()}
    files["test_exercises.py"] = (builtin.STUBS / "test_exercises.py").read_bytes()
    return files | _public_config(course)


def handout_kit(course: Course) -> dict[str, bytes]:
    """The package without solutions. It obeys the config wherever it is installed."""
    home = config.INSTALLED.parent.relative_to(builtin.PACKAGE.parent).as_posix()
    files = {
        name: data
        for name, data in _package().items()
        if not any(part in name for part in _FOR_INSTRUCTORS)
    }
    files["grader/_docs/students.md"] = builtin.GUIDE.read_bytes()
    return files | {f"{home}/{name}": data for name, data in _public_config(course).items()}


def gradescope_kit(course: Course) -> dict[str, bytes]:
    ours = default_course().solutions
    solutions = {f"grader/_solutions/{name}": text.encode() for name, text in ours.items()}
    return _package() | solutions | config.private_files(course, "config.toml")


def refuse_filled_stubs() -> None:
    """In a checkout, it is easy to try an exercise in the very file that is handed out."""
    course = default_course()
    for file, text in course.stubs.items():
        path = builtin.STUBS / file
        try:
            functions = [n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)]
        except SyntaxError as error:
            raise UserError(
                f"{path}, line {error.lineno} is not Python. Restore it before handing it out."
            ) from None
        wanted = {id for id, home in course.files.items() if home == file}
        filled = {node.name for node in functions if not is_stub(node)}
        if changed := filled | (wanted - {node.name for node in functions}):
            raise UserError(
                f"{path} is not a stub any more: {', '.join(sorted(changed))} has been "
                "filled in or changed. Restore it before handing it out."
            )


def _public_config(course: Course) -> dict[str, bytes]:
    return {} if course is default_course() else config.public_files(course)


def _package() -> dict[str, bytes]:
    files = {
        f"grader/_exercises/{path.name}": path.read_bytes() for path in builtin.STUBS.glob("*.*")
    }
    for path in sorted(builtin.PACKAGE.rglob("*")):
        parts = path.relative_to(builtin.PACKAGE).parts
        skipped = any(part in _NEVER_COPIED or part.startswith(".") for part in parts)
        if path.is_file() and not skipped and path.name != _QUOTES_THE_SOLUTIONS:
            files["/".join(("grader", *parts))] = path.read_bytes()
    return files


_TEMPLATES = Path(__file__).parent / "templates"
ONLY_FOR_A_CLASS = ("componentize-py", "dateparser", "tzdata", "wasmtime")
_UNUSED_BY_STUDENTS = (*ONLY_FOR_A_CLASS, "hypothesis")


def build_release(
    folder: Path, course: Course, work: Mapping[str, bytes], kit: Mapping[str, bytes]
) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Name a new folder, so that nothing else ships.")
    wanted = requirements(without=_UNUSED_BY_STUDENTS)
    project = template("release-pyproject.toml").format(
        version=__version__,
        dependencies=json.dumps(wanted, indent=4),
        plot=json.dumps(requirements("plot")),
    )
    to_hand_in = dict.fromkeys(course.files[id] for id in course.points)
    readme = template("release-readme.md").format(
        files=" and ".join(f"`exercises/{file}`" for file in to_hand_in)
    )
    files = {
        **kit,
        **{f"exercises/{name}": data for name, data in work.items()},
        "pyproject.toml": project.encode(),
        "README.md": readme.encode(),
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def requirements(extra: str | None = None, without: tuple[str, ...] = ()) -> list[str]:
    """The kit's own, as installed: those of a plain install, or those that an extra adds."""
    found = []
    for line in importlib.metadata.requires("gridwalk") or ():
        marker = re.search(r"; *extra == .(\w+).", line)
        if (marker[1] if marker else None) == extra and not line.startswith(without):
            found.append(line[: marker.start()] if marker else line)
    return found


def template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


_SCRIPTS = ("setup.sh", "run_autograder")


def build_autograder(path: Path, course: Course, kit: Mapping[str, bytes]) -> None:
    """The zip holds the solutions and private cases: it is for Gradescope, not for students."""
    if path.exists():
        raise UserError(f"{path} is there already, with its own private cases. Move it first.")
    files = {
        **{name: template(name).encode() for name in _SCRIPTS},
        "requirements.txt": "\n".join([*requirements(without=ONLY_FOR_A_CLASS), ""]).encode(),
        "key.json": draw_key(course, secrets.randbits(63)).encode(),
        **kit,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count wherever the zip is made
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_atomically(path, packed.getvalue(), private=True)
