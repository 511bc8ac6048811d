"""Run student code in a process of its own, and talk to that process over two pipes."""

import importlib.util
import json
import marshal
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from grader.errors import GraderError
from grader.model import limits
from grader.model.observation import Fault, FaultKind, Frame, Observation
from grader.sandbox.runner import Confinement, Runner, Session, SessionEnded, TimeBudget, TimeLimits
from grader.sandbox.threaded import TICK_SECONDS, ThreadedSession

_DUMPED_FRAME = re.compile(r'  File "(.*)", line (\d{1,9}) in (.*)')
_KILLED_FROM_OUTSIDE = (-9, -15, -2, -1)
_TICKS_TO_REPLY = 5
_BATCHING_SECONDS = 0.002  # waking for each short report costs more than the call itself

PORTABLE_VARIABLE = "GRIDWALK_PORTABLE"
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")


@dataclass(frozen=True)
class Process:
    pid: int
    requests: IO[bytes]
    reports: IO[bytes]
    end: Callable[[], int]  # kills it if need be, and returns its exit code
    forked: bool = False  # by the Linux server


class Sandbox(Runner):
    """Starts a fresh process for each job, as confined as this machine allows. It is thread-safe.

    On Linux a confined server forks the processes. Elsewhere each is a new Python.
    """

    def __init__(self, may_drop_user: bool = False) -> None:
        self.forks = sys.platform == "linux" and not os.environ.get(PORTABLE_VARIABLE)
        self._may_drop_user = may_drop_user
        self._lock = threading.RLock()
        if self.forks:
            self._start_server()

    def close(self) -> None:
        super().close()
        if self.forks:
            self._stop_server()

    @cached_property
    def confinement(self) -> Confinement:
        if not self.forks:
            reason = f"{PORTABLE_VARIABLE} is set" if sys.platform == "linux" else "it needs Linux"
            return Confinement(reason)
        with self._lock:
            self._await_status()
            missing = self._server_status["missing"]
            lacking = "; ".join(f"{name} is missing ({why})" for name, why in missing.items())
            return Confinement(lacking, self._server_status["unprivileged"])

    def open_session(self, job: dict[str, Any], budget: TimeBudget) -> Session:
        return ProcessSession(self, self.start(), job, budget)

    def start(self) -> Process:
        if self.closed:
            raise GraderError("the sandbox is closed")
        if not self.forks:
            return _start_unconfined()
        with self._lock:
            if self._server.poll() is not None:
                self._restart_server()
            self._await_status()
            child_requests, requests = os.pipe()
            reports, child_reports = os.pipe()
            server = self._server
            try:
                pid = self._ask(b"fork", [child_requests, child_reports])
            except GraderError:
                os.close(requests)
                os.close(reports)
                raise
            finally:
                os.close(child_requests)
                os.close(child_reports)

        def end() -> int:
            with self._lock, suppress(GraderError):
                if server is self._server:
                    return self._ask(str(pid).encode(), [])
            return -9  # it died with its server

        return Process(pid, open(requests, "wb", 0), open(reports, "rb", 0), end, forked=True)

    def _start_server(self) -> None:
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._server_status: dict[str, Any] = {}
        with theirs:
            self._server = _start_python(
                f"serve_forks(paths, {theirs.fileno()}, {self._may_drop_user})",
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            )

    def _stop_server(self) -> None:
        self._server.kill()
        self._server.wait()
        self._control.close()

    def _restart_server(self) -> None:
        before = self._server_status
        self._stop_server()
        self._start_server()
        self._await_status()
        if before and self._server_status != before:
            self.close()
            raise GraderError("the sandbox's confinement changed during the run")

    def _await_status(self) -> None:
        if not self._server_status:
            self._server_status = json.loads(self._receive())

    def _ask(self, request: bytes, pipes: list[int]) -> int:
        with suppress(OSError):  # then there is no reply either
            socket.send_fds(self._control, [request], pipes)
        return int(self._receive())

    def _receive(self) -> bytes:
        with suppress(OSError):
            if reply := self._control.recv(1 << 16):
                return reply
        self._stop_server()
        raise GraderError("the sandbox's own process has died")


class Cancellable(Runner):
    """A view of a sandbox that can be closed by itself, to cancel one check and start the next.

    `close` may be called from any thread, and ends the view's processes at their next tick.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    @property
    def confinement(self) -> Confinement:
        return self._sandbox.confinement

    def open_session(self, job: dict[str, Any], budget: TimeBudget) -> Session:
        if self.closed:
            raise GraderError("the check was cancelled")
        return ProcessSession(self, self._sandbox.start(), job, budget)


class ProcessSession(ThreadedSession):
    def __init__(
        self, runner: Runner, process: Process, job: dict[str, Any], budget: TimeBudget
    ) -> None:
        super().__init__(runner, budget)
        self._process, self._files = process, job["files"]
        self._exit_code: int | None = None
        # A thread does the reading, because Windows cannot wait on a pipe with a time-out.
        threading.Thread(target=self._read, daemon=True).start()
        payload = marshal.dumps(job)
        self._send(len(payload).to_bytes(8) + payload)

    def set_limits(self, time_limits: TimeLimits) -> None:
        super().set_limits(time_limits)
        self._seen_asleep: float | None = None

    def close(self) -> int:
        if self._exit_code is None:
            self._exit_code = self._process.end()
            self._process.requests.close()
        return self._exit_code

    def _send(self, data: bytes) -> None:
        with suppress(OSError):  # it has died, which the next read finds out
            while data:
                data = data[self._process.requests.write(data) :]

    def _read(self) -> None:
        with self._process.reports as reports, suppress(OSError):
            while not self._sent_too_much and (chunk := reports.read(1 << 16)):
                self._record(chunk)
                time.sleep(_BATCHING_SECONDS)
        self._chunks.put(b"")

    def _exceeded(self, idle: bool) -> FaultKind | None:
        import psutil  # imported late, as a quick exercise is over before the first tick

        try:
            process = psutil.Process(self._process.pid)
            cpu, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
            # Only Linux tells a process that sleeps from one that waits for a core.
            asleep = cpu - self._cpu < TICK_SECONDS * (0.5 if self._process.forked else 0.02)
            if asleep and self._process.forked:
                states = {psutil.Process(thread.id).status() for thread in process.threads()}
                asleep = states <= {psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE}
        except (psutil.Error, OSError):
            return None  # it, or one of its threads, has just ended
        now, slept = time.monotonic(), 0.0
        if asleep and idle:
            slept = TICK_SECONDS if self._seen_asleep is None else now - self._seen_asleep
        self._seen_asleep = now if asleep and idle else None
        limit = self._charge(cpu, slept)
        return "memory" if memory > limits.MEMORY_BYTES else limit

    def _stop_and_locate(self, limit: FaultKind) -> Observation:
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

    def _ended(self, kind: FaultKind) -> SessionEnded:
        self._wait_for_the_end()
        silent = not self._lines and not self._sent_too_much
        fault = Fault("garbled" if self._sent_too_much else kind, frames=self._dumped_frames())
        return SessionEnded(
            Observation(fault=fault), silent and self.close() in _KILLED_FROM_OUTSIDE
        )

    def _dumped_frames(self) -> tuple[Frame, ...]:
        """Return the student's frames from faulthandler's dump, which has the innermost first."""
        lines = (line[:500].decode(errors="replace") for line in list(self._lines)[-200:])
        frames = [Frame(m[1], int(m[2]), m[3]) for m in map(_DUMPED_FRAME.match, lines) if m]
        return tuple([frame for frame in frames if frame.file in self._files][:12][::-1])


def _start_unconfined() -> Process:
    child = _start_python("serve_once(paths)", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdin and child.stdout

    def end() -> int:
        child.kill()
        return child.wait()

    return Process(child.pid, child.stdin, child.stdout, end)


def _start_python(call: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """Start a Python with no site-packages, no current folder and none of our environment."""
    libraries = [importlib.util.find_spec(name) for name in ("landlock", "pyseccomp")]
    paths = [str(Path(__file__).parents[2])] + [
        str(Path(spec.origin).parents[bool(spec.submodule_search_locations)])
        for spec in libraries
        if spec and spec.origin
    ]
    program = (
        f"import sys; paths = {paths!r}; sys.path += paths; "
        f"from grader.sandbox.inside import main; main.{call}"
    )
    environment = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    # On Windows a virtual environment's python.exe only launches the real one, under another id.
    python = getattr(sys, "_base_executable", sys.executable)
    return subprocess.Popen(
        [python, "-S", "-s", "-P", "-X", "utf8", "-c", program],
        # A fixed hash seed makes the order of a set of strings the same in every run.
        env={**environment, "PYTHONHASHSEED": "0", "MALLOC_ARENA_MAX": "1"},
        cwd=os.path.abspath(os.sep),
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        bufsize=0,
        **streams,
    )
