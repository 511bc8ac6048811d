"""What a runner is asked to do: source and inputs, and no expected value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.model import limits


class Source(NamedTuple):
    """One top-level statement."""

    file: str
    line: int
    text: str


class Call(NamedTuple):
    arguments: tuple[Any, ...]
    budget: int  # steps after which it is stopped
    expected_steps: int = 0  # earns CPU time, and is never sent
    fuel: int = 0  # lines after which a variant's call is stopped


class StandIn(NamedTuple):
    source: str | None  # None only records that the helper was needed
    types: tuple[str, str]  # that it answers in: the collection's, and an item's


Variant = tuple[tuple[str, int, str], ...]  # new texts of statements, by module and place in it


@dataclass(frozen=True)
class Job:
    modules: Mapping[str, Sequence[Source]]  # by full name
    main: str
    function: str
    driver: str  # defines drive(function, bench, *arguments)
    calls: Sequence[Call]
    counts_steps: bool = False
    imports: Mapping[tuple[str, str], str] = field(default_factory=dict)  # of their own modules
    exercises: Sequence[str] = ()
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)
    trace_size: int = 0
    loading_seconds: float = limits.LOADING_SECONDS
    variants: Sequence[Variant] = ()  # with any, each is loaded afresh and given all the calls
    survey: bool = False  # a variant's calls note the lines run, and the types of the names
    noted_steps: Sequence[int] = ()  # of a traced run, at which the variables are noted

    def orders(self) -> dict[str, Any]:
        """As built-in types, for the other side."""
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
class Allowance:
    """In seconds, for one call or for the loading."""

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


@dataclass
class Budget:
    """The seconds that all the runs of one exercise share."""

    seconds: float
    spent: float = 0

    @property
    def is_spent(self) -> bool:
        return self.spent > self.seconds
