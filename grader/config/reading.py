"""Read and validate a config. Each value is converted alone, so that a message can name its key."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec

from grader.classroom.policy import Adjustment, Policy, guess
from grader.config.dates import deadline
from grader.config.own import Own, read_folder
from grader.config.recipe import Recipe
from grader.config.writing import FORMAT
from grader.errors import UserError
from grader.intake.decoding import decode
from grader.spec.course import Course

_COURSE_KEYS = ("format", "points", "leave_out", "add_bonus", "reveal_edits", "exercises")
_KEYS = (*_COURSE_KEYS, "due", "late", "extensions", "adjustments")
_LATE_KEYS = ("percent_per_day", "max_percent", "grace_minutes")
_BY_HAND_KEYS = ("points", "grade", "days_late", "reason", "private_reason")
_QUOTES = "Text needs quotes, as does an id with @ or a space, and a date with a zone but no time."

Table = Mapping[str, Any]


def read(path: Path) -> tuple[Recipe, Policy]:
    """Runs nothing: own exercises are only read."""
    with _naming(path):
        try:
            text = decode(path.read_bytes())
            config = _table("", tomllib.loads(text), _KEYS)
        except (ValueError, RecursionError) as error:
            raise UserError(f"this is not TOML: {error}. {_QUOTES}") from None
        if config.get("format", FORMAT) != FORMAT:
            raise _bad("format", config["format"], f"{FORMAT} for this version of gridwalk")
        return _recipe(config, path.parent), _policy(config, text)


def course_of(recipe: Recipe, path: Path) -> Course:
    """Runs the own exercises' modules, since only they tell which ids there are."""
    course = recipe()
    with _naming(path):
        _table("points", dict(recipe.points), course.exercises)
        _table("leave_out", dict.fromkeys(recipe.leave_out), course.exercises)
        if not course.maximum:
            raise UserError("`points` and `leave_out` leave no points to earn.")
    return course


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _recipe(config: Table, folder: Path) -> Recipe:
    def names(key: str, example: str) -> tuple[str, ...]:
        wanted = f'a list such as ["{example}"]'
        return tuple(_as(list[str], key, config.get(key, []), wanted))

    points = _table("points", config.get("points", {}))
    return Recipe(
        tuple((id, _number(f"points.{id}", worth)) for id, worth in points.items()),
        names("leave_out", "waves"),
        _as(bool, "add_bonus", config.get("add_bonus", False), "true or false"),
        tuple(_own(folder / name) for name in names("exercises", "wire")),
        _as(bool, "reveal_edits", config.get("reveal_edits", True), "true or false"),
    )


def _own(path: Path) -> Own:
    """From its folder, or from the file that a handout packs it in."""
    if path.is_dir():
        return read_folder(path)
    if path.suffix != ".json" or not path.is_file():
        raise UserError(
            f"`exercises` names {path}, which is not a folder. Paths start from the config's own."
        )
    try:
        packed = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
        if packed.get("format") != FORMAT:
            raise UserError(f"{path} is not an exercise that this version of gridwalk packed.")
        return replace(msgspec.convert(packed, Own), folder=str(path))
    except (msgspec.MsgspecError, UnicodeError) as error:
        raise UserError(f"{path} is damaged ({error}). Get the handout again.") from None


def _policy(config: Table, text: str) -> Policy:
    late = _table("late", config.get("late", {}), _LATE_KEYS)
    typed = re.sub(r"""["' \t]""", "", text)
    extensions = dict(_by_student(_table("extensions", config.get("extensions", {})), typed))
    adjustments = {
        student: _adjustment(f"adjustments.{student}", value)
        for student, value in _by_student(
            _table("adjustments", config.get("adjustments", {})), typed
        )
    }
    if "due" not in config:
        if late or extensions or any(entry.days_late for entry in adjustments.values()):
            raise UserError(
                "[late], [extensions] and `days_late` need `due`, above the first [table]."
            )
        return Policy(adjustments=adjustments)
    due = _moment("due", config["due"])
    return Policy(
        due,
        _number("late.percent_per_day", late.get("percent_per_day", 0), most=100),
        _number("late.max_percent", late.get("max_percent", 100), most=100),
        timedelta(minutes=_number("late.grace_minutes", late.get("grace_minutes", 0))),
        {who: _extension(f"extensions.{who}", value, due) for who, value in extensions.items()},
        adjustments,
    )


def _by_student(table: Table, typed: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `ann.ash = 3` as `ann = { ash = 3 }`. Only the text tells which was typed."""
    for key, value in table.items():
        id = prefix + key
        if not isinstance(value, dict):
            yield id, value
            continue
        longer = {k: v for k, v in value.items() if k not in _BY_HAND_KEYS and f"{id}.{k}" in typed}
        yield from _by_student(longer, typed, f"{id}.")
        if len(longer) < len(value) or not value:
            yield id, {k: v for k, v in value.items() if k not in longer}


def _extension(key: str, value: Any, due: datetime) -> datetime:
    if type(value) in (int, float):
        return due + timedelta(days=_number(key, value, most=1000))
    moment = _moment(key, value)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=due.tzinfo)
    if moment.timestamp() < due.timestamp():
        raise UserError(f"`{key}` is {moment}, which is before `due` ({due}).")
    return moment


def _adjustment(key: str, value: Any) -> Adjustment:
    entry = value if isinstance(value, dict) else {"points": value}
    _table(key, entry, _BY_HAND_KEYS)
    grade, days = entry.get("grade"), entry.get("days_late")
    if grade is None and days is None and "points" not in entry:
        raise UserError(f"`{key}.points` is missing. Give `points`, `grade` or `days_late`.")
    if grade is not None and (days is not None or "points" in entry):
        raise UserError(f"`{key}.grade` is final, so it cannot go with `points` or `days_late`.")
    whole = Annotated[int, msgspec.Meta(ge=0, le=1000)]
    return Adjustment(
        _number(f"{key}.points", entry.get("points", 0), least=-100_000),
        _as(str, f"{key}.reason", entry.get("reason", ""), "text in quotes"),
        _as(str, f"{key}.private_reason", entry.get("private_reason", ""), "text in quotes"),
        None if grade is None else _number(f"{key}.grade", grade),
        None if days is None else _as(whole, f"{key}.days_late", days, "a whole number of days"),
    )


def _table(key: str, value: Any, allowed: Collection[str] | None = None) -> Table:
    table: Table = _as(dict[str, Any], key, value, f"a table: a line [{key}], then its entries")
    for name in table:
        # TOML puts a line that comes too late into the table that was opened last.
        unknown = allowed is not None and name not in allowed
        if name in _KEYS and (unknown or key == "points"):
            raise _unknown(key, name, " It belongs above the first [table].")
        if unknown and allowed:
            raise _unknown(key, name, f"{guess(name, allowed)} Known: {', '.join(allowed)}.")
    return table


def _unknown(table: str, name: str, advice: str) -> UserError:
    where = f" in {table}" if table else ""
    return UserError(f"{name!r} is not known{where}.{advice}")


def _number(key: str, value: Any, least: float = 0, most: float = 100_000) -> float:
    bounded = Annotated[float, msgspec.Meta(ge=least, le=most)]
    return float(_as(bounded, key, value, f"a number from {least} to {most}"))


def _moment(key: str, value: Any) -> datetime:
    moment = deadline(value)
    if moment is None or not 1970 < moment.year < 9000:
        examples = '2026-10-11T23:59:00+02:00 or "2026-10-11 Europe/Berlin"'
        raise _bad(key, value, f"a date and time such as {examples}")
    return moment


def _as(kind: Any, key: str, value: Any, wanted: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise _bad(key, value, wanted) from None


def _bad(key: str, value: Any, wanted: str) -> UserError:
    found = "missing" if value is None else repr(value)
    return UserError(f"`{key}` is {found}, but must be {wanted}.")
