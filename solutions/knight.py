"""Reference solutions for the knight's tour: backtracking, ordering, checking and pruning."""

from collections.abc import Callable, Iterable
from itertools import pairwise, product
from typing import Protocol

Square = tuple[int, int]
Board = tuple[int, int]
Order = Callable[[Square, set[Square], Board], Iterable[Square]]

MOVES = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))


class Steps(Protocol):
    def count(self, cell: Square) -> None: ...


def knight_moves(square: Square, visited: set[Square], board: Board) -> list[Square]:
    """The natural order: the moves as MOVES lists them."""
    row, column = square
    rows, columns = board
    landings = [(row + down, column + right) for down, right in MOVES]
    return [
        (r, c) for r, c in landings if 0 <= r < rows and 0 <= c < columns and (r, c) not in visited
    ]


def warnsdorff_order(square: Square, visited: set[Square], board: Board) -> list[Square]:
    """Go first where the ways on are fewest. Sorting is stable, so ties keep their order."""

    def ways_on(landing: Square) -> int:
        return len(knight_moves(landing, visited, board))

    return sorted(knight_moves(square, visited, board), key=ways_on)


def find_tour(start: Square, board: Board, order: Order, steps: Steps) -> list[Square] | None:
    """Backtracking. The ordering is a parameter: it changes the work, never the search."""
    rows, columns = board
    tour: list[Square] = []
    visited: set[Square] = set()

    def completes(square: Square) -> bool:
        steps.count(square)
        tour.append(square)
        visited.add(square)
        if len(tour) == rows * columns:
            return True
        for landing in order(square, visited, board):
            if completes(landing):
                return True
        visited.remove(tour.pop())
        return False

    return tour if completes(start) else None


def verify_tour(path: list[Square] | None, board: Board) -> bool:
    """Trust nothing: the path is the board's squares in some order, joined by knight moves."""
    rows, columns = board
    if path is None or sorted(path) != list(product(range(rows), range(columns))):
        return False
    return all((r2 - r1, c2 - c1) in MOVES for (r1, c1), (r2, c2) in pairwise(path))


def dead_end(square: Square, visited: set[Square], board: Board) -> bool:
    """Every free square needs a way in and, unless it is the last, another way out."""
    rows, columns = board
    next_squares = knight_moves(square, visited, board)
    must_be_last = 0
    for free in set(product(range(rows), range(columns))) - visited:
        ways = len(knight_moves(free, visited, board)) + (free in next_squares)
        if ways == 0:
            return True
        if ways == 1:
            must_be_last += 1
    return must_be_last > 1
