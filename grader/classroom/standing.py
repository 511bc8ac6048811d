"""What the policy makes of one student's points, whatever those turn out to be."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.classroom.policy import Adjustment, Policy
from grader.feedback.pages import points
from grader.lms import Handin
from grader.model.answers import counted


@dataclass(frozen=True)
class Standing:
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


def standing_of(handin: Handin, policy: Policy) -> Standing:
    """The policy's entries are under the students' own ids."""
    by_hand = policy.adjustments.get(handin.student, Adjustment())
    reason = f": {by_hand.reason}" if by_hand.reason else ""
    if by_hand.grade is not None:
        return Standing(0, by_hand, (f"The grade was set to {points(by_hand.grade)}{reason}",))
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
    return Standing(percent, by_hand, tuple(notes), tuple(doubts))


def _days_late(handin: Handin, policy: Policy) -> tuple[int, list[str]]:
    """And what a person should confirm."""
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
    """A time with no zone is in the due date's, and that in the local."""
    if moment.tzinfo is None:
        return moment.replace(tzinfo=due.tzinfo) - due
    return moment - (due if due.tzinfo else due.astimezone())


def _days_begun(late_by: timedelta, grace: timedelta) -> int:
    return math.ceil(late_by / timedelta(days=1)) if late_by > grace else 0
