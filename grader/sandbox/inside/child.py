"""Serve one job: load the student's code, call one function on each input, report each call."""

import builtins
import faulthandler
import gc
import io
import json
import marshal
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from types import CodeType, FrameType, ModuleType, TracebackType
from typing import Any, NoReturn, Self

from grader.model import limits
from grader.sandbox.inside import chance
from grader.sandbox.inside.loader import Loader, describe, run_ours
from grader.sandbox.inside.moments import Moments
from grader.sandbox.inside.plain import EndlessAnswer, Flattener, fresh
from grader.sandbox.inside.steps import Bench, Steps
from grader.sandbox.inside.variables import (
    Fact,
    Syntax,
    Watch,
    kept_state,
    misspelling,
    values_at_crash,
)
from grader.sandbox.inside.variants import try_variants

_DEBUGGERS = ("pdb", "ipdb", "pudb", "pdbp", "web_pdb", "debugpy", "IPython.core.debugger")

# These are bound now, because student code shares these modules and may replace their functions.
_encode, _write, _read, _leave = json.JSONEncoder().encode, os.write, os.read, os._exit
_stack_size = threading.stack_size
_MOST_FRAMES = 12


class Printed(io.RawIOBase):
    """Keeps the start of what is printed and drops the rest."""

    def __init__(self) -> None:
        self.kept = bytearray()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.kept += data[: limits.PRINTED_BYTES - len(self.kept)]
        return len(data)


class NeverClosed(io.BufferedWriter):
    """Ignores `close`, which would follow when a student wraps `sys.stdout.buffer` for UTF-8."""

    def close(self) -> None:
        pass


class Child:
    """Runs one job, and sends each report to the grader as a line of JSON."""

    def __init__(self, job: dict[str, Any], channel: int) -> None:
        self.job, self.channel = job, channel
        self.loader = Loader(job, self.send)
        self.printed = Printed()
        self.output = io.TextIOWrapper(NeverClosed(self.printed), "utf-8", "replace")
        self.reserve = bytes(4 << 20)  # freed to make room for reporting a MemoryError
        self.lines = _numbered_lines(job) if job["trace_size"] else {}
        self.syntax = Syntax(job["modules"] if job["trace_size"] else {})
        self.begin(budget=0)

    def send(self, message: dict[str, Any]) -> None:
        data = _encode(message).encode() + b"\n"
        while data:
            data = data[_write(self.channel, data) :]

    def begin(self, budget: int, fuel: int = 0) -> None:
        self.trace: list[Any] = []
        self.facts: dict[str, Any] = {}
        self.values: list[tuple[str, str]] = []
        self.noticed: list[Fact | None] = []
        self.watch = Watch(self.syntax, fuel, lambda frame: self.stop_at(frame, "timeout"))
        self.moments = Moments(self.job["files"], self.job["noted_steps"])
        self.steps = Steps(
            budget,
            self.trace,
            self.job["trace_size"],
            heartbeat=lambda: self.send({}),
            overrun=lambda: self.give_up("runaway", "", _stack(sys._getframe())),
            note=self.moments.note if self.job["noted_steps"] else None,
        )
        self.take_printed()
        sys.stdout = sys.stderr = self.output
        chance.restart()

    def take_printed(self) -> str:
        try:
            self.output.flush()
        except (ValueError, RuntimeError):  # detached by the student, or in use by another thread
            self.output = io.TextIOWrapper(NeverClosed(self.printed), "utf-8", "replace")
        text = self.printed.kept.decode(errors="replace")
        self.printed.kept.clear()
        return text

    def report(self, **outcome: Any) -> None:
        outcome["steps"] = min(self.steps._total, self.steps._budget + 1)  # threads may overshoot
        if self.facts:
            outcome["facts"] = {k: Flattener().flatten(v) for k, v in self.facts.items()}
        if self.job["noted_steps"]:
            outcome.update(moments=self.moments.noted[:], numbers=dict(self.moments.numbers))
        if self.lines:
            noticed = [
                *self.noticed,
                self.watch.loop,
                self.watch.ending,
                *self.watch.facts.values(),
            ]
            outcome["noticed"] = [fact for fact in noticed if fact]
        if self.loader.stand_ins_used:
            outcome["stand_ins"] = sorted(self.loader.stand_ins_used)
        if self.job["trace_size"] or "fault" in outcome:
            outcome.update(trace=self.trace[:], printed=self.take_printed())
        self.send(outcome)

    def report_fault(self, kind: str, text: str, frames: Iterable[tuple[str, int, str]]) -> None:
        own = [frame for frame in frames if frame[0] in self.job["files"]]
        self.report(fault=[kind, text, own[-_MOST_FRAMES:], self.values])

    def give_up(self, kind: str, text: str, frames: Iterable[tuple[str, int, str]]) -> NoReturn:
        """Report a fault and exit at once, because the student's code could catch an exception."""
        try:
            sys.setrecursionlimit(sys.getrecursionlimit() + 100)
            self.report_fault(kind, text, frames)
        finally:
            _leave(0)

    def run(self) -> Iterator[None]:
        """Load the code and make each call, yielding after each report."""
        driver = run_ours(self.job["driver"])
        if self.job["variants"]:
            yield from try_variants(self.job, driver["drive"], self.send)
            return
        namespace = self.loader.load()
        function = namespace.get(self.job["function"])
        self.send({"loaded": callable(function)})
        yield
        uncalled = [*self.syntax.never_called(self.job["function"])]
        loaded = kept_state(self.job["modules"]) if self.lines else {}
        calls = self.job["calls"] if callable(function) else ()
        for number, (arguments, budget, fuel) in enumerate(calls, 1):
            self.begin(budget, fuel)
            self.noticed += uncalled
            if loaded and number == len(calls) > 1:
                now = kept_state(self.job["modules"])
                self.noticed += [fact for fact in now if now[fact] != loaded.get(fact)]
            bench = Bench(
                self.steps,
                self.facts,
                namespace,
                bool(self.job["trace_size"]),
                self.job["counts_steps"],
            )
            flattener = Flattener(budget)
            try:
                watched = self.lines and not self.job["noted_steps"]
                with self.watch if watched else nullcontext():
                    answer = driver["drive"](function, bench, *fresh(arguments))
                    flat = flattener.flatten(answer)
                self.report(answer=flat, types=[type(answer).__name__, flattener.item_type])
            except BaseException as error:
                self.fail(error)
            yield

    def fail(self, error: BaseException) -> None:
        self.reserve = b""
        frames = _traceback(error.__traceback__)
        if isinstance(error, Exception) and not isinstance(error, MemoryError):
            self.values = values_at_crash(error.__traceback__, self.lines)
            self.noticed.append(misspelling(error, self.syntax) if self.lines else None)
        fatal = {MemoryError: "memory", RecursionError: "recursion", EndlessAnswer: "endless"}
        if type(error) in fatal:
            self.facts.clear()
            self.give_up(fatal[type(error)], "", frames)
        kind = "exit" if isinstance(error, SystemExit) else "crash"
        self.report_fault(kind, describe(error), frames)

    def listen(self, requests: int) -> None:
        """Wait for a byte, which asks where the call is stuck. Exit if the grader has gone."""
        if _read(requests, 1):
            self.stop_at(sys._current_frames().get(threading.main_thread().ident or 0))
        _leave(0)

    def stop_at(self, frame: FrameType | None, kind: str = "stopped") -> NoReturn:
        self.give_up(kind, "", _stack(frame))


def _numbered_lines(job: dict[str, Any]) -> dict[tuple[str, int], str]:
    return {
        (file, number): line
        for statements in job["modules"].values()
        for file, first, source in statements
        for number, line in enumerate(source.split("\n"), first)
    }


def _place(code: CodeType, line: int | None, offset: int) -> tuple[str, int, str]:
    if not line:  # a loop's jump back may have none, so it gets the last one before it
        before = [number for start, _, number in code.co_lines() if number and start <= offset]
        line = before[-1] if before else code.co_firstlineno
    return code.co_filename, line, code.co_name


def _stack(frame: FrameType | None) -> list[tuple[str, int, str]]:
    frames = []
    while frame is not None:
        frames.append(_place(frame.f_code, frame.f_lineno, frame.f_lasti))
        frame = frame.f_back
    return frames[::-1]


def _traceback(entry: TracebackType | None) -> list[tuple[str, int, str]]:
    frames: list[tuple[str, int, str]] = []
    while entry is not None:
        frames = [*frames[-50:], _place(entry.tb_frame.f_code, entry.tb_lineno, entry.tb_lasti)]
        entry = entry.tb_next
    return frames


def _read_exactly(source: int, size: int) -> bytes:
    data = b""
    while len(data) < size:
        data += _read(source, size - len(data)) or _leave(0)
    return data


def serve(requests: int, channel: int) -> NoReturn:
    job = marshal.loads(_read_exactly(requests, int.from_bytes(_read_exactly(requests, 8))))
    child = Child(job, channel)
    threading.Thread(target=child.listen, args=(requests,), daemon=True).start()
    # These still name the line when the interpreter crashes, or is stuck inside C code.
    faulthandler.enable(channel, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, channel, all_threads=False)
    run_to_the_end(child)


def run_to_the_end(child: Child) -> NoReturn:
    for _ in in_turns(child):
        pass
    _leave(0)


def in_turns(child: Child) -> Iterator[None]:
    """Run the job, yielding after each report so that a grader on the same thread can read it."""

    def exit_now(status: object = 0) -> NoReturn:
        child.give_up("exit", "os._exit", _stack(sys._getframe()))

    os._exit = exit_now
    # A huge stack is a common trick for deep recursion, and would use up the memory limit.
    threading.stack_size = lambda size=0: _stack_size(min(size, limits.THREAD_STACK_BYTES))
    vars(builtins).update(exit=sys.exit, quit=sys.exit, display=print)
    _switch_off_debuggers()
    chance.fix(_numbered_lines(child.job))
    sys.stdin = io.TextIOWrapper(io.BytesIO())
    sys.argv = [f"{child.job['main'].rpartition('.')[2]}.py"]
    sys.setrecursionlimit(limits.RECURSION_DEPTH)
    gc.set_threshold(limits.OBJECTS_BETWEEN_COLLECTIONS)
    warnings.simplefilter("ignore")
    child.send({"ready": True})
    yield
    try:
        yield from child.run()
    except BaseException as error:
        child.fail(error)


def _switch_off_debuggers() -> None:
    """Make a debugger call that was left in the code do nothing, so that it costs no points."""
    sys.breakpointhook = _NoDebugger()
    sys.modules.update({name: _NoDebuggerModule(name) for name in _DEBUGGERS})


class _NoDebugger:
    """Replaces any function, class or object of a debugger. `doctest` subclasses `pdb.Pdb`."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Self:
        return self


class _NoDebuggerModule(ModuleType):
    __all__ = ("Pdb", "post_mortem", "set_trace")

    def __getattr__(self, name: str) -> type[_NoDebugger]:
        if name.startswith("__"):
            raise AttributeError(name)
        return _NoDebugger
