"""Reference solutions for routes: one search, with three ways to choose the next cell."""

from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush
from math import ceil
from typing import Protocol

from maze import neighbours

Cell = tuple[int, int]
Grid = tuple[str, ...]
Route = list[Cell]
Estimate = Callable[[Cell, Cell], float]


class Steps(Protocol):
    def count(self, cell: Cell) -> None: ...


def cost(cell: Cell, grid: Grid) -> int:
    """What it costs to enter `cell`."""
    mark = grid[cell[0]][cell[1]]
    return int(mark) if mark in "123456789" else 1


def manhattan(cell: Cell, target: Cell) -> int:
    """The moves needed if there were no walls."""
    return abs(cell[0] - target[0]) + abs(cell[1] - target[1])


def route_to(cell: Cell, parent: dict[Cell, Cell]) -> Route:
    """Follow the parents back to the start, which is the one cell that has none."""
    route = [cell]
    while route[-1] in parent:
        route.append(parent[route[-1]])
    return route[::-1]


def shortest_path(grid: Grid, start: Cell, target: Cell, steps: Steps) -> Route | None:
    """Breadth-first search, in which each cell remembers the cell that found it."""
    parent: dict[Cell, Cell] = {}
    queue = deque([start])
    while queue:
        cell = queue.popleft()
        steps.count(cell)
        if cell == target:
            return route_to(cell, parent)
        for beside in neighbours(cell, grid):
            if beside != start and beside not in parent:
                parent[beside] = cell
                queue.append(beside)
    return None


def dijkstra(grid: Grid, start: Cell, target: Cell, steps: Steps) -> Route | None:
    """Open the cheapest waiting cell. No later route to it can be cheaper, as no move is free.

    A cell costs the same from every side, so its first offer is its best, and it is queued once.
    """
    parent: dict[Cell, Cell] = {}
    heap = [(0, start)]
    while heap:
        g, cell = heappop(heap)
        steps.count(cell)
        if cell == target:
            return route_to(cell, parent)
        for beside in neighbours(cell, grid):
            if beside != start and beside not in parent:
                parent[beside] = cell
                heappush(heap, (g + cost(beside, grid), beside))
    return None


def a_star(grid: Grid, start: Cell, target: Cell, estimate: Estimate, steps: Steps) -> Route | None:
    """Open the waiting cell with the least g + h, and of those the one that seems nearest.

    Cells are no longer opened in order of g, so a later offer for a cell may be a better one.
    """
    parent: dict[Cell, Cell] = {}
    g = {start: 0}
    opened = set()
    heap = [(0.0, 0.0, start)]
    while heap:
        _, _, cell = heappop(heap)
        if cell in opened:  # the entry of an offer that was bettered
            continue
        opened.add(cell)
        steps.count(cell)
        if cell == target:
            return route_to(cell, parent)
        for beside in neighbours(cell, grid):
            offer = g[cell] + cost(beside, grid)
            if beside not in g or offer < g[beside]:
                g[beside], parent[beside] = offer, cell
                h = estimate(beside, target)
                heappush(heap, (offer + h, h, beside))
    return None


def knight_estimate(square: Cell, target: Cell) -> int:
    """A move cuts the larger distance by at most 2 and their sum by at most 3, and swaps colour."""
    rows, columns = abs(square[0] - target[0]), abs(square[1] - target[1])
    moves = max(ceil(max(rows, columns) / 2), ceil((rows + columns) / 3))
    return moves + (moves + rows + columns) % 2
