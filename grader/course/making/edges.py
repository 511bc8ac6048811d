"""Record what the reference's helpers answer near each edge, for the stand-ins to look up."""

from collections.abc import Callable

from grader.course.drivers.stand_ins import ROOMS
from grader.course.movement import Board, offsets
from grader.model.trial import Cell
from grader.spec.course import Course

Edges = list[list[tuple[Cell, ...]]]

_SIDE = 5  # the middle of such a board is out of every edge's reach


def record_edges(course: Course) -> dict[str, Edges]:
    maze, knight = (course.exercises[id].reference for id in ("neighbours", "knight_moves"))
    grid = ("." * _SIDE,) * _SIDE
    board: Board = _SIDE, _SIDE
    return {
        "maze.py": _edges(lambda cell: maze.neighbours(cell, grid)),
        "knight.py": _edges(lambda square: knight.knight_moves(square, set(), board)),
    }


def _edges(ask: Callable[[Cell], list[Cell]]) -> Edges:
    middle, last = _SIDE // 2, _SIDE - 1
    places = (
        [(room, middle) for room in ROOMS],
        [(last - room, middle) for room in ROOMS],
        [(middle, room) for room in ROOMS],
        [(middle, last - room) for room in ROOMS],
    )
    return [[offsets(cell, ask(cell)) for cell in edge] for edge in places]
