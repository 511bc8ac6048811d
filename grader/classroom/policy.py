"""What a config says about a class and not about the course: lateness, and what is set by hand."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Adjustment:
    points: float = 0
    reason: str = ""  # the student sees it
    private_reason: str = ""
    grade: float | None = None  # in place of the total
    days_late: int | None = None


@dataclass(frozen=True)
class Policy:
    due: datetime | None = None
    percent_per_day: float = 0
    max_percent: float = 100
    grace: timedelta = timedelta()
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    adjustments: Mapping[str, Adjustment] = field(default_factory=dict)


def guess(name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, 1))
