"""Check what an author's methods return, so that a slip is named at its own line."""

import math
from collections.abc import Callable
from typing import Any

from grader.errors import LessonError, authors_error, defined_at
from grader.model.picture import Picture
from grader.model.result import Part
from grader.spec.exercise import Exercise

_MOST_STEPS = 1_000_000  # a call's time limit grows with the steps that it may take


def guard(exercise: Exercise) -> None:
    """Put a check around each of these methods that the author has written."""

    def parts(value: Any, *_: object) -> list[Part]:
        found = _each(Part)(value)
        _require(math.isclose(sum(part.max_score for part in found), exercise.points))
        return found

    checks: dict[str, tuple[Callable[..., Any], str]] = {
        "step_range": (
            _step_range,
            f"(low, high), with the solution's own count between them, up to {_MOST_STEPS}",
        ),
        "parts": (parts, "a list of grader.Part whose maximums add up to `points`"),
        "pictures": (_each(Picture), "a list of what grader.picture makes"),
        "measures": (_measures, "a dict from names to whole numbers"),
        **dict.fromkeys(("complaint", "remark"), (_text, "text")),
        **dict.fromkeys(
            ("symptoms", "notes", "call", "after_call"), (_each(str), "a list of texts")
        ),
        **dict.fromkeys(("read", "accepts"), (lambda value, *_: value, "")),
    }
    for name, (check, wanted) in checks.items():
        if defined_at(getattr(exercise, name)):
            setattr(exercise, name, _checked(getattr(exercise, name), check, wanted))


def _checked(method: Callable[..., Any], check: Callable[..., Any], wanted: str) -> Any:
    def checked(*arguments: Any) -> Any:
        try:
            value = method(*arguments)
        except SystemExit as error:  # it would end the grading of a whole class
            raise LessonError(authors_error(error)) from None
        try:
            return check(value, *arguments)
        except (TypeError, ValueError):
            raise LessonError(
                f"{defined_at(method)}: `{method.__name__}` returns {value!r:.60}, but must "
                f"return {wanted}"
            ) from None

    return checked


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _each(kind: type) -> Callable[..., list[Any]]:
    def check(value: Any, *_: object) -> list[Any]:
        items = list(value)
        _require(not isinstance(value, str) and all(isinstance(item, kind) for item in items))
        return items

    return check


def _text(value: Any, *_: object) -> str:
    _require(isinstance(value, str))
    return str(value)


def _measures(value: Any, *_: object) -> dict[str, int]:
    measures = dict(value)
    _require(all(isinstance(name, str) and isinstance(n, int) for name, n in measures.items()))
    return measures


def _step_range(value: Any, _: object, steps: int) -> tuple[int, int]:
    """A bound may be a fraction, such as a logarithm."""
    low, high = value
    _require(-math.inf < low <= steps <= high <= _MOST_STEPS)
    return max(math.ceil(low), 0), math.floor(high)
