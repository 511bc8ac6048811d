"""The built-in lessons: their code is in `grader.course`, and their texts lie beside it."""

import importlib
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from grader.spec.driver import Driver
from grader.spec.exercise import Exercise
from grader.spec.lesson import Lesson, read_questions
from grader.spec.reference import Reference, Solution, excerpt

PACKAGE = Path(__file__).parents[1]
_INSTALLED = (PACKAGE / "_exercises").is_dir()  # a wheel or a handout, and not a checkout

STUBS = PACKAGE / "_exercises" if _INSTALLED else PACKAGE.parent / "exercises"
SOLUTIONS = PACKAGE / "_solutions" if _INSTALLED else PACKAGE.parent / "solutions"
GUIDE = (PACKAGE / "_docs" if _INSTALLED else PACKAGE.parent / "docs") / "students.md"


def numbers() -> list[int]:
    """Return the lessons that this installation has. A handout has only those that it needs."""
    packages = (PACKAGE / "course").glob("lesson*/__init__.py")
    return sorted(int(file.parent.name.removeprefix("lesson")) for file in packages)


def ids() -> list[str]:
    return [exercise.id for number in numbers() for exercise in lesson(number).exercises]


@cache
def lesson(number: int) -> Lesson:
    module = importlib.import_module(f"grader.course.lesson{number}")
    folder = PACKAGE / "course" / f"lesson{number}"
    exercises = [*module.EXERCISES, *(e for e in _dropped_in() if (e.lesson or 2) == number)]
    for exercise in exercises:
        exercise.lesson, exercise.solutions = number, _reference()
        exercise.recorded = partial(_text, folder / "searches.json")
    files = dict.fromkeys(exercise.file for exercise in exercises)
    name = f"questions-{number}.md"  # a handout has it among the stubs, without the answers
    return Lesson(
        number,
        module,
        exercises,
        {file: _text(STUBS / file) for file in files},
        [solution for solution in _solutions() if solution.file in files],
        _text(STUBS / f"lesson-{number}.md"),
        read_questions(_text(SOLUTIONS / name) or _text(STUBS / name), name),
        cases=_text(folder / "cases.json"),
    )


def _dropped_in() -> Iterator[Exercise]:
    """Earlier releases let a fork of the kit add an exercise as a module with its own `drive`."""
    for file in sorted((PACKAGE / "course" / "exercises").glob("[!_]*.py")):
        module = importlib.import_module(f"grader.course.exercises.{file.stem}")
        # A `drive` that was imported from the kit has no file, and the exercise has it already.
        if hasattr(module, "drive") and (text := _text(Path(module.drive.__code__.co_filename))):
            source = f"from __future__ import annotations\n{excerpt(text, 'drive')}"
            module.EXERCISE.driver = Driver(source)
        yield module.EXERCISE


@cache
def _solutions() -> list[Solution]:
    return [Solution(path.name, _text(path), str(path)) for path in sorted(SOLUTIONS.glob("*.py"))]


@cache
def _reference() -> Reference | None:
    return Reference(_solutions()) if _solutions() else None


def _text(path: Path) -> str:
    return path.read_text("utf-8") if path.is_file() else ""
