"""The account of a total: one list of lines, which every page, sheet and command shows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from grader.classroom.marks import ManualMark
from grader.feedback.pages import points
from grader.lms.handins import Handin
from grader.lms.sheet import WITH_SHEETS, scale
from grader.model.answers import counted
from grader.model.result import ExerciseResult, Result
from grader.spec.course import Course
from grader.spec.settings import Adjustment, Policy

Kind = Literal[
    "earned", "credit", "mark", "extension", "lateness", "adjustment", "total", "scaling"
]
_CAPPED = {each.name for each in WITH_SHEETS if each.sheet and each.sheet.only_within_maximum}


class AccountLine(NamedTuple):
    """The points of the lines above the total add up to it."""

    kind: Kind
    text: str
    points: float | None = None  # None for a line that only informs
    comment: str = ""

    @property
    def amount(self) -> str:
        is_change = self.kind not in ("earned", "total", "scaling")
        sign = "+" if is_change and self.points is not None and self.points >= 0 else ""
        return sign + points(self.points)


def in_words(lines: Sequence[AccountLine]) -> str:
    """Return the account as one paragraph, for a cell of a sheet."""
    return " ".join(f"{line.text}{': ' if line.amount else ''}{line.amount}." for line in lines)


@dataclass(frozen=True)
class Account:
    """All that turns a student's result into their total. It also fits a corrected result."""

    percent_off: float = 0
    adjustment: Adjustment = Adjustment()  # noqa: RUF009 (it is frozen)
    notes: tuple[str, ...] = ()  # for the `note` column
    doubts: tuple[str, ...] = ()
    lateness: str = ""  # such as "2 days late"
    extension: str = ""
    marks: Mapping[str, ManualMark] = field(default_factory=dict)  # by item
    scales: Mapping[str, float] = field(default_factory=dict)  # each grade sheet's maximum

    def score(self, exercise: ExerciseResult, course: Course) -> float:
        """Return an exercise's points, with credit, unless a mark replaces them."""
        by_hand = self.points_for(exercise.id)
        return _with_credit(exercise, course) if by_hand is None else by_hand

    def unmarked(self, course: Course) -> list[str]:
        if self.adjustment.grade is not None:
            return []
        return [item for item in course.settings.marked if self.points_for(item) is None]

    def lines(self, result: Result | None, course: Course) -> list[AccountLine]:
        """Return no lines if there is neither a result nor a grade that was set by hand."""
        if result is None and self.adjustment.grade is None:
            return []
        lines = [*self._for_the_work(result, course)] if result else []
        if self.extension:
            lines.append(AccountLine("extension", self.extension))
        if self.lateness or self.percent_off:
            so_far, percent = _sum(lines), self.percent_off
            cost = f", so {points(percent)}% of {points(so_far)} is taken off" if percent else ""
            off = -round(so_far * percent / 100, 2)
            lines.append(AccountLine("lateness", (self.lateness or "Late") + cost, off))
        lines += self._by_hand(_sum(lines))
        total, maximum = _sum(lines), course.maximum_with_marks
        lines.append(AccountLine("total", f"Total, of {points(maximum)}", total))
        for system, its_maximum in self.scales.items():
            scaled = float(scale(total, maximum, Decimal(str(its_maximum))))
            text = f"Scaled to the {points(its_maximum)} points in {system}"
            if scaled > its_maximum and system in _CAPPED:
                scaled, text = its_maximum, f"{text}, which takes no more than that"
            lines.append(AccountLine("scaling", text, scaled))
        return lines

    def points_for(self, item: str) -> float | None:
        return self.marks[item].points if item in self.marks else None

    def _for_the_work(self, result: Result, course: Course) -> Iterator[AccountLine]:
        yield AccountLine("earned", "Earned in the checks", result.score)
        if result.add_bonus and result.bonus:
            yield AccountLine("earned", "Bonus", result.bonus)
        for exercise in result.exercises:
            counts = result.add_bonus or not exercise.bonus
            change = round(self.score(exercise, course) - exercise.score, 2) if counts else None
            mark, share = self.marks.get(exercise.id), course.settings.credit.share(exercise)
            has = f"{points(self.score(exercise, course))} of {points(exercise.max_score)}"
            if share and self.points_for(exercise.id) is None:
                text = f"Credit for {exercise.id} ({share.reason}), which now has {has}"
                yield AccountLine("credit", text, change)
            if mark and mark.points is not None:
                text = f"{exercise.id} was marked by hand, and now has {has}"
                yield AccountLine("mark", text, change, mark.comment)
            elif mark and mark.comment:
                yield AccountLine("mark", f"Comment on {exercise.id}", None, mark.comment)
        for item, most in course.settings.marked.items():
            mark = self.marks.get(item, ManualMark(None))
            state = "marked by hand" if mark.points is not None else "not marked yet"
            yield AccountLine("mark", f"{item} (of {points(most)}), {state}", *mark[:2])

    def _by_hand(self, so_far: float) -> Iterator[AccountLine]:
        whole = self.adjustment
        if whole.grade is not None:
            text = f"The grade was set to {points(whole.grade)}"
            yield AccountLine("adjustment", text, round(whole.grade - so_far, 2), whole.reason)
            return
        for part in whole.parts or [whole]:
            if part.points:
                yield AccountLine("adjustment", "Adjusted", part.points, part.reason)
            elif part.days_late is not None:
                text = f"The days late were set to {part.days_late}"
                yield AccountLine("adjustment", text, None, part.reason)
        if (below := round(so_far + whole.points, 2)) < 0:
            yield AccountLine("adjustment", "Raised, since no total is below 0", -below)


def _with_credit(exercise: ExerciseResult, course: Course) -> float:
    share = course.settings.credit.share(exercise)
    return round(exercise.max_score * share.percent / 100, 2) if share else exercise.score


def _sum(lines: Sequence[AccountLine]) -> float:
    return round(sum(line.points or 0 for line in lines), 2)


def sum_of(lines: Sequence[AccountLine], kind: Kind) -> float:
    return _sum([line for line in lines if line.kind == kind])


def account_of(handin: Handin, policy: Policy) -> Account:
    """Return a student's lateness and adjustments. The policy must use the roster's main ids."""
    by_hand = policy.adjustments.get(handin.student, Adjustment())
    reason = f": {by_hand.reason}" if by_hand.reason else ""
    if by_hand.grade is not None:
        return Account(0, by_hand, (f"The grade was set to {points(by_hand.grade)}{reason}",))
    days, doubts = by_hand.days_late, list[str]()
    if days is None:
        days, doubts = _days_late(handin, policy)
    percent = min(days * policy.percent_per_day, policy.max_percent)
    lateness = f"{counted(days, 'day')} late" if days else ""
    cost = f": {points(percent)}% off" if percent else ""
    notes = [f"{lateness}{cost}."] if days else []
    if by_hand.days_late is not None:
        notes.append(f"The days late were set to {days}{'' if by_hand.points else reason}")
    if by_hand.points:
        notes.append(f"Adjusted by {by_hand.points:+g}{reason}")
    elif by_hand.days_late is None and by_hand.reason:
        notes.append(by_hand.reason)
    until = policy.extensions.get(handin.student) or handin.own_due
    extension = f"Extension until {until:%Y-%m-%d %H:%M %Z}".strip() if until else ""
    return Account(percent, by_hand, tuple(notes), tuple(doubts), lateness, extension)


def _days_late(handin: Handin, policy: Policy) -> tuple[int, list[str]]:
    """Return the days late, and a note for the instructor if the number is a guess."""
    if policy.due is None:
        return 0, []
    extension = policy.extensions.get(handin.student)
    in_lms = handin.own_due or policy.due
    due = extension or in_lms
    if handin.late_by is not None:
        days = _days_begun(handin.late_by - _after(due, in_lms), policy.grace)
        doubt = (
            "The work is late in the LMS, and the config gives an extension. If the LMS has that "
            "extension too, it counts twice."
        )
        return days, [doubt] if extension and handin.late_by and not handin.own_due else []
    if handin.submitted:
        days = _days_begun(_after(handin.submitted, due), policy.grace)
        several = days and policy.percent_per_day and handin.notes
        return days, ["Lateness is counted from the last upload that is graded."] if several else []
    if not handin.late:
        return 0, []
    if extension:
        return 0, [
            "The LMS says late but gives no time. The student has an extension, so no penalty "
            "was taken."
        ]
    return 1, [
        "The LMS says late but gives no time, so this counts as 1 day late. To change that, set "
        "`days_late` in [adjustments]."
    ]


def _after(moment: datetime, due: datetime) -> timedelta:
    """A time with no zone is in the due date's zone. A due date with none is in local time."""
    if moment.tzinfo is None:
        return moment.replace(tzinfo=due.tzinfo) - due
    return moment - (due if due.tzinfo else due.astimezone())


def _days_begun(late_by: timedelta, grace: timedelta) -> int:
    return math.ceil(late_by / timedelta(days=1)) if late_by > grace else 0
