"""Measure CPU time, sleep and memory, in ways that the machine's load cannot skew."""

import time
from abc import ABC, abstractmethod

from grader.model import limits
from grader.model.observation import FaultKind
from grader.sandbox.job import Allowance, Budget

TICK_SECONDS = 0.1


class Meter(ABC):
    """Sampled each tick. A call's clocks start at its first sample, in the student's favour."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._cpu = 0.0
        self.restart(Allowance.for_steps(0))

    def restart(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self._began: float | None = None
        self._last_heard: float | None = None
        self._sleep = 0.0

    def heartbeat(self) -> None:
        self._last_heard = None

    @abstractmethod
    def exceeded(self, idle: bool) -> FaultKind | None:
        """`idle` says that no report is waiting, so the code is not asleep on our account."""

    def _charge(self, cpu: float, slept: float) -> FaultKind | None:
        """`cpu` is the total so far, and `slept` is since the last sample."""
        self._budget.spent += cpu - self._cpu + slept / 2
        self._cpu = cpu
        self._sleep += slept
        self._began = cpu if self._began is None else self._began
        self._last_heard = cpu if self._last_heard is None else self._last_heard
        if self._sleep > self._allowance.sleep:
            return "asleep"
        too_slow = (
            cpu - self._began > self._allowance.cpu
            or cpu - self._last_heard > self._allowance.silent_cpu
        )
        if too_slow:
            return "timeout"
        return "overtime" if self._budget.is_spent else None


class ProcessMeter(Meter):
    def __init__(self, pid: int, sees_states: bool, budget: Budget) -> None:
        self._pid, self._sees_states = pid, sees_states
        super().__init__(budget)

    def restart(self, allowance: Allowance) -> None:
        super().restart(allowance)
        self._seen_asleep: float | None = None

    def exceeded(self, idle: bool) -> FaultKind | None:
        import psutil  # late: a quick exercise is over before the first tick

        try:
            process = psutil.Process(self._pid)
            cpu, memory = sum(process.cpu_times()[:2]), process.memory_info().rss
            # Only Linux tells a process that sleeps from one that waits for a core.
            asleep = cpu - self._cpu < TICK_SECONDS * (0.5 if self._sees_states else 0.02)
            if asleep and self._sees_states:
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
