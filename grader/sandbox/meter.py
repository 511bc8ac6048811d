"""Hold an interpreter to its limits, measured so that the machine's load cannot skew them."""

import queue
import time
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.errors import GraderError
from grader.model import limits
from grader.model.observation import FaultKind, Garbled, Observation, read_message, read_observation
from grader.sandbox.runner import Runner, SessionEnded, TimeBudget, TimeLimits

TICK_SECONDS = 0.1


class Meter(ABC):
    """Measures a call at each tick. Its clocks start at the first tick, in the student's favour."""

    def __init__(self, budget: TimeBudget) -> None:
        self._budget = budget
        self._cpu = 0.0
        self.restart(TimeLimits.for_steps(0))

    def restart(self, time_limits: TimeLimits) -> None:
        self._time_limits = time_limits
        self._began: float | None = None
        self._last_heartbeat: float | None = None
        self._sleep = 0.0

    def heartbeat(self) -> None:
        self._last_heartbeat = None

    @abstractmethod
    def exceeded(self, idle: bool) -> FaultKind | None:
        """Return the limit that has been passed, if any.

        `idle` says that no message is waiting to be read, so any sleep is the code's own.
        """

    def _charge(self, cpu: float, slept: float) -> FaultKind | None:
        """Record the total CPU time and the sleep since the last tick. Return any limit passed."""
        self._budget.spent += cpu - self._cpu + slept / 2
        self._cpu = cpu
        self._sleep += slept
        self._began = cpu if self._began is None else self._began
        self._last_heartbeat = cpu if self._last_heartbeat is None else self._last_heartbeat
        if self._sleep > self._time_limits.sleep:
            return "asleep"
        too_slow = (
            cpu - self._began > self._time_limits.cpu
            or cpu - self._last_heartbeat > self._time_limits.silent_cpu
        )
        if too_slow:
            return "timeout"
        return "overtime" if self._budget.is_spent else None


class MeteredSession(ABC):
    """A session whose output another thread records. An empty chunk marks the end of it."""

    def __init__(self, runner: Runner, meter: Meter) -> None:
        self._runner, self._meter = runner, meter
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._bytes_received = self._lines_received = 0
        self._next_tick = time.monotonic() + TICK_SECONDS

    def set_limits(self, time_limits: TimeLimits) -> None:
        self._meter.restart(time_limits)

    def next_message(self) -> dict[str, Any]:
        while True:
            if time.monotonic() >= self._next_tick:
                if self._runner.closed:
                    raise GraderError("the sandbox is closed")
                self._next_tick = time.monotonic() + TICK_SECONDS
                idle = not self._lines and self._chunks.empty()
                if limit := self._meter.exceeded(idle):
                    raise SessionEnded(self._stop_and_locate(limit))
            if not self._lines:
                if not self._receive(self._next_tick - time.monotonic()):
                    raise self._ended("died")
                continue
            try:
                message = read_message(self._lines[0])
            except Garbled:
                crashed = self._lines[0].startswith((b"Fatal Python error", b"Windows fatal"))
                raise self._ended("died" if crashed else "garbled") from None
            self._lines.popleft()
            if message:
                return message
            self._meter.heartbeat()

    @abstractmethod
    def _stop_and_locate(self, limit: FaultKind) -> Observation:
        """Ask where the call is stuck. The verdict is `limit`, whatever comes back."""

    @abstractmethod
    def _ended(self, kind: FaultKind) -> SessionEnded: ...

    @property
    def _sent_too_much(self) -> bool:
        return (
            self._bytes_received > limits.REPORT_BYTES or self._lines_received > limits.REPORT_LINES
        )

    def _record(self, chunk: bytes) -> None:
        self._bytes_received += len(chunk)
        self._lines_received += chunk.count(b"\n")
        self._chunks.put(chunk)

    def _receive(self, seconds: float) -> bool:
        """Wait for more lines, and return False if none will ever come."""
        try:
            chunk = self._chunks.get(timeout=max(seconds, 0))
        except queue.Empty:
            return True
        if not chunk:
            self._chunks.put(b"")
            return False
        self._unfinished += chunk
        if b"\n" in chunk:
            *lines, rest = bytes(self._unfinished).split(b"\n")
            self._lines += lines
            self._unfinished[:] = rest
        return True

    def _where_it_stopped(self, limit: FaultKind) -> Observation | None:
        for line in list(self._lines)[-3:]:
            with suppress(Garbled):
                seen = read_observation(read_message(line))
                if seen.fault and seen.fault.kind == "stopped":
                    return replace(seen, fault=replace(seen.fault, kind=limit))
        return None
