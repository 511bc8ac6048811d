"""The ways in which the kit itself says no, and where it lays the blame."""

import importlib.util
import os
from collections.abc import Iterable


class UserError(Exception):
    """A wrong call or an unusable input. The message names the cause and the way out."""


class LessonError(UserError):
    """A slip in the code of an instructor's own lesson."""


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
    import sysconfig

    folders = (os.path.dirname(__file__), *map(sysconfig.get_path, ("stdlib", "purelib")))
    others = ("<", *(folder + os.sep for folder in folders))
    theirs = [f"{file}, line {line}" for file, line in frames if not file.startswith(others)]
    return theirs[-1] if theirs else ""


def authors_error(error: BaseException, otherwise: str = "") -> str:
    """Describe an exception, with the line of the lesson's own code that it came from."""
    import traceback

    frames = traceback.walk_tb(error.__traceback__)
    place = authors_place((frame.f_code.co_filename, line) for frame, line in frames) or otherwise
    what = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    return f"{place}: {what}" if place else what
