"""Tours, and paths that are nearly tours. It only makes cases, so no handout has it."""

from collections.abc import Iterable, Iterator
from random import Random

from grader import Arguments
from grader.course.lesson2.verify_tour import CHECKS, bad_moves
from grader.grids import BOARDS_WITH_TOURS, MOVES, SIDES, Board, Cell, Tour, squares


def ways_on(tour: Tour, square: Cell, board: Board) -> list[Cell]:
    landings = ((square[0] + down, square[1] + right) for down, right in MOVES)
    return [
        (r, c)
        for r, c in landings
        if 0 <= r < board[0] and 0 <= c < board[1] and (r, c) not in tour
    ]


def tours(board: Board, start: Cell, rng: Random, patience: int) -> Iterator[Tour]:
    """The tours from `start` that turn up within `patience` steps, in a random order."""
    unfinished: list[Tour] = [(start,)]
    for _ in range(patience):
        if not unfinished:
            return
        tour = unfinished.pop()
        if len(tour) == board[0] * board[1]:
            yield tour
        ways = ways_on(tour, tour[-1], board)
        ways.sort(key=lambda way: rng.random() - len(ways_on(tour, way, board)))
        unfinished += [(*tour, way) for way in ways]


def some_tour(board: Board, rng: Random) -> Tour:
    own = Random(rng.randrange(1 << 30))  # one draw, however long the search
    while True:
        for tour in tours(board, own.choice(squares(board)), own, patience=200):
            return tour


# Every step has Manhattan length 3, and some are no knight move.
_THREE_STEPS = "00 03 11 23 02 10 13 21 33 30 22 01 31 12 20 32"


def lesson_inputs() -> Iterable[Arguments]:
    yield tuple((int(text[0]), int(text[1])) for text in _THREE_STEPS.split()), (4, 4)
    yield _walk_over((4, 4)), (4, 4)


def fixed_inputs(rng: Random) -> Iterable[Arguments]:
    for board in ((1, 1), (3, 4)):
        yield from ((path, board) for path in (None, (), ((0, 0),)))
    for square in SIDES:
        yield (square,), (1, 1)
    yield ((0, 0), (0, 0)), (1, 1)
    yield ((0, 0), (0, 1)), (1, 2)
    yield ((0, 0), (1, 2)), (2, 3)
    small = [(t, b) for b in ((3, 4), (4, 3)) for s in squares(b) for t in tours(b, s, rng, 999)]
    yield from small[::2]
    yield from small[1::6]
    larger = [(some_tour(board, rng), board) for board in ((4, 5), (5, 5), (5, 6), (8, 8))]
    yield from larger
    while bad_moves(((closed := some_tour((6, 6), rng))[-1], closed[0])):
        pass
    yield closed, (6, 6)
    yield (*closed, closed[0]), (6, 6)
    yield some_tour((3, 8), rng), (4, 6)
    yield some_tour((3, 12), rng), (3, 12)
    yield some_tour((12, 12), rng), (12, 12)
    # One near miss for each kind of flaw, on the smallest board that has it.
    kinds: dict[object, Arguments] = {}
    for tour, board in small + larger:
        for path in _near_misses(tour, board):
            kinds.setdefault(_kind(path, board), (path, board))
    yield from kinds.values()
    yield from ((path, (5, 5)) for path in list(_near_misses(*larger[1]))[:9])


def draw(rng: Random) -> Arguments | None:
    board = rng.choice(BOARDS_WITH_TOURS[2:])
    tour = some_tour(board, rng)
    return (tour if rng.randint(0, 2) == 0 else rng.choice([*_near_misses(tour, board)])), board


def _walk_over(board: Board) -> Tour:
    """Legal moves that cover the board, by going back over the squares already used."""
    walk = [(0, 0)]

    def visit(square: Cell) -> None:
        while ways := ways_on(tuple(walk), square, board):
            walk.append(ways[0])
            visit(ways[0])
            walk.append(square)

    visit((0, 0))
    return tuple(walk)


def _near_misses(tour: Tour, board: Board) -> Iterator[Tour]:
    """Paths that are as like the tour as a path can be without being one."""
    yield tour[:-1]
    yield (*tour, tour[-2])
    yield (*tour, tour[-1])
    yield (*tour[:2], *tour)
    for down, right in SIDES:
        yield tuple((r + down, c + right) for r, c in tour)
    yield (*tour[1:], tour[0])
    yield (tour[-1], *tour[:-1])
    yield tuple((c, r) for r, c in tour)
    yield tuple(squares(board))
    yield (tour[:2] * len(tour))[: len(tour)]
    for kept in (tour[:-1], tour):
        for down, right in MOVES:
            changed = (*kept, (kept[-1][0] + down, kept[-1][1] + right))
            yield changed
            yield changed[::-1]
    for cut in range(1, len(tour) - 1):
        yield (*tour[:cut], *tour[: cut - 1 : -1])


def _kind(path: Tour, board: Board) -> object:
    """What a verifier could overlook: which flaws, of what shape, and where in the path."""
    flaws = frozenset(flaw for check in CHECKS for flaw in check(path, board))
    last = len(path) - 1
    if flaws == {"move"} and len(bad := bad_moves(path)) == 1:
        place, (down, right) = bad[0]
        if place in (0, last - 1):
            return place == 0
        return (down, right) if max(abs(down), abs(right)) <= 3 else (abs(down), abs(right), 0)
    odd = [
        n for n, square in enumerate(path) if square not in squares(board) or path.count(square) > 1
    ]
    beyond = {
        (min(r, 0) + max(r - board[0] + 1, 0), min(c, 0) + max(c - board[1] + 1, 0))
        for r, c in path
    }
    step_back = any(a == b for a, b in zip(path, path[2:], strict=False))
    return flaws, frozenset(beyond), 0 in odd, last in odd, step_back, len({*path}) == 2
