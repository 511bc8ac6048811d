"""gridwalk: an autograded exercise kit for search on grids.

These names are the declared API, for an exercise's author or a script: see docs/own-exercises.md.
Each is imported when it is first used, because the sandbox's own process imports this file too.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from grader.released import Forwarder

if TYPE_CHECKING:
    from grader.cli.check import check, stand_in
    from grader.errors import UserError
    from grader.grids.mazes import MazeExercise
    from grader.model import answers
    from grader.model.answers import counted, listed
    from grader.model.observation import MappingOf, Observation
    from grader.model.picture import Film, Mark, Picture, Step, WrongStep, picture
    from grader.model.result import Headline, Part, Result
    from grader.model.trial import HEAVY_STEPS, Arguments, Case, Trial, budget_for
    from grader.sandbox.inside.steps import Bench
    from grader.spec import patterns
    from grader.spec.driver import Driver
    from grader.spec.exercise import Exercise, TooCostly
    from grader.spec.hints import Hint
    from grader.spec.lesson import Figure, Lab, Obstacle, Table
    from grader.spec.mistakes import Evidence, Mistakes, every
    from grader.spec.replay import Comparison, Replay, with_steps
    from grader.spec.symptoms import of_answer

__version__ = "0.3.0"
__all__ = [
    "HEAVY_STEPS",
    "Arguments",
    "Bench",
    "Case",
    "Comparison",
    "Driver",
    "Evidence",
    "Exercise",
    "Figure",
    "Film",
    "Headline",
    "Hint",
    "Lab",
    "MappingOf",
    "Mark",
    "MazeExercise",
    "Mistakes",
    "Observation",
    "Obstacle",
    "Part",
    "Picture",
    "Replay",
    "Result",
    "Step",
    "Table",
    "TooCostly",
    "Trial",
    "UserError",
    "WrongStep",
    "answers",
    "budget_for",
    "check",
    "counted",
    "every",
    "listed",
    "of_answer",
    "patterns",
    "picture",
    "stand_in",
    "with_steps",
]

_HOMES = {
    "Arguments": "model.trial",
    "Bench": "sandbox.inside.steps",
    "Case": "model.trial",
    "Comparison": "spec.replay",
    "Driver": "spec.driver",
    "Evidence": "spec.mistakes",
    "Exercise": "spec.exercise",
    "Figure": "spec.lesson",
    "Film": "model.picture",
    "HEAVY_STEPS": "model.trial",
    "Headline": "model.result",
    "Hint": "spec.hints",
    "Lab": "spec.lesson",
    "MappingOf": "model.observation",
    "Mark": "model.picture",
    "MazeExercise": "grids.mazes",
    "Mistakes": "spec.mistakes",
    "Observation": "model.observation",
    "Obstacle": "spec.lesson",
    "Part": "model.result",
    "Picture": "model.picture",
    "Replay": "spec.replay",
    "Result": "model.result",
    "Step": "model.picture",
    "Table": "spec.lesson",
    "TooCostly": "spec.exercise",
    "Trial": "model.trial",
    "UserError": "errors",
    "WrongStep": "model.picture",
    "budget_for": "model.trial",
    "check": "cli.check",
    "stand_in": "cli.check",
    "counted": "model.answers",
    "every": "spec.mistakes",
    "listed": "model.answers",
    "of_answer": "spec.symptoms",
    "picture": "model.picture",
    "with_steps": "spec.replay",
}


def __getattr__(name: str) -> object:
    if name == "answers":
        return importlib.import_module("grader.model.answers")
    if name == "patterns":
        return importlib.import_module("grader.spec.patterns")
    if name not in _HOMES:
        raise AttributeError(f"grader has no {name!r}. It has: {', '.join(__all__)}.")
    return getattr(importlib.import_module(f"grader.{_HOMES[name]}"), name)


sys.meta_path.append(Forwarder())
