"""Read a student's plain-data answer as one of the contract's types, and put values into words."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from grader.model.observation import MappingOf, Other, SetOf
from grader.model.trial import Pair

_MOST_SHOWN = 12
_MOST_LETTERS = 200


class WrongType(Exception):
    pass


def items(value: Any) -> tuple[Any, ...]:
    """Any iterable serves for a list. Iterating over a mapping gives its keys."""
    if isinstance(value, MappingOf):
        return tuple(key for key, _ in value)
    if isinstance(value, tuple):
        return tuple(value)
    raise WrongType


def pair(value: Any) -> tuple[Any, Any]:
    if type(value) is not tuple or len(value) != 2:
        raise WrongType
    return value[0], value[1]


def is_cell(value: Any) -> bool:
    return type(value) is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int


def is_cells(value: Any) -> bool:
    return isinstance(value, tuple) and all(map(is_cell, items(value)))


def cells(value: Any) -> tuple[Pair, ...]:
    """Read a list of pairs of whole numbers."""
    if not is_cells(value):
        raise WrongType
    return items(value)


def number(value: Any) -> int:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    raise WrongType


def optional_number(value: Any) -> int | None:
    return None if value is None else number(value)


def yes_or_no(value: Any) -> bool:
    """1 and 0 serve for True and False."""
    if type(value) in (bool, int) and value in (0, 1):
        return bool(value)
    raise WrongType


def plain(value: Any) -> Any:
    """Read numbers, text and None, nested in any way. Sets and mappings are put in one order."""
    if isinstance(value, Other):
        raise WrongType
    if not isinstance(value, tuple):
        return value
    parts = map(plain, value)
    return tuple(sorted(parts, key=_rank) if isinstance(value, SetOf | MappingOf) else parts)


def _rank(value: Any) -> tuple[int, Any]:
    """Sorts values of mixed types, and equal numbers alike."""
    if isinstance(value, tuple):
        return 2, tuple(map(_rank, value))
    return (0, value) if isinstance(value, int | float) else (1, repr(value))


def written(value: Any, depth: int = 0) -> str:
    """Return the value as Python would print it, cut short if it is long."""
    if isinstance(value, Other):
        return f"<{value.type_name} object>"
    if not isinstance(value, tuple | list):
        text = repr(value)
        return text if len(text) <= _MOST_LETTERS else f"{text[:_MOST_LETTERS]}..."
    if depth > 2:
        return "..."
    most = _MOST_SHOWN // (depth + 1)
    if isinstance(value, MappingOf):
        parts = [f"{written(k, depth + 1)}: {written(v, depth + 1)}" for k, v in value[:most]]
    else:
        parts = [written(item, depth + 1) for item in value[:most]]
    text = ", ".join([*parts, "..."] if len(value) > most else parts)
    if isinstance(value, SetOf | MappingOf):
        return f"{{{text}}}" if value or isinstance(value, MappingOf) else "set()"
    if isinstance(value, list):
        return f"[{text}]"
    return f"({text},)" if len(value) == 1 else f"({text})"


def difference(theirs: Any, right: Any) -> str:
    """Say how two answers differ. Long ones are followed to the first item that is not the same."""
    place = ""
    while written(theirs) == written(right) and isinstance(theirs, tuple | list | str):
        if len(theirs) != len(right):
            return f"The answer{place} has {counted(len(theirs), 'item')}, not {len(right)}."
        at = next((n for n, item in enumerate(theirs) if item != right[n]), None)
        if at is None:
            break
        if isinstance(theirs, MappingOf) and theirs[at][0] == right[at][0]:
            theirs, right, place = theirs[at][1], right[at][1], f"{place}[{written(right[at][0])}]"
        else:
            theirs, right, place = theirs[at], right[at], f"{place}[{at}]"
    if written(theirs) == written(right) and type(theirs) is type(right) is int:
        side = "high" if theirs > right else "low"
        return f"The answer{place} is too {side} by {written(abs(theirs - right))}."
    return f"The answer{place} is {written(theirs)}, but it should be {written(right)}."


def commonest(values: Iterable[Pair]) -> Pair:
    return Counter(values).most_common(1)[0][0]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(values: Iterable[object]) -> str:
    words = [str(value) for value in values]
    if len(words) > 4:
        words[3:] = [f"{len(words) - 3} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def literal(value: Any) -> str:
    """Return Python source for an input. Raises TypeError for what is not plain data."""
    kind = type(value)
    if kind is str and '"' not in value:  # with the double quotes of the stubs
        return f'"{repr(value)[1:-1]}"'
    if kind is float and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or kind in (bool, int, float, str):
        return repr(value)
    if kind is dict:
        return f"{{{', '.join(f'{literal(k)}: {literal(v)}' for k, v in value.items())}}}"
    if kind in (set, frozenset):
        text = f"{{{', '.join(map(literal, sorted(value, key=_rank)))}}}" if value else ""
        return text if text and kind is set else f"{kind.__name__}({text})"
    if kind not in (list, tuple):
        raise TypeError(f"a value of type {kind.__name__} is not plain data")
    text = ", ".join(map(literal, value))
    return f"[{text}]" if kind is list else f"({text},)" if len(value) == 1 else f"({text})"
