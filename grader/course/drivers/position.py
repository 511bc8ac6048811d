"""`visited` is handed over as a set, which has to be left as it was found."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.sandbox.inside.steps import Bench

Cell = tuple[int, int]
Board = tuple[int, int]


def drive(
    function: Callable[..., Any],
    bench: "Bench",
    square: Cell,
    visited: Iterable[Cell],
    board: Board,
) -> Any:
    given = set(visited)
    answer = function(square, given, board)
    if isinstance(answer, Iterator):  # a generator touches `visited` only as it is read
        answer = iter(list(islice(answer, 100)))
    if changed := given ^ set(visited):
        bench.facts["changed_visited"] = [next(iter(changed))]
    return answer
