"""Knight's tours to make cases from."""

from collections.abc import Iterator
from random import Random

from grader.course.boards import Tour, squares
from grader.course.movement import MOVES, Board
from grader.model.trial import Cell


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
