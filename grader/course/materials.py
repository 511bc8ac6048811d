"""Where the stubs, the lessons and the solutions are: in a wheel, or in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_INSTALLED = (PACKAGE / "_exercises").is_dir()

STUBS = PACKAGE / "_exercises" if _INSTALLED else PACKAGE.parent / "exercises"
SOLUTIONS = PACKAGE / "_solutions" if _INSTALLED else PACKAGE.parent / "solutions"
GUIDE = (PACKAGE / "_docs" if _INSTALLED else PACKAGE.parent / "docs") / "students.md"


def handouts() -> list[Path]:
    """The files that a student starts from."""
    code = [STUBS / name for name in ("maze.py", "knight.py", "test_exercises.py")]
    return [*sorted(STUBS.glob("lesson-*.md")), *code]
