"""The counter that a student's search is handed, and the bench that the call is made on."""

from collections.abc import Callable
from typing import Any, NamedTuple

from grader.model import limits


class Steps:
    """`count` is on every search's hot path, so all that is rare hides behind one comparison."""

    __slots__ = (
        "_alarm",
        "_budget",
        "_heartbeat",
        "_note",
        "_overrun",
        "_total",
        "_trace",
        "_trace_size",
    )

    def __init__(
        self,
        budget: int,
        trace: list[Any],
        trace_size: int,
        heartbeat: Callable[[], None],
        overrun: Callable[[], None],
        note: Callable[[int, tuple[int, ...] | None], None] | None = None,
    ) -> None:
        self._total = self._alarm = 0
        self._budget, self._trace, self._trace_size = budget, trace, trace_size
        self._heartbeat, self._overrun, self._note = heartbeat, overrun, note

    def count(self, cell: Any = None) -> None:
        self._total += 1
        if self._total > self._alarm:
            self._attend(cell)

    @property
    def total(self) -> int:
        return self._total

    def __repr__(self) -> str:
        return f"<steps: {self._total} so far>"

    def _attend(self, cell: Any) -> None:
        total = self._total
        if total > self._budget:
            self._overrun()
        if total % limits.STEPS_PER_HEARTBEAT == 0:
            self._heartbeat()
        if total <= self._trace_size:
            self._trace.append(_as_position(cell))
            if self._note:
                self._note(total, self._trace[-1])
        else:
            next_beat = (total // limits.STEPS_PER_HEARTBEAT + 1) * limits.STEPS_PER_HEARTBEAT
            self._alarm = min(self._budget, next_beat - 1)


class Bench(NamedTuple):
    """What an exercise's driver has to hand for one call."""

    steps: Steps
    facts: dict[str, Any]  # sent back beside the answer, as they are once it has been read
    namespace: dict[str, Any]  # of the module under test
    tracing: bool  # whether this call will be explained, so that slow facts are worth noting
    counts_steps: bool = False  # whether the function takes `steps` after its arguments


def _as_position(counted: Any) -> tuple[int, ...] | None:
    """Read an index, a pair of them, or a path that ends in a pair.

    What is passed to `count` never affects the score, so anything else is simply not recorded.
    """
    match counted:
        case [int(first), int(second)] | [*_, [int(first), int(second)]]:
            if max(abs(first), abs(second)) < 1 << 30:
                return int(first), int(second)
        case int(index) if abs(index) < 1 << 30:
            return (int(index),)
    return None
