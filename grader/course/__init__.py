"""What is asked: a module per exercise, with its cases, judge, mistakes and hints."""

import importlib
from pathlib import Path

from grader.course.exercise import Exercise
from grader.errors import UserError


def _discover() -> dict[str, Exercise]:
    modules = (Path(__file__).parent / "exercises").glob("[!_]*.py")
    found = [importlib.import_module(f"{__name__}.exercises.{m.stem}").EXERCISE for m in modules]
    return {exercise.id: exercise for exercise in sorted(found, key=lambda e: e.number)}


EXERCISES = _discover()
FILES = {exercise.id: exercise.file for exercise in EXERCISES.values()}


def exercise_named(name: str) -> Exercise:
    if name in EXERCISES:
        return EXERCISES[name]
    from difflib import get_close_matches

    guess = "".join(f" Did you mean {id}?" for id in get_close_matches(name, EXERCISES, 1))
    raise UserError(f"There is no exercise {name!r}.{guess} They are: {', '.join(EXERCISES)}.")
