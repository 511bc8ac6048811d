"""Turn whatever a function returned into bounded JSON data, leaving its methods behind."""

import marshal
from collections.abc import Mapping
from typing import Any

from grader.model import limits

_HUGE = 1 << limits.ANSWER_BITS
_LETTERS_PER_ITEM = 20
# Bound now, because student code may replace a module's functions.
_dumps, _loads = marshal.dumps, marshal.loads


def fresh(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return a deep copy, so that a call that changes its arguments spoils no other call."""
    return tuple(_loads(_dumps(arguments)))


class EndlessAnswer(BaseException):
    """Not an Exception, so that a student's `except Exception` cannot hide it."""


class Flattener:
    def __init__(self, budget: int = 0) -> None:
        self.room = min(limits.ANSWER_ITEMS + budget, limits.MOST_ANSWER_ITEMS)
        self.item_type = ""  # of the answer's items: a stand-in imitates it

    def flatten(self, value: Any, depth: int = 0) -> Any:
        self.room -= 1
        if self.room < 0:
            raise EndlessAnswer
        kind = type(value)
        if depth == 1:
            self.item_type = kind.__name__
        if value is None or kind is bool or (kind is int and -_HUGE < value < _HUGE):
            return value
        if (kind is tuple or kind is list) and depth < limits.ANSWER_DEPTH:
            items = [self.flatten(item, depth + 1) for item in value]
            return items if kind is tuple else {"list": items}
        if issubclass(kind, int):
            number = int.__add__(value, 0)
            return number if -_HUGE < number < _HUGE else {"other": "huge int"}
        if issubclass(kind, float):
            return float.__add__(value, 0.0)
        if issubclass(kind, str):
            self.room -= str.__len__(value) // _LETTERS_PER_ITEM
            if self.room < 0:
                raise EndlessAnswer
            return str.__getitem__(value, slice(None))
        if depth < limits.ANSWER_DEPTH:
            if isinstance(value, Mapping):
                pairs = [[self.flatten(k, 2), self.flatten(v, depth + 2)] for k, v in value.items()]
                return {"mapping": pairs}
            if hasattr(kind, "__iter__") or hasattr(kind, "__getitem__"):
                items = [self.flatten(item, depth + 1) for item in value]
                if isinstance(value, tuple):
                    return items
                return {"set" if isinstance(value, set | frozenset) else "list": items}
        return {"other": kind.__name__[:100]}
