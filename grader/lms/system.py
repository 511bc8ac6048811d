"""What is to be known about a learning system."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.lms.columns import Column
from grader.lms.handins import (
    Download,
    Listing,
)
from grader.lms.table import Record


@dataclass(frozen=True)
class Student:
    row: Record
    ids: tuple[str, ...]  # the system's own key first
    name: str

    @classmethod
    def of(cls, row: Record, ids: Sequence[int], names: Sequence[int]) -> "Student":
        """From the columns that hold the ids and the parts of the name."""
        keys = tuple(row[i].removeprefix("#") for i in ids)
        return cls(row, keys, " ".join(row[i] for i in names).strip())

    @property
    def label(self) -> str:
        return label(self.name, next(filter(None, self.ids), ""))


@dataclass(frozen=True)
class Layout:
    column: Column
    students: list[Student]
    maximum: str  # as spelled in the sheet; empty if it gives none
    comment: int | None = None


@dataclass(frozen=True)
class SheetFormat:
    """Both functions are given the header and the rows below it."""

    recognises: Callable[[Record, Sequence[Record]], bool]
    layout: Callable[[Record, Sequence[Record], str | None], Layout]  # and the column asked for
    blank_erases: bool = False  # so a row without a new grade must be left out
    only_within_maximum: bool = False


@dataclass(frozen=True)
class System:
    name: str
    download: Callable[[Listing], Download | None]  # None if the folder is not laid out its way
    sheet: SheetFormat | None = None
    # The form of the ids in its downloads, where they are not those of its gradebook.
    unlisted_id: re.Pattern[str] | None = None


def label(name: str, student: str) -> str:
    return f"{name} ({student})" if name and student and name != student else name or student
