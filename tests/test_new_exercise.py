"""The steps in docs/architecture.md, followed on a copy of the kit."""

import json
import re
import sys

from tests.conftest import gridwalk, require_module, write_files
from tests.tables import ROOT
from tests.test_class_run import rows_in
from tests.test_release import copy_of_the_kit, run


def test_an_exercise_is_a_stub_a_solution_and_one_module(tmp_path, confined):
    require_module("nbgrader")
    kit = copy_of_the_kit(tmp_path)
    page = (ROOT / "docs/architecture.md").read_text()
    stub, solution, module = re.findall(r"```python\n(.*?)```", page, re.S)
    for name, addition in (("exercises/maze.py", stub), ("solutions/maze.py", solution)):
        write_files(kit, {name: f"{(kit / name).read_text()}\n\n{addition}"})
    write_files(kit, {"grader/course/exercises/room_size.py": module})
    run(sys.executable, "-m", "grader.engine.draw", cwd=kit)

    right = (kit / "solutions/maze.py").read_text()
    wrong = right.replace("waves(grid, start)))", "waves(grid, start))) - 1")
    write_files(kit / "class", {"right/maze.py": right, "wrong/maze.py": wrong})
    checked = gridwalk("check", "class/wrong", "--only", "room_size", "--json", cwd=kit, code=1)
    assert json.loads(checked.stdout)["exercises"][0]["mistake"] == "start-left-out"
    gridwalk("grade", "class", "--out", "out", cwd=kit, code=0)
    assert [row["room_size"] for row in rows_in(kit / "out").values()] == ["5", "0"]
    gridwalk("notebook", "course", cwd=kit, code=0)
    assert "check-room_size" in (kit / "course/source/gridwalk/gridwalk.ipynb").read_text()
    gridwalk("release", "handout", cwd=kit, code=0)
    assert "Which exercise" in gridwalk("hint", "room_size", cwd=kit / "handout", code=0).stdout
