"""What goes into a grade sheet, what comes out, and how a sheet is laid out."""

from dataclasses import dataclass

from grader.classroom.sheets.table import Row


@dataclass(frozen=True)
class Grade:
    student: str
    name: str
    aliases: tuple[str, ...]
    total: float | None  # None for unreadable work, which is never written as 0
    maximum: float
    comment: str


@dataclass(frozen=True)
class FilledSheet:
    system: str
    column: str
    data: bytes
    filled: int
    only_in_sheet: tuple[str, ...]
    only_in_grades: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Column:
    """A column that can take the grades."""

    index: int
    header: str
    title: str  # the header without the id and points that the system adds


@dataclass(frozen=True)
class Student:
    row: Row
    ids: tuple[str, ...]  # the system's own key first
    name: str

    @property
    def label(self) -> str:
        return label(self.name, next(filter(None, self.ids), ""))


@dataclass(frozen=True)
class Layout:
    column: Column
    students: list[Student]
    maximum: str  # as spelled in the sheet; empty if it gives none
    comment: int | None = None


def label(name: str, student: str) -> str:
    return f"{name} ({student})" if name and student and name != student else name or student
