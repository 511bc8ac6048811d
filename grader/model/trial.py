"""A case, and what came of trying it."""

from dataclasses import dataclass
from typing import Any, Literal

from grader.model.observation import Fault, Observation

Cell = tuple[int, int]
Arguments = tuple[Any, ...]
Origin = Literal["lesson", "fixed", "drawn", "spare"]  # a spare case only confirms a mend

# A case with more steps than this is run last, and only while points are still at stake.
HEAVY_STEPS = 2500


def budget_for(steps: int) -> int:
    """Room to count a knight's eight tries at each step, and still earn the answer's points.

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
    def trace(self) -> tuple[Cell, ...]:
        """The cells that were counted, or nothing if some step came without its cell."""
        cells = tuple(filter(None, self.seen.trace))
        return cells if len(cells) == len(self.seen.trace) else ()

    def raised(self, *words: str) -> bool:
        """Whether the call raised an exception whose type or text has one of these in it."""
        crashed = self.fault is not None and self.fault.kind == "crash"
        return crashed and any(word in self.fault.text for word in words)  # type: ignore[union-attr]

    def ended_by(self, *kinds: str) -> bool:
        return self.fault is not None and self.fault.kind in kinds
