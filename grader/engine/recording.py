"""A right search on an input: the reference's, or where that is missing, a recording of it."""

import base64
import hashlib
import json
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from grader.errors import UserError
from grader.model import limits
from grader.model.observation import read_value
from grader.model.trial import Arguments, Case, Cell
from grader.spec.exercise import Exercise, TooCostly

MOST_STEPS = 200_000  # of a replay


class RightSearch(NamedTuple):
    trace: tuple[Cell, ...]
    steps: int
    answer: Any
    finished: bool  # or else it was stopped, and has no answer
    returned: Any = None


def right_search(exercise: Exercise, arguments: Arguments, most_steps: int) -> RightSearch | None:
    """None in a handout, for an input that is neither a stored case nor an example."""
    if exercise.solutions:
        answer, steps, trace = _run(exercise, arguments, most_steps)
    elif packed := _recordings(exercise).get(_name(arguments)):
        answer, steps, cells, order = json.loads(zlib.decompress(base64.b64decode(packed)))
        trace = [cells[ord(letter)] for letter in order[:most_steps]]
    else:
        return None
    counted = tuple(cell and (cell[0], cell[1]) for cell in trace)
    if steps > most_steps:
        return RightSearch(counted, most_steps, None, finished=False)
    return RightSearch(counted, steps, read_value(answer), True, read_value(answer, list))


def record(exercise: Exercise, cases: Iterable[Case]) -> dict[str, str]:
    """The reference's searches on the scored cases and the examples, packed, by input."""
    if type(exercise).film is Exercise.film:
        return {}
    if not exercise.solutions:
        return _recordings(exercise)
    inputs = [case.arguments for case in cases if case.origin != "spare"]
    for request in exercise.examples:
        with suppress(UserError):
            inputs.append(exercise.input_to_show(request))
    packed = {}
    for arguments in {_name(each): each for each in inputs}.values():
        answer, steps, trace = _run(exercise, arguments, MOST_STEPS)
        # A letter for each step packs far smaller than a pair of numbers.
        letters = {cell: chr(number) for number, cell in enumerate(dict.fromkeys(trace))}
        order = "".join(map(letters.__getitem__, trace))
        text = json.dumps([answer, steps, [*letters], order], separators=(",", ":"))
        packed[_name(arguments)] = base64.b64encode(zlib.compress(text.encode(), 9)).decode()
    return packed


def _run(exercise: Exercise, arguments: Arguments, most_steps: int) -> tuple[Any, int, list[Any]]:
    trace: list[Any] = []
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.RECURSION_DEPTH))
    try:
        solved = exercise.solve(arguments, most_steps, trace)
        return solved.sent, solved.steps, trace
    except TooCostly:
        return None, most_steps + 1, trace


@lru_cache(16)
def _recordings(exercise: Exercise) -> dict[str, str]:
    return dict(json.loads(exercise.recorded()).get("searches", {}).get(exercise.id, {}))


def _name(arguments: Arguments) -> str:
    return hashlib.sha256(Case(arguments, None).id.encode()).hexdigest()[:12]
