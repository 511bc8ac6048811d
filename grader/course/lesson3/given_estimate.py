"""The driver of `a_star`. A case holds its estimate as a formula, which is plain data."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader import Bench


@cache
def estimate_of(formula: str) -> Any:
    names: dict[str, Any] = {}
    offsets = "down, right = target[0] - cell[0], target[1] - cell[1]"
    exec(f"def estimate(cell, target): {offsets}; return {formula}", names)
    return names["estimate"]


def drive(a_star: Callable[..., Any], bench: "Bench", *arguments: Any) -> Any:
    grid, start, target, formula = arguments
    return a_star(grid, start, target, estimate_of(formula), bench.steps)
