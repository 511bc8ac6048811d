"""Work out which course, work and exercises a student's command is about."""

from collections.abc import Sequence
from pathlib import Path

from grader import config
from grader.cli.console import warn
from grader.spec.course import Course


def course_for(named: Path | None, folder: Path = Path()) -> Course:
    """Return the course of the named config, or else the folder's, or else the installed one."""
    found = None if named else config.lying_in(folder)
    if found is None:
        return config.load(named).course
    course = config.load_found(found).course
    if not config.INSTALLED.is_file() or config.INSTALLED.read_bytes() != found.read_bytes():
        warn(f"gridwalk: points and exercises are those of {found}.", "dim")
    return course


def work_and_exercises(
    course: Course, path: Path, only: Sequence[str] | None
) -> tuple[Path, list[str]]:
    """Read `path` as an exercise if no file has that name. An empty list means all exercises."""
    names = [*(only or ())]
    if not path.exists() and (course.id_for(str(path)) or str(path).isdecimal()):
        path, names = Path(), [str(path), *names]
    named = {course.exercise_named(name).id for name in names}
    return path, [id for id in course.points if id in named]
