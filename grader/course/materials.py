"""Where the stubs, the lessons and the solutions are: in a wheel, or in a checkout."""

import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

PACKAGE = Path(__file__).parents[1]
_INSTALLED = (PACKAGE / "_exercises").is_dir()

STUBS = PACKAGE / "_exercises" if _INSTALLED else PACKAGE.parent / "exercises"
SOLUTIONS = PACKAGE / "_solutions" if _INSTALLED else PACKAGE.parent / "solutions"

Reference = SimpleNamespace


def has_reference() -> bool:
    """False in the student release."""
    return SOLUTIONS.is_dir()


@cache
def reference() -> Reference:
    """Every function of the solutions, run in the grader's own process."""
    names: dict[str, object] = {}
    for file in sorted(SOLUTIONS.glob("*.py")):
        names |= runpy.run_path(str(file))
    return Reference(**{name: value for name, value in names.items() if name[0] != "_"})


def handouts() -> list[Path]:
    """The files that a student starts from."""
    code = [STUBS / name for name in ("maze.py", "knight.py", "test_exercises.py")]
    return [*sorted(STUBS.glob("lesson-*.md")), *code]
