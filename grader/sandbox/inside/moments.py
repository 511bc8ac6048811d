"""Where a search is at each step and what its variables hold, noted only for a replay.

Values become text of bounded length, without a call to any method of the student's.
"""

import sys
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from types import FrameType
from typing import Any

from grader.model import limits
from grader.sandbox.inside.variables import attributes, is_data

CONTAINERS = (dict, list, tuple, deque, set, frozenset)

_BRACKETS = {list: "[]", deque: "[]", tuple: "()"}
_SMALLEST_ROOM = 6
_MOST_SORTED = 1000
_FAR_OFF = 1 << 30


def outline(value: Any, room: int = limits.REPLAY_VALUE_LETTERS) -> str:
    """A long collection keeps both its ends, where a queue, a stack and a path change."""
    text = _written(value, room)
    return text if len(text) <= room else f"{text[: room - 3]}..."


def _written(value: Any, room: int) -> str:
    kind = type(value)
    if kind is str:
        return repr(value[:room])
    if kind is int:
        return repr(value) if value.bit_length() < 200 else "<a huge number>"
    if value is None or kind in (bool, float, range) or _is_pair(value):
        return repr(value)
    if room < _SMALLEST_ROOM:
        return "..."
    for container in CONTAINERS:
        if issubclass(kind, container):
            return _collection(container, value, room)
    fields = attributes(value)
    if kind.__module__ == "queue" and "queue" in fields:
        return _written(fields["queue"], room)
    shown = [f"{name}={_written(item, room // 3)}" for name, item in islice(fields.items(), 5)]
    return f"{kind.__name__}({', '.join(shown)})" if shown else f"<{kind.__name__}>"


def _collection(container: Any, value: Any, room: int) -> str:
    size = container.__len__(value)
    ordered = container not in (set, frozenset)
    if not size and not ordered:
        return "set()"
    items: Iterable[Any] = dict.items(value) if container is dict else container.__iter__(value)
    waiting = deque(items)
    if not ordered and size <= _MOST_SORTED and all(map(_is_pair, waiting)):
        waiting = deque(sorted(waiting))

    def text_of(item: Any) -> str:
        if container is dict:
            return ": ".join(_written(part, room // 3) for part in item)
        return _written(item, room // 2)

    first: list[str] = []
    last: list[str] = []
    left = room - len("[... 10000 more ..., ]")
    while waiting:
        from_front = len(first) <= len(last)
        text = text_of(waiting[0 if from_front else -1])
        left -= len(text) + 2
        if left < 0 and len(waiting) > 1:
            break
        if from_front:
            first.append(text)
            waiting.popleft()
        else:
            last.append(text)
            waiting.pop()
    gap = [f"... {len(waiting)} more ..."] if waiting else []
    opening, closing = _BRACKETS.get(container, "{}")[:1], _BRACKETS.get(container, "{}")[1:]
    return f"{opening}{', '.join([*first, *gap, *reversed(last)])}{closing}"


def _is_pair(value: object) -> bool:
    if type(value) is not tuple or len(value) != 2:
        return False
    row, column = value
    return type(row) is type(column) is int and abs(row) + abs(column) < _FAR_OFF


_FRAMES_SEARCHED = 200  # for the variables of the functions that led to a step
_FRAMES_WITH_DISTANCES = 2
_MOST_CANDIDATES = 24  # for the variable that holds the distances


class Moments:
    def __init__(self, files: Collection[str], steps: Collection[int]) -> None:
        self._files, self._steps = files, frozenset(steps)
        self.noted: list[Any] = []
        self.numbers: dict[str, list[int | None]] = {}  # that might be distances, at each step

    def note(self, step: int, position: tuple[int, ...] | None) -> None:
        if step > limits.REPLAY_DISTANCE_STEPS and step not in self._steps:
            return
        with suppress(Exception):  # such as a stack that is full: the search must go on as before
            if position and len(position) == 2 and step <= limits.REPLAY_DISTANCE_STEPS:
                self._note_numbers(step, position)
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

    def _note_numbers(self, step: int, pair: tuple[int, int]) -> None:
        for name, value in _variables([*self._frames(_FRAMES_WITH_DISTANCES)]).items():
            for label, number in _numbers_about(pair, name, value):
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
    return {n: v for n, v in found.items() if is_data(v) and not _is_rows_of_text(v)}


def _holds_many(value: object) -> bool:
    return issubclass(type(value), list | set | dict | deque) or type(value).__module__ == "queue"


def _is_rows_of_text(value: object) -> bool:
    """Such an input is the ground of the replay, and need not be listed as well."""
    return type(value) is tuple and bool(value) and type(value[0]) is str


def _numbers_about(pair: tuple[int, int], name: str, value: Any) -> Iterator[tuple[str, object]]:
    """Each way in which a variable might hold a number for the position that was just counted."""
    row, column = pair
    kind = type(value)
    if kind is int:
        yield name, value
    elif issubclass(kind, dict):
        yield f"{name}[cell]", dict.get(value, pair)
    elif kind in (list, tuple) and value:
        if type(value[-1]) is tuple and value[-1] == pair:
            yield f"len({name})", len(value)
        elif kind is tuple and not _is_pair(value):
            yield from ((f"{name}[{at}]", item) for at, item in enumerate(value[:3]))
        elif 0 <= row < len(value) and type(value[row]) is list and 0 <= column < len(value[row]):
            yield f"{name}[row][column]", value[row][column]
    elif not issubclass(kind, CONTAINERS):
        yield from ((f"{name}.{n}", item) for n, item in islice(attributes(value).items(), 5))
