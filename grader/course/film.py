"""A search as something to replay, worked out from nothing but the cells that it counted."""

from collections.abc import Sequence

from grader.course.movement import SIDES, Grid
from grader.model.picture import walls_of
from grader.model.result import Film
from grader.model.trial import Cell


def marked(grid: Grid, start: Cell, target: Cell) -> Grid:
    letters = {target: "T", start: "S"}
    return tuple(
        "".join(letters.get((r, c), text) for c, text in enumerate(row))
        for r, row in enumerate(walls_of(grid))
    )


def film_of_waves(grid: Grid, start: Cell, target: Cell, trace: Sequence[Cell]) -> Film:
    """A cell is one move farther than the first opened cell beside it, which will have queued it.

    So these are the true distances only if the search is right.
    """
    found = {start: 0}
    depths = []
    for row, column in trace:
        depths.append(moves := found.get((row, column), -1))
        for down, right in SIDES if moves >= 0 else ():
            found.setdefault((row + down, column + right), moves + 1)
    return Film("waves", marked(grid, start, target), tuple(trace), tuple(depths))


def film_of_paths(
    ground: Grid, moves: Sequence[Cell], target: Cell | None, trace: Sequence[Cell]
) -> Film:
    """Exact for a depth-first search, which tries all it can from a cell before going back."""
    depths, misfits = _depths(moves, target, trace)
    if misfits and target is not None:  # perhaps it walks on past the target
        depths, _ = min((depths, misfits), _depths(moves, None, trace), key=lambda fit: fit[1])
    return Film("paths", ground, tuple(trace), depths)


def _depths(
    moves: Sequence[Cell], target: Cell | None, trace: Sequence[Cell]
) -> tuple[tuple[int, ...], int]:
    depths, misfits = [], -1  # the start follows from nothing
    path: list[Cell] = []
    tried: list[set[Cell]] = []
    for cell in trace:
        before = {(cell[0] - down, cell[1] - right) for down, right in moves}
        keep = path.index(cell) if cell in path else len(path)
        while keep and (
            path[keep - 1] not in before or path[keep - 1] == target or cell in tried[keep - 1]
        ):
            keep -= 1
        if keep:
            tried[keep - 1].add(cell)
        else:
            misfits += 1
            # A wrong search may step back onto its own path: show that as it happened.
            keep = len(path) if path and path[-1] in before and len(path) < 99 else 0
        path[keep:], tried[keep:] = [cell], [set()]
        depths.append(keep + 1)
    return tuple(depths), max(misfits, 0)
