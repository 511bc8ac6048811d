"""Serve one job in WebAssembly. Importing this module replaces parts of the standard library."""

import gc
import marshal
import sys
from typing import Any, NoReturn

from grader.sandbox.wasm.guest import system, threads

system.install()
threads.install()

# These come last, because they bind functions that have just been replaced.
from grader.sandbox.inside.child import Child, run_to_the_end  # noqa: E402
from grader.sandbox.inside.loader import forget_packages  # noqa: E402


class WasmChild(Child):
    """Also reports a feature that the student's code needed and WebAssembly does not have."""

    def report(self, **outcome: Any) -> None:
        if "fault" in outcome:
            threads.note_the_unfinished()
        if system.unavailable:
            outcome["unavailable"] = system.unavailable[0]
        super().report(**outcome)

    def fail(self, error: BaseException) -> None:
        system.note_an_overflow(error)
        super().fail(error)


_child: WasmChild


def serve(data: bytes) -> NoReturn:
    """Run a job under wasmtime. A browser starts from `guest.browser` instead."""
    global _child
    job = marshal.loads(data)
    forget_packages("grader")
    sys.path.clear()
    del sys.modules["zoneinfo"]  # it needs files
    system.replace_what_is_missing(job["standard_modules"])
    _child = WasmChild(job, system.CHANNEL)
    gc.enable()
    run_to_the_end(_child)


def interrupt() -> None:
    """Report where the code is stuck. The host calls this on top of the stuck call's frames."""
    gc.disable()
    sys.settrace(None)
    _child.stop_at(sys._getframe())
