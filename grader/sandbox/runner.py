"""The one way to run a student's code: a job goes in, and observations come out."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

from grader.errors import GraderError
from grader.model.observation import Fault, Garbled, Observation, Skipped, read_observation
from grader.sandbox.job import Allowance, Budget, Job

_MOST_RETRIES = 3


class Ended(Exception):
    """The interpreter has reported its last. `observation` says how it ended."""

    def __init__(self, observation: Observation, from_outside: bool = False) -> None:
        self.observation, self.from_outside = observation, from_outside


class Conversation(Protocol):
    """With one fresh interpreter, which runs `sandbox.inside` on a job's orders."""

    def allow(self, allowance: Allowance) -> None:
        """Start the clocks afresh."""

    def next_message(self) -> dict[str, Any]:
        """Raises Ended when the interpreter dies or passes a limit."""

    def close(self) -> object: ...


@dataclass(frozen=True)
class Confinement:
    lacking: str  # why confinement is not complete; empty when it is
    unprivileged: bool = False


class Runner(ABC):
    """A kind of runner says how an interpreter is started and stopped. The rest is shared."""

    closed = False
    takes_threads = True  # whether several threads may run jobs on it at once

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True

    @property
    @abstractmethod
    def confinement(self) -> Confinement: ...

    @abstractmethod
    def converse(self, orders: dict[str, Any], budget: Budget) -> Conversation: ...

    def run(self, job: Job, budget: Budget) -> Generator[Observation, None, None]:
        """An observation for each call, up to the first fault that ends the interpreter."""
        reported = 0
        for retries_left in range(_MOST_RETRIES, -1, -1):
            try:
                with closing(self.converse(job.orders(), budget)) as conversation:
                    for number, seen in enumerate(_observe(conversation, job, retries_left > 0)):
                        if number == reported:
                            reported += 1
                            yield seen
                return
            except GraderError:
                if not retries_left or self.closed:
                    raise


def _observe(
    conversation: Conversation, job: Job, may_retry: bool
) -> Generator[Observation, None, None]:
    try:
        conversation.next_message()
    except Ended:
        raise GraderError("a sandbox process died before it ran any student code") from None
    loading = _Loading(job)
    try:
        if not loading.follow(conversation):
            yield Observation(fault=Fault("undefined"), skipped=loading.skipped)
            return
        for call in [*job.calls] * max(len(job.variants), 1):
            conversation.allow(Allowance.for_steps(call.expected_steps))
            seen = read_observation(conversation.next_message())
            if not 0 <= seen.steps <= call.budget + 1 or len(seen.trace) > job.trace_size:
                raise Garbled
            yield replace(seen, skipped=loading.skipped) if loading.skipped else seen
            if seen.fault and seen.fault.kind != "crash":
                return
    except Garbled:
        yield Observation(fault=Fault("garbled"), stuck_at=loading.current)
    except Ended as ended:
        # Killed time after time, it is probably killing itself, or running out of memory.
        if ended.from_outside and may_retry:
            raise GraderError("a sandbox process was killed") from None
        yield replace(ended.observation, skipped=loading.skipped, stuck_at=loading.current)


class _Loading:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.current: tuple[str, int] | None = None  # the file and line of the running statement
        self.skipped: tuple[Skipped, ...] = ()

    def follow(self, conversation: Conversation) -> bool:
        """Whether the job's function is there in the end."""
        seconds = self._job.loading_seconds
        conversation.allow(Allowance(seconds, seconds, seconds))
        while "loaded" not in (message := conversation.next_message()):
            if "fault" in message:
                raise Ended(read_observation(message))
            try:
                module, number = message["statement"]
                file, line, _ = self._job.modules[module][number]
            except (LookupError, TypeError, ValueError):
                raise Garbled from None
            self.current = file, line
            if "error" in message:
                why = ascii(str(message["error"])[:300])[1:-1].replace("\\'", "'")
                self.skipped += (Skipped(file, line, why),)
        self.current = None
        return bool(message["loaded"])
