"""A student's grade: their result and account, and what a person should look at."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from grader.classroom.account import Account, AccountLine, sum_of
from grader.classroom.job import JobResult
from grader.feedback import proof
from grader.feedback.pages import points
from grader.lms.handins import Handin, label
from grader.model.result import ExerciseResult, Result
from grader.spec.course import Course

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
    attached: bool = False  # whether it is an attachment, and not code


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
    account: Account = field(default_factory=Account)
    lines: tuple[AccountLine, ...] = ()
    scores: Mapping[str, float] = field(default_factory=dict)  # of exercises and marked items
    unmarked: tuple[str, ...] = ()
    exercises: Mapping[str, ExerciseSummary] = field(default_factory=dict)  # empty if none was run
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
    def late_penalty(self) -> float:
        return -sum_of(self.lines, "lateness")

    @property
    def adjustment(self) -> float:
        return self.account.adjustment.points if self.lines else 0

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
    handin: Handin, page: str, outcome: JobResult, course: Course, account: Account
) -> StudentGrade:
    """The result must already be in the course's points."""
    result, by_hand = outcome.result, account.adjustment
    unread = (*filter(None, [outcome.problem]), *outcome.notes)
    private = (f"Private: {by_hand.private_reason}",) if by_hand.private_reason else ()
    lines = account.lines(result, course)
    total, concerns = sum_of(lines, "total"), [*handin.doubts]
    if total > course.maximum_with_marks:
        what = "total" if by_hand.grade is None else "grade that was set"
        concerns.append(f"The {what} is above the maximum of {points(course.maximum_with_marks)}.")
    row = StudentGrade(
        handin.student,
        handin.name,
        handin.aliases,
        page,
        (*unread, *(result.notes if result else ()), *handin.notes, *account.notes, *private),
        tuple(concerns),
        outcome.confined,
        total if lines else None,
        account=account,
        lines=tuple(lines),
        section=handin.section,
        team=handin.team,
        private=private,
    )
    if result is None:
        if by_hand.grade is not None:
            return row
        unused = (
            ["The adjustment was not applied, because there is no total. Set a `grade` instead."]
            if by_hand.points
            else []
        )
        unused += (
            f"The mark for {item} was not applied, because there is no total. Set a `grade` in "
            "[adjustments]."
            for item in account.marks
        )
        notes = (*unread, *handin.notes, *private)
        return replace(row, notes=notes, concerns=(*unread, *concerns, *unused))

    scores = {e.id: account.score(e, course) for e in result.exercises}
    scores |= {item: m.points for item, m in account.marks.items() if m.points is not None}
    doubts = [*_doubts(result, bool(result.total or total > by_hand.points))]
    if by_hand.grade is None:  # or else a person has looked already
        # How the files were read needs a look only where it may have cost points.
        reading = () if result.passed else result.notes
        unseen = [e for e in result.exercises if account.points_for(e.id) is None]
        odd = [f"{e.id}: {e.summary}" for e in unseen if e.suspect]
        odd += filter(None, map(course.settings.credit.doubt, unseen))
        concerns += (*unread, *reading, *account.doubts, *doubts, *odd)
    return replace(
        row,
        notes=(*row.notes, *doubts),
        concerns=tuple(concerns),
        bonus=round(sum(scores[e.id] for e in result.exercises if e.bonus), 2),
        scores=scores,
        unmarked=tuple(account.unmarked(course)),
        exercises={e.id: _summary(e, course.exercises[e.id].ranked_by) for e in result.exercises},
        last_edit=_last_edit(result),
    )


def _doubts(result: Result, has_points: bool) -> Iterator[str]:
    if not has_points:
        started = any(exercise.status != "todo" for exercise in result.exercises)
        yield "Nothing earns a point." if started else "No exercise was started."
    yield from dict.fromkeys(e.summary for e in result.required if e.absence == "no-file")


def _summary(exercise: ExerciseResult, ranked_by: str) -> ExerciseSummary:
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
