"""Our two lessons: a module for each exercise, with its cases, judge, mistakes and hints."""

import importlib
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from grader.course import materials, published, recordings
from grader.model.table import Table
from grader.released import MOVED
from grader.released.drivers import adopt_driver
from grader.spec.course import Course, Lab

_HERE = Path(__file__).parent


@cache
def two_lessons() -> Course:
    names = (file.stem for file in (_HERE / "exercises").glob("[!_]*.py"))
    modules = [importlib.import_module(f"{__name__}.exercises.{name}") for name in names]
    exercises = sorted(map(adopt_driver, modules), key=lambda exercise: exercise.number)
    solutions = _texts(materials.SOLUTIONS.glob("*.py"))
    for exercise in exercises:
        exercise.solutions = solutions
        exercise.stand_in = partial(recordings.stand_in, exercise.id, exercise.file)
        exercise.recorded = recordings.searches
    return Course(
        {exercise.id: exercise for exercise in exercises},
        {exercise.id: exercise.points for exercise in exercises},
        _texts(materials.STUBS / exercise.file for exercise in exercises),
        solutions,
        _texts(sorted(materials.STUBS.glob("lesson-*.md"))),
        _texts([_HERE / "public-key.json"]),
        two_lessons,
        _tables,
        _plot,
        published.headlines,
        "".join(_texts(materials.SOLUTIONS.glob("questions.md")).values()),
    )


def _texts(paths: Iterable[Path]) -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in dict.fromkeys(paths)}


def _tables(lab: Lab) -> list[Table]:
    from grader.course.tables import tables

    return tables(lab)


def _plot(tables: Sequence[Table], file_format: str) -> bytes:
    from grader.course.plot import plot  # needs the extra

    return plot(tables, file_format)


def __getattr__(name: str) -> ModuleType:
    """In the release, importing this package brought the modules that have since moved."""
    if f"{__name__}.{name}" not in MOVED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")


# Released names. The kit itself is handed a course, and uses neither.
EXERCISES = two_lessons().exercises
FILES = two_lessons().files
