"""The student's interpreter. It is made ready once, and each job starts from a copy of its memory.

The grader never imports this. `interpreters.js` calls `turn`.
"""

import asyncio
import gc
import importlib
import io
import marshal
import signal
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from grader.sandbox.wasm.guest import host

sys.modules["wit_world"] = host  # the name under which wasmtime offers the same

from grader.sandbox.wasm.guest import lacks, system, threads  # noqa: E402

system.install()
threads.install()

# Only now, because it binds functions that those replace.
from grader.sandbox.inside.child import NeverClosed, Printed, in_turns  # noqa: E402
from grader.sandbox.wasm.guest.child import Guest  # noqa: E402

# Imported once here, or each job would compile them again.
_COMMON_MODULES = ("copy", "dataclasses", "fractions", "heapq", "pprint", "queue", "typing")
_NOT_STANDARD = ("grader", "wit_world", "js", "pyodide", "pyodide_js", "_pyodide", "_pyodide_core")
_WHERE = signal.SIGTERM

_serving: list[Guest] = []


class _Echoed(Printed):
    def write(self, data: Any) -> int:
        host.echo(bytes(data))
        return super().write(data)


def _serve() -> Iterator[None]:
    with io.FileIO("/dev/shm/orders") as orders:
        job = marshal.loads(orders.readall())
    child = Guest(job, system.CHANNEL)
    if job["echo"]:
        child.printed = _Echoed()
        pipe = NeverClosed(child.printed)
        child.output = io.TextIOWrapper(pipe, "utf-8", "replace", line_buffering=True)
        child.begin(budget=0)

    def say_where(number: int, frame: FrameType | None) -> None:
        sys.settrace(None)
        child.stop_at(frame)

    signal.signal(_WHERE, say_where)
    _serving.append(child)
    yield from in_turns(child)
    host.leave()


def overflowed() -> None:
    """The browser's stack has run out, as it does long before Python's in recursion through C."""
    sys.settrace(None)
    _serving[0].stop_at(sys._getframe(), "recursion")


def prepare() -> tuple[int, int, int]:
    """The addresses of `turn` and `overflowed`, and the signal that asks where the code is."""
    for name in _COMMON_MODULES:
        importlib.import_module(name)
    # Pyodide's own loop is the page's, and is always running.
    vars(asyncio)["run"] = asyncio.runners.run
    vars(asyncio.events)["_event_loop_policy"] = None
    asyncio._set_running_loop(None)
    sys.path[:] = [path for path in sys.path if path.startswith("/lib/")]
    sys.meta_path[:] = [finder for finder in sys.meta_path if isinstance(finder, type)]
    for name in [name for name in sys.modules if name.partition(".")[0] in _NOT_STANDARD]:
        del sys.modules[name]
    lacks.install(sys.stdlib_module_names)
    gc.collect()
    gc.freeze()
    return id(turn), id(overflowed), _WHERE.value


turn = _serve().__next__
