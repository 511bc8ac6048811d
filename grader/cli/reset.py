from pathlib import Path

from grader.cli.console import say
from grader.engine.resetting import reset
from grader.spec.course import Course


def run(course: Course, id: str, path: Path) -> int:
    say(reset_in_words(course, course.exercise_named(id).id, path))
    return 0


def reset_in_words(course: Course, id: str, path: Path) -> str:
    file, copy = reset(course, id, path)
    kept = f"The file as it was is kept in {copy}." if copy else "None of your text was replaced."
    return f"{id} in {file} is a stub again. {kept}"
