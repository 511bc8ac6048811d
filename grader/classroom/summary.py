"""The class at a glance: what the report and the terminal both say."""

import statistics
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.classroom.account import sum_of
from grader.classroom.grades import StudentGrade
from grader.classroom.similar.authors import Similarities
from grader.feedback.pages import points
from grader.feedback.text import status_word
from grader.model.answers import counted
from grader.spec.course import Course
from grader.spec.general_mistakes import with_general

_BANDS = 10
_MOST_NAMED = 4  # exercises in a student's row
_IN_THE_REPORT = {"todo": "unwritten", "partial": "partly earned"}

Groups = dict[str, list[int]]  # the numbers of the rows that each label stands for


class CommonMistake(NamedTuple):
    exercise: str
    name: str  # empty for the failures with no known cause
    explanation: str
    rows: list[StudentGrade]


class Ranking(NamedTuple):
    exercise: str
    measure: str
    places: list[tuple[int, int, StudentGrade]]


@dataclass(frozen=True)
class Summary:
    title: str  # of the assignment; empty if the config gives none
    rows: Sequence[StudentGrade]
    overview: str
    notes: Sequence[str]
    distribution: list[tuple[str, int]]
    statuses: dict[str, Counter[str]]
    mistakes: list[CommonMistake]
    unexplained: list[CommonMistake]
    one_edit_away: list[StudentGrade]
    rankings: list[Ranking]
    to_look_at: list[StudentGrade]
    filters: dict[str, Groups]
    required: Sequence[str]
    alike: Similarities | None = None  # None if nothing was compared

    def unpassed(self, row: StudentGrade) -> str:
        ids = [id for id in self.required if row.exercises and row.exercises[id].status != "passed"]
        return ", ".join(ids) if len(ids) <= _MOST_NAMED else counted(len(ids), "exercise")


def summarise(rows: Sequence[StudentGrade], course: Course, notes: Sequence[str]) -> Summary:
    graded = [row for row in rows if row.total is not None]
    totals = [row.total or 0 for row in graded]
    unreadable = len(rows) - len(graded)
    overview = f"{counted(len(rows), 'student')}: {len(graded)} graded, {unreadable} unreadable."
    if totals:
        mean, median = points(round(statistics.fmean(totals), 1)), points(statistics.median(totals))
        overview += f" Mean {mean}, median {median}, out of {points(course.maximum_with_marks)}."
    run = [row for row in rows if row.exercises]
    causes = _causes(run, course)
    return Summary(
        course.settings.title,
        rows,
        overview,
        notes,
        _distribution(totals, course.maximum_with_marks),
        {id: Counter(_status(row, id, course) for row in run) for id in course.points},
        [cause for cause in causes if cause.name],
        [cause for cause in causes if not cause.name],
        [row for row in graded if row.last_edit],
        list(_rankings(run, course)),
        sorted((row for row in rows if row.concerns), key=lambda row: row.total is not None),
        _filters(rows, course, causes),
        [id for id in course.points if not course.exercises[id].bonus],
    )


def _status(row: StudentGrade, id: str, course: Course) -> str:
    brief, earns_bonus = row.exercises[id], course.exercises[id].bonus and row.scores.get(id, 0) > 0
    word = status_word(brief.status, brief.mistake, earns_bonus)
    return _IN_THE_REPORT.get(word, word)


def _filters(
    rows: Sequence[StudentGrade], course: Course, causes: Sequence[CommonMistake]
) -> dict[str, Groups]:
    numbers = {row.student: number for number, row in enumerate(rows)}

    def numbered(groups: Iterable[tuple[str, Iterable[StudentGrade]]]) -> Groups:
        found = {label: [numbers[row.student] for row in group] for label, group in groups}
        return {label: group for label, group in found.items() if group}

    sections: dict[str, list[StudentGrade]] = {}
    for row in sorted(rows, key=lambda row: row.section):
        sections.setdefault(row.section or "No section", []).append(row)
    return {
        "Section": numbered(sections.items() if len(sections) > 1 else ()),
        "Status": numbered(_by_status(rows)),
        "Exercise": numbered(_by_exercise([row for row in rows if row.exercises], course)),
        "Cause": numbered((f"{c.exercise}: {c.name or 'no known cause'}", c.rows) for c in causes),
    }


def _by_status(rows: Sequence[StudentGrade]) -> Iterator[tuple[str, list[StudentGrade]]]:
    yield "Needs a look", [row for row in rows if row.concerns]
    yield "Graded", [row for row in rows if row.total is not None]
    yield "Unreadable", [row for row in rows if row.total is None]
    yield "Work replaced", [row for row in rows if row.replaced]
    yield "Not fully marked", [row for row in rows if row.unmarked]
    yield "Given credit", [row for row in rows if sum_of(row.lines, "credit")]
    yield "Late penalty", [row for row in rows if row.late_penalty]
    yield "Adjusted", [row for row in rows if row.adjustment]
    yield "Grade set by hand", [row for row in rows if row.set_by_hand]
    yield "One edit from full marks", [row for row in rows if row.last_edit]


def _by_exercise(
    rows: Sequence[StudentGrade], course: Course
) -> Iterator[tuple[str, list[StudentGrade]]]:
    for id in course.points:
        yield f"{id}: not passed", [row for row in rows if row.exercises[id].status != "passed"]
        yield f"{id}: passed", [row for row in rows if row.exercises[id].status == "passed"]


def _distribution(totals: Sequence[float], maximum: float) -> list[tuple[str, int]]:
    counts = Counter(min(int(total * _BANDS / maximum), _BANDS) for total in totals)
    edges = [points(maximum * band / _BANDS) for band in range(_BANDS + 1)]
    labels = [f"{edges[band]} to under {edges[band + 1]}" for band in range(_BANDS)]
    return [(label, counts[band]) for band, label in enumerate([*labels, "full marks"])][::-1]


def _causes(rows: Sequence[StudentGrade], course: Course) -> list[CommonMistake]:
    """Group the failures by the mistake's name, or else by the kind of edit that repairs them."""
    made: dict[tuple[str, str], list[StudentGrade]] = {}
    for row in rows:
        for id, brief in row.exercises.items():
            if brief.mistake or _status(row, id, course) == "failed":
                name = brief.mistake or (
                    f"repaired by an edit ({brief.edit})" if brief.edit else ""
                )
                made.setdefault((id, name), []).append(row)
    explanations = {
        (id, m.name): m.explanation
        for id, e in course.exercises.items()
        for m in with_general(e.mistakes)
    }
    found = [CommonMistake(*key, explanations.get(key, ""), who) for key, who in made.items()]
    return sorted(found, key=lambda m: (-len(m.rows), course.exercises[m.exercise].number, m.name))


def _rankings(rows: Sequence[StudentGrade], course: Course) -> Iterator[Ranking]:
    for id in course.points:
        entries = [(rank, row) for row in rows if (rank := row.exercises[id].rank) is not None]
        entries.sort(key=lambda entry: entry[0])
        values = [value for value, _ in entries]
        places = [(bisect_left(values, value) + 1, value, row) for value, row in entries]
        if places:
            yield Ranking(id, course.exercises[id].ranked_by, places)
