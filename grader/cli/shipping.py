"""The files that leave an installation: a work folder's, a handout's and Gradescope's."""

import ast

from grader import config
from grader.config import builtin
from grader.config.courses import default_course
from grader.errors import UserError
from grader.feedback.lesson import answers_last
from grader.intake.module import is_stub
from grader.spec.course import Course

_NEVER_COPIED = {"__pycache__", "_solutions", "_exercises", config.INSTALLED.parent.name}
_NEVER_COPIED |= {"node_modules", "biome.json", "tsconfig.json"}  # for linting the site's script
_QUOTES_THE_SOLUTIONS = "sample-class.toml"
_FOR_INSTRUCTORS = ("grader/course/making/",)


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
        name: data for name, data in _package().items() if not name.startswith(_FOR_INSTRUCTORS)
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
