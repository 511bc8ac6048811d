"""What each learning system's file declares, and the parts of a grade sheet that it reads."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from grader.lms.handins import (
    Address,
    Download,
    FolderListing,
    Handin,
    label,
)
from grader.lms.table import Column, SheetRow


@dataclass(frozen=True)
class SheetStudent:
    row: SheetRow
    ids: tuple[str, ...]  # the system's own key first
    name: str
    section: str = ""
    team: str = ""
    status: str = ""  # this and the times are as the sheet spells them
    time: str = ""
    due: str = ""  # this student's deadline
    locked: bool = False
    address: Address | None = None  # for work that came another way

    @classmethod
    def of(
        cls, row: SheetRow, ids: Sequence[int], names: Sequence[int], sections: Sequence[int] = ()
    ) -> "SheetStudent":
        """Read a student from the columns that hold the ids, the name and the section."""
        keys = tuple(row[i].removeprefix("#") for i in ids)
        name, section = (" ".join(row[i] for i in part).strip() for part in (names, sections))
        return cls(row, keys, name, section)

    @property
    def label(self) -> str:
        return label(self.name, next(filter(None, self.ids), ""))


@dataclass(frozen=True)
class SheetLayout:
    column: Column
    students: list[SheetStudent]
    maximum: str  # as spelled in the sheet; empty if it gives none
    comment: int | None = None
    only_columns: Sequence[int] | None = None  # where an upload applies every column in it


# Gives hand-ins what their rows say of them, such as lateness. It is told the config's `due`.
LatenessReader = Callable[[Sequence[tuple[Handin, SheetStudent]], datetime | None], list[Handin]]


@dataclass(frozen=True)
class SheetFormat:
    """How a system's sheet is read. `recognises` and `layout` get the header and the rows below."""

    recognises: Callable[[SheetRow, Sequence[SheetRow]], bool]
    layout: Callable[
        [SheetRow, Sequence[SheetRow], str | None], SheetLayout
    ]  # and the column asked for
    blank_erases: bool = False  # so a row without a new grade must be left out
    only_within_maximum: bool = False
    add_lateness: LatenessReader | None = None
    check_title: Callable[[Sequence[SheetRow]], None] | None = None  # the rows above the header


@dataclass(frozen=True)
class System:
    name: str
    download: Callable[
        [FolderListing], Download | None
    ]  # None if the folder is not laid out its way
    sheet: SheetFormat | None = None
    # The form of the ids in its downloads, where they are not those of its gradebook.
    unlisted_id: re.Pattern[str] | None = None
    returning: str = ""  # how to upload a zip of feedback, if it takes one
    has_teams: bool = False  # whose folders carry a number that is no student's
