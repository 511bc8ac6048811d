"""gridwalk: an autograded exercise kit for search on grids.

These names are the declared API, for an exercise's author or a script: see docs/own-exercises.md.
Each is imported when it is first used, because the sandbox's own process imports this file too.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from grader.released import Forwarder

if TYPE_CHECKING:
    from grader.cli.check import check
    from grader.course.mazes import MazeExercise
    from grader.errors import UserError
    from grader.model import answers
    from grader.model.picture import picture
    from grader.model.result import Result
    from grader.model.trial import Trial
    from grader.sandbox.inside.steps import Bench
    from grader.spec.exercise import Exercise
    from grader.spec.mistakes import Evidence, Mistakes

__version__ = "0.3.0"
__all__ = [
    "Bench",
    "Evidence",
    "Exercise",
    "MazeExercise",
    "Mistakes",
    "Result",
    "Trial",
    "UserError",
    "answers",
    "check",
    "picture",
]

_HOMES = {
    "Bench": "sandbox.inside.steps",
    "Evidence": "spec.mistakes",
    "Exercise": "spec.exercise",
    "MazeExercise": "course.mazes",
    "Mistakes": "spec.mistakes",
    "Result": "model.result",
    "Trial": "model.trial",
    "UserError": "errors",
    "check": "cli.check",
    "picture": "model.picture",
}


def __getattr__(name: str) -> object:
    if name == "answers":
        return importlib.import_module("grader.model.answers")
    if name not in _HOMES:
        raise AttributeError(f"grader has no {name!r}. It has: {', '.join(__all__)}.")
    return getattr(importlib.import_module(f"grader.{_HOMES[name]}"), name)


sys.meta_path.append(Forwarder())
