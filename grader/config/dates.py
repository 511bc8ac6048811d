"""A deadline as people type it."""

import re
from datetime import UTC, date, datetime, time, tzinfo
from zoneinfo import ZoneInfo

_END_OF_DAY = time(23, 59, 59)
# The parts are cut here because `fromisoformat` takes the sign of a zone for the start of a time.
_MOMENT = re.compile(
    r"(?P<date>\d{4}-?(?:\d\d-?\d\d|W\d\d-?\d))(?:(?:[Tt_]|,? +)(?P<time>\d[\d:.]*))? *(?P<zone>.*)"
)


def deadline(value: object) -> datetime | None:
    """A date alone is the end of that day, in its zone if it has one."""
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
