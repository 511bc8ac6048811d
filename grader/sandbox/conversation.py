"""The grader's end of one interpreter: read its messages, and keep it to the limits."""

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
from grader.sandbox.job import Allowance
from grader.sandbox.meter import TICK_SECONDS, Meter
from grader.sandbox.runner import Ended, Runner


class MeteredConversation(ABC):
    """Another thread hands over what the interpreter writes, and then an empty chunk."""

    def __init__(self, runner: Runner, meter: Meter) -> None:
        self._runner, self._meter = runner, meter
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._bytes_heard = self._lines_heard = 0
        self._next_tick = time.monotonic() + TICK_SECONDS

    def allow(self, allowance: Allowance) -> None:
        self._meter.restart(allowance)

    def next_message(self) -> dict[str, Any]:
        """Raises Ended when the process dies or passes a limit."""
        while True:
            if time.monotonic() >= self._next_tick:
                if self._runner.closed:
                    raise GraderError("the sandbox is closed")
                self._next_tick = time.monotonic() + TICK_SECONDS
                idle = not self._lines and self._chunks.empty()
                if limit := self._meter.exceeded(idle):
                    raise Ended(self._last_words(limit))
            if not self._lines:
                if not self._receive(self._next_tick - time.monotonic()):
                    raise self._death("died")
                continue
            try:
                message = read_message(self._lines[0])
            except Garbled:
                crashed = self._lines[0].startswith((b"Fatal Python error", b"Windows fatal"))
                raise self._death("died" if crashed else "garbled") from None
            self._lines.popleft()
            if message:
                return message
            self._meter.heartbeat()

    @abstractmethod
    def _last_words(self, limit: FaultKind) -> Observation:
        """Ask where the call is stuck. The verdict stands whatever comes back."""

    @abstractmethod
    def _death(self, kind: FaultKind) -> Ended: ...

    @property
    def _flooded(self) -> bool:
        return self._bytes_heard > limits.REPORT_BYTES or self._lines_heard > limits.REPORT_LINES

    def _hear(self, chunk: bytes) -> None:
        self._bytes_heard += len(chunk)
        self._lines_heard += chunk.count(b"\n")
        self._chunks.put(chunk)

    def _receive(self, seconds: float) -> bool:
        """Wait for more lines. False means that none will ever come."""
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
