"""A search as something to replay, worked out from nothing but the cells that it counted."""

from collections.abc import Sequence

from grader.grids.movement import SIDES, WALK, Cell, Grid, maze_chart
from grader.grids.pictures import walls_of
from grader.model.result import Film, WrongStep
from grader.model.trial import Trial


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


def way_left_out(grid: Grid, start: Cell, target: Cell, trial: Trial) -> WrongStep | None:
    """Where a depth-first search first goes back too early. Nothing for another kind of search."""
    trace = trial.trace
    depths, misfits = _depths(SIDES, target, trace)
    if misfits or trace[0] != start:
        return None
    path: list[Cell] = []
    untried: list[list[Cell]] = []
    for step, (cell, depth) in enumerate(zip(trace, depths, strict=True), 1):
        if left := _last_untried(path[depth - 1 :], untried[depth - 1 :]):
            return WrongStep(step, f"At step {step} it went back, {left}.")
        if depth > 1 and cell in untried[depth - 2]:
            untried[depth - 2].remove(cell)
        path[depth - 1 :] = [cell]
        ways = maze_chart(WALK, grid).linked(cell) if cell != target else []
        untried[depth - 1 :] = [[way for way in ways if way not in path]]
    if trial.steps == len(trace) and not trial.fault and (left := _last_untried(path, untried)):
        return WrongStep(trial.steps, f"After step {trial.steps} it stopped, {left}.")
    return None


def _last_untried(path: list[Cell], untried: list[list[Cell]]) -> str:
    for cell, ways in zip(reversed(path), reversed(untried), strict=True):
        if ways:
            return f"without counting the path that goes on from {cell} to {ways[0]}"
    return ""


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
