"""Run student code in a second Pyodide, which takes turns with the grader's on one thread."""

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
from grader.sandbox.runner import Confinement, Runner, Session, SessionEnded, TimeBudget

Event = Literal["message", "tick", "nap"]
Reply = Literal["go on", "say where", "end"]

_LONGEST_GAP_SECONDS = 2  # a longer gap between two ticks means that the computer slept


class Interpreter(Protocol):
    """A fresh Pyodide, as `site/web/interpreters.js` provides it."""

    def turn(self, listen: Callable[[Event, str], Reply]) -> Literal["paused", "died", "recursion"]:
        """Run the interpreter up to its next pause, calling `listen` with each event."""

    def close(self) -> None: ...


@dataclass
class BrowserRunner(Runner):
    """The runner that the site uses.

    A loop inside C code never pauses or ticks, so the page has to end the whole worker. The page is
    therefore told each place that the code reaches, and passes the last one to the next worker in
    `hangs`. That worker reports a timeout at the place, without running past it.
    """

    start: Callable[[bytes], Interpreter]
    reached: Callable[[str], None]  # told "" when no student's code is running
    hangs: Collection[str] = ()
    echo: bool = False  # whether all that is printed goes to the page

    takes_threads = False

    @property
    def confinement(self) -> Confinement:
        return Confinement("")

    def open_session(self, job: dict[str, Any], budget: TimeBudget) -> Session:
        return _BrowserSession(self, {**job, "echo": self.echo}, budget)


class _BrowserSession(Session):
    """Measures wall-clock time during the code's turns, as a browser gives no CPU time."""

    def __init__(self, runner: BrowserRunner, job: dict[str, Any], budget: TimeBudget) -> None:
        super().__init__(budget)
        self._runner = runner
        self._busy = self._napped = self._last_lap = 0.0
        self._interpreter = runner.start(marshal.dumps(job))
        self._name = hashlib.sha256(repr({**job, "files": None}).encode()).hexdigest()[:16]
        self._messages: deque[dict[str, Any]] = deque()
        self._unfinished = ""
        self._limit: FaultKind | None = None
        self._ending: Observation | None = None

    def next_message(self) -> dict[str, Any]:
        while not self._messages:
            if self._ending:
                raise SessionEnded(self._ending)
            self._last_lap = time.monotonic()
            outcome = self._interpreter.turn(self._listen)
            self._lap()
            if self._limit or outcome != "paused":
                self._end(self._limit or ("recursion" if outcome == "recursion" else "died"))
        return self._messages.popleft()

    def close(self) -> None:
        self._interpreter.close()
        self._runner.reached("")

    def _lap(self, napping: bool = False) -> None:
        last, self._last_lap = self._last_lap, time.monotonic()
        seconds = min(self._last_lap - last, _LONGEST_GAP_SECONDS)
        if napping:
            self._napped += seconds
        else:
            self._busy += seconds

    def _listen(self, event: Event, text: str) -> Reply:
        self._lap(napping=event == "nap")
        try:
            if event == "message":
                self._record(text)
            elif not self._limit:
                napped, self._napped = self._napped, 0.0
                self._limit = self._charge(self._busy / limits.WASM_SLOWNESS, napped)
        except Garbled:
            self._end("garbled")
        place = f"{self._name}:{self._lines_received}"
        if place in self._runner.hangs:
            self._end("timeout")
        if self._ending:
            return "end"
        if self._limit:  # `reached` is no longer called, so the page ends code that runs on
            return "go on" if event == "message" else "say where"
        self._runner.reached(place)
        return "go on"

    def _record(self, text: str) -> None:
        *lines, self._unfinished = (self._unfinished + text).split("\n")
        self._bytes_received += len(text)
        self._lines_received += len(lines)
        if self._sent_too_much:
            raise Garbled
        for message in (read_message(line.encode()) for line in lines):
            if not message:
                self._last_heartbeat = None
            elif not self._limit:
                self._messages.append(message)
            elif "fault" in message and (seen := read_observation(message)).fault:
                self._ending = replace(seen, fault=replace(seen.fault, kind=self._limit))

    def _end(self, kind: FaultKind) -> None:
        self._ending = self._ending or Observation(fault=Fault(kind))
