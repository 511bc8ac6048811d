"""Serve jobs in the student's Pyodide. It is prepared once, and each job gets a copy of its memory.

`site/web/interpreters.js` imports `preloaded`, and calls `prepare` and then `turn` for each step
of a job.
"""

import asyncio
import gc
import io
import marshal
import os
import signal
import sys
import time
from binascii import a2b_base64
from collections.abc import Iterator
from types import FrameType
from typing import Any, NoReturn

_write = os.write  # bound now, because `guest.system` replaces it
# `interpreters.js` provides this device. The first letter of a write says what the rest is.
_device = os.open("/dev/grader", os.O_WRONLY)


def send(encoded: str) -> None:
    _write(_device, b"m" + a2b_base64(encoded))


def sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        _write(_device, b"n")


def leave() -> NoReturn:
    while True:
        _write(_device, b"x")  # which does not return


# Under wasmtime, the module of this name has the three functions above.
sys.modules["wit_world"] = sys.modules[__name__]

# isort: off
# `guest.child` comes first, because it replaces functions that `inside.child` binds.
from grader.sandbox.wasm.guest.child import WasmChild  # noqa: E402
from grader.sandbox.wasm.guest import system  # noqa: E402
from grader.sandbox.inside.child import NeverClosed, Printed, in_turns  # noqa: E402
from grader.sandbox.inside.loader import forget_packages  # noqa: E402
# isort: on

_NOT_STANDARD = ("grader", "wit_world", "js", "pyodide", "pyodide_js", "_pyodide", "_pyodide_core")
_WHERE = signal.SIGTERM

_serving: list[WasmChild] = []


class _Echoed(Printed):
    def write(self, data: Any) -> int:
        _write(_device, b"p" + bytes(data))
        return super().write(data)


def _serve() -> Iterator[None]:
    with io.FileIO("/dev/shm/request") as request:
        job = marshal.loads(request.readall())
    child = WasmChild(job, system.CHANNEL)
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
    leave()


def overflowed() -> None:
    """Report that the browser's stack ran out, as it does early in recursion through C."""
    sys.settrace(None)
    _serving[0].stop_at(sys._getframe(), "recursion")


def prepare() -> tuple[int, int, int]:
    """Return the addresses of `turn` and `overflowed`, and the signal that asks for a location."""
    # Pyodide's own loop is the page's, and is always running.
    vars(asyncio)["run"] = asyncio.runners.run
    vars(asyncio.events)["_event_loop_policy"] = None
    asyncio._set_running_loop(None)
    sys.path[:] = [path for path in sys.path if path.startswith("/lib/")]
    sys.meta_path[:] = [finder for finder in sys.meta_path if isinstance(finder, type)]
    forget_packages(*_NOT_STANDARD)
    system.replace_what_is_missing(sys.stdlib_module_names)
    gc.collect()
    gc.freeze()
    return id(turn), id(overflowed), _WHERE.value


turn = _serve().__next__
