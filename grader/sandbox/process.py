"""The conversation with a student's process, over two pipes."""

import marshal
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from grader.model.observation import Fault, FaultKind, Frame, Observation
from grader.sandbox.conversation import MeteredConversation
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


class ProcessConversation(MeteredConversation):
    def __init__(self, runner: Runner, process: Process, meter: Meter, job: dict[str, Any]) -> None:
        super().__init__(runner, meter)
        self._process, self._files = process, job["files"]
        self._exit_code: int | None = None
        # A thread does the reading, because Windows cannot wait on a pipe with a time-out.
        threading.Thread(target=self._read, daemon=True).start()
        payload = marshal.dumps(job)
        self._send(len(payload).to_bytes(8) + payload)

    def close(self) -> int:
        if self._exit_code is None:
            self._exit_code = self._process.end()
            self._process.orders.close()
        return self._exit_code

    def _send(self, data: bytes) -> None:
        with suppress(OSError):  # it has died, which the next read finds out
            while data:
                data = data[self._process.orders.write(data) :]

    def _read(self) -> None:
        with self._process.reports as reports, suppress(OSError):
            while not self._flooded and (chunk := reports.read(1 << 16)):
                self._hear(chunk)
                time.sleep(_GATHERING_SECONDS)
        self._chunks.put(b"")

    def _last_words(self, limit: FaultKind) -> Observation:
        self._send(b"?")
        self._wait_for_the_end()
        if seen := self._where_it_stopped(limit):
            return seen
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
