"""The runner that gives student code a process of its own."""

import importlib.util
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.sandbox.job import Budget
from grader.sandbox.meter import ProcessMeter
from grader.sandbox.process import Process, ProcessConversation
from grader.sandbox.runner import Confinement, Runner

PORTABLE_VARIABLE = "GRIDWALK_PORTABLE"
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")


class Sandbox(Runner):
    """Hands out fresh processes, as tightly confined as this machine allows. Thread-safe."""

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
            self._await_greeting()
            missing = self._greeting["missing"]
            lacking = "; ".join(f"{name} is missing ({why})" for name, why in missing.items())
            return Confinement(lacking, self._greeting["unprivileged"])

    def converse(self, orders: dict[str, Any], budget: Budget) -> ProcessConversation:
        process = self.start()
        meter = ProcessMeter(process.pid, self.forks, budget)
        return ProcessConversation(self, process, meter, orders)

    def start(self) -> Process:
        if self.closed:
            raise GraderError("the sandbox is closed")
        if not self.forks:
            return _start_fresh_interpreter()
        with self._lock:
            if self._server.poll() is not None:
                self._restart_server()
            self._await_greeting()
            child_orders, orders = os.pipe()
            reports, child_reports = os.pipe()
            server = self._server
            try:
                pid = self._ask(b"fork", [child_orders, child_reports])
            except GraderError:
                os.close(orders)
                os.close(reports)
                raise
            finally:
                os.close(child_orders)
                os.close(child_reports)

        def end() -> int:
            with self._lock, suppress(GraderError):
                if server is self._server:
                    return self._ask(str(pid).encode(), [])
            return -9  # it died with its server

        return Process(pid, open(orders, "wb", 0), open(reports, "rb", 0), end)

    def _start_server(self) -> None:
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._greeting: dict[str, Any] = {}
        with theirs:
            self._server = _interpreter(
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
        before = self._greeting
        self._stop_server()
        self._start_server()
        self._await_greeting()
        if before and self._greeting != before:
            self.close()
            raise GraderError("the sandbox's confinement changed during the run")

    def _await_greeting(self) -> None:
        if not self._greeting:
            self._greeting = json.loads(self._receive())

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


def _start_fresh_interpreter() -> Process:
    child = _interpreter("serve_once(paths)", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert child.stdin and child.stdout

    def end() -> int:
        child.kill()
        return child.wait()

    return Process(child.pid, child.stdin, child.stdout, end)


def _interpreter(call: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """A Python with no site-packages, no current folder and none of our environment."""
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
