"""The grader's own search, which asks the student's rule about each partial tour."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.sandbox.inside.steps import Bench

Cell = tuple[int, int]
Board = tuple[int, int]
Moves = tuple[Cell, ...]
Tour = tuple[Cell, ...]

MOST_STEPS = 7000


def search(
    board: Board, given: Tour, moves: Moves | None, is_dead: Callable[[list[Cell]], bool]
) -> tuple[Tour | None, int]:
    """The first tour from `given[0]` and the steps taken. With no `moves`, `given` is followed."""
    tour: list[Cell] = []
    steps = 0
    # On a large board only the end is asked about, so that even an exhaustive rule is quick.
    unasked = 0 if len(given) <= 25 else len(given) - 16

    def completes(square: Cell) -> bool:
        nonlocal steps
        steps += 1
        tour.append(square)
        if len(tour) == board[0] * board[1]:
            return True
        if len(tour) < unasked or not is_dead(tour):
            if moves is None:
                return completes(given[len(tour)])
            for down, right in moves:
                r, c = way = square[0] + down, square[1] + right
                if 0 <= r < board[0] and 0 <= c < board[1] and way not in tour and completes(way):
                    return True
        tour.pop()
        return False

    return tuple(tour) if completes(given[0]) else None, steps


def drive(
    dead_end: Callable[..., Any],
    bench: "Bench",
    board: Board,
    given: Tour,
    moves: Moves | None,
    most_steps: int = MOST_STEPS,
) -> list[int]:
    """The numbers of the questions that were answered with True."""
    cuts = []

    def ask(tour: list[Cell]) -> bool:
        if bench.steps.total > most_steps:
            return True  # only a rule that has cut the first tour off gets this far
        bench.steps.count(tour[-1])
        bench.facts["asked"] = tour
        visited = set(tour)
        verdict = dead_end(tour[-1], visited, board)
        if type(verdict) is int:
            bench.facts["gave_a_number"] = True
        dead = bool(verdict)
        if visited != set(tour):
            bench.facts["changed_visited"] = True
        if dead:
            cuts.append(bench.steps.total)
        return dead

    search(board, given, moves, ask)
    bench.facts.pop("asked", None)
    return cuts
