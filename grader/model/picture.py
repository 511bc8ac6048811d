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


def numbered(cells: Iterable[Cell]) -> dict[Cell, str]:
    return {cell: str(place) for place, cell in enumerate(cells, 1)}
