"""The grader's end of one student process: send the job, read its messages, keep the limits."""

import marshal
import os
import queue
import re
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO, Any

from grader.errors import GraderError
from grader.model import limits
from grader.model.observation import (
    Fault,
    FaultKind,
    Frame,
    Garbled,
    Observation,
    read_message,
    read_observation,
)
from grader.sandbox.job import Allowance
from grader.sandbox.meter import TICK_SECONDS, Meter
from grader.sandbox.runner import Ended, Runner

_DUMPED_FRAME = re.compile(r'  File "(.*)", line (\d{1,9}) in (.*)')
_KILLED_FROM_OUTSIDE = (-9, -15, -2, -1)
_TICKS_TO_REPLY = 5
_GATHERING_SECONDS = 0.002  # waking for each short report costs more than the call itself


@dataclass(frozen=True)
class Process:
    pid: int
    orders: IO[bytes]
    reports: IO[bytes]
    end: Callable[[], int]  # kills it if need be, and returns its exit code


class ProcessConversation:
    def __init__(self, runner: Runner, process: Process, meter: Meter, job: dict[str, Any]) -> None:
        self._runner, self._process, self._meter, self._files = runner, process, meter, job["files"]
        self._exit_code: int | None = None
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()
        self._flooded = False
        self._next_tick = time.monotonic() + TICK_SECONDS
        # A thread does the reading, because Windows cannot wait on a pipe with a time-out.
        self._chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        payload = marshal.dumps(job)
        self._send(len(payload).to_bytes(8) + payload)

    def allow(self, allowance: Allowance) -> None:
        self._meter.restart(allowance)

    def close(self) -> int:
        if self._exit_code is None:
            self._exit_code = self._process.end()
            self._process.orders.close()
        return self._exit_code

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

    def _send(self, data: bytes) -> None:
        with suppress(OSError):  # it has died, which the next read finds out
            while data:
                data = data[self._process.orders.write(data) :]

    def _read(self) -> None:
        with self._process.reports as reports, suppress(OSError):
            size = lines = 0
            while not self._flooded and (chunk := reports.read(1 << 16)):
                size, lines = size + len(chunk), lines + chunk.count(b"\n")
                self._flooded = size > limits.REPORT_BYTES or lines > limits.REPORT_LINES
                self._chunks.put(chunk)
                time.sleep(_GATHERING_SECONDS)
        self._chunks.put(b"")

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

    def _last_words(self, limit: FaultKind) -> Observation:
        """Ask where the call is stuck. The verdict stands whatever comes back."""
        self._send(b"?")
        self._wait_for_the_end()
        for line in list(self._lines)[-3:]:
            with suppress(Garbled):
                seen = read_observation(read_message(line))
                if seen.fault and seen.fault.kind == "stopped":
                    return replace(seen, fault=replace(seen.fault, kind=limit))
        if sys.platform != "win32":
            with suppress(OSError):
                os.kill(self._process.pid, signal.SIGUSR1)
            self._wait_for_the_end(ticks=2)
        return Observation(fault=Fault(limit, frames=self._dumped_frames()))

    def _wait_for_the_end(self, ticks: int = _TICKS_TO_REPLY) -> None:
        deadline = time.monotonic() + ticks * TICK_SECONDS
        while time.monotonic() < deadline and self._receive(deadline - time.monotonic()):
            pass

    def _death(self, kind: FaultKind) -> Ended:
        self._wait_for_the_end()
        silent = not self._lines and not self._flooded
        fault = Fault("garbled" if self._flooded else kind, frames=self._dumped_frames())
        return Ended(Observation(fault=fault), silent and self.close() in _KILLED_FROM_OUTSIDE)

    def _dumped_frames(self) -> tuple[Frame, ...]:
        """The student's frames in what faulthandler wrote, which is innermost first."""
        lines = (line[:500].decode(errors="replace") for line in list(self._lines)[-200:])
        frames = [Frame(m[1], int(m[2]), m[3]) for m in map(_DUMPED_FRAME.match, lines) if m]
        return tuple([frame for frame in frames if frame.file in self._files][:12][::-1])
