"""A grid or a board with marks on it, as data that the terminal and the pages both draw."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from grader.model.trial import Cell

_MARGIN = 2  # how far outside the edge a mark is still drawn


@dataclass(frozen=True)
class Picture:
    title: str
    rows: tuple[tuple[str, ...], ...]


def picture(title: str, ground: Iterable[str], marks: Mapping[Cell, object]) -> Picture:
    labels = {(r, c): text for r, row in enumerate(ground) for c, text in enumerate(row)}
    last_row, last_column = max(labels)
    for (r, c), mark in marks.items():
        if -_MARGIN <= r <= last_row + _MARGIN and -_MARGIN <= c <= last_column + _MARGIN:
            labels[r, c] = str(mark)
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*labels, strict=True))
    return Picture(title, tuple(tuple(labels.get((r, c), "") for c in columns) for r in rows))


def walls_of(grid: Iterable[str]) -> list[str]:
    return ["".join("#" if text == "#" else "." for text in row) for row in grid]


def empty(board: tuple[int, int]) -> list[str]:
    return ["." * board[1]] * board[0]


def numbered(cells: Iterable[Cell]) -> dict[Cell, str]:
    """Each cell's place in the sequence."""
    return labelled((cell, place) for place, cell in enumerate(cells, 1))


def labelled(entries: Iterable[tuple[Cell, int]]) -> dict[Cell, str]:
    """A cell that comes again shows its next number too, and a + for any more."""
    places: dict[Cell, list[str]] = {}
    for cell, place in entries:
        places.setdefault(cell, []).append(str(place))
    return {
        cell: ",".join(found[:2]) + ("+" if len(found) > 2 else "")
        for cell, found in places.items()
    }
