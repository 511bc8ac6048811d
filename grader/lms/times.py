"""Times as machines and web pages write them."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache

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
