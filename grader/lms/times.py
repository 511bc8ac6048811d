"""Times as machines, web pages and people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple

from grader.errors import UserError

# Only names that mean one zone: CST, IST and BST each mean several.
_ZONE_HOURS = {
    **dict.fromkeys(("Z", "UTC", "GMT"), 0),
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_CLOCK = re.compile(r"(?<!\d)(\d{1,2}) ?[:_.h]? ?(\d\d) ?(?:([ap])\.? ?m\.?)?(?: ?\(\d+\))?\Z")
# Trying every language that dateparser has takes seconds.
_LANGUAGES = ["en", "fr", "es", "pt", "de", "nl", "it", "sv", "da", "tr", "ja", "ko", "zh"]
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?\W+\d\d?\W+\d{4}")
_NUMERIC_DAY = re.compile(r"(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_TYPED_CLOCK = re.compile(
    r"(?:\b(?:at|um|à) |(?<=\d)T|(?<![^ ,]))(?P<hour>\d\d?)"
    r"(?:(?::|\.(?=\d\d(?![.\d]))| ?h ?)(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"|(?= ?[ap]\.?m\b)) ?(?:(?P<half>[ap])\.?m\b\.?|Uhr)?"
    r" ?(?P<zone>(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?|(?-i:[A-Z]{1,4}\b))?",
    re.I,
)
_SERIAL_DAY = re.compile(r"[4-6]\d{4}(?:[.,]\d+)?")  # how a spreadsheet stores a time
_SERIAL_START = datetime(1899, 12, 30)
_WEEKDAY = re.compile(r"\A[^\W\d]+[., ]+")
_ADVICE = "Write it like 2026-10-11 20:03."


def parse_timestamp(text: str, unnamed: tzinfo | None = None) -> datetime | None:
    """An ISO time with an offset, a zone's name or neither, which means the zone `unnamed`.

    A zone that is named but not known gives a naive time.
    """
    stamp, _, zone = text.strip().rpartition(" ")
    if not zone.isalpha():
        stamp, zone = text.strip(), ""
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", stamp))
    except ValueError:
        return None
    if time.tzinfo is None and zone in _ZONE_HOURS:
        return time.replace(tzinfo=timezone(timedelta(hours=_ZONE_HOURS[zone])))
    return time if time.tzinfo or zone else time.replace(tzinfo=unnamed)


def parse_spoken_time(text: str) -> datetime | None:
    """`Oct 11, 2026 803 PM`, `11 octobre 2026 20 h 03` or `2026-10-11 2003`."""
    text = " ".join(text.lower().split())
    clock = _CLOCK.search(text)
    day = _day(text[: clock.start()].rstrip(", ")) if clock else None
    if clock is None or day is None:
        return None
    hour, minute = int(clock[1]), int(clock[2])
    if clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    return day.replace(hour=hour, minute=minute) if hour < 24 and minute < 60 else None


@cache
def _day(text: str) -> datetime | None:
    import dateparser  # slow to import, and not part of a student's install

    if _DAY_OR_MONTH_FIRST.match(text):
        return None
    day: datetime | None = dateparser.parse(
        text, languages=_LANGUAGES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    )
    return day


class TypedTime(NamedTuple):
    time: datetime
    has_clock: bool  # a day alone is taken at noon


def day_orders(texts: Iterable[str]) -> set[str]:
    """Return the orders, `DMY` and `MDY`, that some date of a column can only be read in."""
    orders = set()
    for found in filter(None, map(_NUMERIC_DAY.search, texts)):
        if int(found[1]) > 12 >= int(found[3]):
            orders.add("DMY")
        elif int(found[3]) > 12 >= int(found[1]):
            orders.add("MDY")
    return orders


def parse_typed_time(text: str, orders: set[str], near: datetime | None) -> TypedTime:
    """Read a time from a column with these `day_orders`. A missing year is the one `near`."""
    text = " ".join(text.split())
    if _SERIAL_DAY.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        time = _SERIAL_START + timedelta(seconds=seconds)
        return TypedTime(time.replace(hour=12), False) if text.isdigit() else TypedTime(time, True)
    clock = _TYPED_CLOCK.search(text)
    rest = text.replace(clock[0], " ", 1) if clock else text
    with suppress(ValueError):
        day = _typed_day(rest.strip(" ,"), orders, near)
        if clock is None:
            return TypedTime(day.replace(hour=12), False)
        hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
        if clock["half"] and hour <= 12:
            hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
        zone = _typed_zone(clock["zone"]) if clock["zone"] else None
        return TypedTime(day.replace(hour=hour, minute=minute, second=second, tzinfo=zone), True)
    raise UserError(f"The time {text!r} was not understood. {_ADVICE}")


def _typed_day(text: str, orders: set[str], near: datetime | None) -> datetime:
    if found := re.fullmatch(r"(\d{4})[./-]?(\d\d?)[./-]?(\d\d?)", text):
        return datetime(int(found[1]), int(found[2]), int(found[3]))
    if found := _NUMERIC_DAY.fullmatch(_WEEKDAY.sub("", text)):
        first, second, year = int(found[1]), int(found[3]), int(found[4]) % 2000 + 2000
        # Nobody who writes dots puts the month first.
        possible = day_orders([text]) or orders or ({"DMY"} if found[2] == "." else set())
        if len(possible) != 1 and first != second:
            raise UserError(f"In {text!r}, either the day or the month may come first. {_ADVICE}")
        return datetime(year, second, first) if "DMY" in possible else datetime(year, first, second)
    if re.search(r"[^\W\d]", text):
        if day := _day(text.lower()):
            return day
        if near and (day := _day(f"{text.lower()} {near.year}")):
            days = (day.replace(year=near.year + change) for change in (-1, 0, 1))
            return min(days, key=lambda day: abs(day - near.replace(tzinfo=None)))
    raise ValueError(text)


def _typed_zone(text: str) -> tzinfo:
    if found := re.search(r"([+-])(\d\d?):?(\d\d)?\Z", text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if text not in _ZONE_HOURS:
        raise UserError(f"The zone {text} is unknown or means several. Write an offset, as -06:00.")
    return timezone(timedelta(hours=_ZONE_HOURS[text]))
