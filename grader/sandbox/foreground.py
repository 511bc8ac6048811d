"""Run a job unconfined in the grader's own process, where prints show and a debugger can follow."""

import _thread
import builtins
import importlib
import json
import linecache
import os
import random
import signal
import sys
import threading
import time
import traceback
from bdb import BdbQuit
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr
from dataclasses import replace
from types import TracebackType
from typing import Any, NamedTuple, NoReturn

import psutil

from grader.model import limits
from grader.model.observation import FaultKind, Observation, read_observation
from grader.sandbox.inside.loader import Loader, describe, forget_packages, run_ours
from grader.sandbox.inside.plain import EndlessAnswer, Flattener, fresh
from grader.sandbox.inside.steps import Bench, Steps
from grader.sandbox.runner import Call, Job, TimeLimits

_TICK_SECONDS = 0.05
_KINDS: dict[type[BaseException], FaultKind] = {
    MemoryError: "memory",
    RecursionError: "recursion",
    EndlessAnswer: "endless",
    SystemExit: "exit",
    BdbQuit: "stopped",
}


class Stopped(BaseException):
    """Stops a call. It is not an Exception, so that `except Exception` cannot hide it."""

    def __init__(self, kind: FaultKind) -> None:
        self.kind = kind


class CallResult(NamedTuple):
    seen: Observation  # a fault of the kind "stopped" means that the student stopped it
    error: BaseException | None = None  # its traceback has the student's frames alone


def debugger_attached() -> bool:
    return sys.gettrace() is not None or "pydevd" in sys.modules


class Foreground:
    def __init__(self, job: Job, texts: Mapping[str, str], paths: Mapping[str, str]) -> None:
        """`texts` and `paths` are by label. `paths` has those texts that are files on disk."""
        self._labels = {paths.get(label, label): label for label in texts}
        modules = {
            name: [source._replace(file=paths.get(source.file, source.file)) for source in sources]
            for name, sources in job.modules.items()
        }
        self._job = replace(job, modules=modules)
        self._loader = Loader(self._job.as_dict(), self._report_skipped)
        self._reason: FaultKind = "stopped"
        self._was_stopped = False
        for label in texts.keys() - paths.keys():  # a cell, or a file in a zip
            lines = [f"{line}\n" for line in texts[label].split("\n")]
            linecache.cache[label] = len(texts[label]), None, lines, label

    def run(self) -> Generator[CallResult, None, None]:
        """Load the files once, and make each call when its result is asked for."""
        with _as_in_the_sandbox(self._loader):
            drive = run_ours(self._job.driver)["drive"]
            with self._guarded(self._job.loading_seconds):
                namespace = self._loader.load()
            for call in self._job.calls:
                yield self._call(drive, namespace, call)

    def _call(self, drive: Any, namespace: dict[str, Any], call: Call) -> CallResult:
        job, flattener, error = self._job, Flattener(call.budget), None
        trace: list[Any] = []
        steps = Steps(
            call.budget, trace, job.trace_size, lambda: None, lambda: self._stop("runaway")
        )
        bench = Bench(steps, {}, namespace, True, job.counts_steps)
        report: dict[str, Any] = {"fault": ["undefined", "", []]}
        random.seed(0)
        if callable(function := namespace.get(job.function)):
            try:
                with self._guarded(TimeLimits.for_steps(call.expected_steps).cpu):
                    answer = drive(function, bench, *fresh(call.arguments))
                    flat = flattener.flatten(answer)
                report = {"answer": flat, "types": [type(answer).__name__, flattener.item_type]}
            except BaseException as raised:
                error = raised.with_traceback(self._students_frames(raised.__traceback__))
                report = {"fault": self._fault(error)}
        facts = {name: Flattener().flatten(fact) for name, fact in bench.facts.items()}
        report |= {"steps": min(steps.total, call.budget + 1), "trace": trace, "facts": facts}
        return CallResult(read_observation(json.loads(json.dumps(report))), error)

    def _fault(self, error: BaseException) -> list[Any]:
        kind = error.kind if isinstance(error, Stopped) else _KINDS.get(type(error), "crash")
        frames = [
            (self._labels[frame.f_code.co_filename], line or 0, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        return [kind, describe(error), frames[-12:]]

    def _students_frames(self, entry: TracebackType | None) -> TracebackType | None:
        entries = []
        while entry:
            entries.append(entry)
            entry = entry.tb_next
        own = None
        for each in reversed(entries):
            if each.tb_frame.f_code.co_filename in self._labels:
                own = TracebackType(own, each.tb_frame, each.tb_lasti, each.tb_lineno or 0)
        return own

    def _report_skipped(self, message: dict[str, Any]) -> None:
        if "error" in message:
            module, number = message["statement"]
            file, line, _ = self._job.modules[module][number]
            print(f"({self._labels[file]}, line {line} was skipped: {message['error']})")
            self._was_stopped = False

    def _stop(self, kind: FaultKind) -> NoReturn:
        if not self._was_stopped:
            self._was_stopped = True
            raise Stopped(kind)
        own = [frame for frame in traceback.extract_stack() if frame.filename in self._labels]
        print("\nIt was stopped but went on, as it would after a bare `except:`. It was here:")
        print("".join(traceback.format_list(own)), end="", flush=True)
        os._exit(1)

    @contextmanager
    def _guarded(self, seconds: float) -> Iterator[None]:
        """Stop the code at Ctrl-C or at a limit. Waiting at a prompt takes no CPU time."""
        self._reason, self._was_stopped = "stopped", False
        done, process = threading.Event(), psutil.Process()
        most_bytes = process.memory_info().rss + limits.MEMORY_BYTES
        deadline = float("inf") if debugger_attached() else time.process_time() + seconds

        def watch() -> None:
            while not done.wait(_TICK_SECONDS):
                too_large = process.memory_info().rss > most_bytes
                if too_large or time.process_time() - time.thread_time() > deadline:
                    self._reason = "memory" if too_large else "timeout"
                    _thread.interrupt_main()
                    done.wait(1)  # gives the code time to stop

        before = signal.signal(signal.SIGINT, lambda *_: self._stop(self._reason))
        threading.Thread(target=watch, daemon=True).start()
        try:
            with redirect_stderr(sys.stdout):
                yield
        finally:
            done.set()
            signal.signal(signal.SIGINT, before)


@contextmanager
def _as_in_the_sandbox(loader: Loader) -> Iterator[None]:
    """Set the interpreter up as the sandbox's is, and undo the changes afterwards."""
    with ExitStack() as undo:
        undo.callback(setattr, builtins, "__import__", builtins.__import__)
        undo.callback(setattr, importlib, "import_module", importlib.import_module)
        undo.callback(setattr, sys, "meta_path", sys.meta_path[:])
        undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        undo.callback(forget_packages, loader.job["main"].partition(".")[0])
        undo.callback(vars(builtins).pop, "display", None)
        vars(builtins)["display"] = print
        sys.setrecursionlimit(limits.RECURSION_DEPTH)
        yield
