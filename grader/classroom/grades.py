"""A student's grade: their result, with lateness and the instructor's adjustments applied."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec

from grader.classroom.job import JobResult
from grader.feedback import proof
from grader.feedback.pages import points
from grader.lms.handins import Handin, label
from grader.model.answers import counted
from grader.model.result import ExerciseResult, Result
from grader.spec.course import Course
from grader.spec.settings import Adjustment, Policy


@dataclass(frozen=True)
class Account:
    """What turns a student's earned points into their total: lateness and adjustments."""

    percent_off: float = 0
    adjustment: Adjustment = Adjustment()  # noqa: RUF009 (it is frozen)
    notes: tuple[str, ...] = ()  # the student sees these
    doubts: tuple[str, ...] = ()

    def penalty(self, earned: float) -> float:
        return round(earned * self.percent_off / 100, 2)

    def total(self, earned: float) -> float:
        if self.adjustment.grade is not None:
            return self.adjustment.grade
        return round(max(earned - self.penalty(earned) + self.adjustment.points, 0), 2)


def account_of(handin: Handin, policy: Policy) -> Account:
    """The policy must have been through `Roster.resolve`, so that it uses the main ids."""
    by_hand = policy.adjustments.get(handin.student, Adjustment())
    reason = f": {by_hand.reason}" if by_hand.reason else ""
    if by_hand.grade is not None:
        return Account(0, by_hand, (f"The grade was set to {points(by_hand.grade)}{reason}",))
    days, doubts = by_hand.days_late, list[str]()
    if days is None:
        days, doubts = _days_late(handin, policy)
    percent = min(days * policy.percent_per_day, policy.max_percent)
    cost = f": {points(percent)}% off" if percent else ""
    notes = [f"{counted(days, 'day')} late{cost}."] if days else []
    if by_hand.days_late is not None:
        notes.append(f"The days late were set to {days}{'' if by_hand.points else reason}")
    if by_hand.points:
        notes.append(f"Adjusted by {by_hand.points:+g}{reason}")
    elif by_hand.days_late is None and by_hand.reason:
        notes.append(by_hand.reason)
    return Account(percent, by_hand, tuple(notes), tuple(doubts))


def _days_late(handin: Handin, policy: Policy) -> tuple[int, list[str]]:
    """Return the days late, and a note for the instructor if the number is a guess."""
    if policy.due is None:
        return 0, []
    extension = policy.extensions.get(handin.student)
    due = extension or policy.due
    if handin.late_by is not None:
        days = _days_begun(handin.late_by - _after(due, policy.due), policy.grace)
        doubt = (
            "Late in the LMS, and extended here: if the LMS has the extension too, it counts twice."
        )
        return days, [doubt] if extension and handin.late_by else []
    if handin.submitted:
        days = _days_begun(_after(handin.submitted, due), policy.grace)
        several = days and policy.percent_per_day and handin.notes
        return days, ["Lateness is counted from the last upload that is graded."] if several else []
    if not handin.late:
        return 0, []
    if extension:
        return 0, ["Marked late with no time, and has an extension: no penalty was taken."]
    return 1, ["Marked late with no time, so taken as 1 day late. `days_late` sets the number."]


def _after(moment: datetime, due: datetime) -> timedelta:
    """A time with no zone is in the due date's zone. A due date with none is in local time."""
    if moment.tzinfo is None:
        return moment.replace(tzinfo=due.tzinfo) - due
    return moment - (due if due.tzinfo else due.astimezone())


def _days_begun(late_by: timedelta, grace: timedelta) -> int:
    return math.ceil(late_by / timedelta(days=1)) if late_by > grace else 0


_LONGEST_GLIMPSE = 160


class ExerciseSummary(NamedTuple):
    """As much of an exercise's result as the class report needs. Thousands are held at once."""

    status: str
    mistake: str | None
    rank: int | None
    edit: str = ""  # the kind of edit that repairs a failure with no named mistake
    glimpse: str = ""  # of such a failure: its proven lines, or else its summary


class LastEdit(NamedTuple):
    """The one edit that repairs all the required exercises that do not pass."""

    exercises: tuple[str, ...]
    place: str
    change: tuple[str, ...]


class KeptFile(msgspec.Struct, array_like=True):
    path: str  # as it was handed in
    saved: str  # relative to the results folder
    digest: str
    upload: int


@dataclass(frozen=True)
class StudentGrade:
    """One student's grade and how it came about, for grades.csv, the pages and a review."""

    student: str
    name: str
    aliases: tuple[str, ...] = ()
    page: str = ""  # its name in feedback/
    notes: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()  # why a person should look: the `look` column
    confined: bool = True
    total: float | None = None  # None when the work is unreadable
    bonus: float | None = None
    late_penalty: float = 0
    adjustment: float = 0
    account: Account = field(default_factory=Account)
    scores: Mapping[str, float] = field(default_factory=dict)
    marks: Mapping[str, ExerciseSummary] = field(default_factory=dict)  # empty if no code was run
    last_edit: LastEdit | None = None
    section: str = ""
    work: str = ""  # the name of the student's folder in work/; empty if no file was read
    files: tuple[KeptFile, ...] = ()
    fingerprint: str | None = None  # of the stored result; empty if there is none, None if unknown
    team: str = ""
    replaced: tuple[str, ...] = ()  # those of the notes that say what replaced what
    private: tuple[str, ...] = ()  # those of the notes that the student must not see

    def __post_init__(self) -> None:
        for name in ("notes", "concerns", "private"):
            object.__setattr__(self, name, tuple(map(_sentence, getattr(self, name))))

    def for_the_student(self) -> "StudentGrade":
        notes = tuple(note for note in self.notes if note not in self.private)
        return replace(self, notes=notes, concerns=(), private=())

    @property
    def label(self) -> str:
        return label(self.name, self.student)

    @property
    def set_by_hand(self) -> bool:
        return self.account.adjustment.grade is not None

    @property
    def status(self) -> str:
        return "unreadable" if self.total is None else "graded"


def _sentence(note: str) -> str:
    """Notes come from many places, and are read side by side. A file's name keeps its case."""
    starts_with_a_word = note.split(" ")[0].isalpha()
    return (note[0].upper() + note[1:] if starts_with_a_word else note).rstrip(".") + "."


def make_grade(
    handin: Handin, page: str, outcome: JobResult, course: Course, policy: Policy
) -> StudentGrade:
    """The result must already be in the course's points, and the policy resolved."""
    result, account = outcome.result, account_of(handin, policy)
    by_hand = account.adjustment
    unread = (*filter(None, [outcome.problem]), *outcome.notes)
    private = (f"Private: {by_hand.private_reason}",) if by_hand.private_reason else ()
    concerns = [*handin.doubts]
    if by_hand.grade is not None and by_hand.grade > course.maximum:
        concerns.append(f"The grade that was set is above the maximum of {course.maximum:g}.")
    row = StudentGrade(
        handin.student,
        handin.name,
        handin.aliases,
        page,
        (*unread, *(result.notes if result else ()), *handin.notes, *account.notes, *private),
        tuple(concerns),
        outcome.confined,
        by_hand.grade,
        account=account,
        section=handin.section,
        team=handin.team,
        private=private,
    )
    if result is None:
        if by_hand.grade is not None:
            return row
        unused = ["The adjustment was not applied: set a `grade`."] if by_hand.points else []
        notes = (*unread, *handin.notes, *private)
        return replace(row, notes=notes, concerns=(*unread, *concerns, *unused))

    doubts = [*_doubts(result)]
    if by_hand.grade is None:  # or else a person has looked already
        # How the files were read needs a look only where it may have cost points.
        reading = () if result.passed else result.notes
        odd = [f"{e.id}: {e.summary}" for e in result.exercises if e.suspect]
        concerns += (*unread, *reading, *account.doubts, *doubts, *odd)
    return replace(
        row,
        notes=(*row.notes, *doubts),
        concerns=tuple(concerns),
        total=account.total(result.total),
        bonus=result.bonus,
        late_penalty=account.penalty(result.total),
        adjustment=by_hand.points,
        scores={e.id: e.score for e in result.exercises},
        marks={e.id: _mark(e, course.exercises[e.id].ranked_by) for e in result.exercises},
        last_edit=_last_edit(result),
    )


def _doubts(result: Result) -> Iterator[str]:
    if not result.total:
        started = any(exercise.status != "todo" for exercise in result.exercises)
        yield "Nothing earns a point." if started else "No exercise was started."
    yield from dict.fromkeys(e.summary for e in result.required if e.absence == "no-file")


def _mark(exercise: ExerciseResult, ranked_by: str) -> ExerciseSummary:
    rank = exercise.measures.get(ranked_by) if exercise.score else None
    if exercise.status != "failed" or exercise.mistake:
        return ExerciseSummary(exercise.status, exercise.mistake, rank)
    edit, glimpse = "", exercise.summary
    if repair := exercise.repair:
        edit = " and ".join(sorted({*repair.kinds}))
        rows = (row for excerpt in proof.excerpts(repair) for row in excerpt.rows if row.marked)
        glimpse = " ... ".join(row.source.strip() for row in rows)
    return ExerciseSummary(exercise.status, None, rank, edit, glimpse[:_LONGEST_GLIMPSE])


def _last_edit(result: Result) -> LastEdit | None:
    """Exercises that share a function can all be repaired by the same edit."""
    unfinished = [exercise for exercise in result.required if exercise.status != "passed"]
    repair = unfinished[0].repair if unfinished else None
    if repair is None or len(repair.spots) > 1:
        return None
    if not all(exercise.repair and exercise.repair.diff == repair.diff for exercise in unfinished):
        return None
    ids = tuple(exercise.id for exercise in unfinished)
    return LastEdit(ids, proof.named(repair.spots), tuple(proof.change(repair)))
