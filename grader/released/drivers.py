"""An exercise's module may hold its own `drive`, which is then cut out with what it names."""

from pathlib import Path
from types import ModuleType

from grader.spec.driver import Driver
from grader.spec.excerpt import excerpt
from grader.spec.exercise import Exercise


def adopt_driver(module: ModuleType) -> Exercise:
    exercise: Exercise = module.EXERCISE
    if drive := getattr(module, "drive", None):
        source = Path(drive.__code__.co_filename).read_text("utf-8")
        exercise.driver = Driver(excerpt(source, "drive"), drive)
    return exercise
