"""Find the variable in which a search keeps its distances, by testing each against its steps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.model.result import Film
from grader.model.trial import Cell, Trial

_ENOUGH_STEPS = 3  # with fewer, any counter would fit


def with_own_distances(film: Film, trial: Trial) -> Film:
    """The same film if no variable is shown to hold them."""
    steps = len(film.cells)
    if film.kind != "waves" or steps < _ENOUGH_STEPS:
        return film
    best, best_fit = film, (0.0, False)
    for name, column in trial.seen.numbers.items():
        numbers = tuple(number for number in column[:steps] if number is not None)
        if len(numbers) < steps or _is_coordinate(film.cells, numbers):
            continue
        share = _share_that_follows(film.cells, numbers)
        is_answer = len({*numbers}) > 1 and trial.raw in (numbers[-1], numbers[-1] + 1)
        if (share > 0.9 or (is_answer and numbers[0] <= 1)) and (share, is_answer) > best_fit:
            best = replace(film, depths=numbers, variable=name)
            best_fit = share, is_answer
    return best


def _share_that_follows(cells: Sequence[Cell], numbers: Sequence[int]) -> float:
    """Of the steps after the first, those whose number is one more than an earlier neighbour's."""
    held: defaultdict[Cell, set[int]] = defaultdict(set)
    following = 0
    for (row, column), number in zip(cells, numbers, strict=True):
        beside = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        if any(number - 1 in held[cell] for cell in beside):
            following += 1
        held[row, column].add(number)
    return following / (len(cells) - 1)


def _is_coordinate(cells: Sequence[Cell], numbers: Sequence[int]) -> bool:
    """A row or a column passes for a distance along a corridor, where nothing tells them apart."""
    return tuple(numbers) in zip(*cells, strict=True)
