"""The worked example in docs/own-exercises.md, with a right and a wrong answer to it."""

import re

from tests.tables import ROOT, SOLUTIONS

PAGE = (ROOT / "docs/own-exercises.md").read_text()
EXAMPLE = dict(re.findall(r"^`([\w/]+\.\w+)`[^\n]*:\n\n```\w+\n(.*?)```", PAGE, re.S | re.M))
RIGHT = {
    "maze.py": SOLUTIONS["maze.py"].split("def waves")[0],
    "wire.py": EXAMPLE["wire/solution.py"],
}
BACKWARDS = RIGHT | {"wire.py": RIGHT["wire.py"].replace("path[::-1]", "path")}

SORT = "def tidy(items):\n    return sorted(items)\n"
COUNTING = {
    "solution": "def tidy(items, steps):\n    steps.count()\n    return sorted(items)\n",
    "stub": "def tidy(items, steps):\n    raise NotImplementedError\n",
    "top": "step_points = 4",
}


def small_lesson(
    method="pass",
    solution=SORT,
    stub="def tidy(items):\n    raise NotImplementedError\n",
    inputs="[([2, 1],), ([17, 17],), ([3, 1, 2],)]",
    top="step_points = 0",
    driver="",
):
    """A course of one exercise, `tidy`. The `method` begins on line 7 of its exercise.py."""
    module = f"""\
from grader import Exercise, Part
class Tidy(Exercise):
    id, file, points = "tidy", "tidy.py", 10
    {top}
    def fixed_inputs(self, rng):
        return {inputs}
    {method}
EXERCISES = [Tidy()]
"""
    parts = {"exercise": module, "solution": solution, "stub": stub, "driver": driver}
    files = {f"own/{name}.py": text for name, text in parts.items() if text}
    return files | {"course.toml": "lessons = ['own']"}
