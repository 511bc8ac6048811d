"""Hands out a fresh instance of the interpreter for each job."""

import threading
from typing import Any

from grader.errors import GraderError
from grader.sandbox.job import Budget
from grader.sandbox.runner import Confinement, Runner
from grader.sandbox.wasm.build import prepare
from grader.sandbox.wasm.conversation import WasmConversation
from grader.sandbox.wasm.machine import Machine


class WasmRunner(Runner):
    """Thread-safe. The first job builds the interpreter, unless `build.prepare` has done so."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._machine: Machine | None = None

    @property
    def confinement(self) -> Confinement:
        return Confinement("")

    def converse(self, orders: dict[str, Any], budget: Budget) -> WasmConversation:
        if self.closed:
            raise GraderError("the sandbox is closed")
        with self._lock:
            self._machine = self._machine or Machine(prepare())
        return WasmConversation(self, self._machine, orders, budget)
