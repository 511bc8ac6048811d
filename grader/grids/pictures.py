"""The grounds and marks from which pictures of mazes and boards are made."""

from collections.abc import Iterable

from grader.grids.movement import Cell


def walls_of(grid: Iterable[str]) -> list[str]:
    return ["".join("#" if text == "#" else "." for text in row) for row in grid]


def empty(board: tuple[int, int]) -> list[str]:
    return ["." * board[1]] * board[0]


def numbered(cells: Iterable[Cell]) -> dict[Cell, str]:
    """Label each cell with its place in the sequence, from 1."""
    return labelled((cell, place) for place, cell in enumerate(cells, 1))


def labelled(entries: Iterable[tuple[Cell, int]]) -> dict[Cell, str]:
    """Label cells with numbers. One that comes again shows two, and a + for any more."""
    places: dict[Cell, list[str]] = {}
    for cell, place in entries:
        places.setdefault(cell, []).append(str(place))
    return {
        cell: ",".join(found[:2]) + ("+" if len(found) > 2 else "")
        for cell, found in places.items()
    }
