"""Turn each student's result into a grade, a page and a work folder, as soon as it is known."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.classroom import exports
from grader.classroom.account import Account, account_of
from grader.classroom.grades import StudentGrade, make_grade
from grader.classroom.job import JobResult
from grader.classroom.marks import MarkRow, settle
from grader.classroom.outputs import digest, student_names
from grader.classroom.roster import CombinedWork, Person
from grader.classroom.sandboxes import SandboxKind
from grader.classroom.store import Store
from grader.intake.files import Files, some
from grader.lms.handins import Handin
from grader.model import limits
from grader.spec.course import Course
from grader.spec.settings import Policy

Progress = Callable[[int, int], None]  # told how many students have a row, and of how many

_UNTIMED = (
    "Work from a plain folder has no hand-in time, so it added no lateness. If it was late, set "
    "`days_late` in [adjustments]."
)
_UNLIKE = (
    "The members of this team do not all have the same extension, adjustment, marks or files, so "
    "this page has no total. Each member's own is in the gradebook."
)


def _notes_on_unkept(files: Files) -> Iterator[str]:
    if files.unkept:
        yield (
            f"{some(files.unkept, 3)} could not be kept for marking: damaged, or past the limit of "
            f"{limits.ATTACHMENTS} other files and {limits.ATTACHMENT_BYTES >> 20} MB"
        )


class Ticket(NamedTuple):
    person: Person
    work: CombinedWork
    fingerprint: str


class Gradebook:
    def __init__(
        self,
        store: Store,
        course: Course,
        policy: Policy,
        people: Sequence[Person],
        marks: Mapping[str, Sequence[MarkRow]],
        progress: Progress,
    ) -> None:
        self._store, self._course, self._policy = store, course, policy
        self._people, self._progress = people, progress
        self._names = student_names(person.handin.student for person in people)
        # A team's work is run once. By fingerprint: who waits for it, and who has its result.
        self._waiting: dict[str, list[Ticket]] = {}
        self._holder: dict[str, str] = {}
        self._team_pages: dict[object, Path] = {}
        self._team_terms: defaultdict[object, set[str]] = defaultdict(set)
        for member in (person for person in people if person.handin.team):
            given = sorted(row[1:4] for row in marks.get(member.handin.student, ()))
            corrections = [correction.student for _, correction in member.corrections]
            terms = account_of(member.handin, policy), given, corrections
            self._team_terms[member.handin.address].add(repr(terms))
        self._marks, self._earlier_marks = marks, store.last_marks() if marks else {}
        self.rows: dict[str, StudentGrade] = {}
        self.replacements: list[str] = []
        self.newly_graded = self.reused = 0

    def jobs(self, sandbox: SandboxKind | None) -> Iterator[tuple[Ticket, Files]]:
        self._progress(0, len(self._people))
        for person in self._people:
            work = person.work(self._course.files)
            if work.problem:
                self._add(Ticket(person, work, ""), JobResult(problem=work.problem))
                continue
            mark = self._store.fingerprint(work.files, sandbox)
            ticket = Ticket(person, work, mark)
            stored = self._store.load(person.handin.student, mark)
            if stored and (stored.confined or sandbox == "none"):
                self.reused += 1
                self._add(ticket, stored)
            elif not person.handin.team:
                yield ticket, work.files.code_only()
            elif mark in self._waiting:
                self._waiting[mark].append(ticket)
            elif mark in self._holder and (shared := self._store.load(self._holder[mark], mark)):
                self._keep(ticket, shared)
            else:
                self._waiting[mark] = []
                yield ticket, work.files.code_only()

    def finish(self, ticket: Ticket, outcome: JobResult) -> None:
        self._keep(ticket, outcome)
        if ticket.person.handin.team:
            self._holder[ticket.fingerprint] = ticket.person.handin.student
            for mate in self._waiting.pop(ticket.fingerprint):
                self._keep(mate, outcome)

    def page_to_return(self, handin: Handin) -> Path:
        own = self._store.outputs.folder / "feedback" / self.rows[handin.student].page
        return self._team_pages.get(handin.address, own) if handin.team else own

    def _keep(self, ticket: Ticket, outcome: JobResult) -> None:
        if outcome.final:
            self._store.save(ticket.person.handin.student, ticket.fingerprint, outcome)
        self.newly_graded += 1
        self._add(ticket, outcome)

    def _add(self, ticket: Ticket, outcome: JobResult) -> None:
        person, work, fingerprint = ticket
        student, files = person.handin.student, work.files
        result = outcome.result and self._course.weigh(outcome.result)
        outcome = replace(outcome, result=result, notes=(*files.notes, *_notes_on_unkept(files)))
        account, doubts = self._account(person, files)
        by_hand = account.adjustment
        settled = by_hand.days_late is not None or by_hand.grade is not None
        untimed = person.untimed and self._policy.percent_per_day and not settled
        name = self._names[student]
        kept = exports.write_work(self._store, name, files)
        row = make_grade(person.handin, f"{name}.html", outcome, self._course, account)
        row = replace(
            row,
            notes=(*work.notes, *row.notes),
            concerns=(*work.doubts, *row.concerns, *doubts, *([_UNTIMED] if untimed else [])),
            replaced=tuple(work.notes),
            work=name if files else "",
            files=kept,
            fingerprint=fingerprint if result else "",
        )
        page = exports.feedback_page(row, result, files, self._course)
        self._store.publish(f"feedback/{row.page}", page)
        if person.handin.team:
            self._write_team_page(person, outcome, files)
        self.replacements += (f"{row.label}: {note}" for note in work.notes)
        self.rows[student] = row
        self._progress(len(self.rows), len(self._people))

    def _account(self, person: Person, files: Files) -> tuple[Account, list[str]]:
        """Return the student's account, and the doubts about their marks."""
        handin, course = person.handin, self._course
        earlier = self._earlier_marks.get(handin.student, {})
        marks, doubts = settle(self._marks.get(handin.student, ()), files, course, earlier)
        scales = {
            sheet.system.name: float(sheet.maximum)
            for sheet in person.source.sheets
            if sheet.name in handin.listed_in
            and sheet.maximum
            and float(sheet.maximum) != course.maximum_with_marks
        }
        return replace(account_of(handin, self._policy), marks=marks, scales=scales), doubts

    def _write_team_page(self, person: Person, outcome: JobResult, files: Files) -> None:
        """The LMS shows one page to the whole team, so it has a total only if all share it."""
        one = person.handin
        if one.address in self._team_pages and person.corrections:
            return
        account = self._account(person, files)[0]
        alike = len(self._team_terms[one.address]) == 1
        if not alike:
            shared = [row for row in self._marks.get(one.student, ()) if row.by == "team"]
            account = Account(marks=settle(shared, files, self._course, {})[0])
        row = make_grade(one, "", outcome, self._course, account)
        row = replace(row, student=one.team, name=one.team)
        if not alike:
            told = tuple(line for line in row.lines if line.comment or line.kind == "credit")
            row = replace(row, notes=(*row.notes, _UNLIKE), total=None, lines=told)
        name = f"private/teams/{digest(ascii(one.address).encode())[:16]}.html"
        page = exports.feedback_page(row, outcome.result, files, self._course)
        self._team_pages[one.address] = self._store.publish(name, page)
