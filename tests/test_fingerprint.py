"""A check reruns what an edit can have changed, and gives what a fresh check would."""

import os
import pickle
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grader
from grader.config.courses import default_course
from grader.engine import cache as caching
from grader.engine import lab
from grader.engine.answer_key import public_key
from grader.engine.cache import FOLDER_VARIABLE, Cache
from grader.engine.checking import proven
from grader.engine.scoring import Grading
from grader.intake.submission import read_files
from grader.sandbox.launch import Sandbox
from grader.sandbox.runner import Runner
from tests.commands import called, checked
from tests.conftest import write_files
from tests.tables import MAZE, SOLUTIONS

IDS = ["neighbours", "waves", "bfs"]
FIRST_THREE = MAZE.split("def path_oracle")[0]
IN_BFS = "    queue = deque([start])\n"


class Counting(Runner):
    def __init__(self, runner):
        self.runner, self.ran = runner, set()

    @property
    def confinement(self):
        return self.runner.confinement

    def open_session(self, job, budget):
        self.ran.add(job["function"])
        return self.runner.open_session(job, budget)


def grading(runner, maze, cache=None, cases=12, **others):
    course = default_course()
    files = {"maze.py": maze} | {f"{name}.py": text for name, text in others.items()}
    work = read_files({name: text.encode() for name, text in files.items()}, course.files)
    key = {id: each[:cases] for id, each in public_key(course).items()}
    return Grading(course, work, key, runner, cache)


def rerun(sandbox, folder, before, after):
    cache, runner = Cache(folder), Counting(sandbox)
    grading(sandbox, before, cache).result(IDS)
    result = grading(runner, after, cache).result(IDS)
    assert result == grading(sandbox, after).result(IDS)
    return runner.ran


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "", set()),
        ("Cell = ", "# a comment\n\n\nCell = ", set()),
        (IN_BFS, IN_BFS + "    pass\n", {"bfs"}),
        ("Counter, deque", "Counter", {"bfs"}),
        ("def bfs", "import heapq\nLIMIT = 5\ndef spare(): pass\ndef bfs", set()),
        ("def bfs", "print(bfs)\nif __name__ == '__main__':\n    open('x')\ndef bfs", set()),
        ("def bfs", "def min(): pass\ndeque = None\ndef bfs", {"bfs"}),
        ("row, column = cell", "(row, column) = cell", {*IDS}),
        ("def bfs", "import nothing_of_the_kind\ndef bfs", {*IDS}),
        ("def bfs", "bfs = 1\ndef bfs", {*IDS}),
    ],
)
def test_only_what_an_edit_reaches_is_run_again(sandbox, tmp_path, old, new, expected):
    assert rerun(sandbox, tmp_path, FIRST_THREE, FIRST_THREE.replace(old, new, 1)) == expected


@pytest.mark.parametrize(
    "line",
    [
        "globals()",
        "eval('1')",
        "exec('')",
        "import math; getattr(math, 'pi')",
        "import math; math.pi = 3",
        "bfs.__globals__",
        "import sys; sys.modules",
        "from time import time as now; now()",
        "import random; random.random()",
        "import os; os.sep",
        "lambda: open('maze.txt')",
        "__import__('math')",
    ],
)
def test_code_that_the_fingerprint_is_unsure_of_is_always_run(sandbox, tmp_path, line):
    work = FIRST_THREE.replace(IN_BFS, f"{IN_BFS}    {line}\n")
    assert rerun(sandbox, tmp_path, work, work) == {"bfs"}
    before, after = (grading(sandbox, work + end).fingerprint("bfs") for end in ("", "A = 1"))
    assert before.code != after.code


def test_a_star_import_is_unsure_and_a_recursion_limit_is_not(sandbox, tmp_path):
    for top, expected in (("from math import *", {*IDS}), ("import sys, time", set())):
        work = f"{top}\n" + FIRST_THREE.replace(IN_BFS, f"{IN_BFS}    lambda: sys.maxsize\n")
        assert rerun(sandbox, tmp_path, work, work) == expected


@pytest.mark.slow
def test_a_result_that_depended_on_the_clock_is_not_kept(sandbox, tmp_path, short_limits):
    work = FIRST_THREE.replace(IN_BFS, f"{IN_BFS}    while True: pass\n")
    runner = Counting(sandbox)
    for _ in range(2):
        runner.ran.clear()
        assert "ran out of time" in grading(runner, work, Cache(tmp_path)).verdict("bfs").summary
        assert "bfs" in runner.ran


def test_lines_are_right_after_code_above_has_moved(sandbox, tmp_path):
    work = FIRST_THREE.replace("queue.popleft()", "queue.popleft(0)")
    line = work[: work.index("popleft(0)")].count("\n") + 1
    for above in (0, 3):
        checking = grading(sandbox, "\n" * above + work, Cache(tmp_path))
        result = proven(checking, checking.result(["bfs"]))["bfs"]
        assert f"line {line + above}:" in result.summary
        assert result.repair.spots[0].line == line + above


def test_a_repair_and_the_tables_are_not_worked_out_twice(sandbox, tmp_path):
    def checked_with(runner):
        work = FIRST_THREE.replace("queue.popleft()", "queue.pop()")
        checking = grading(runner, work, Cache(tmp_path), cases=None)
        return proven(checking, checking.result(IDS)), lab.tables(checking)

    first, runner = checked_with(sandbox), Counting(sandbox)
    assert first[0]["bfs"].repair and checked_with(runner) == first and not runner.ran


HELPERS = "WALL = '#'\ndef is_open(mark): return mark != WALL\ndef spare(): pass\n"
TANGLED = "import helpers\nFIRST = 1\nSTART = {}\nSTART['waves'] = []\n" + (
    FIRST_THREE.replace('grid[r][c] != "#"', "helpers.is_open(grid[r][c])")
    .replace("{start: 1}", "{start: FIRST}")
    .replace("found = []", "found = [*START['waves']]")
)
LINES = [
    *("", "# note", "FIRST = 0", "WALL = '.'", "del FIRST", "START['waves'].append({(9, 9)})"),
    *("def len(x): return 0", "helpers.WALL = '.'", "from heapq import nothing", "waves = 5"),
    *("def deque(items): return [*items]", "print(bfs)", "def broken(:", "    1 / 0", "    return"),
    *("globals()['FIRST'] = 2", "def set_up():\n    global FIRST\n    FIRST = 3\nset_up()"),
    *("def is_open(mark): return True", "    print(FIRST)", "    spare()", "def spare(): 1 / 0"),
]
EDITS = st.tuples(
    st.sampled_from(["maze", "maze", "maze", "helpers"]),
    st.sampled_from(range(60)),
    st.sampled_from([None] * 8 + LINES),  # None deletes the line
)


@pytest.mark.parametrize("examples", [6, pytest.param(100, marks=pytest.mark.slow)])
def test_a_cached_check_equals_a_fresh_one_after_any_edit(sandbox, tmp_path, examples):
    cache = Cache(tmp_path)  # it keeps what every earlier example put in it
    original = grading(sandbox, TANGLED, cache, helpers=HELPERS)
    assert original.result(IDS).passed

    @settings(max_examples=examples)
    @given(st.lists(EDITS, min_size=1, max_size=2))
    def after(edits):
        files = {"maze": TANGLED, "helpers": HELPERS}
        for name, place, new in edits:
            rows = files[name].split("\n")
            place %= len(rows)
            rows[place : place + (new is None)] = [] if new is None else [new]
            files[name] = "\n".join(rows)
        fresh = grading(sandbox, **files)
        assert grading(sandbox, cache=cache, **files).result(IDS) == fresh.result(IDS)
        for id in IDS:
            if fresh.fingerprint(id).code == original.fingerprint(id).code:
                assert fresh.verdict(id).status == "passed"

    after()


def test_a_damaged_or_unwritable_cache_is_harmless(tmp_path, monkeypatch):
    write_files(tmp_path, {"maze.py": FIRST_THREE})
    first = checked("--only", "waves", cwd=tmp_path)
    entries = [*Path(os.environ[FOLDER_VARIABLE]).iterdir()]
    assert len(entries) == 2
    entries[0].write_bytes(entries[1].read_bytes())
    entries[1].write_bytes(entries[1].read_bytes()[:-9])
    assert checked("--only", "waves", cwd=tmp_path) == first
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "maze.py" / "cache"))
    assert checked("--only", "waves", cwd=tmp_path) == first


def test_an_entry_holds_plain_values_only(tmp_path):
    Cache(tmp_path).put("key", 1)
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(zlib.compress(pickle.dumps((entry.name, Path("any class")))))
    assert Cache(tmp_path).get("key") is None


def test_the_cache_is_bounded_and_keeps_what_is_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "MOST_ENTRIES", 10)
    cache = Cache(tmp_path)
    for number in range(200):
        cache.put(f"key {number}", number)
    assert len([*tmp_path.iterdir()]) <= 40 and cache.get("key 199") == 199


def test_another_config_or_kit_has_entries_of_its_own(tmp_path, monkeypatch):
    def entries(*more):
        checked("--only", "neighbours", *more, cwd=tmp_path)
        return len(os.listdir(os.environ[FOLDER_VARIABLE]))

    write_files(tmp_path, {"maze.py": FIRST_THREE, "other.toml": "reveal_edits = false"})
    assert (entries(), entries(), entries("--config", "other.toml")) == (1, 1, 2)
    monkeypatch.setattr(caching, "fingerprint", lambda course: "another kit")
    assert entries() == 3


def test_pack_and_the_released_functions_never_open_the_cache(tmp_path, monkeypatch):
    from grader.cli.pytest_front import require_pass
    from grader.engine import selfcheck

    monkeypatch.setattr(Cache, "__init__", lambda *_: pytest.fail("the cache was opened"))
    write_files(tmp_path, {"maze.py": FIRST_THREE, "knight.py": SOLUTIONS["knight.py"][:400]})
    called("pack", cwd=tmp_path)
    assert grader.check(tmp_path, only=["waves"]).passed
    require_pass(tmp_path, "waves")
    with Sandbox() as sandbox:
        assert selfcheck.check(tmp_path, sandbox, ["waves"]).passed
