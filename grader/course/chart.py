"""Numbered places and their links: what the rules of diagnosis know of a maze or a board.

Students get this code, so the rules look things up here and have no solution of their own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from grader.model.trial import Cell

_COLUMN_BITS = 20
_ROW = 1 << _COLUMN_BITS  # places in a row, half of them left of column 0


def place_of(cell: Cell) -> int:
    return (cell[0] << _COLUMN_BITS) + cell[1]


def cell_at(place: int) -> Cell:
    row, column = divmod(place + _ROW // 2, _ROW)
    return row, column - _ROW // 2


class _Links(dict[int, tuple[int, ...]]):
    """Filled in as it is read, since a misreading may have no edges, or fail at some."""

    def __init__(self, jumps: Iterable[int], admits: Callable[[int], bool]) -> None:
        self._jumps, self._admits = tuple(jumps), admits

    def __missing__(self, place: int) -> tuple[int, ...]:
        self[place] = tuple(filter(self._admits, map(place.__add__, self._jumps)))
        return self[place]


@dataclass(frozen=True, eq=False)
class Chart:
    links: _Links
    horizon: int  # no coordinate beyond it is ranked
    _ranks: dict[Cell, dict[Cell, int]] = field(default_factory=dict)

    @classmethod
    def of(cls, moves: Iterable[Cell], admits: Callable[[int, int], bool], horizon: int) -> "Chart":
        return cls(_Links(map(place_of, moves), lambda place: admits(*cell_at(place))), horizon)

    def linked(self, cell: Cell) -> tuple[Cell, ...]:
        return tuple(map(cell_at, self.links[place_of(cell)]))

    def ranks(self, origin: Cell) -> dict[Cell, int]:
        """By how many links each cell is joined to `origin`, fewest first. Do not change it."""
        if origin not in self._ranks:
            table: dict[int, int] = {}
            entries = {place_of(origin): 0}
            while entries:
                table |= entries
                entries = {
                    link: rank + 1
                    for place, rank in entries.items()
                    for link in self.links[place]
                    if link not in table and max(map(abs, cell_at(link))) <= self.horizon
                }
            self._ranks[origin] = {cell_at(place): rank for place, rank in table.items()}
        return self._ranks[origin]
