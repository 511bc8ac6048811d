"""Read and validate a config. Each value is converted alone, so that a message can name its key."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec

from grader.classroom.policy import Adjustment, Policy, guess
from grader.config.own import Own, read_folder
from grader.config.recipe import Recipe
from grader.config.writing import FORMAT
from grader.errors import UserError
from grader.intake.decoding import decode
from grader.spec.course import Course

_COURSE_KEYS = ("format", "points", "leave_out", "add_bonus", "reveal_edits", "exercises")
_KEYS = (*_COURSE_KEYS, "due", "late", "extensions", "adjustments")
_LATE_KEYS = ("percent_per_day", "max_percent", "grace_minutes")

Table = Mapping[str, Any]


def read(path: Path) -> tuple[Recipe, Policy]:
    """Runs nothing: own exercises are only read."""
    with _naming(path):
        try:
            config = _table("", tomllib.loads(decode(path.read_bytes())), _KEYS)
        except (ValueError, RecursionError) as error:
            raise UserError(f"this is not TOML: {error}.") from None
        if config.get("format", FORMAT) != FORMAT:
            raise _bad("format", config["format"], f"{FORMAT} for this version of gridwalk")
        return _recipe(config, path.parent), _policy(config)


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


def _policy(config: Table) -> Policy:
    late = _table("late", config.get("late", {}), _LATE_KEYS)
    extensions = _table("extensions", config.get("extensions", {}))
    adjustments = {
        student: _adjustment(f"adjustments.{student}", value)
        for student, value in _table("adjustments", config.get("adjustments", {})).items()
    }
    if "due" not in config:
        if late or extensions:
            raise UserError(
                "[late] and [extensions] need `due`, on a line above the first [table]."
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


def _extension(key: str, value: Any, due: datetime) -> datetime:
    if type(value) in (int, float):
        return due + timedelta(days=_number(key, value, most=1000))
    moment = _moment(key, value)
    return moment if moment.tzinfo else moment.replace(tzinfo=due.tzinfo)


def _adjustment(key: str, value: Any) -> Adjustment:
    entry = value if isinstance(value, dict) else {"points": value}
    _table(key, entry, ("points", "reason"))
    return Adjustment(
        _number(f"{key}.points", entry.get("points"), least=-100_000),
        _as(str, f"{key}.reason", entry.get("reason", ""), "text in quotes"),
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
    """A date alone means the end of that day."""
    moment = value
    if isinstance(value, str):
        with suppress(ValueError):
            moment = (date if len(value) <= 10 else datetime).fromisoformat(value)
    if type(moment) is date:
        moment = datetime.combine(moment, time(23, 59, 59))
    if not isinstance(moment, datetime) or not 1970 < moment.year < 9000:
        raise _bad(key, value, "a date and time such as 2026-10-11T23:59:00+02:00")
    return moment


def _as(kind: Any, key: str, value: Any, wanted: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise _bad(key, value, wanted) from None


def _bad(key: str, value: Any, wanted: str) -> UserError:
    found = "missing" if value is None else repr(value)
    return UserError(f"`{key}` is {found}, but must be {wanted}.")
