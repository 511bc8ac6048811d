"""The solutions, callable as a student would call them."""

import runpy
from functools import cache
from types import SimpleNamespace

from grader.course import EXERCISES, materials

reference = SimpleNamespace(
    **vars(EXERCISES["bfs"].reference) | vars(EXERCISES["dead_end"].reference)
)
Steps = runpy.run_path(str(materials.STUBS / "maze.py"))["Steps"]


@cache
def run(function, *arguments):
    steps = Steps()
    return function(*arguments, steps), steps.total
