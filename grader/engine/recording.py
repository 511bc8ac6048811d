"""A right search on an input: the reference's, or where that is missing, a recording of it."""

import base64
import hashlib
import json
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from grader.model import limits
from grader.model.observation import Fault, Observation, read_value
from grader.model.picture import unpack
from grader.model.trial import Arguments, Case
from grader.spec.exercise import Exercise, TooCostly


def right_search(exercise: Exercise, arguments: Arguments, most_steps: int) -> Observation | None:
    """Return the solution's search. A handout has it only for the stored cases and the examples."""
    if exercise.solutions:
        answer, steps, trace = _run(exercise, arguments, most_steps)
    elif packed := _recordings(exercise).get(_name(arguments)):
        answer, steps, positions, order = unpack(packed)
        trace = [positions[ord(letter)] for letter in order[:most_steps]]
    else:
        return None
    counted = tuple(position and tuple(position) for position in trace)
    if steps > most_steps:
        return Observation(None, most_steps, Fault("runaway"), counted)
    return Observation(read_value(answer), steps, None, counted, sent=answer)


def record(exercise: Exercise, cases: Iterable[Case]) -> dict[str, str]:
    """Return the solution's searches on the scored cases and the examples, packed, by input."""
    if exercise.replay is None:
        return {}
    if not exercise.solutions:
        return _recordings(exercise)
    scored = [case for case in cases if case.origin != "spare"]
    inputs = [case.arguments for case in scored]
    for options in exercise.replay.examples:
        with suppress(Exception):  # `show` reports the slip; the handout is of use without it
            inputs.append(exercise.replay.arguments(options, scored, lambda _: None))
    packed = {}
    for arguments in {_name(each): each for each in inputs}.values():
        answer, steps, trace = _run(exercise, arguments, limits.REPLAY_STEPS)
        # A letter for each step packs far smaller than a pair of numbers.
        letters = {each: chr(number) for number, each in enumerate(dict.fromkeys(trace))}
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
