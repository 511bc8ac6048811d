"""The search is handed an `order`, which is watched when the call is to be explained."""

from collections.abc import Callable, Container
from itertools import filterfalse, product
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader import Bench

Cell = tuple[int, int]
Board = tuple[int, int]
Moves = tuple[Cell, ...]
Table = dict[int, dict[int, list[Cell]]]
Order = Callable[[Cell, Container[Cell], Board], list[Cell]]


class Landings(list[tuple[int, int]]):
    """Also an iterator, for a search written against a `knight_moves` that yields."""

    __slots__ = ()

    def __next__(self) -> Cell:
        if not self:
            raise StopIteration
        return self.pop(0)


def table(size: Board, moves: Moves) -> Table:
    """By row and column, where the moves lead: each move slides the whole board."""
    ways: Table = {r: {c: [] for c in range(size[1])} for r in range(size[0])}
    for down, right in moves:
        for r, c in product(_slid(size[0], down), _slid(size[1], right)):
            ways[r][c].append((r + down, c + right))
    return ways


def _slid(lines: int, by: int) -> range:
    return range(max(0, -by), min(lines, lines - by))


def lookup(ways: Table, size: Board, fewest_first: bool) -> Order:
    """The grader's own `order`, so that the search is graded apart from the student's orderings."""

    def order(square: Cell, visited: Container[Cell], board: Board) -> list[Cell]:
        if board is not size and board not in (size, list(size)):
            raise ValueError(f"order(square, visited, board) was given {board!r} as the board")
        taken = visited.__contains__
        free = Landings(filterfalse(taken, ways[square[0]][square[1]]))
        if fewest_first and len(free) > 1:
            free.sort(key=lambda way: len([*filterfalse(taken, ways[way[0]][way[1]])]))
        return free

    return order


def drive(
    find_tour: Callable[..., Any],
    bench: "Bench",
    start: Cell,
    board: Board,
    moves: Moves | None,
    fewest_first: bool,
) -> Any:
    """With no `moves`, the module's own ordering is used, as the lesson's tables want."""
    if moves is None:
        order = bench.namespace["warnsdorff_order" if fewest_first else "knight_moves"]
    else:
        order = lookup(table(board, moves), board, fewest_first)

    asked: list[tuple[Cell, int]] = []  # each square, and how many were visited then

    def watched(square: Cell, visited: set[Cell], board: Board) -> Any:
        facts = bench.facts
        facts["order_called"] = True
        if len(asked) == 1:
            facts["start_marked" if start in visited else "start_unmarked"] = True
        for (row, column), marks in asked[-1:]:
            went_back = abs((square[0] - row) * (square[1] - column)) != 2
            if went_back and len(visited) != marks:
                facts["undone" if len(visited) < marks else "not_undone"] = True
        asked.append(((square[0], square[1]), len(visited)))
        return order(square, visited, board)

    watched.__qualname__ = "order"  # as an error about its arguments should call it
    return find_tour(start, board, watched if bench.tracing else order, bench.steps)
