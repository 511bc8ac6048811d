"""The ways in which downloads spell a time."""

import re
from datetime import datetime, timedelta, timezone

_ZONE_HOURS = {
    **dict.fromkeys(("Z", "UTC", "GMT"), 0),
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
# How each month begins in English, French, Spanish, Portuguese, German and Dutch.
_MONTHS = (
    "jan|ene",
    "f[eé][bv]",
    "m[aä]r|mrt",
    "a[pvb]r",
    "ma[yi]|mei",
    "jun|juin",
    "jul|juil",
    "aug|ao[uû]|ago",
    "se[pt]",
    "o[cku]t",
    "nov",
    "d[eéi][cz]",
)
_CLOCK = re.compile(r"(?<!\d)(\d{1,2}) ?[:_.h]? ?(\d\d) ?(?:([ap])\.? ?m\.?)?(?: ?\(\d+\))?\Z")


def parse_timestamp(text: str) -> datetime | None:
    """An ISO time with an offset, a zone's name or neither. An unknown zone gives a naive time."""
    stamp, _, zone = text.strip().rpartition(" ")
    if not zone.isalpha():
        stamp, zone = text.strip(), ""
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", stamp))
    except ValueError:
        return None
    if time.tzinfo is None and zone in _ZONE_HOURS:
        return time.replace(tzinfo=timezone(timedelta(hours=_ZONE_HOURS[zone])))
    return time


def parse_spoken_time(text: str) -> datetime | None:
    """`Oct 11, 2026 803 PM`, `11 octobre 2026 20 h 03` or `2026-10-11 2003`."""
    text = " ".join(text.lower().split())
    clock = _CLOCK.search(text)
    if clock is None:
        return None
    hour = int(clock[1])
    if clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    date = text[: clock.start()]
    numbers = [int(number) for number in re.findall(r"\d{1,4}", date)]
    months = [n for n, start in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{start})", date)]
    try:
        if months:
            month, (day, year) = months[0], sorted(numbers)
        else:
            year, month, day = numbers
        return datetime(year, month, day, hour, int(clock[2])) if year > 1970 else None
    except ValueError:
        return None
