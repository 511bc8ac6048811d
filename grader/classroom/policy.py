"""The instructor's TOML file: what exercises are worth, lateness, and manual adjustments."""

import math
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from grader.course import EXERCISES
from grader.errors import UserError
from grader.intake.decoding import decode

FORMAT = 1
_KEYS = ("format", "points", "leave_out", "add_bonus", "due", "late", "extensions", "adjustments")
_LATE_KEYS = ("percent_per_day", "max_percent", "grace_minutes")


@dataclass(frozen=True)
class Adjustment:
    points: float
    reason: str


@dataclass(frozen=True)
class Policy:
    points: Mapping[str, float] = field(
        default_factory=lambda: {id: exercise.points for id, exercise in EXERCISES.items()}
    )
    add_bonus: bool = False
    due: datetime | None = None
    percent_per_day: float = 0
    max_percent: float = 100
    grace: timedelta = timedelta()
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    adjustments: Mapping[str, Adjustment] = field(default_factory=dict)

    @property
    def maximum(self) -> float:
        return sum(points for id, points in self.points.items() if not EXERCISES[id].bonus)

    def in_total(self, id: str) -> bool:
        return self.add_bonus or not EXERCISES[id].bonus

    def check_students(self, known: Collection[str]) -> None:
        for table, students in (("extensions", self.extensions), ("adjustments", self.adjustments)):
            for student in students:
                if student not in known:
                    raise UserError(
                        f"The config's [{table}] names {student!r}, who is not in the download."
                        f"{_guess(student, known)} Use the `student` column of grades.csv."
                    )


def read_policy(path: Path | None) -> Policy:
    if path is None:
        return Policy()
    try:
        return parse_policy(decode(path.read_bytes()))
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def parse_policy(text: str) -> Policy:
    try:
        config = _table("", tomllib.loads(text), _KEYS)
    except (ValueError, RecursionError) as error:
        raise UserError(f"this is not TOML: {error}.") from None
    if config.get("format", FORMAT) != FORMAT:
        raise _bad("format", config["format"], f"{FORMAT} for this version of gridwalk")
    late = _table("late", config.get("late", {}), _LATE_KEYS)
    due = _moment("due", config["due"]) if "due" in config else None
    if not isinstance(add_bonus := config.get("add_bonus", False), bool):
        raise _bad("add_bonus", add_bonus, "true or false")
    if due is None and (late or config.get("extensions")):
        raise UserError("[late] and [extensions] need `due`, on a line above the first [table].")
    policy = Policy(
        _points(config),
        add_bonus,
        due,
        _number("late.percent_per_day", late.get("percent_per_day", 0), most=100),
        _number("late.max_percent", late.get("max_percent", 100), most=100),
        timedelta(minutes=_number("late.grace_minutes", late.get("grace_minutes", 0))),
        {
            student: _extension(f"extensions.{student}", value, due or datetime.min)
            for student, value in _table("extensions", config.get("extensions", {})).items()
        },
        {
            student: _adjustment(f"adjustments.{student}", value)
            for student, value in _table("adjustments", config.get("adjustments", {})).items()
        },
    )
    if not policy.maximum:
        raise UserError("`points` and `leave_out` leave no points to earn.")
    return policy


def _points(config: Mapping[str, Any]) -> dict[str, float]:
    given = _table("points", config.get("points", {}), EXERCISES)
    left_out = config.get("leave_out", [])
    if not isinstance(left_out, list) or not all(isinstance(id, str) for id in left_out):
        raise _bad("leave_out", left_out, 'a list such as ["waves"]')
    _table("leave_out", dict.fromkeys(left_out), EXERCISES)
    return {
        id: _number(f"points.{id}", given.get(id, exercise.points))
        for id, exercise in EXERCISES.items()
        if id not in left_out
    }


def _extension(key: str, value: Any, due: datetime) -> datetime:
    if type(value) in (int, float):
        return due + timedelta(days=_number(key, value, most=1000))
    moment = _moment(key, value)
    return moment if moment.tzinfo else moment.replace(tzinfo=due.tzinfo)


def _adjustment(key: str, value: Any) -> Adjustment:
    entry = _table(
        key, value if isinstance(value, dict) else {"points": value}, ("points", "reason")
    )
    if not isinstance(reason := entry.get("reason", ""), str):
        raise _bad(f"{key}.reason", reason, "text in quotes")
    return Adjustment(_number(f"{key}.points", entry.get("points"), least=-100_000), reason)


def _table(key: str, value: Any, allowed: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _bad(key, value, f"a table: a line [{key}], then its entries")
    for name in value:
        if allowed is not None and name not in allowed:
            misplaced = " It belongs above the first [table]." if key and name in _KEYS else ""
            raise UserError(
                f"{name!r} is not known{f' in {key}' * bool(key)}."
                f"{misplaced or _guess(name, allowed)} Known: {', '.join(allowed)}."
            )
    return value


def _number(key: str, value: Any, least: float = 0, most: float = 100_000) -> float:
    if type(value) not in (int, float) or not least <= value <= most or math.isnan(value):
        raise _bad(key, value, f"a number from {least} to {most}")
    return float(value)


def _moment(key: str, value: Any) -> datetime:
    """A date alone means the end of that day."""
    moment = value
    if isinstance(value, str):
        try:
            moment = (date if len(value) <= 10 else datetime).fromisoformat(value)
        except ValueError:
            moment = None
    if type(moment) is date:
        moment = datetime.combine(moment, time(23, 59, 59))
    if not isinstance(moment, datetime) or not 1970 < moment.year < 9000:
        raise _bad(key, value, "a date and time such as 2026-10-11T23:59:00+02:00")
    return moment


def _bad(key: str, value: Any, wanted: str) -> UserError:
    return UserError(
        f"`{key}` is {'missing' if value is None else repr(value)}, but must be {wanted}."
    )


def _guess(name: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, 1))
