"""The ways in which the kit itself says no, and where it lays the blame."""

import importlib.util
import os
from collections.abc import Iterable


class UserError(Exception):
    """A wrong call or an unusable input. The message names the cause and the way out."""


class LessonError(UserError):
    """A slip in the code of an instructor's own lesson. The message names its place."""


class GraderError(Exception):
    """The grader's own fault, never the student's."""


def require_extra(extra: str, module: str, purpose: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UserError(
            f"{purpose} needs {module}, which is not installed. Install it with\n"
            f"    pip install {module}\n"
            f'or, in the folder that you installed gridwalk from, pip install ".[{extra}]"'
        )


def authors_place(frames: Iterable[tuple[str, int]]) -> str:
    """Return the last of these files and lines that is neither the kit's nor a library's."""
    import traceback

    ours = ("<", *(os.path.dirname(file) + os.sep for file in (__file__, traceback.__file__)))
    theirs = [
        f"{file}, line {line}"
        for file, line in frames
        if not file.startswith(ours) and f"-packages{os.sep}" not in file
    ]
    return theirs[-1] if theirs else ""


def defined_at(function: object) -> str:
    """Return the file and line of a function, if it is a lesson's own."""
    code = getattr(function, "__code__", None)
    return authors_place([(code.co_filename, code.co_firstlineno)]) if code else ""


def authors_error(error: BaseException, otherwise: str = "") -> str:
    """Describe an exception, with the line of the lesson's own code that it came from."""
    import traceback

    if isinstance(error, LessonError):
        return str(error)
    frames = traceback.walk_tb(error.__traceback__)
    place = authors_place((frame.f_code.co_filename, line) for frame, line in frames) or otherwise
    what = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    return f"{place}: {what}" if place else what
