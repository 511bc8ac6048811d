"""What a download is turned into."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from grader.intake.files import Files


class Unreadable(Exception):
    """One student's work cannot be read. The message tells the instructor why."""


@dataclass(frozen=True, slots=True)
class Handin:
    student: str  # the LMS's id, else the folder's name; unique within the download
    name: str
    submitted: datetime | None  # aware only if the source gives a zone
    late: bool  # as marked by the LMS
    aliases: tuple[str, ...]  # other ids that a grade sheet may use
    notes: tuple[str, ...]
    read: Callable[[], Files]  # raises Unreadable


@dataclass(frozen=True)
class Download:
    system: str
    handins: list[Handin]
    ignored: tuple[str, ...]  # what belongs to no student
