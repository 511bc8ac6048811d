"""An instructor's config as plain data: the public `Settings`, and the private `Policy`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from grader.spec.credit import Credit

FOLDER_FILES = {
    "module": "exercise.py",
    "stub": "stub.py",
    "solution": "solution.py",
    "driver": "driver.py",
    "lesson": "lesson.md",
    "questions": "questions.md",
}


@dataclass(frozen=True)
class LessonFolder:
    """The texts of an own lesson or exercise. Reading them runs nothing."""

    module: str
    stub: str
    solution: str = ""  # a handout has the public cases instead
    driver: str = ""
    lesson: str = ""
    questions: str = ""
    pictures: dict[str, str] = field(default_factory=dict)  # in base 64, by path in the folder
    cases: str = ""
    folder: str = field(default="", compare=False)  # for messages

    def path(self, part: str) -> str:
        return str(Path(self.folder, FOLDER_FILES[part]))


@dataclass(frozen=True)
class Settings:
    """The keys of a config that students may see. Each field is read, written and shipped as it is.

    All of it is JSON data, so it can travel to another process, a browser or a results folder.
    """

    title: str = ""
    due: str = ""  # in ISO 8601
    lessons: list[int | LessonFolder] = field(default_factory=lambda: [1, 2])
    exercises: list[LessonFolder] = field(default_factory=list)
    leave_out: list[str] = field(default_factory=list)
    add_bonus: bool = False
    reveal_edits: bool = True  # whether a student who asks is shown the edit of their repair
    show_edits: bool = False  # whether the pages that `grade` returns show it
    points: dict[str, float] = field(default_factory=dict)
    credit: Credit = field(default_factory=Credit)
    marked: dict[str, float] = field(default_factory=dict)  # the points of each item

    @property
    def folders(self) -> list[LessonFolder]:
        return [each for each in (*self.lessons, *self.exercises) if not isinstance(each, int)]

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Settings":
        """Undo `dataclasses.asdict`. Results of the second release call the exercises `own`."""
        given = {"exercises" if key == "own" else key: value for key, value in data.items()}
        for key in given.keys() & {"lessons", "exercises"}:
            given[key] = [n if isinstance(n, int) else LessonFolder(**n) for n in given[key]]
        given["points"] = dict(given.get("points", ()))
        given["credit"] = Credit(**given.get("credit", {}))
        return cls(**given)


@dataclass(frozen=True)
class Adjustment:
    points: float = 0
    reason: str = ""  # the student sees it
    private_reason: str = ""
    grade: float | None = None  # in place of the total
    days_late: int | None = None
    parts: tuple["Adjustment", ...] = ()  # where this is the sum of several


@dataclass(frozen=True)
class Policy:
    """The keys that are about a class and not about the course. Students never get them."""

    due: datetime | None = None
    percent_per_day: float = 0
    max_percent: float = 100
    grace: timedelta = timedelta()
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    adjustments: Mapping[str, Adjustment] = field(default_factory=dict)


def guess(name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, 1))
