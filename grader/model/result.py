"""The result of grading, which the terminal, pytest, the pages and nbgrader all read."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from grader.model.picture import Film, Picture
from grader.model.trial import Arguments, from_json

Status = Literal["passed", "failed", "todo", "blocked", "error"]
# What an edit was proven to do: make all cases pass, fix the example that is shown, remove the
# cause that is named, or be a part of a longer repair.
Effect = Literal["all", "example", "cause", "part"]


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    function: str
    source: str


@dataclass(frozen=True)
class Details:
    """One failure, in full."""

    pictures: tuple[Picture, ...] = ()
    first_wrong_step: str = ""
    cause: str = ""
    places: tuple[Place, ...] = ()
    printed: str = ""
    notes: tuple[str, ...] = ()
    try_it: tuple[str, ...] = ()
    input: str = "[]"  # the arguments as JSON, so that a result can be stored whatever they hold
    searches: tuple[Film, ...] = ()
    needless_hints: tuple[int, ...] = ()  # their numbers: they are about what is right already

    @property
    def arguments(self) -> Arguments:
        return tuple(from_json(json.loads(self.input)))


@dataclass(frozen=True)
class Part:
    name: str
    score: float
    max_score: float


@dataclass(frozen=True)
class Spot:
    """A line at which an edit was proven to repair an exercise."""

    file: str  # its path in the work
    line: int  # in the file as it was saved, or in the cell
    cell: int | None  # among all the cells of a notebook, from 1
    around: tuple[tuple[int, str], ...]  # the line and its neighbours, numbered
    question: str  # leads to the edit without giving it away
    label: str = ""  # the file or cell, as messages name it


@dataclass(frozen=True)
class Repair:
    """One edit or two after which every case passes, and fresh ones too; or a first step."""

    spots: tuple[Spot, ...]  # one for each edit
    kinds: tuple[str, ...]  # of the edits, such as "comparison"
    change: tuple[str, ...]  # the lines taken out and put in, each after "- " or "+ "
    diff: str  # for `patch -p0` in the work folder
    elsewhere: tuple[Spot, ...] = ()  # other lines, at each of which one edit would do as well
    effect: Effect = "all"


@dataclass(frozen=True)
class ExerciseResult:
    id: str
    status: Status
    score: float
    max_score: float
    summary: str = ""
    bonus: bool = False
    mistake: str | None = None
    parts: tuple[Part, ...] = ()
    stand_ins: tuple[str, ...] = ()
    measures: Mapping[str, int] = field(default_factory=dict)
    suspect: bool = False  # a person should look: it met a limit, say, or did what is forbidden
    details: Details = Details()
    absence: str = ""  # why nothing was run, such as "no-file"
    reading: str = ""  # the name of the way in which the files were read for it
    left_out: tuple[str, ...] = ()  # what that reading did not run, in words
    is_attempt: bool = False  # it was shown to be no stub, constant or lookup table
    # The rest is set by `Grading.with_repairs`.
    repair: Repair | None = None  # a whole one, of one edit or two
    first_step: Repair | None = None  # of a longer or a partial one, where there is no `repair`
    edits_needed: int = 0  # by the whole repair that was found, from 1 to 4; 0 if none was
    # What ended a search that gave no `repair`. Only the clock differs from machine to machine.
    search_ended: Literal["", "budget", "clock"] = ""

    @property
    def next_edit(self) -> Repair | None:
        """What the student is pointed to."""
        return self.repair or self.first_step

    @property
    def mend(self) -> Repair | None:
        """The repair, under the name that earlier releases documented."""
        return self.repair


@dataclass(frozen=True)
class Headline:
    """A number that a lesson publishes, as measured on the student's code."""

    value: int
    published: int
    meaning: str


@dataclass(frozen=True)
class Result:
    exercises: tuple[ExerciseResult, ...]
    notes: tuple[str, ...] = ()
    headlines: tuple[Headline, ...] = ()
    add_bonus: bool = False
    # In a self-check, the points of each item that a person marks. No score here counts them.
    marked: dict[str, float] = field(default_factory=dict)

    def __getitem__(self, id: str) -> ExerciseResult:
        return {exercise.id: exercise for exercise in self.exercises}[id]

    @property
    def required(self) -> list[ExerciseResult]:
        return [exercise for exercise in self.exercises if not exercise.bonus]

    @property
    def score(self) -> float:
        """The points earned, without the bonus."""
        return round(sum(exercise.score for exercise in self.required), 2)

    @property
    def max_score(self) -> float:
        return round(sum(exercise.max_score for exercise in self.required), 2)

    @property
    def bonus(self) -> float:
        return round(sum(exercise.score for exercise in self.exercises if exercise.bonus), 2)

    @property
    def total(self) -> float:
        """What goes into the gradebook, before lateness and adjustments."""
        return round(self.score + self.bonus, 2) if self.add_bonus else self.score

    @property
    def passed(self) -> bool:
        return all(exercise.status == "passed" for exercise in self.required)
