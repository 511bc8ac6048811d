"""The driver of `knight_estimate`, which asks about many squares in one call."""

from collections.abc import Callable
from numbers import Number
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader import Bench


def drive(estimate: Callable[..., Any], bench: "Bench", *arguments: Any) -> Any:
    """Return the estimates, or the first answer that is no number."""
    squares, target, _ = arguments
    said = []
    for square in squares:
        bench.facts["asked"] = square
        value = estimate(square, target)
        if not isinstance(value, Number) or isinstance(value, complex):
            return value
        number: Any = value
        said.append(number if type(number) is int else float(number))
    return {"estimates": said}
