"""What a config says about a class and not about the course: lateness and manual adjustments."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from grader.errors import UserError


@dataclass(frozen=True)
class Adjustment:
    points: float
    reason: str


@dataclass(frozen=True)
class Policy:
    due: datetime | None = None
    percent_per_day: float = 0
    max_percent: float = 100
    grace: timedelta = timedelta()
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    adjustments: Mapping[str, Adjustment] = field(default_factory=dict)

    def check_students(self, known: Collection[str]) -> None:
        for table, students in (("extensions", self.extensions), ("adjustments", self.adjustments)):
            for student in students:
                if student not in known:
                    raise UserError(
                        f"The config's [{table}] names {student!r}, who is not in the download."
                        f"{guess(student, known)} Use the `student` column of grades.csv."
                    )


def guess(name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, 1))
