"""Routes when moves cost.

Replace each `raise NotImplementedError`, then
run `gridwalk check`.

A cell is a (row, column) tuple, counted from 0 at the
top left.
A grid is a tuple of equally long strings, in which "#"
is a wall.
To enter a cell costs its digit, "1" to "9", and 1 for any
other open cell, "S" and "T" too. The start costs nothing.

A route is a list of cells from `start` to `target`, both
included, each beside the one before. It is [start] if they
are the same cell. Where several routes are equally good,
any of them will do.

Call `steps.count(cell)` once for each step. One step is one
cell opened, that is, taken from the queue for the first
time. The start and the target are steps too, and a search
stops when it opens the target, not when it queues it. Break
ties as you like.

Use the standard library, helpers and prints as you like.
"""

from collections.abc import Callable

# This is yours, from lesson 1.
# Until it passes, a stand-in answers.
from maze import neighbours  # noqa: F401

Cell = tuple[int, int]
Grid = tuple[str, ...]
Route = list[Cell]
Estimate = Callable[[Cell, Cell], float]


class Steps:
    """A counter like the grader's, for your own tests."""

    def __init__(self) -> None:
        self.total = 0

    def count(self, cell: Cell | None = None) -> None:
        self.total += 1


def cost(cell: Cell, grid: Grid) -> int:
    """Given: what it costs to enter `cell`."""
    mark = grid[cell[0]][cell[1]]
    return int(mark) if mark in "123456789" else 1


def manhattan(cell: Cell, target: Cell) -> int:
    """Given: an estimate, which ignores the walls."""
    return abs(cell[0] - target[0]) + abs(cell[1] - target[1])


def shortest_path(
    grid: Grid,
    start: Cell,
    target: Cell,
    steps: Steps,
) -> Route | None:
    """A route with the fewest cells, or None if there is no
    route.

    Search breadth first, and take no notice of the digits.

    >>> grid = ("S9T",
    ...         "...")
    >>> shortest_path(grid, (0, 0), (0, 2), Steps())
    [(0, 0), (0, 1), (0, 2)]
    """
    raise NotImplementedError


def dijkstra(
    grid: Grid,
    start: Cell,
    target: Cell,
    steps: Steps,
) -> Route | None:
    """A cheapest route, or None if there is no route.

    Always open the waiting cell with the least g, its cost
    from the start. A cell that comes out of the queue again
    is no step.

    >>> grid = ("S9T",
    ...         "...")
    >>> steps = Steps()
    >>> # The way round costs 4, and straight on costs 10.
    >>> dijkstra(grid, (0, 0), (0, 2), steps)
    [(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)]
    >>> steps.total  # the 9 was queued, but never opened
    5
    """
    raise NotImplementedError


def a_star(
    grid: Grid,
    start: Cell,
    target: Cell,
    estimate: Estimate,
    steps: Steps,
) -> Route | None:
    """A cheapest route, or None if there is no route.

    Always open the waiting cell with the least f = g + h,
    where g is its cost from the start and h is
    `estimate(cell, target)`. A cell that comes out of the
    queue again is no step.

    The estimate is 0 at the target, and it is consistent:
    one move never lowers it by more than that move costs.
    It may be a float, and it is not always `manhattan`, so
    call the one you are given.

    >>> grid = ("..S.T",)
    >>> steps = Steps()
    >>> a_star(grid, (0, 2), (0, 4), manhattan, steps)
    [(0, 2), (0, 3), (0, 4)]
    >>> steps.total  # it opened nothing left of the start
    3
    """
    raise NotImplementedError


def knight_estimate(square: Cell, target: Cell) -> float:
    """A number that is never more than the knight's moves
    to `target`.

    That must hold on a board of any size. An estimate that
    is too high even once earns 0. Otherwise the grader's
    own A* searches with it, and the more steps you save it,
    the more you earn. A constant 0 is safe, but saves none.

    >>> knight_estimate((3, 3), (3, 3))
    0
    >>> # It takes 2 moves, by way of (2, 1).
    >>> 0 < knight_estimate((0, 0), (4, 2)) <= 2
    True
    """
    raise NotImplementedError
