"""Which course a student's command obeys."""

from pathlib import Path

from grader import config
from grader.cli.console import warn
from grader.spec.course import Course


def course_for(named: Path | None, folder: Path = Path()) -> Course:
    """That of the config that was named, or lies in the folder, or came with the installation."""
    found = None if named else config.lying_in(folder)
    if found is None:
        return config.load(named).course
    course = config.load_found(found).course
    if not config.INSTALLED.is_file() or config.INSTALLED.read_bytes() != found.read_bytes():
        warn(f"gridwalk: points and exercises are those of {found}.", "dim")
    return course
