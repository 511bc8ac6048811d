"""Try many edited versions of a program in one process, stopping each by a count of its lines."""

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any, NoReturn

from grader.model import limits
from grader.sandbox.inside import chance
from grader.sandbox.inside.loader import Loader, describe
from grader.sandbox.inside.plain import Flattener, fresh
from grader.sandbox.inside.steps import Bench, Steps


class _Stop(BaseException):
    """Stops a call. It is not an Exception, so that `except Exception` cannot hide it."""


STOPPED = _Stop.__name__  # the text of the fault


def _stop(*_: object) -> NoReturn:
    raise _Stop


class _LineCounter:
    """A trace function that counts the student's lines."""

    def __init__(self, files: set[str], fuel: int) -> None:
        self.files, self.fuel, self.lines_run = files, fuel, 0

    def __enter__(self) -> None:
        sys.settrace(self.enter)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def enter(self, frame: FrameType, event: str, value: Any) -> Any:
        self.lines_run += 3  # a call into the driver or a library takes time too
        return self.line if frame.f_code.co_filename in self.files else None

    def line(self, frame: FrameType, event: str, value: Any) -> Any:
        self.lines_run += 1
        if self.lines_run > self.fuel:
            raise _Stop
        return self.line

    def facts(self) -> dict[str, Any]:
        return {}


class _Survey(_LineCounter):
    """A line counter that also notes which lines run, and the types of the variables."""

    def __init__(self, files: set[str], fuel: int) -> None:
        super().__init__(files, fuel)
        self.visits: dict[tuple[str, int], int] = {}
        self.shapes: set[tuple[str, str]] = set()
        self.globals: dict[str, Any] = {}

    def line(self, frame: FrameType, event: str, value: Any) -> Any:
        place = frame.f_code.co_filename, frame.f_lineno
        self.visits[place] = self.visits.get(place, 0) + 1
        if self.visits[place] < 4:
            self.globals = frame.f_globals
            for name, held in frame.f_locals.items():
                self.shapes.add((name, _shape(held)))
                for attribute, part in (
                    vars(held).items() if name == "self" and hasattr(held, "__dict__") else ()
                ):
                    self.shapes.add((f"self.{attribute}", _shape(part)))
        return super().line(frame, event, value)

    def facts(self) -> dict[str, Any]:
        named = [(name, _shape(held)) for name, held in self.globals.items() if name[:2] != "__"]
        noted = {"lines": self.visits, "shapes": self.shapes, "globals": named}
        return {name: sorted(pairs)[:300] for name, pairs in noted.items()}


def _shape(value: Any, depth: int = 0) -> str:
    """Describe the type of a value and of what it holds, as in "list of tuple of int"."""
    kinds = (int, str, tuple, list, set, frozenset, dict) if type(value) is not bool else ()
    kind = next((k for k in kinds if isinstance(value, k)), type(value)).__name__
    if kind in ("tuple", "list", "set", "frozenset", "dict", "deque") and value and depth < 3:
        return f"{kind} of {_shape(next(iter(value)), depth + 1)}"
    return kind


def try_variants(
    job: dict[str, Any], drive: Callable[..., Any], send: Callable[[dict[str, Any]], None]
) -> Iterator[None]:
    """Make all the job's calls on each variant, yielding after each report."""
    send({"loaded": True})
    yield
    _never_wait()
    told: list[dict[str, Any]] = []
    loader, written = Loader(job, told.append), job["modules"]
    for variant in job["variants"]:
        job["modules"] = {name: list(statements) for name, statements in written.items()}
        for module, place, text in variant:
            job["modules"][module][place] = (*written[module][place][:2], text)
        chance.restart()
        loading = _LineCounter(job["files"], limits.LOADING_LINES)
        try:
            with loading:
                namespace = loader.load()
        except BaseException:
            namespace = {}
        # Without the edited statement, an earlier definition could pass in its place.
        if {m["statement"] for m in told if "error" in m} & {edit[:2] for edit in variant}:
            namespace = {}
        told.clear()
        sys.setrecursionlimit(limits.REPAIR_RECURSION_DEPTH)
        for arguments, budget, fuel in job["calls"]:
            counter = (_Survey if job["survey"] else _LineCounter)(job["files"], fuel)
            chance.restart()
            steps = Steps(budget, [], 0, heartbeat=lambda: None, overrun=_stop)
            bench = Bench(steps, {}, namespace, False, job["counts_steps"])
            try:
                with counter:
                    answer = drive(namespace[job["function"]], bench, *fresh(arguments))
                    report = {"answer": Flattener(budget).flatten(answer)}
                facts = {name: Flattener().flatten(fact) for name, fact in bench.facts.items()}
            except BaseException as error:
                report, facts = {"fault": _fault(error, job)}, {}
            report["steps"] = min(steps.total, budget + 1)
            report["lines_run"] = counter.lines_run + loading.lines_run
            facts["own lines"], loading.lines_run = counter.lines_run, 0
            send({**report, "facts": facts | counter.facts()})
            yield


def _fault(error: BaseException, job: dict[str, Any]) -> list[Any]:
    """Describe a crash. Only a survey needs to know where it was."""
    frames, entry = [], error.__traceback__ if job["survey"] else None
    while entry:
        code = entry.tb_frame.f_code
        if code.co_filename in job["files"]:
            frames.append((code.co_filename, entry.tb_lineno or 0, code.co_name))
        entry = entry.tb_next
    return ["crash", describe(error), frames[-10:]]


def _never_wait() -> None:
    """Skip sleeps, and stop at a wait that no thread could end. Neither runs a line to count."""
    alone, wait = threading.active_count(), threading.Condition.wait

    def wait_for_another(condition: threading.Condition, timeout: float | None = None) -> bool:
        return wait(condition, timeout) if threading.active_count() > alone else _stop()

    threading.Condition.wait = wait_for_another  # type: ignore[method-assign,assignment]
    queue.SimpleQueue = queue._PySimpleQueue  # type: ignore[misc,attr-defined]
    time.sleep = lambda seconds: None
