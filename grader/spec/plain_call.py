"""The driver of an exercise that has none of its own."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.sandbox.inside.steps import Bench


def drive(function: Callable[..., Any], bench: "Bench", *arguments: Any) -> Any:
    if bench.counts_steps:
        return function(*arguments, bench.steps)
    return function(*arguments)
