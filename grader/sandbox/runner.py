"""The interface to every sandbox: a Job goes in, and an Observation comes out for each call."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from grader.errors import GraderError
from grader.model import limits
from grader.model.observation import (
    Fault,
    FaultKind,
    Garbled,
    Observation,
    Skipped,
    read_observation,
)

_MOST_RETRIES = 3


class StatementSource(NamedTuple):
    """The text of one top-level statement, and where it starts in the student's file."""

    file: str
    line: int
    text: str


class Call(NamedTuple):
    """One call of the student's function."""

    arguments: tuple[Any, ...]
    budget: int  # steps after which it is stopped
    expected_steps: int = 0  # sets the call's time limits, and is never sent
    fuel: int = 0  # lines after which a variant's call is stopped


class StandIn(NamedTuple):
    """A correct helper to use in place of the student's own."""

    source: str | None  # None only records that the helper was needed
    types: tuple[str, str]  # the collection type and the item type that it returns


# A variant is an edited program. Each edit is a module, a statement's index, and its new text.
Variant = tuple[tuple[str, int, str], ...]


@dataclass(frozen=True)
class Job:
    """What a runner is asked to do. It holds source and inputs, and never an expected value."""

    modules: Mapping[str, Sequence[StatementSource]]  # by full name
    main: str
    function: str
    driver: str  # defines drive(function, bench, *arguments)
    calls: Sequence[Call]
    counts_steps: bool = False
    imports: Mapping[tuple[str, str], str] = field(default_factory=dict)  # see intake.imports
    exercises: Sequence[str] = ()
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)
    trace_size: int = 0
    loading_seconds: float = limits.LOADING_SECONDS
    variants: Sequence[Variant] = ()  # with any, each is loaded afresh and given all the calls
    survey: bool = False  # a variant's calls note the lines run, and the types of the names
    noted_steps: Sequence[int] = ()  # of a traced run, at which the variables are noted

    def as_dict(self) -> dict[str, Any]:
        """Return the job as built-in types, to send to the student's interpreter."""
        return {
            "modules": {name: [*map(tuple, each)] for name, each in self.modules.items()},
            "main": self.main,
            "files": {source.file for each in self.modules.values() for source in each},
            "imports": dict(self.imports),
            "exercises": list(self.exercises),
            "function": self.function,
            "driver": self.driver,
            "counts_steps": self.counts_steps,
            "stand_ins": {name: tuple(stand_in) for name, stand_in in self.stand_ins.items()},
            "calls": [(call.arguments, call.budget, call.fuel) for call in self.calls],
            "trace_size": self.trace_size,
            "variants": list(self.variants),
            "survey": self.survey,
            "noted_steps": list(self.noted_steps),
        }


@dataclass(frozen=True)
class TimeLimits:
    """The seconds that one call, or the loading of the files, may take."""

    cpu: float
    silent_cpu: float  # the longest stretch in which no step is counted
    sleep: float

    @classmethod
    def for_steps(cls, expected: int) -> "TimeLimits":
        return cls(
            limits.CPU_SECONDS + limits.CPU_SECONDS_PER_STEP * expected,
            limits.CPU_SECONDS + limits.SILENT_CPU_SECONDS_PER_STEP * expected,
            limits.SLEEP_SECONDS,
        )


@dataclass
class TimeBudget:
    """The seconds that all the runs of one exercise share."""

    seconds: float
    spent: float = 0

    @property
    def is_spent(self) -> bool:
        return self.spent > self.seconds


class SessionEnded(Exception):
    """The interpreter will send no more messages. `observation` says how it ended."""

    def __init__(self, observation: Observation, from_outside: bool = False) -> None:
        self.observation, self.from_outside = observation, from_outside


class Session(ABC):
    """The grader's connection to one fresh interpreter, which runs one job within the limits.

    A subclass measures the interpreter at each tick, in a way that the machine's load cannot skew.
    A call's clocks start at its first tick, which is in the student's favour.
    """

    def __init__(self, budget: TimeBudget) -> None:
        self._budget = budget
        self._cpu = 0.0
        self._bytes_received = self._lines_received = 0
        self.set_limits(TimeLimits.for_steps(0))

    def set_limits(self, time_limits: TimeLimits) -> None:
        """Restart the clocks, with these limits."""
        self._time_limits = time_limits
        self._began: float | None = None
        self._last_heartbeat: float | None = None
        self._sleep = 0.0

    @abstractmethod
    def next_message(self) -> dict[str, Any]:
        """Wait for a message. Raise SessionEnded if the interpreter dies or passes a limit."""

    @abstractmethod
    def close(self) -> object: ...

    @property
    def _sent_too_much(self) -> bool:
        too_many_bytes = self._bytes_received > limits.REPORT_BYTES
        return too_many_bytes or self._lines_received > limits.REPORT_LINES

    def _charge(self, cpu: float, slept: float) -> FaultKind | None:
        """Record the total CPU time and the sleep since the last tick. Return any limit passed."""
        self._budget.spent += cpu - self._cpu + slept / 2
        self._cpu = cpu
        self._sleep += slept
        self._began = cpu if self._began is None else self._began
        self._last_heartbeat = cpu if self._last_heartbeat is None else self._last_heartbeat
        if self._sleep > self._time_limits.sleep:
            return "asleep"
        too_slow = (
            cpu - self._began > self._time_limits.cpu
            or cpu - self._last_heartbeat > self._time_limits.silent_cpu
        )
        if too_slow:
            return "timeout"
        return "overtime" if self._budget.is_spent else None


@dataclass(frozen=True)
class Confinement:
    lacking: str  # why confinement is not complete; empty when it is
    unprivileged: bool = False


class Runner(ABC):
    """Runs jobs. A subclass only says how an interpreter is started and stopped."""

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
    def open_session(self, job: dict[str, Any], budget: TimeBudget) -> Session: ...

    def run(self, job: Job, budget: TimeBudget) -> Generator[Observation, None, None]:
        """Yield an observation for each call, up to the first fault that ends the interpreter."""
        reported = 0
        for retries_left in range(_MOST_RETRIES, -1, -1):
            try:
                with closing(self.open_session(job.as_dict(), budget)) as session:
                    for number, seen in enumerate(_observe(session, job, retries_left > 0)):
                        if number == reported:
                            reported += 1
                            yield seen
                return
            except GraderError:
                if not retries_left or self.closed:
                    raise


def _observe(session: Session, job: Job, may_retry: bool) -> Generator[Observation, None, None]:
    try:
        session.next_message()
    except SessionEnded:
        raise GraderError("a sandbox process died before it ran any student code") from None
    loading = _Loading(job)
    try:
        if not loading.follow(session):
            yield Observation(fault=Fault("undefined"), skipped=loading.skipped)
            return
        for call in [*job.calls] * max(len(job.variants), 1):
            session.set_limits(TimeLimits.for_steps(call.expected_steps))
            seen = read_observation(session.next_message())
            if not 0 <= seen.steps <= call.budget + 1 or len(seen.trace) > job.trace_size:
                raise Garbled
            yield replace(seen, skipped=loading.skipped) if loading.skipped else seen
            if seen.fault and seen.fault.kind != "crash":
                return
    except Garbled:
        yield Observation(fault=Fault("garbled"), stuck_at=loading.current)
    except SessionEnded as ended:
        # A process that is killed on every retry is probably doing that to itself.
        if ended.from_outside and may_retry:
            raise GraderError("a sandbox process was killed") from None
        yield replace(ended.observation, skipped=loading.skipped, stuck_at=loading.current)


class _Loading:
    """Follows the messages that an interpreter sends while it loads the student's files."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.current: tuple[str, int] | None = None  # the file and line of the running statement
        self.skipped: tuple[Skipped, ...] = ()

    def follow(self, session: Session) -> bool:
        """Wait until loading is over, and return whether the job's function is defined."""
        seconds = self._job.loading_seconds
        session.set_limits(TimeLimits(seconds, seconds, seconds))
        while "loaded" not in (message := session.next_message()):
            if "fault" in message:
                raise SessionEnded(read_observation(message))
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
