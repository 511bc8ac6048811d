"""Times as machines write them."""

import re
from datetime import datetime, timedelta, timezone

# Only names that mean one zone: CST, IST and BST each mean several.
_ZONE_HOURS = {
    **dict.fromkeys(("Z", "UTC", "GMT"), 0),
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11},
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}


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
