"""Reference solutions for the maze: a grid is a graph, and two ways to search it."""

from collections import Counter, deque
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


def path_oracle(grid: Grid, start: Cell, target: Cell, steps: Steps) -> tuple[int, int | None]:
    """Try every simple path: step onto a cell, explore from it, and step off again."""
    lengths = []
    on_path: set[Cell] = set()

    def explore(cell: Cell) -> None:
        steps.count(cell)
        on_path.add(cell)
        if cell == target:
            lengths.append(len(on_path))
        else:
            for beside in neighbours(cell, grid):
                if beside not in on_path:
                    explore(beside)
        on_path.remove(cell)  # other paths may use this cell

    explore(start)
    return len(lengths), min(lengths, default=None)


def paths_by_length(grid: Grid, start: Cell, target: Cell, steps: Steps) -> dict[int, int]:
    """The oracle's search, written the other way: a stack of copies, so nothing is undone."""
    tally: Counter[int] = Counter()
    unfinished = [[start]]
    while unfinished:
        path = unfinished.pop()
        steps.count(path[-1])
        if path[-1] == target:
            tally[len(path)] += 1
        else:
            for beside in neighbours(path[-1], grid):
                if beside not in path:
                    unfinished.append([*path, beside])
    return dict(tally)
