"""What was seen of one call, read from a message that the student's process may have forged."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from grader.model import limits

_MOST_NOTED = limits.REPLAY_FIRST_STEPS + 2 * limits.REPLAY_STEPS_AROUND + 1
_MOST_NOTICED = 50

Position = tuple[int] | tuple[int, int]  # what a step counted: an index, or a pair of them

FaultKind = Literal[
    "crash",  # an exception
    "exit",
    "recursion",
    "memory",
    "endless",  # an answer that never ends
    "runaway",  # past the step budget
    "stopped",  # the process's reply when asked where it is: becomes one of the next three
    "timeout",
    "asleep",
    "overtime",  # all the runs of the exercise together took too long
    "died",
    "garbled",
    "undefined",  # loading did not produce the function
]


class Garbled(ValueError):
    """Not a message that our side of the student's process writes."""


class Frame(NamedTuple):
    file: str
    line: int
    function: str


class Skipped(NamedTuple):
    """A top-level statement that failed."""

    file: str
    line: int
    why: str


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    text: str = ""
    frames: tuple[Frame, ...] = ()
    values: tuple[tuple[str, str], ...] = ()  # of the names on its line, in a traced run


class Notice(NamedTuple):
    """What a traced run saw Python do at a line, such as use a function as a condition."""

    kind: str
    file: str
    line: int
    words: tuple[str, ...]  # the names and values that its sentence needs


class Noted(NamedTuple):
    """The student's variables at one step, as text."""

    step: int
    frame: Frame
    values: tuple[tuple[str, str], ...]


class SetOf(tuple[Any, ...]):
    """The items of a set."""


class MappingOf(tuple[Any, ...]):
    """The (key, value) pairs of a mapping."""


@dataclass(frozen=True)
class Other:
    """A value that is not plain data. Only its type's name comes across."""

    type_name: str


@dataclass(frozen=True)
class Observation:
    answer: Any = None
    steps: int = 0
    fault: Fault | None = None
    trace: tuple[Position | None, ...] = ()
    printed: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)  # noted by the exercise's driver
    types: tuple[str, str] = ("", "")  # of the answer, and of its items
    stand_ins: tuple[str, ...] = ()
    lines_run: int = 0  # counted for a variant only
    noticed: tuple[Notice, ...] = ()  # in a traced run
    skipped: tuple[Skipped, ...] = ()
    stuck_at: tuple[str, int] | None = None  # the top-level statement that the fault came in
    moments: tuple[Noted, ...] = ()  # at the job's `noted_steps`
    # What might be the distance of each step's position, by the expression that gives it.
    numbers: Mapping[str, tuple[int | None, ...]] = field(default_factory=dict)
    unavailable: str = ""  # what the code has asked for, and this runner lacks
    sent: Any = None  # the answer as JSON data, which still tells a list from a tuple

    @property
    def returned(self) -> Any:
        """The answer in the types that the function gave it, for messages."""
        return self.answer if self.sent is None else read_value(self.sent, list)


def read_message(line: bytes) -> dict[str, Any]:
    try:
        message = json.loads(line.decode())
    except (ValueError, RecursionError):
        raise Garbled from None
    if not isinstance(message, dict):
        raise Garbled
    return message


def read_observation(message: dict[str, Any]) -> Observation:
    try:
        container, item = message.get("types", ("", ""))
        return Observation(
            read_value(message.get("answer")),
            _number(message["steps"]),
            _fault(*message["fault"]) if "fault" in message else None,
            tuple(_position(each) if each else None for each in message.get("trace", ())),
            _text(message.get("printed", "")),
            {_text(name): read_value(fact) for name, fact in message.get("facts", {}).items()},
            (_text(container), _text(item)),
            tuple(map(_text, message.get("stand_ins", ()))),
            _number(message.get("lines_run", 0)),
            tuple(_notice(*each) for each in message.get("noticed", ())[:_MOST_NOTICED]),
            moments=tuple(_noted(*each) for each in message.get("moments", ())[:_MOST_NOTED]),
            numbers={
                _text(name)[:100]: tuple(None if n is None else _number(n) for n in column)
                for name, column in message.get("numbers", {}).items()
            },
            unavailable=_text(message.get("unavailable", ""))[:100],
            sent=message.get("answer"),
        )
    except (TypeError, ValueError, KeyError, AttributeError):
        raise Garbled from None


def _fault(kind: Any, text: Any, frames: Any, values: Any = ()) -> Fault:
    if kind not in get_args(FaultKind):
        raise Garbled
    own = (Frame(_text(file), _number(line), _text(name)) for file, line, name in frames[:50])
    named = ((_text(name)[:100], _text(value)[:100]) for name, value in values[:10])
    return Fault(kind, _text(text), tuple(own), tuple(named))


def _noted(step: Any, frame: Any, values: Any) -> Noted:
    file, line, function = frame
    named = (
        (_text(name)[:100], _text(value)[: limits.REPLAY_VALUE_LETTERS])
        for name, value in values[: limits.REPLAY_VARIABLES]
    )
    place = Frame(_text(file), _number(line), _text(function)[:100])
    return Noted(_number(step), place, tuple(named))


def _notice(kind: Any, file: Any, line: Any, words: Any) -> Notice:
    return Notice(_text(kind), _text(file), _number(line), tuple(_text(w)[:100] for w in words[:3]))


def _position(indices: Any) -> Position:
    if len(indices) == 1:
        return (_number(indices[0]),)
    first, second = indices
    return _number(first), _number(second)


def _number(value: Any) -> int:
    if type(value) is not int or value.bit_length() >= 64:
        raise Garbled
    return value


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise Garbled
    return value[: limits.PRINTED_BYTES].encode(errors="replace").decode()


def read_value(value: Any, list_type: type = tuple, depth: int = 0) -> Any:
    """Read an answer from its JSON form. Lists become tuples, unless `list_type` says otherwise."""
    kind = type(value)
    if kind is int and value.bit_length() <= limits.ANSWER_BITS:
        return value
    if kind is int or depth > 2 * limits.ANSWER_DEPTH:
        raise Garbled
    if kind is list:
        return tuple([read_value(item, list_type, depth + 1) for item in value])
    match value:
        case {"list": list(items)}:
            return list_type(read_value(items, list_type, depth))
        case {"set": list(items)}:
            return SetOf(read_value(items, list_type, depth))
        case {"mapping": list(pairs)}:
            return MappingOf(read_value([k, v], list_type, depth) for k, v in pairs)
        case {"other": name}:
            return Other(_text(name))
        case str():
            return value.encode(errors="replace").decode()
        case dict():
            raise Garbled
    return value
