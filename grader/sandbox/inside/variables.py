"""Inspect the student's variables during a traced run, to explain a failure with them."""

import ast
import re
import reprlib
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import FrameType, ModuleType, TracebackType
from typing import Any

from grader.sandbox.inside.steps import Steps

Lines = Mapping[tuple[str, int], str]  # the student's code, by file and line

_MOST_NAMES = 6
_LONGEST_VALUE = 70
_MOST_EVENTS_WATCHED = 3000
_MOST_ITEMS_COMPARED = 100
_VARIABLE = re.compile(r"""#.*|"[^"]*"|'[^']*'|(?<![\w.])([^\W\d]\w*)""")


class _Brief(reprlib.Repr):
    """A short repr that calls no `__repr__` of the student's, so it cannot hang."""

    def repr_instance(self, value: Any, level: int) -> str:
        if value is None or type(value) in (bool, float, range):
            return repr(value)
        for kind in (dict, tuple, list, set):
            if isinstance(value, kind):
                return self.repr1(kind(value), level)
        return f"<{type(value).__name__}>"


def _brief(value: object) -> str:
    text = _Brief().repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."


def values_at_crash(entry: TracebackType | None, lines: Lines) -> list[tuple[str, str]]:
    """Return the names and values of the variables on the student's last line in a traceback."""
    line, frame = "", None
    while entry is not None:
        if text := lines.get((entry.tb_frame.f_code.co_filename, entry.tb_lineno)):
            line, frame = text, entry.tb_frame
        entry = entry.tb_next
    if frame is None:
        return []
    known = {n: v for n, v in frame.f_globals.items() if n not in frame.f_code.co_varnames}
    known.update(frame.f_locals)
    values = []
    for name in dict.fromkeys(_VARIABLE.findall(line)):
        if name in known and is_data(known[name]):
            with suppress(Exception):
                values.append((name, _brief(known[name])))
    return values[:_MOST_NAMES]


def is_data(value: object) -> bool:
    return not callable(value) and not isinstance(value, ModuleType | Steps)


class ComparisonWatch:
    """Finds a list compared with a tuple of the same items, which is silently unequal."""

    def __init__(self, lines: Lines) -> None:
        self.found: tuple[str, int, str, str] | None = None
        self._lines = lines
        self._files = {file for file, _ in lines}
        self._comparisons: dict[str, list[ast.Compare]] = {}
        self._events = 0

    def __enter__(self) -> None:
        sys.settrace(self._on_event)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def _on_event(self, frame: FrameType, event: str, _: object) -> Any:
        self._events += 1
        if self.found or self._events > _MOST_EVENTS_WATCHED:
            sys.settrace(None)
        place = frame.f_code.co_filename, frame.f_lineno
        if event == "line" and (line := self._lines.get(place)):
            if line not in self._comparisons:
                self._comparisons[line] = [*_comparisons_in(line)]
            for comparison in self._comparisons[line]:
                with suppress(Exception):  # an operand that cannot be read without running code
                    if pair := _list_and_tuple(comparison, {**frame.f_globals, **frame.f_locals}):
                        self.found = (*place, *pair)
        return self._on_event if place[0] in self._files else None


def _comparisons_in(line: str) -> Iterator[ast.Compare]:
    code = line.strip().removeprefix("el")
    for whole in (code, f"{code}\n pass"):
        with suppress(SyntaxError, ValueError):
            yield from (n for n in ast.walk(ast.parse(whole)) if isinstance(n, ast.Compare))
            return


def _list_and_tuple(comparison: ast.Compare, names: Mapping[str, Any]) -> tuple[str, str] | None:
    left, right = _value(comparison.left, names), _value(comparison.comparators[0], names)
    others = []
    if isinstance(comparison.ops[0], ast.Eq | ast.NotEq):
        others = [right]
    elif isinstance(comparison.ops[0], ast.In | ast.NotIn) and type(right) in (list, tuple, deque):
        others = [*right][:_MOST_ITEMS_COMPARED]
    for other in others:
        if {type(left), type(other)} == {list, tuple} and left and [*left] == [*other]:
            return _brief(left), _brief(other)
    return None


def _value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(name):
            return names[name]
        case ast.List(items):
            return [_value(item, names) for item in items]
        case ast.Tuple(items):
            return tuple(_value(item, names) for item in items)
        case ast.Subscript(whole, index) if type(_value(whole, names)) in (list, tuple, deque):
            return _value(whole, names)[_value(index, names)]
        case ast.BinOp(left, ast.Add(), right):
            return _value(left, names) + _value(right, names)
    return ast.literal_eval(node)
