"""Where a command takes a path, an exercise's name or number will do as well."""

from collections.abc import Sequence
from pathlib import Path

from grader.spec.course import Course


def work_and_exercises(
    course: Course, path: Path, only: Sequence[str] | None
) -> tuple[Path, list[str]]:
    """A file or folder of that name comes first. No ids means all of them."""
    names = [*(only or ())]
    if not path.exists() and (course.id_for(str(path)) or str(path).isdecimal()):
        path, names = Path(), [str(path), *names]
    named = {course.exercise_named(name).id for name in names}
    return path, [id for id in course.points if id in named]
