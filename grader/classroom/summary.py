"""The class at a glance: what the report and the terminal both say."""

import statistics
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.classroom.rows import Row
from grader.classroom.similar.findings import Findings
from grader.feedback.pages import points
from grader.model.answers import counted
from grader.spec.course import Course

_BANDS = 10


class CommonMistake(NamedTuple):
    exercise: str
    name: str  # empty for the failures with no known cause
    explanation: str
    rows: list[Row]


class Ranking(NamedTuple):
    exercise: str
    measure: str
    places: list[tuple[int, int, Row]]


@dataclass(frozen=True)
class Summary:
    rows: Sequence[Row]
    overview: str
    notes: Sequence[str]
    distribution: list[tuple[str, int]]
    statuses: dict[str, Counter[str]]
    mistakes: list[CommonMistake]
    unexplained: list[CommonMistake]
    one_edit_away: list[Row]
    rankings: list[Ranking]
    to_look_at: list[Row]
    alike: Findings | None = None  # None if nothing was compared


def summarise(rows: Sequence[Row], course: Course, notes: Sequence[str]) -> Summary:
    graded = [row for row in rows if row.total is not None]
    totals = [row.total or 0 for row in graded]
    unreadable = len(rows) - len(graded)
    overview = f"{counted(len(rows), 'student')}: {len(graded)} graded, {unreadable} unreadable."
    if totals:
        mean, median = points(round(statistics.fmean(totals), 1)), points(statistics.median(totals))
        overview += f" Mean {mean}, median {median}, out of {points(course.maximum)}."
    causes = _causes(graded, course)
    return Summary(
        rows,
        overview,
        notes,
        _distribution(totals, course.maximum),
        {id: Counter(row.marks[id].status for row in graded) for id in course.points},
        [cause for cause in causes if cause.name],
        [cause for cause in causes if not cause.name],
        [row for row in graded if row.last_edit],
        list(_rankings(graded, course)),
        sorted((row for row in rows if row.concerns), key=lambda row: row.total is not None),
    )


def _distribution(totals: Sequence[float], maximum: float) -> list[tuple[str, int]]:
    counts = Counter(min(int(total * _BANDS / maximum), _BANDS) for total in totals)
    edges = [points(maximum * band / _BANDS) for band in range(_BANDS + 1)]
    labels = [f"{edges[band]} to under {edges[band + 1]}" for band in range(_BANDS)]
    return [(label, counts[band]) for band, label in enumerate([*labels, "full marks"])][::-1]


def _causes(rows: Sequence[Row], course: Course) -> list[CommonMistake]:
    """Grouped by the mistake's name, or else by the kind of edit that mends them."""
    made: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        for id, mark in row.marks.items():
            if mark.mistake or mark.status == "failed":
                name = mark.mistake or (f"mended by an edit ({mark.edit})" if mark.edit else "")
                made.setdefault((id, name), []).append(row)
    explanations = {
        (id, m.name): m.explanation for id, e in course.exercises.items() for m in e.all_mistakes
    }
    found = [CommonMistake(*key, explanations.get(key, ""), who) for key, who in made.items()]
    return sorted(found, key=lambda m: (-len(m.rows), course.exercises[m.exercise].number, m.name))


def _rankings(rows: Sequence[Row], course: Course) -> Iterator[Ranking]:
    for id in course.points:
        entries = [(rank, row) for row in rows if (rank := row.marks[id].rank) is not None]
        entries.sort(key=lambda entry: entry[0])
        values = [value for value, _ in entries]
        places = [(bisect_left(values, value) + 1, value, row) for value, row in entries]
        if places:
            yield Ranking(id, course.exercises[id].ranked_by, places)
