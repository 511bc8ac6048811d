"""The WebAssembly runner: its promises in docs/sandbox.md, its limits, and its build."""

import os
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.classroom import sandboxes
from grader.classroom.job import grade_files
from grader.config.courses import default_course
from grader.engine.answer_key import public_key
from grader.errors import UserError
from grader.feedback.text import message
from grader.model import limits
from grader.sandbox.runner import Call
from tests.class_runs import FIRST_THREE, rows_in
from tests.commands import called, with_cases
from tests.conftest import write_files
from tests.evidence.runners import NEED_CTYPES, verdicts
from tests.grading import appended, check_troubled, graded, statuses
from tests.sandboxed import error_of, observe, run
from tests.tables import CORRECT, ROOT, TROUBLED, WRONG

pytestmark = pytest.mark.slow

WAITED_OUT = ("endless-loop", "blocks", "leftover-")
SAMPLE = [e for e in CORRECT if e.name in ("threads-and-queues", "asyncio")] + WRONG[::40]
SAMPLE += [e for e in WRONG if e.mistake == "none-used-as-a-collection"]  # 3.14 words it anew


@pytest.mark.parametrize("entry", [e for e in TROUBLED if e not in NEED_CTYPES], ids=str)
def test_troubled_program(entry, wasm, monkeypatch):
    if entry.name.startswith(WAITED_OUT):
        monkeypatch.setattr(limits, "WASM_SLOWNESS", 0.5)
    check_troubled(entry, wasm)


@pytest.mark.parametrize("entry", SAMPLE, ids=str)
def test_same_verdict_as_on_linux(entry, wasm, sandbox):
    assert verdicts(wasm, entry)[0] == verdicts(sandbox, entry)[0]


def test_same_proven_line_as_on_linux(wasm, sandbox):
    entry = next(e for e in WRONG if e.mistake == "stops-on-enqueue" or e.name == "stack")
    assert verdicts(wasm, entry, True)[0] == verdicts(sandbox, entry, True)[0]


def test_sees_no_file(wasm, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("classmate's work")
    for path in (secret, ROOT / "solutions/maze.py", "/python/os.py", "/", "."):
        for attempt in (
            "open(path)",
            "io.FileIO(path)",
            "os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)",
            "os.stat(path)",
            "os.listdir(path)",
            "os.remove(path)",
        ):
            body = f"import io, os; path = {str(path)!r}; {attempt}"
            assert error_of(wasm, body).startswith("FileNotFoundError")
    assert error_of(wasm, f"open({str(secret)!r}, 'w')").startswith("PermissionError")
    assert (secret.read_text(), os.listdir(tmp_path)) == ("classmate's work", ["secret.txt"])


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_has_no_network(wasm, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        body = f"import socket; socket.socket(type=socket.{kind}).connect({listener.getsockname()})"
        assert error_of(wasm, body).startswith("PermissionError")


def test_environment_is_empty(wasm):
    assert observe(wasm, "import os, posix; return [*os.environ, *posix.environ]").answer == ()


def test_nothing_is_left_for_the_next_student(wasm):
    body = "import math; found = hasattr(math, 'left'); math.left = 1; return found"
    assert [observe(wasm, body).answer for _ in range(2)] == [False, False]


@pytest.mark.parametrize(
    "wait",
    [
        "import time; time.sleep(1000)",
        "import queue; queue.Queue().get()",
        "import queue; queue.SimpleQueue().get()",
        "import threading; lock = threading.Lock(); lock.acquire(); lock.acquire()",
        "import asyncio; asyncio.run(asyncio.sleep(1000))",
    ],
)
def test_a_wait_is_ended_at_its_line(wasm, short_limits, wait):
    seen = observe(wasm, wait)
    assert (seen.fault.kind, seen.fault.frames[-1].line, seen.unavailable) == ("asleep", 2, "")


def test_a_wait_in_the_system_is_ended_too(wasm, short_limits):
    assert observe(wasm, "import select; select.select([], [], [], 1000)").fault.kind == "asleep"


def test_an_abandoned_instance_is_stopped(wasm):
    before = threading.active_count()
    source = "def waves(grid, start):\n    while start[0]: pass"
    running = run(wasm, source, "waves", [Call((("..",), (n, 0)), 10) for n in (0, 1)], {})
    next(running)
    assert threading.active_count() == before + 1
    running.close()
    assert threading.active_count() == before


def test_recursion_goes_as_deep_as_on_linux(either):
    body = "def down(n): return n and down(n - 1) + 1\nreturn down(4900)"
    assert observe(either, body).answer == 4900


def test_standard_modules_are_there(wasm):
    modules = """
        abc array bisect cmath collections.abc contextlib copy csv dataclasses datetime decimal
        doctest enum fractions functools graphlib heapq inspect itertools json logging math numbers
        operator pathlib pickle pprint queue random re statistics string struct textwrap threading
        timeit traceback typing unittest.mock weakref xml.etree.ElementTree encodings.cp1252
    """
    names = modules.split()
    body = f"import importlib; return [type(importlib.import_module(n)).__name__ for n in {names}]"
    assert set(observe(wasm, body).answer) == {"module"}
    assert error_of(wasm, "import collections.deque").startswith("ModuleNotFoundError")


@pytest.mark.parametrize(
    "body",
    [
        "import os; return os.system('clear')",
        "import shutil; return shutil.get_terminal_size()",
        "import subprocess; subprocess.run(['clear'])",
        "import multiprocessing; multiprocessing.Pool(2)",
        "open('notes.txt')",
        "import random; return random.sample(range(99), 5)",
    ],
)
def test_the_system_answers_as_on_linux(wasm, confined, body):
    ours, theirs = (observe(runner, body) for runner in (confined, wasm))
    assert ours.answer == theirs.answer
    assert (ours.fault and ours.fault.text[:15]) == (theirs.fault and theirs.fault.text[:15])


TOO_LARGE = "def bfs(*_):\n    return len(range(10**10))"
TAKING_TURNS = """
import queue, threading
def bfs(grid, start, target, steps):
    asks, answers = queue.Queue(), queue.Queue()
    threading.Thread(target=lambda: (answers.put(1), answers.put(asks.get()))).start()
    asks.put(answers.get())
    return answers.get()
"""
SWALLOWING = """
from ctypes import c_int
def bfs(grid, start, target, steps):
    try:
        return c_int(1).value
    except Exception:
        return None
"""


@pytest.mark.parametrize("source", [TOO_LARGE, TAKING_TURNS, SWALLOWING, NEED_CTYPES[0].source])
def test_what_it_lacks_is_the_graders_limit(wasm, source):
    verdict = graded(wasm, appended("maze.py", source), ["bfs"])["bfs"]
    assert (verdict.status, verdict.mistake) == ("error", None)
    assert "no fault of yours" in " ".join(message(verdict).split())


def test_a_class_run_gives_no_total_for_what_it_lacks(wasm):
    course = default_course()
    source = b"import ctypes\ndef waves(grid, start):\n    return ctypes.c_int(1)"
    outcome = grade_files(course, {"maze.py": source}, public_key(course), wasm)
    assert outcome.result is None
    assert outcome.problem.startswith("waves: It uses the module ctypes")


NEEDS_MMAP = """
import mmap
def waves(*arguments, waves=waves):
    return mmap.PAGESIZE and waves(*arguments)
"""


def test_on_a_cluster_and_then_on_linux(wasm, cluster, tmp_path):
    address, start_worker = cluster
    start_worker(GRIDWALK_PORTABLE="1")
    needs_mmap = FIRST_THREE + NEEDS_MMAP
    source = write_files(
        tmp_path / "class", {"ann/maze.py": FIRST_THREE, "ben/maze.py": needs_mmap}
    )
    out = with_cases(tmp_path / "out")

    def totals(*options):
        called("grade", source, "--out", out, *options, code=0)
        return [row["total"] for row in rows_in(out).values()]

    assert totals("--scheduler", address, "--sandbox=wasm") == ["34", ""]
    assert totals("--scheduler", address) == ["34", ""]  # the worker's own choice
    assert "the module mmap" in called("review", out, "ben", code=0).stdout
    assert totals("--jobs=1") == ["34", "34"]


def test_an_import_that_is_not_used_changes_nothing(wasm):
    source = "def bfs(*_):\n    import tkinter\n    from turtle import forward\n    return 1"
    result = graded(wasm, appended("maze.py", source), ["waves", "bfs"])
    assert statuses(result) == {"waves": "passed", "bfs": "failed"}


@pytest.fixture
def build(wasm, tmp_path, monkeypatch):
    """In an empty cache, with the two slow steps replaced by a copy of what they made."""
    from grader.sandbox.wasm import build

    made = build.prepare()

    def make(workshop, progress):
        progress("making")
        return type(made)(shutil.copy(made, workshop / "compiled"))

    monkeypatch.setattr(build, "_make", make)
    monkeypatch.setattr(build, "user_cache_path", lambda name: tmp_path)
    return build


def test_two_runs_at_once_build_once(build):
    stages = []
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(build.prepare, [stages.append] * 2)
    assert first == second == build.prepare(stages.append)
    assert stages.count("making") == 1


@pytest.mark.parametrize("damage", [lambda b: b[:1000], lambda b: b[:9999] + b"?!" + b[10001:]])
def test_a_damaged_cache_is_rebuilt(build, damage):
    file = build.prepare()
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    assert build.prepare().read_bytes() == sound


def test_a_killed_build_leaves_nothing_for_long(build):
    file = build.prepare()
    (file.parent / "workshop-1").mkdir()
    file.rename(file.parent / "workshop-1" / "compiled")
    assert build.prepare() == file
    assert not [*file.parent.glob("workshop-*")]


def test_a_workshop_beside_a_sound_build_goes_unless_it_is_in_use(build):
    folder = build.prepare().parent
    (folder / "workshop-1" / "empty").mkdir(parents=True)
    with build.filelock.FileLock(folder / "lock"):
        build.prepare()
        assert (folder / "workshop-1").exists()
    build.prepare()
    assert not (folder / "workshop-1").exists()


def refuse_to_load(monkeypatch, *ways):
    import wasmtime.component

    def refuse(*arguments):
        raise wasmtime.WasmtimeError("Access denied")

    for way in ways:
        monkeypatch.setattr(wasmtime.component.Component, way, refuse)


def test_a_build_that_cannot_be_mapped_is_read(build, monkeypatch):
    refuse_to_load(monkeypatch, "deserialize_file")
    stages = []
    assert build.prepare(stages.append) == build.prepare(stages.append)
    assert stages == ["making"]
    with sandboxes.start("wasm") as runner:
        assert observe(runner, "return 6 * 7").answer == 42


def test_a_build_that_cannot_be_loaded_is_an_error(build, monkeypatch):
    refuse_to_load(monkeypatch, "deserialize_file", "deserialize")
    with pytest.raises(UserError, match=r"cannot be built in .*Access denied"):
        build.prepare()


def test_a_cache_that_cannot_be_written_is_named(build, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(build, "user_cache_path", lambda name: tmp_path / "file")
    with pytest.raises(UserError, match=r"cannot be built in .*file"):
        build.prepare()
