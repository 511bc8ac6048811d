"""The instructor's TOML file, as the `Course` and the `Policy` that every front obeys.

The modules that read and write it are imported late, so that a check with no config is quick.
"""

from pathlib import Path
from typing import NamedTuple

from grader.config.courses import default_course
from grader.spec.course import Course
from grader.spec.settings import Policy

NAME = "gridwalk.toml"
INSTALLED = Path(__file__).with_name("handout") / NAME  # only a handout's package has one


class Config(NamedTuple):
    course: Course
    policy: Policy


def load(path: Path | None) -> Config:
    """Load the config that the user named, or else the installed handout's, or the defaults.

    This runs the code of the exercises that the config names.
    """
    if path is None and not INSTALLED.is_file():
        return Config(default_course(), Policy())
    from grader.config import reading, trust

    settings, policy = reading.read(path or INSTALLED)
    config = Config(reading.course_of(settings, path or INSTALLED), policy)
    if path:
        trust.remember(settings)
    return config


def lying_in(folder: Path) -> Path | None:
    """Find the config of a work folder, or of a handout, which keeps it in `exercises/`."""
    return next((p for p in (folder / NAME, folder / "exercises" / NAME) if p.is_file()), None)


def load_found(path: Path) -> Config:
    """Load a config that nobody named. It may be a student's, so only known code may run."""
    from grader.config import reading, trust

    settings, policy = reading.read(path)
    installed = reading.read(INSTALLED)[0].folders if INSTALLED.is_file() else ()
    trust.require_known(settings, installed, path)
    return Config(reading.course_of(settings, path), policy)


def public_files(course: Course) -> dict[str, bytes]:
    """Return what students may see of the course's config, as files for one folder.

    `load(folder / NAME)` reads them. They hold points and own exercises with their public cases.
    """
    from grader.config import writing

    return writing.files(course, NAME, with_solutions=False)


def private_files(course: Course, name: str = NAME) -> dict[str, bytes]:
    """Return the same with the own lessons' solutions, for a grader that is set up elsewhere."""
    from grader.config import writing

    return writing.files(course, name, with_solutions=True)
