"""Where a piece may go, rightly or under a common misreading.

A rule of diagnosis solves the cases under a misreading, and names it if that foretells
everything that the student's function did. Students get this code, so the rules look things up in
a `Chart` of numbered places and their links, and have no solution of their own.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import combinations

from grader.spec.mistakes import Evidence, Mistakes

Cell = tuple[int, int]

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


Grid = tuple[str, ...]
Board = tuple[int, int]
Axis = Callable[[int, int, int], bool]  # a coordinate, its axis's size, the other axis's size

SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))
CORNERS = ((-1, -1), (-1, 1), (1, -1), (1, 1))
MOVES = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))


def offsets(origin: Cell, cells: Iterable[Cell]) -> tuple[Cell, ...]:
    return tuple((r - origin[0], c - origin[1]) for r, c in cells)


def _within(at: int, size: int, other: int) -> bool:
    return 0 <= at < size


@dataclass(frozen=True)
class Movement:
    moves: tuple[Cell, ...]
    row_fits: Axis = _within
    column_fits: Axis = _within
    is_open: Callable[[Grid, int, int], bool] = lambda grid, r, c: grid[r][c] != "#"


@lru_cache(2048)
def board_chart(movement: Movement, board: Board, taken: tuple[Cell, ...] = ()) -> Chart:
    def admits(r: int, c: int) -> bool:
        return _fits(movement, r, c, *board) and (r, c) not in taken

    return Chart.of(movement.moves, admits, max(board))


@lru_cache(2048)
def maze_chart(movement: Movement, grid: Grid) -> Chart:
    """Reading it raises IndexError just where the student's code would."""
    size = len(grid), len(grid[0])

    def admits(r: int, c: int) -> bool:
        return _fits(movement, r, c, *size) and movement.is_open(grid, r, c)

    return Chart.of(movement.moves, admits, max(size))


def _fits(movement: Movement, r: int, c: int, rows: int, columns: int) -> bool:
    return movement.row_fits(r, rows, columns) and movement.column_fits(c, columns, rows)


WALK = Movement(SIDES)
KNIGHT = Movement(MOVES)

Misreading = tuple[str, str, list[Movement]]  # a mistake's name, its explanation, its variants


def _bounds(right: Movement) -> Iterator[Misreading]:
    def on_either_axis(*tests: Axis) -> list[Movement]:
        return [
            replace(right, row_fits=row, column_fits=column)
            for test in tests
            for row, column in ((test, test), (test, _within), (_within, test))
        ]

    yield (
        "no-lower-bound",
        "it lets a row or column below 0 through. Python does not complain: an index of -1 "
        "counts from the far end.",
        on_either_axis(lambda at, size, _: at < size, lambda at, size, _: -1 <= at < size),
    )
    yield (
        "upper-bound-too-high",
        "a row or column past the last one is used. Is the test for the far edge missing, too "
        "late, or one too high?",
        on_either_axis(lambda at, size, _: 0 <= at <= size, lambda at, *_: at >= 0),
    )
    yield (
        "no-bounds-check",
        "nothing keeps the rows or the columns inside the edges.",
        on_either_axis(lambda *_: True),
    )
    yield (
        "first-line-left-out",
        "it never moves into row 0, or into column 0, but counting starts there.",
        on_either_axis(lambda at, size, _: 0 < at < size),
    )
    yield (
        "last-line-left-out",
        "it never moves into the last row, or the last column. Is an upper bound one too low?",
        on_either_axis(lambda at, size, _: 0 <= at < size - 1),
    )
    swapped, *one_size = on_either_axis(lambda at, _, other: 0 <= at < other)
    yield (
        "rows-and-columns-swapped",
        "it acts as if the numbers of rows and of columns were swapped. Which is each coordinate "
        "checked against? A square hides this; a rectangle does not.",
        [swapped],
    )
    yield (
        "square-assumed",
        "it acts as if there were as many rows as columns. Is one size used for both?",
        one_size,
    )


def _fewer_moves(right: Movement, *counts: int) -> list[Movement]:
    return [replace(right, moves=kept) for n in counts for kept in combinations(right.moves, n)]


def maze_misreadings() -> Iterator[Misreading]:
    def opens(test: Callable[[Grid, int, int], bool]) -> Movement:
        return replace(WALK, is_open=test)

    def only(characters: str) -> Movement:
        return opens(lambda grid, r, c: grid[r][c] in characters)

    def other_way(at: int, size: int, other: int) -> bool:
        return 0 <= at < other

    yield "walls-ignored", "walls are walked through like open cells.", [opens(lambda *_: True)]
    yield (
        "letter-taken-for-a-wall",
        "a cell marked S or T is treated as a wall. Only # is one.",
        [opens(partial(lambda shut, g, r, c: g[r][c] not in shut, s)) for s in ("#S", "#T", "#ST")],
    )
    yield (
        "only-dots-are-open",
        "only certain characters are taken to be open. Every character except # is.",
        [only(characters) for characters in (".", ".T", ".S", ".ST", ". ST")],
    )
    yield (
        "diagonal-moves",
        "diagonal cells are treated as neighbours. A move goes up, down, left or right.",
        [replace(WALK, moves=moves) for moves in (SIDES + CORNERS, CORNERS)],
    )
    yield (
        "right-and-down-only",
        "it moves only right and down. A way round a wall may have to go up or left.",
        [replace(WALK, moves=((1, 0), (0, 1)))],
    )
    yield (
        "direction-missing",
        "it answers like a search that never moves in some direction. Is an offset missing?",
        _fewer_moves(WALK, 3, 2),
    )
    yield from _bounds(WALK)
    transposed = opens(lambda grid, r, c: grid[c][r] != "#")
    yield (
        "grid-indexed-column-first",
        "it acts as if the grid were mirrored, with rows for columns. Is it looked up column "
        "first? A cell is (row, column), and the row picks the string.",
        [transposed, replace(transposed, row_fits=other_way, column_fits=other_way)],
    )


def board_misreadings() -> Iterator[Misreading]:
    yield from _bounds(KNIGHT)
    fixed = [partial(lambda n, at, *_: 0 <= at < n, n) for n in (4, 5, 8)]
    yield (
        "board-size-fixed",
        "it answers as if every board had the same size. The size is in `board`.",
        [replace(KNIGHT, row_fits=fits, column_fits=fits) for fits in fixed],
    )
    yield (
        "move-missing",
        "one of the eight moves is never made. Compare your moves with MOVES in the stub.",
        _fewer_moves(KNIGHT, 7),
    )


def misreading_mistakes(
    misreadings: Iterator[Misreading], fits: Callable[[Evidence, Movement], bool]
) -> Mistakes:
    def any_fits(variants: list[Movement], evidence: Evidence) -> bool:
        return any(fits(evidence, movement) for movement in variants)

    mistakes = Mistakes()
    for name, explanation, variants in misreadings:
        mistakes.add(name, explanation, partial(any_fits, variants))
    return mistakes
