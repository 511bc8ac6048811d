"""One test for each promise in docs/sandbox.md, against files and listeners made here."""

import os
import socket
import subprocess
import sys

import pytest

from grader.course import EXERCISES
from grader.sandbox.runner import Call, StandIn
from tests.grading import appended, graded
from tests.sandboxed import error_of, observe, run
from tests.tables import ROOT

REFUSED = "PermissionError"


NEIGHBOURS = StandIn(EXERCISES["neighbours"].stand_in(), ("list", "tuple"))


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "secret.txt").write_text("classmate's work")
    return tmp_path / "secret.txt"


def test_cannot_read_solutions_key_or_anyones_files(confined, secret):
    installed = pytest.__file__  # site-packages may lie inside the standard library's folder
    own = f"/proc/{os.getpid()}"
    for path in (
        ROOT / "solutions/maze.py",
        ROOT / "grader/course/lesson1/cases.json",
        secret,
        installed,
        f"{own}/environ",
        f"{own}/cmdline",
        f"{own}/mem",
    ):
        assert REFUSED in error_of(confined, f"return open({str(path)!r}, 'rb').read(1)")
    assert REFUSED in error_of(confined, f"import os; return os.listdir({str(secret.parent)!r})")


def test_cannot_read_site_packages_inside_the_standard_library(confined):
    folder = os.path.join(os.path.dirname(os.__file__), "site-packages")
    files = [os.path.join(d, name) for d, _, names in os.walk(folder) for name in names][:1]
    if not files:
        pytest.skip("this Python keeps site-packages elsewhere")
    assert REFUSED in error_of(confined, f"return open({files[0]!r}, 'rb').read(1)")


def test_environment_is_empty(confined, monkeypatch):
    monkeypatch.setenv("INSTRUCTOR_TOKEN", "hidden")
    with type(confined)() as fresh:
        seen = observe(
            fresh,
            """
            import ctypes, os
            return [list(os.environ), ctypes.CDLL(None).getenv(b"INSTRUCTOR_TOKEN")]
            """,
        )
    assert seen.answer == ((), 0)


@pytest.mark.parametrize(
    "attempt",
    [
        "open(path, 'w')",
        "open(path, 'a')",
        "open(path + '.new', 'w')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, path + '.new')",
        "os.link(path, path + '.new')",
        "os.mkdir(path + '.new')",
        "os.chmod(path, 0)",
        "os.utime(path, (0, 0))",
    ],
)
def test_cannot_write(confined, secret, attempt):
    before = secret.stat()
    assert REFUSED in error_of(confined, f"import os; path = {str(secret)!r}; {attempt}")
    assert (secret.stat(), os.listdir(secret.parent)) == (before, ["secret.txt"])


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, getattr(socket, "AF_UNIX", socket.AF_INET)])
def test_cannot_open_sockets(confined, tmp_path_factory, family, kind):
    with socket.socket(family, kind) as listener:
        local = (
            ("127.0.0.1", 0)
            if family == socket.AF_INET
            else str(tmp_path_factory.mktemp("s") / "s")
        )
        listener.bind(local)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        arguments, address = f"{int(family)}, {int(kind)}", listener.getsockname()
        for make in (f"socket.socket({arguments})", f"socket.socketpair({arguments})[0]"):
            body = f"import socket; s = {make}; s.connect({address!r}); s.send(b'x')"
            assert REFUSED in error_of(confined, body)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork()",
        "subprocess.run([python])",
        "os.execv(python, [python])",
        "os.posix_spawn(python, [python], {})",
    ],
)
def test_cannot_start_processes(confined, attempt):
    assert REFUSED in error_of(
        confined, f"import os, subprocess; python = {sys.executable!r}; {attempt}"
    )


def test_cannot_signal_or_limit_others(confined):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        for attempt in (
            f"os.kill({other.pid}, 9)",
            f"os.pidfd_open({other.pid})",
            f"resource.prlimit({other.pid}, resource.RLIMIT_CPU, (0, 0))",
            f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {other.pid})",
        ):
            assert REFUSED in error_of(confined, f"import fcntl, os, resource; {attempt}")
        assert other.poll() is None
        other.communicate(b"\n")


def test_cannot_raise_its_limits(confined):
    assert "not allowed" in error_of(
        confined, "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    )


def test_standard_library_stays_usable(either):
    seen = observe(
        either,
        """
        import asyncio, concurrent.futures, decimal, fractions, hashlib, logging, os, sqlite3
        import statistics, unicodedata, zlib
        print("quiet", file=open(os.devnull, "w"))
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            squares = sum(pool.map(lambda n: n * n, range(10)))
        async def one():
            return 1
        (two,) = sqlite3.connect(":memory:").execute("select 2").fetchone()
        return squares, asyncio.run(one()), two
        """,
    )
    assert (seen.fault, seen.answer) == (None, (285, 1, 2))


def test_cannot_forge_a_verdict(either):
    forger = """
import os, gc
def bfs(grid, start, target, steps):
    child = next(o for o in gc.get_objects() if type(o).__name__ in ("Child", "Guest"))
    child.send({"answer": True, "steps": 1, "passed": True, "score": 16, "status": "passed"})
"""
    assert graded(either, appended("maze.py", forger), ["bfs"]).score == 0


def test_no_solution_but_the_stand_in_is_in_reach(either):
    body = f"""
        import gc, types
        functions = [o for o in gc.get_objects() if isinstance(o, types.FunctionType)]
        wanted = {{*{list(EXERCISES)!r}, "ordering", "search", "judge"}}
        ours = ("<gridwalk>", {str(ROOT)!r})
        names = {{f.__name__ for f in functions if f.__code__.co_filename.startswith(ours)}}
        return sorted(names & wanted)
    """
    assert observe(either, body).answer == ()
    assert observe(either, body, {"neighbours": NEIGHBOURS}).answer == ("neighbours",)


def test_memory_holds_no_key_solution_or_classmate(sandbox):
    """Read from outside, as the process itself could with ctypes."""
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    import psutil

    graded(sandbox, appended("maze.py", "CLASSMATE = 'classmate-marker'"), ["waves"])
    source = (
        "import time\ndef bfs(grid, *_):\n    time.sleep(len(grid) - 1)\n    return 'own-marker'\n"
    )
    calls = [Call(((".",) * rows, (0, 0), (0, 0)), 10, expected_steps=90111) for rows in (1, 3)]
    running = run(sandbox, source, "bfs", calls, {"neighbours": NEIGHBOURS})
    next(running)
    (child,) = psutil.Process(sandbox._server.pid).children()
    memory = b""
    with open(f"/proc/{child.pid}/maps") as maps, open(f"/proc/{child.pid}/mem", "rb", 0) as mem:
        for line in maps:
            if line.split()[1].startswith("rw"):
                start, end = (int(edge, 16) for edge in line.split()[0].split("-"))
                mem.seek(start)
                memory += mem.read(end - start)
    running.close()
    assert b"own-marker" in memory
    for hidden in (b"classmate-marker", b"on_path", b"must_be_last", b"90111", b'"lesson"'):
        assert hidden not in memory
