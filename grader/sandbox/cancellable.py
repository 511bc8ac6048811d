"""A share of a sandbox that can be closed by itself, to cancel one check and start the next."""

from typing import Any

from grader.errors import GraderError
from grader.sandbox.job import Budget
from grader.sandbox.launch import Sandbox
from grader.sandbox.meter import ProcessMeter
from grader.sandbox.process import ProcessConversation
from grader.sandbox.runner import Confinement, Runner


class Cancellable(Runner):
    """`close`, from any thread, ends its processes at their next tick."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    @property
    def confinement(self) -> Confinement:
        return self._sandbox.confinement

    def converse(self, orders: dict[str, Any], budget: Budget) -> ProcessConversation:
        if self.closed:
            raise GraderError("the check was cancelled")
        process = self._sandbox.start()
        meter = ProcessMeter(process.pid, self._sandbox.forks, budget)
        return ProcessConversation(self, process, meter, orders)
