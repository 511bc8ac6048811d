"""The grader's end. It has the one thread between turns, and is called back during them."""

import hashlib
import marshal
import time
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from grader.model import limits
from grader.model.observation import (
    Fault,
    FaultKind,
    Garbled,
    Observation,
    read_message,
    read_observation,
)
from grader.sandbox.meter import Meter
from grader.sandbox.runner import Confinement, Runner, SessionEnded, TimeBudget, TimeLimits

Event = Literal["message", "tick", "nap"]
Reply = Literal["go on", "say where", "end"]

_LONGEST_GAP_SECONDS = 2  # between two ticks. More means that the computer itself slept.


class Interpreter(Protocol):
    """A fresh one, from `site/web/interpreters.js`."""

    def turn(self, listen: Callable[[Event, str], Reply]) -> Literal["paused", "died", "recursion"]:
        """Run it up to its next pause, telling `listen` all that it does."""

    def close(self) -> None: ...


@dataclass
class BrowserRunner(Runner):
    """A loop in C gives no turn back and no tick. The page then ends the whole worker.

    So the page is told each place that the code reaches. It hands the last one to the next
    worker, among `hangs`, which gives the verdict there and does not run on.
    """

    start: Callable[[bytes], Interpreter]
    reached: Callable[[str], None]  # told "" when no student's code is running
    hangs: Collection[str] = ()
    echo: bool = False  # whether all that is printed goes to the page

    takes_threads = False

    @property
    def confinement(self) -> Confinement:
        return Confinement("")

    def open_session(self, orders: dict[str, Any], budget: TimeBudget) -> "_Session":
        return _Session(self, {**orders, "echo": self.echo}, budget)


class _Stopwatch(Meter):
    """A browser tells no CPU time, so this is the time on the wall while the code has its turn."""

    def __init__(self, budget: TimeBudget) -> None:
        super().__init__(budget)
        self._busy = self._napped = self._last = 0.0

    def resume(self) -> None:
        self._last = time.monotonic()

    def lap(self, napping: bool = False) -> None:
        last, self._last = self._last, time.monotonic()
        seconds = min(self._last - last, _LONGEST_GAP_SECONDS)
        if napping:
            self._napped += seconds
        else:
            self._busy += seconds

    def exceeded(self, idle: bool = True) -> FaultKind | None:
        napped, self._napped = self._napped, 0.0
        return self._charge(self._busy / limits.WASM_SLOWNESS, napped)


class _Session:
    def __init__(self, runner: BrowserRunner, orders: dict[str, Any], budget: TimeBudget) -> None:
        self._runner, self._stopwatch = runner, _Stopwatch(budget)
        self._interpreter = runner.start(marshal.dumps(orders))
        self._name = hashlib.sha256(repr({**orders, "files": None}).encode()).hexdigest()[:16]
        self._messages: deque[dict[str, Any]] = deque()
        self._bytes_heard = self._lines_heard = 0
        self._unfinished = ""
        self._limit: FaultKind | None = None
        self._ending: Observation | None = None

    def allow(self, allowance: TimeLimits) -> None:
        self._stopwatch.restart(allowance)

    def next_message(self) -> dict[str, Any]:
        while not self._messages:
            if self._ending:
                raise SessionEnded(self._ending)
            self._stopwatch.resume()
            outcome = self._interpreter.turn(self._listen)
            self._stopwatch.lap()
            if self._limit or outcome != "paused":
                self._end(self._limit or ("recursion" if outcome == "recursion" else "died"))
        return self._messages.popleft()

    def close(self) -> None:
        self._interpreter.close()
        self._runner.reached("")

    def _listen(self, event: Event, text: str) -> Reply:
        self._stopwatch.lap(napping=event == "nap")
        try:
            if event == "message":
                self._hear(text)
            elif not self._limit:
                self._limit = self._stopwatch.exceeded()
        except Garbled:
            self._end("garbled")
        place = f"{self._name}:{self._lines_heard}"
        if place in self._runner.hangs:
            self._end("timeout")
        if self._ending:
            return "end"
        if self._limit:  # with no more signs of life, the page ends code that does not stop
            return "go on" if event == "message" else "say where"
        self._runner.reached(place)
        return "go on"

    def _hear(self, text: str) -> None:
        *lines, self._unfinished = (self._unfinished + text).split("\n")
        self._bytes_heard += len(text)
        self._lines_heard += len(lines)
        if self._bytes_heard > limits.REPORT_BYTES or self._lines_heard > limits.REPORT_LINES:
            raise Garbled
        for message in (read_message(line.encode()) for line in lines):
            if not message:
                self._stopwatch.heartbeat()
            elif not self._limit:
                self._messages.append(message)
            elif "fault" in message and (seen := read_observation(message)).fault:
                self._ending = replace(seen, fault=replace(seen.fault, kind=self._limit))

    def _end(self, kind: FaultKind) -> None:
        self._ending = self._ending or Observation(fault=Fault(kind))
