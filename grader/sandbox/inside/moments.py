"""Where a search is at each step and what its variables hold, noted only for a replay."""

import sys
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from types import FrameType
from typing import Any

from grader.model import limits
from grader.sandbox.inside.outline import CONTAINERS, attributes, is_cell, outline
from grader.sandbox.inside.variables import is_data

Cell = tuple[int, int]

_FRAMES_SEARCHED = 200  # for the variables of the functions that led to a step
_FRAMES_WITH_DISTANCES = 2
_MOST_CANDIDATES = 24  # for the variable that holds the distances


class Moments:
    def __init__(self, files: Collection[str], steps: Collection[int]) -> None:
        self._files, self._steps = files, frozenset(steps)
        self.noted: list[Any] = []
        self.numbers: dict[str, list[int | None]] = {}  # that might be distances, at each step

    def note(self, step: int, cell: Cell | None) -> None:
        if step > limits.REPLAY_DISTANCE_STEPS and step not in self._steps:
            return
        with suppress(Exception):  # such as a stack that is full: the search must go on as before
            if cell and step <= limits.REPLAY_DISTANCE_STEPS:
                self._note_numbers(step, cell)
            if step in self._steps:
                self._note_variables(step)

    def _frames(self, depth: int) -> Iterator[FrameType]:
        """The latest call of each of the student's functions, innermost first."""
        frame: FrameType | None = sys._getframe()
        seen = set()
        while frame and depth:
            if frame.f_code.co_filename in self._files:
                depth -= 1
                if id(frame.f_code) not in seen:
                    seen.add(id(frame.f_code))
                    yield frame
            frame = frame.f_back

    def _note_variables(self, step: int) -> None:
        frames = [*self._frames(_FRAMES_SEARCHED)]
        code, line = frames[0].f_code, frames[0].f_lineno
        named = sorted(_variables(frames).items(), key=lambda each: not _holds_many(each[1]))
        values = [(name, outline(value)) for name, value in named[: limits.REPLAY_VARIABLES]]
        self.noted.append([step, [code.co_filename, line, code.co_name], values])

    def _note_numbers(self, step: int, cell: Cell) -> None:
        for name, value in _variables([*self._frames(_FRAMES_WITH_DISTANCES)]).items():
            for label, number in _numbers_about(cell, name, value):
                has_room = label in self.numbers or len(self.numbers) < _MOST_CANDIDATES
                if has_room and type(number) is int and 0 <= number < limits.REPLAY_DISTANCE_STEPS:
                    column = self.numbers.setdefault(label, [])
                    column += [*[None] * (step - 1 - len(column)), number]


def _variables(frames: list[FrameType]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for frame in frames:
        used = {name: frame.f_globals.get(name) for name in frame.f_code.co_names}
        shared = {n: v for n, v in used.items() if _holds_many(v) and not n.isupper()}
        for name, value in {**shared, **frame.f_locals}.items():
            if name == "self":
                found = {f"self.{n}": v for n, v in attributes(value).items()} | found
            elif name.isidentifier():
                found.setdefault(name, value)
    return {n: v for n, v in found.items() if is_data(v) and not _is_drawing(v)}


def _holds_many(value: object) -> bool:
    return issubclass(type(value), list | set | dict | deque) or type(value).__module__ == "queue"


def _is_drawing(value: object) -> bool:
    """A grid, which the replay draws anyway."""
    return type(value) is tuple and bool(value) and type(value[0]) is str


def _numbers_about(cell: Cell, name: str, value: Any) -> Iterator[tuple[str, object]]:
    """Each way in which a variable might hold the distance of this cell."""
    row, column = cell
    kind = type(value)
    if kind is int:
        yield name, value
    elif issubclass(kind, dict):
        yield f"{name}[cell]", dict.get(value, cell)
    elif kind in (list, tuple) and value:
        if type(value[-1]) is tuple and value[-1] == cell:
            yield f"len({name})", len(value)
        elif kind is tuple and not is_cell(value):
            yield from ((f"{name}[{at}]", item) for at, item in enumerate(value[:3]))
        elif 0 <= row < len(value) and type(value[row]) is list and 0 <= column < len(value[row]):
            yield f"{name}[row][column]", value[row][column]
    elif not issubclass(kind, CONTAINERS):
        yield from ((f"{name}.{n}", item) for n, item in islice(attributes(value).items(), 5))
