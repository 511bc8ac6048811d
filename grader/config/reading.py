"""Read and validate a config. Each value is converted alone, so that a message can name its key."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec

from grader.config.courses import build
from grader.config.folders import COLUMNS, read_folder, unpack
from grader.engine import absence
from grader.errors import UserError
from grader.intake.decoding import decode
from grader.spec.course import Course
from grader.spec.credit import Credit
from grader.spec.general_mistakes import with_general
from grader.spec.settings import Adjustment, LessonFolder, Policy, Settings, guess

_END_OF_DAY = time(23, 59, 59)
# The parts are cut here because `fromisoformat` takes the sign of a zone for the start of a time.
_MOMENT = re.compile(
    r"(?P<date>\d{4}-?(?:\d\d-?\d\d|W\d\d-?\d))(?:(?:[Tt_]|,? +)(?P<time>\d[\d:.]*))? *(?P<zone>.*)"
)


def deadline(value: object) -> datetime | None:
    """Read a deadline as people type it. A date alone means the end of that day."""
    if isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, _END_OF_DAY)
    found = _MOMENT.fullmatch(value.strip()) if isinstance(value, str) else None
    if found is None:
        return None
    try:
        clock = re.sub(r"\A(?=\d:)", "0", found["time"] or _END_OF_DAY.isoformat())
        day = date.fromisoformat(found["date"])
        return datetime.combine(day, time.fromisoformat(clock), _zone(found["zone"]))
    except (ValueError, KeyError, OSError):
        return None


def _zone(name: str) -> tzinfo | None:
    if not name:
        return None
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?", name):
        return time.fromisoformat(f"00:00{offset[1]}{offset[2]:0>2}:{offset[3] or '00'}").tzinfo
    if "/" not in name:  # CST, IST and their like each mean several zones
        raise ValueError(name)
    return ZoneInfo(name)


FORMAT = 1
_SETTINGS = {field.name: field.type for field in fields(Settings)}
_KEYS = ("format", *_SETTINGS, "late", "extensions", "adjustments")
_WANTED: dict[object, str] = {
    bool: "true or false",
    str: "text in quotes",
    list[str]: 'a list of texts in quotes, such as ["this", "that"]',
}
_LATE_KEYS = ("percent_per_day", "max_percent", "grace_minutes")
_CREDIT_KEYS = ("one_edit", "two_edits", "causes")
_BY_HAND_KEYS = ("points", "grade", "days_late", "reason", "private_reason")
_QUOTES = "Text needs quotes, as does an id with @ or a space, and a date with a zone but no time."

Table = Mapping[str, Any]


def read(path: Path) -> tuple[Settings, Policy]:
    """Read a config. This runs nothing: own lessons are only read."""
    with _naming(path):
        try:
            text = decode(path.read_bytes())
            config = _table("", tomllib.loads(text), _KEYS)
        except (ValueError, RecursionError) as error:
            raise UserError(f"this is not TOML: {error}. {_QUOTES}") from None
        if config.get("format", FORMAT) != FORMAT:
            raise _bad("format", config["format"], f"{FORMAT} for this version of gridwalk")
        return _settings(config, path.parent), _policy(config, text)


def course_of(settings: Settings, path: Path) -> Course:
    """Build the course, and check the keys that name its exercises. This runs own lessons' code."""
    with _naming(path):
        if not settings.lessons and not settings.exercises:
            raise UserError("`lessons` is empty and there are no `exercises`, so nothing is left.")
    course = build(settings)
    with _naming(path):
        _table("points", settings.points, course.exercises)
        _table("leave_out", dict.fromkeys(settings.leave_out), course.exercises)
        _check_causes(course)
        _check_marked(course)
        if not course.maximum:
            raise UserError("`points` and `leave_out` leave no points to earn.")
        if not course.solutions and any(not own.cases for own in settings.folders):
            course.require_reference("An own lesson")
    return course


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _settings(config: Table, folder: Path) -> Settings:
    def setting(key: str, value: Any) -> Any:
        kind = _SETTINGS[key]
        if key == "due":
            return _moment(key, value).isoformat()
        if key == "lessons":
            wanted = 'a list of numbers and folders, such as [1, "sorting"]'
            return [_lesson(folder, each) for each in _as(list[int | str], key, value, wanted)]
        if key == "exercises":
            names = _as(list[str], key, value, _WANTED[list[str]])
            return [_lesson_folder(key, folder / name) for name in names]
        if key == "credit":
            return _credit(_table(key, value, _CREDIT_KEYS))
        if kind == dict[str, float]:
            return {id: _number(f"{key}.{id}", n) for id, n in _table(key, value).items()}
        return _as(kind, key, value, _WANTED[kind])

    return Settings(**{key: setting(key, config[key]) for key in _SETTINGS if key in config})


def _credit(table: Table) -> Credit:
    causes: dict[str, Any] = {}
    for name, value in _table("credit.causes", table.get("causes", {})).items():
        # Without quotes, TOML reads `bfs.some-cause` as a table.
        nested = {f"{name}.{k}": v for k, v in value.items()} if isinstance(value, dict) else None
        causes |= nested or {name: value}
    return Credit(
        _percent("credit.one_edit", table.get("one_edit", 0)),
        _percent("credit.two_edits", table.get("two_edits", 0)),
        {name: _percent(f"credit.causes.{name}", value) for name, value in causes.items()},
    )


def _percent(key: str, value: Any) -> float:
    percent = _number(key, value, most=100)
    if 0 < percent < 1:
        raise _bad(key, value, f"in per cent, such as {100 * percent:g}")
    return percent


def _check_causes(course: Course) -> None:
    known = {
        name
        for id, exercise in course.exercises.items()
        for cause in (*(m.name for m in with_general(exercise.mistakes)), *absence.MISTAKES)
        for name in (cause, f"{id}.{cause}")
    }
    for name in course.settings.credit.causes.keys() - known:
        advice = guess(name, known) or " The class report names the mistakes that were made."
        raise _unknown("credit.causes", name, advice)


def _check_marked(course: Course) -> None:
    for item in course.settings.marked:
        if item in _KEYS:
            raise _unknown("marked", item, " It belongs above the first [table].")
        if item in course.exercises or item in COLUMNS or not item.strip():
            raise UserError(
                f"[marked] cannot have an item called {item!r}: an exercise or a column of "
                "grades.csv has that name. To mark an exercise by hand, just give it a mark."
            )


def _lesson(folder: Path, name: int | str) -> int | LessonFolder:
    if isinstance(name, int) or (name.isdecimal() and not (folder / name).is_dir()):
        return int(name)
    return _lesson_folder("lessons", folder / name)


def _lesson_folder(key: str, path: Path) -> LessonFolder:
    """Read a lesson from its folder, or from the file that a handout packs it in."""
    if path.is_dir():
        return read_folder(path)
    if path.suffix != ".json" or not path.is_file():
        raise UserError(
            f"`{key}` names {path}, which is not a folder. Paths start from the config's own."
        )
    return unpack(path)


def _policy(config: Table, text: str) -> Policy:
    late = _table("late", config.get("late", {}), _LATE_KEYS)
    typed = re.sub(r"""["' \t]""", "", text)
    extensions = dict(_by_student(_table("extensions", config.get("extensions", {})), typed))
    adjustments = {
        student: _adjustments(f"adjustments.{student}", value)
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


def _adjustments(key: str, value: Any) -> Adjustment:
    """Read one adjustment, or a list of them as their sum."""
    if not isinstance(value, list):
        return _adjustment(key, value)
    parts = tuple(_adjustment(key, each) for each in value)
    days = [part.days_late for part in parts if part.days_late is not None]
    if len(parts) == 1:
        return parts[0]
    if len(days) > 1 or any(part.grade is not None for part in parts):
        raise UserError(f"`{key}` is a list, so it may have `days_late` once, and no `grade`.")
    return Adjustment(
        sum(part.points for part in parts),
        "; ".join(part.reason for part in parts if part.reason),
        "; ".join(part.private_reason for part in parts if part.private_reason),
        days_late=days[0] if days else None,
        parts=parts,
    )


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
