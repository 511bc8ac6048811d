"""The path is handed over as a list."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.sandbox.inside.steps import Bench

Cell = tuple[int, int]
Board = tuple[int, int]
Tour = tuple[Cell, ...]


def drive(verify_tour: Callable[..., Any], bench: "Bench", path: Tour | None, board: Board) -> Any:
    return verify_tour(None if path is None else list(path), board)
