"""Reference solutions for the maze: a grid is a graph, and two ways to search it."""

from collections import deque
from typing import Protocol

Cell = tuple[int, int]
Grid = tuple[str, ...]


class Steps(Protocol):
    def count(self, cell: Cell) -> None: ...


def neighbours(cell: Cell, grid: Grid) -> list[Cell]:
    """The edges of the graph: computed when they are needed, never stored."""
    row, column = cell
    beside = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    return [
        (r, c)
        for r, c in beside
        if 0 <= r < len(grid) and 0 <= c < len(grid[0]) and grid[r][c] != "#"
    ]


def waves(grid: Grid, start: Cell) -> list[set[Cell]]:
    """Each wave is whatever touches the wave before it and has not been seen yet."""
    found = []
    seen = {start}
    wave = {start}
    while wave:
        found.append(wave)
        wave = {beside for cell in wave for beside in neighbours(cell, grid)} - seen
        seen |= wave
    return found


def bfs(grid: Grid, start: Cell, target: Cell, steps: Steps) -> int | None:
    """The queue keeps cells in order of distance, so the first route to a cell is a shortest."""
    length = {start: 1}  # also the seen set: a cell enters it when it is queued
    if start == target:
        return 0
    queue = deque([start])
    while queue:
        cell = queue.popleft()
        steps.count(cell)
        if cell == target:
            return length[cell]
        for beside in neighbours(cell, grid):
            if beside not in length:
                length[beside] = length[cell] + 1
                queue.append(beside)
    return None
