"""The solutions, callable as a student would call them."""

import runpy
from functools import cache
from types import SimpleNamespace

from grader.config import builtin
from grader.course import EXERCISES

reference = SimpleNamespace(
    **vars(EXERCISES["bfs"].reference) | vars(EXERCISES["dead_end"].reference)
)
Steps = runpy.run_path(str(builtin.STUBS / "maze.py"))["Steps"]


@cache
def run(function, *arguments):
    steps = Steps()
    return function(*arguments, steps), steps.total
