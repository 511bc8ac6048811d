"""Stand-ins for the three helpers. They look answers up in a recording that comes with the job."""

import json
from collections.abc import Container, Sequence
from functools import cache, lru_cache
from pathlib import Path

from grader.spec.reference import excerpt

Cell = tuple[int, int]

ROOMS = range(-3, 3)  # lines between a cell and an edge. With fewer or more, no answer changes.
# By edge (top, bottom, left, right) and then by room: the offsets that the solution
# gives for a cell so near that edge of an open 5x5 grid. `edges.json` holds them.
RECORDING: list[list[list[list[int]]]] = []


@lru_cache(4096)
def _entry(above: int, below: int, left: int, right: int) -> list[Cell]:
    first, *others = (
        RECORDING[edge][ROOMS.index(max(ROOMS[0], min(room, ROOMS[-1])))]
        for edge, room in enumerate((above, below, left, right))
    )
    agreed = [offset for offset in first if all(offset in other for other in others)]
    return [(above + offset[0], left + offset[1]) for offset in agreed]


def maze_entry(cell: Cell, grid: Sequence[str]) -> list[Cell]:
    above, left = cell
    entry = _entry(above, len(grid) - 1 - above, left, len(grid[0]) - 1 - left)
    return [at for at in entry if grid[at[0]][at[1]] != "#"]


def board_entry(square: Cell, visited: Container[Cell], board: Cell) -> list[Cell]:
    (above, left), (height, width) = square, board
    entry = _entry(above, height - 1 - above, left, width - 1 - left)
    return [at for at in entry if at not in visited]


def ranked_entry(square: Cell, visited: Container[Cell], board: Cell) -> list[Cell]:
    ranks = {at: len(board_entry(at, visited, board)) for at in board_entry(square, visited, board)}
    return sorted(ranks, key=ranks.__getitem__)


_LOOKUPS = {
    "neighbours": "maze_entry",
    "knight_moves": "board_entry",
    "warnsdorff_order": "ranked_entry",
}


@cache
def stand_in(id: str, file: str) -> str:
    """Return source that defines the helper `id`, for a student whose own does not pass yet."""
    here = Path(__file__)
    lookup = excerpt(here.read_text("utf-8"), _LOOKUPS[id])
    recording = json.loads(here.with_name("edges.json").read_text("utf-8"))[file]
    # It takes the helper's name, which an error about its arguments will show.
    return f"{lookup.replace(_LOOKUPS[id], id)}\nRECORDING = {recording}"
