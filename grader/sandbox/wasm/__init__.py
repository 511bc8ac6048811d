"""Run student code in CPython under WebAssembly, which works on every system (docs/sandbox.md)."""

import threading
import time
from typing import Any

from grader.errors import GraderError
from grader.model import limits
from grader.model.observation import Fault, FaultKind, Observation
from grader.sandbox.runner import Confinement, Runner, Session, SessionEnded, TimeBudget
from grader.sandbox.threaded import TICK_SECONDS, ThreadedSession
from grader.sandbox.wasm import windows_on_arm  # noqa: F401  (before wasmtime is imported)
from grader.sandbox.wasm.build import prepare
from grader.sandbox.wasm.machine import Instance, Machine, Stop, start_thread

_NAP_SECONDS = TICK_SECONDS / 2
_SECONDS_BETWEEN_STOP_REQUESTS = 0.002


class WasmRunner(Runner):
    """Starts a fresh instance for each job, first building the interpreter. It is thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._machine: Machine | None = None

    @property
    def confinement(self) -> Confinement:
        return Confinement("")

    def open_session(self, job: dict[str, Any], budget: TimeBudget) -> Session:
        if self.closed:
            raise GraderError("the sandbox is closed")
        with self._lock:
            self._machine = self._machine or Machine(prepare())
        return WasmSession(self, self._machine, job, budget)


class WasmSession(ThreadedSession):
    """A session with one instance, which runs on a thread of its own."""

    def __init__(
        self, runner: Runner, machine: Machine, job: dict[str, Any], budget: TimeBudget
    ) -> None:
        super().__init__(runner, budget)
        self._machine = machine
        # The instance's thread records its own CPU time and sleep, which works on every system.
        self._thread_cpu = self._thread_slept = self._sleep_charged = 0.0
        self._halted = threading.Event()
        self._wants_location = False
        self._ending: FaultKind = "died"
        self._failure: Exception | None = None
        self._instance: Instance | None = None
        self._thread = start_thread(lambda: self._run(job))

    def close(self) -> None:
        self._halted.set()
        while self._thread.is_alive():
            self._machine.tick()
            self._thread.join(_SECONDS_BETWEEN_STOP_REQUESTS)

    def _exceeded(self, idle: bool) -> FaultKind | None:
        self._machine.tick()
        slept = self._thread_slept - self._sleep_charged
        self._sleep_charged += slept
        return self._charge(self._thread_cpu / limits.WASM_SLOWNESS, slept if idle else 0)

    def _stop_and_locate(self, limit: FaultKind) -> Observation:
        self._wants_location = True
        self.close()
        while self._receive(0):
            pass
        return self._where_it_stopped(limit) or Observation(fault=Fault(limit))

    def _ended(self, kind: FaultKind) -> SessionEnded:
        self.close()
        if self._failure:
            raise GraderError(f"the WebAssembly sandbox could not run ({self._failure})")
        garbled = self._sent_too_much or kind == "garbled"
        return SessionEnded(Observation(fault=Fault("garbled" if garbled else self._ending)))

    # The rest runs on the instance's thread.

    def _run(self, job: dict[str, Any]) -> None:
        try:
            with Instance(self._machine, self) as self._instance:
                self._ending = self._instance.serve(job)
        except Exception as error:
            self._failure = error
        finally:
            self._chunks.put(b"")

    def send(self, data: bytes) -> None:
        if data:
            self._record(data)
        if self._sent_too_much:
            raise Stop

    def sleep(self, seconds: float) -> None:
        """Sleep, and count the time that was asked for, not what a busy machine makes of it."""
        while seconds > 0:
            nap = min(seconds, _NAP_SECONDS)
            self._halted.wait(nap)
            self._thread_slept += nap
            seconds -= nap
            self.on_tick()

    def on_tick(self) -> None:
        self._thread_cpu = time.thread_time()
        if self._halted.is_set():
            if self._wants_location and self._instance:
                self._wants_location = False
                self._instance.interrupt()
            raise Stop
