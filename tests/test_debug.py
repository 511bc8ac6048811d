"""`gridwalk debug`, and debuggers that are left in the code."""

import bdb
import builtins
import sys

import pytest

from tests.commands import called, checked
from tests.conftest import write_files
from tests.grading import appended, edited
from tests.tables import SOLUTIONS

STACK = edited("maze.py", ("queue.popleft()", "queue.pop()"))
BFS = "def bfs(grid, start, target, steps):\n"


def debugged(folder, files, *arguments, code=1):
    return called("debug", *arguments, cwd=write_files(folder, files), code=code).stdout


def test_it_runs_the_case_that_check_shows_with_the_command_that_check_names(tmp_path):
    write_files(tmp_path / "my work", STACK)
    (failure,) = checked("my work", "--only", "3", cwd=tmp_path)["exercises"]
    assert failure["message"].endswith("Debug:  gridwalk debug bfs 'my work'")
    output = called("debug", "bfs", "my work", cwd=tmp_path, code=1).stdout
    call = failure["try_it"].split("print(")[1].removesuffix(")\n")
    assert call in output and failure["message"].split("\n")[0] in output
    assert "Returned: 5, in 5 steps\nExpected: 3, in" in output


@pytest.mark.parametrize("ending", ["return []", "raise NotImplementedError"])
def test_every_print_is_shown_even_of_unfinished_work(tmp_path, ending):
    source = f"def waves(g, s):\n    for n in range(5000):\n        print('wave', n)\n    {ending}"
    before = builtins.__import__, sys.meta_path[:]
    assert debugged(tmp_path, {"maze.py": source}, "2").count("\nwave ") == 5000
    assert before == (builtins.__import__, sys.meta_path)


def test_passing_work_runs_an_example_with_the_stand_in_that_it_was_graded_with(tmp_path):
    files = appended("maze.py", "def neighbours(cell, grid):\n    return 1 / 0")
    output = debugged(tmp_path, files, "paths_by_length", code=0)
    assert "stand-in" in output and "That is right" in output and "Expected: {" in output


def test_a_runaway_is_stopped_where_it_was(tmp_path):
    source = f"{BFS}    while True:\n        steps.count(start)"
    output = debugged(tmp_path, {"maze.py": source}, "bfs")
    assert f'File "{tmp_path / "maze.py"}", line 3, in bfs' in output and "ran away" in output


def test_ctrl_c_shows_where_it_was(tmp_path):
    source = f"import os, signal\n{BFS}    if os.environ.get('PYTEST_VERSION'):\n"
    source += "        signal.raise_signal(signal.SIGINT)"
    output = debugged(tmp_path, {"maze.py": source}, "bfs")
    assert "line 4, in bfs" in output and "You stopped it" in output


def test_a_failure_that_needs_an_earlier_call_gets_it(tmp_path):
    source = "right, calls = neighbours, []\ndef neighbours(cell, grid):\n    calls.append(1)\n"
    source += "    return right(cell, grid) if len(calls) == 1 else None"
    output = debugged(tmp_path, appended("maze.py", source), "neighbours")
    assert "after 1 earlier call" in output and "Returned: None" in output


def test_a_debugger_stops_at_a_line_of_the_real_file(tmp_path):
    write_files(tmp_path, {"exercises/maze.py": STACK["maze.py"]})
    line = STACK["maze.py"].split("queue.pop()")[0].count("\n") + 1
    stops = []

    class Editor(bdb.Bdb):
        def user_line(self, frame):
            if self.break_here(frame):
                stops.append(list(frame.f_locals["queue"]))
            self.set_continue()

    editor = Editor()
    assert editor.set_break(str(tmp_path / "exercises/maze.py"), line) is None
    try:
        editor.runcall(called, "debug", "bfs", cwd=tmp_path, code=1)
    finally:
        editor.clear_all_breaks()
    assert len(stops) == 5 and len(stops[0]) == 1


def test_debuggers_left_in_the_code_cost_nothing(tmp_path):
    left = "    breakpoint(header='x'); pdb.set_trace(); pdb.Pdb().set_trace(); set_trace()\n"
    source = SOLUTIONS["maze.py"].replace("    found = []\n", f"    found = []\n{left}")
    source = f"import doctest, pdb\nfrom ipdb import set_trace\n{source}"
    assert left in source
    assert checked("waves", cwd=write_files(tmp_path, {"maze.py": source}))["score"] == 10
