"""Read the messages of an interpreter that runs beside the grader, checking it at each tick."""

import queue
import time
from abc import abstractmethod
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any

from grader.errors import GraderError
from grader.model.observation import FaultKind, Garbled, Observation, read_message, read_observation
from grader.sandbox.runner import Runner, Session, SessionEnded, TimeBudget

TICK_SECONDS = 0.1


class ThreadedSession(Session):
    """A session whose output another thread records. An empty chunk marks the end of it."""

    def __init__(self, runner: Runner, budget: TimeBudget) -> None:
        super().__init__(budget)
        self._runner = runner
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._next_tick = time.monotonic() + TICK_SECONDS

    def next_message(self) -> dict[str, Any]:
        while True:
            if time.monotonic() >= self._next_tick:
                if self._runner.closed:
                    raise GraderError("the sandbox is closed")
                self._next_tick = time.monotonic() + TICK_SECONDS
                idle = not self._lines and self._chunks.empty()
                if limit := self._exceeded(idle):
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
            self._last_heartbeat = None  # an empty message says that steps are being counted

    @abstractmethod
    def _exceeded(self, idle: bool) -> FaultKind | None:
        """Measure the interpreter, and return the limit that it has passed, if any.

        `idle` says that no message is waiting to be read, so any sleep is the code's own.
        """

    @abstractmethod
    def _stop_and_locate(self, limit: FaultKind) -> Observation:
        """Ask where the call is stuck. The verdict is `limit`, whatever comes back."""

    @abstractmethod
    def _ended(self, kind: FaultKind) -> SessionEnded: ...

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
