"""A student's value as text of bounded length, made without calling a method of theirs."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Any

from grader.model import limits

CONTAINERS = (dict, list, tuple, deque, set, frozenset)

_BRACKETS = {list: "[]", deque: "[]", tuple: "()"}
_SMALLEST_ROOM = 6
_MOST_SORTED = 1000
_FAR_OFF = 1 << 30


def outline(value: Any, room: int = limits.REPLAY_VALUE_LETTERS) -> str:
    """A long collection keeps both its ends, where a queue, a stack and a path change."""
    text = _written(value, room)
    return text if len(text) <= room else f"{text[: room - 3]}..."


def attributes(value: object) -> dict[str, Any]:
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def _written(value: Any, room: int) -> str:
    kind = type(value)
    if kind is str:
        return repr(value[:room])
    if kind is int:
        return repr(value) if value.bit_length() < 200 else "<a huge number>"
    if value is None or kind in (bool, float, range) or is_cell(value):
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
    if not ordered and size <= _MOST_SORTED and all(map(is_cell, waiting)):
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


def is_cell(value: object) -> bool:
    if type(value) is not tuple or len(value) != 2:
        return False
    row, column = value
    return type(row) is type(column) is int and abs(row) + abs(column) < _FAR_OFF
