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
