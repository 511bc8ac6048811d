"""Measure a process's CPU time, sleep and memory, in ways that the machine's load cannot skew."""

import time
from dataclasses import dataclass

from grader.model import limits
from grader.model.observation import FaultKind

TICK_SECONDS = 0.1


@dataclass(frozen=True)
class Allowance:
    cpu: float
    silent_cpu: float  # with no step counted
    sleep: float

    @classmethod
    def for_steps(cls, expected: int) -> "Allowance":
        return cls(
            limits.CPU_SECONDS + limits.CPU_SECONDS_PER_STEP * expected,
            limits.CPU_SECONDS + limits.SILENT_CPU_SECONDS_PER_STEP * expected,
            limits.SLEEP_SECONDS,
        )


LEFTOVER = Allowance(*[limits.LEFTOVER_SECONDS] * 3)


class Meter:
    """Sampled each tick. A call's clocks start at its first sample, in the student's favour."""

    def __init__(self, pid: int, sees_states: bool) -> None:
        self._pid, self._sees_states = pid, sees_states
        self._cpu = self._total_sleep = 0.0
        self.restart(Allowance.for_steps(0))

    def restart(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self._began: float | None = None
        self._last_heard: float | None = None
        self._sleep = 0.0
        self._seen_asleep: float | None = None

    def heartbeat(self) -> None:
        self._last_heard = None

    def exceeded(self, idle: bool) -> FaultKind | None:
        """`idle` says that no report is waiting, so the process is not asleep on our account."""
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
        self._cpu = cpu
        self._began = cpu if self._began is None else self._began
        self._last_heard = cpu if self._last_heard is None else self._last_heard
        now = time.monotonic()
        if asleep and idle:
            slept = TICK_SECONDS if self._seen_asleep is None else now - self._seen_asleep
            self._sleep += slept
            self._total_sleep += slept
        self._seen_asleep = now if asleep and idle else None
        if memory > limits.MEMORY_BYTES:
            return "memory"
        if self._sleep > self._allowance.sleep or self._total_sleep > limits.TOTAL_SLEEP_SECONDS:
            return "asleep"
        too_slow = (
            cpu - self._began > self._allowance.cpu
            or cpu - self._last_heard > self._allowance.silent_cpu
            or cpu > limits.TOTAL_CPU_SECONDS
        )
        return "timeout" if too_slow else None
