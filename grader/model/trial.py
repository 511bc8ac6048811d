"""A case, and what came of trying it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from grader.model.observation import Fault, Observation, Position, read_value

Pair = tuple[int, int]
Cell = Pair  # a released name
Arguments = tuple[Any, ...]
Origin = Literal["lesson", "fixed", "drawn", "spare"]  # a spare case only confirms a repair

# A case with more steps than this is run last, and only while points are still at stake.
HEAVY_STEPS = 2500


_CONTAINERS = {"list": list, "set": set, "frozenset": frozenset, "dict": dict}


def to_json(value: Any) -> Any:
    """Return JSON data that keeps the value's types. Raises TypeError if it is not plain data."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if isinstance(value, tuple):
        return [to_json(item) for item in value]
    for name, container in _CONTAINERS.items():
        if isinstance(value, container):
            items = [to_json(item) for item in (value.items() if name == "dict" else value)]
            return {name: sorted(items, key=repr) if name.endswith("set") else items}
    raise TypeError(f"a value of type {kind.__name__} is not plain data")


def from_json(data: Any) -> Any:
    if type(data) is list:
        for item in data:  # most lists are flat, and every check reads thousands
            if type(item) is list or type(item) is dict:
                return tuple(map(from_json, data))
        return tuple(data)
    if type(data) is dict:
        ((name, items),) = data.items()
        return _CONTAINERS[name](from_json(items))
    return data


def budget_for(steps: int) -> int:
    """Return the steps after which a call is stopped. A wasteful search still gets to answer.

    The student's process is told it, so it is rounded up until it gives the count away no more.
    """
    return 1 << (10 * steps + 1000).bit_length()


@dataclass(frozen=True)
class Case:
    arguments: Arguments
    answer: Any
    steps: tuple[int, int] = (0, 0)  # the fewest and the most that are right
    budget: int = 0  # steps after which the call is a runaway
    origin: Origin = "fixed"
    # The solution's answer before `read`, as `Observation.sent` has it.
    sent: Any = field(default=None, compare=False)

    def __hash__(self) -> int:
        return hash(self.id)

    @cached_property
    def id(self) -> str:
        """Tells one input from another. The arguments cannot, since they may hold lists."""
        return repr(to_json(self.arguments))

    @property
    def returned(self) -> Any:
        """A right answer in the types that the solution gave it, for messages."""
        return self.answer if self.sent is None else read_value(self.sent, list)

    @property
    def heavy(self) -> bool:
        return self.steps[1] > HEAVY_STEPS


@dataclass(frozen=True)
class Unusable:
    """Stands for the answer when there is none, or none of the right type."""


@dataclass(frozen=True)
class Trial:
    case: Case
    seen: Observation
    answer: Any  # in the form that the case's answer has, or Unusable()
    right_answer: bool
    right_steps: bool
    author_error: str = ""  # where the exercise's `read` or `accepts` raised on this answer

    @property
    def passed(self) -> bool:
        return self.right_answer and self.right_steps

    @property
    def usable(self) -> bool:
        return not isinstance(self.answer, Unusable)

    @property
    def arguments(self) -> Arguments:
        return self.case.arguments

    @property
    def expected(self) -> Any:
        return self.case.answer

    @property
    def raw(self) -> Any:
        return self.seen.answer

    @property
    def steps(self) -> int:
        return self.seen.steps

    @property
    def fault(self) -> Fault | None:
        return self.seen.fault

    @property
    def positions(self) -> tuple[Position, ...]:
        """What each step gave to `steps.count`, or nothing if some step gave no position."""
        given = tuple(filter(None, self.seen.trace))
        return given if len(given) == len(self.seen.trace) else ()

    @property
    def trace(self) -> tuple[Pair, ...]:
        """The (row, column) of each step, or nothing if some step gave no such pair."""
        pairs = tuple(each for each in self.seen.trace if each and len(each) == 2)
        return pairs if len(pairs) == len(self.seen.trace) else ()

    def raised(self, *words: str) -> bool:
        """Whether the call raised an exception whose type or text has one of these in it."""
        crashed = self.fault is not None and self.fault.kind == "crash"
        return crashed and any(word in self.fault.text for word in words)  # type: ignore[union-attr]

    def ended_by(self, *kinds: str) -> bool:
        return self.fault is not None and self.fault.kind in kinds
