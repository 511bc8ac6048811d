"""The cell goes before the grid."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.sandbox.inside.steps import Bench

Cell = tuple[int, int]
Grid = tuple[str, ...]


def drive(neighbours: Callable[..., Any], bench: "Bench", grid: Grid, cell: Cell) -> Any:
    return neighbours(cell, grid)
