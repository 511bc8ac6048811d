"""A student's result under the instructor's policy: one row of the grades."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from grader.classroom.job import Outcome
from grader.classroom.policy import Policy
from grader.feedback import proof
from grader.feedback.pages import points
from grader.lms import Handin
from grader.model.answers import counted
from grader.model.result import ExerciseResult, Result
from grader.spec.course import Course

Entry = TypeVar("Entry")
_LONGEST_GLIMPSE = 160


class Mark(NamedTuple):
    """As much of an exercise's result as the class report needs. Thousands are held at once."""

    status: str
    mistake: str | None
    rank: int | None
    edit: str = ""  # the kind of edit that mends a failure with no named mistake
    glimpse: str = ""  # of such a failure: its proven lines, or else its summary


class LastEdit(NamedTuple):
    """The one edit that mends all the required exercises that do not pass."""

    exercises: tuple[str, ...]
    place: str
    change: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    student: str
    name: str
    aliases: tuple[str, ...]
    page: str  # its name in feedback/
    notes: tuple[str, ...]
    concerns: tuple[str, ...]  # why a person should look: the `look` column
    confined: bool = True
    total: float | None = None  # None when the work is unreadable
    bonus: float | None = None
    late_penalty: float = 0
    adjustment: float = 0
    scores: Mapping[str, float] = field(default_factory=dict)
    marks: Mapping[str, Mark] = field(default_factory=dict)
    last_edit: LastEdit | None = None
    section: str = ""
    work: str = ""  # the name of the student's folder in work/; empty if no file was read
    files: tuple[str, ...] = ()  # the paths in that folder

    def __post_init__(self) -> None:
        for name in ("notes", "concerns"):
            object.__setattr__(self, name, tuple(map(_sentence, getattr(self, name))))

    @property
    def label(self) -> str:
        """Tells two students with one name apart."""
        return self.name if self.name == self.student else f"{self.name} ({self.student})"

    @property
    def status(self) -> str:
        return "unreadable" if self.total is None else "graded"


def _sentence(note: str) -> str:
    """Notes come from many places, and are read side by side. A file's name keeps its case."""
    starts_with_a_word = note.split(" ")[0].isalpha()
    return (note[0].upper() + note[1:] if starts_with_a_word else note).rstrip(".") + "."


def make_row(handin: Handin, page: str, outcome: Outcome, course: Course, policy: Policy) -> Row:
    """The outcome's result is in the course's points."""
    result = outcome.result
    concerns = (*filter(None, [outcome.problem]), *outcome.notes)
    row = Row(handin.student, handin.name, handin.aliases, page, (), concerns, outcome.confined)
    adjustment = _entry_for(handin, policy.adjustments)
    if result is None:
        unused = ["The adjustment in the config was not applied."] if adjustment else []
        return replace(row, notes=(*concerns, *handin.notes, *unused))

    percent, notes, doubts = _lateness(handin, policy)
    if percent and handin.notes and handin.submitted:
        doubts.append("Lateness is counted from the last upload.")
    doubts += _doubts(result)
    penalty = round(result.total * percent / 100, 2)
    change = adjustment.points if adjustment else 0
    if adjustment:
        reason = f": {adjustment.reason}" if adjustment.reason else ""
        notes.append(f"Adjusted by {change:+g}{reason}.")
    # How the files were read needs a look only where it may have cost points.
    reading = () if result.passed else result.notes
    odd = [f"{e.id}: {e.summary}" for e in result.exercises if e.suspect]
    return replace(
        row,
        notes=(*concerns, *result.notes, *handin.notes, *notes, *doubts),
        concerns=(*concerns, *reading, *doubts, *odd),
        total=round(max(result.total - penalty + change, 0), 2),
        bonus=result.bonus,
        late_penalty=penalty,
        adjustment=change,
        scores={e.id: e.score for e in result.exercises},
        marks={e.id: _mark(e, course.exercises[e.id].ranked_by) for e in result.exercises},
        last_edit=_last_edit(result),
    )


def _doubts(result: Result) -> Iterator[str]:
    if not result.total:
        started = any(exercise.status != "todo" for exercise in result.exercises)
        yield "Nothing earns a point." if started else "No exercise was started."
    yield from dict.fromkeys(e.summary for e in result.required if e.absence == "no-file")


def _mark(exercise: ExerciseResult, ranked_by: str) -> Mark:
    rank = exercise.measures.get(ranked_by) if exercise.score else None
    if exercise.status != "failed" or exercise.mistake:
        return Mark(exercise.status, exercise.mistake, rank)
    edit, glimpse = "", exercise.summary
    if mend := exercise.mend:
        edit = " and ".join(sorted({*mend.kinds}))
        rows = (row for excerpt in proof.excerpts(mend) for row in excerpt.rows if row.marked)
        glimpse = " ... ".join(row.source.strip() for row in rows)
    return Mark(exercise.status, None, rank, edit, glimpse[:_LONGEST_GLIMPSE])


def _last_edit(result: Result) -> LastEdit | None:
    """Exercises that share a function can all be mended by the same edit."""
    unfinished = [exercise for exercise in result.required if exercise.status != "passed"]
    mend = unfinished[0].mend if unfinished else None
    if mend is None or len(mend.spots) > 1:
        return None
    if not all(exercise.mend and exercise.mend.diff == mend.diff for exercise in unfinished):
        return None
    ids = tuple(exercise.id for exercise in unfinished)
    return LastEdit(ids, proof.named(mend.spots), tuple(proof.change(mend)))


def _entry_for(handin: Handin, table: Mapping[str, Entry]) -> Entry | None:
    return next((table[id] for id in (handin.student, *handin.aliases) if id in table), None)


def _lateness(handin: Handin, policy: Policy) -> tuple[float, list[str], list[str]]:
    """The penalty in per cent, what to note, and what a person should confirm."""
    extension = _entry_for(handin, policy.extensions)
    due = extension or policy.due
    if due is None or (handin.submitted is None and not handin.late):
        return 0, [], []
    if handin.submitted is None and extension:
        return 0, [], ["Marked late with no time, and has an extension: no penalty was taken."]
    days = 1 if handin.submitted is None else _days_late(handin.submitted, due, policy.grace)
    percent = min(days * policy.percent_per_day, policy.max_percent)
    cost = f": {points(percent)}% off" if percent else ""
    if handin.submitted is None:
        return percent, [], [f"Marked late with no time, so taken as 1 day late{cost}."]
    return percent, [f"{counted(days, 'day')} late{cost}."] if days else [], []


def _days_late(submitted: datetime, due: datetime, grace: timedelta) -> int:
    """Every day begun counts. A time with no zone is in the due date's, and that in the local."""
    if submitted.tzinfo is None:
        submitted = submitted.replace(tzinfo=due.tzinfo)
    elif due.tzinfo is None:
        due = due.astimezone()
    return math.ceil((submitted - due) / timedelta(days=1)) if submitted > due + grace else 0
