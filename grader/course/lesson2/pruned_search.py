"""The grader's own search, which asks the student's rule about each partial tour."""

from collections.abc import Callable
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader import Bench

Cell = tuple[int, int]
Board = tuple[int, int]
Moves = tuple[Cell, ...]
Tour = tuple[Cell, ...]

MOST_STEPS = 7000


def search(
    board: Board, given: Tour, moves: Moves | None, is_dead: Callable[[list[Cell]], bool]
) -> tuple[Tour | None, int]:
    """The first tour from `given[0]` and the steps taken. With no `moves`, `given` is followed."""
    cells = list(product(range(board[0]), range(board[1])))
    numbers = {cell: number for number, cell in enumerate(cells)}
    if moves is None:
        links = {numbers[cell]: [numbers[after]] for cell, after in pairwise(given)}
    else:
        links = {number: _links(cell, moves, numbers) for cell, number in numbers.items()}
    # On a large board only the end is asked about, so that even an exhaustive rule is quick.
    unasked = 0 if len(given) <= 25 else len(given) - 16
    agenda = [(numbers[given[0]], 0)]  # a square's number, and a bit for each square before it
    line: list[Cell] = []
    steps = 0
    while agenda:
        number, bits = agenda.pop()
        line[bits.bit_count() :] = [cells[number]]
        steps += 1
        if len(line) == len(cells):
            return tuple(line), steps
        if len(line) < unasked or not is_dead(line):
            bits |= 1 << number
            agenda += [(link, bits) for link in links[number] if not bits >> link & 1]
    return None, steps


def _links(cell: Cell, moves: Moves, numbers: dict[Cell, int]) -> list[int]:
    """The last move first, as the agenda is read from its end."""
    shifted = ((cell[0] + down, cell[1] + right) for down, right in reversed(moves))
    return [numbers[other] for other in shifted if other in numbers]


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
