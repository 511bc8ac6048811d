"""Gives each student a row, a page and a work folder as soon as their outcome is known."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grader.classroom import exports
from grader.classroom.job import Outcome
from grader.classroom.names import student_names
from grader.classroom.outputs import digest
from grader.classroom.people import Person, Work
from grader.classroom.policy import Policy
from grader.classroom.record import Entry, Kept
from grader.classroom.rows import Row, make_row
from grader.classroom.sandboxes import Kind
from grader.classroom.standing import Standing, standing_of
from grader.classroom.store import Store
from grader.intake.files import Files
from grader.lms import Handin
from grader.spec.course import Course

Progress = Callable[[int, int], None]  # told how many students have a row, and of how many

_UNTIMED = "Work from a plain folder has no time, so it added no lateness. `days_late` sets it."


class Ticket(NamedTuple):
    person: Person
    work: Work
    fingerprint: str


class Marking:
    def __init__(
        self,
        store: Store,
        course: Course,
        policy: Policy,
        people: Sequence[Person],
        progress: Progress,
    ) -> None:
        self._store, self._course, self._policy = store, course, policy
        self._people, self._progress = people, progress
        self._names = student_names(person.handin.student for person in people)
        # A team's work is run once. By fingerprint: who waits for it, and who has its result.
        self._waiting: dict[str, list[Ticket]] = {}
        self._holder: dict[str, str] = {}
        self._team_pages: dict[object, Path] = {}
        self._team_standings: defaultdict[object, set[Standing]] = defaultdict(set)
        for member in (person.handin for person in people if person.handin.team):
            self._team_standings[member.address].add(standing_of(member, policy))
        self.rows: dict[str, Row] = {}
        self.entries: list[Entry] = []
        self.replacements: list[str] = []
        self.newly_graded = self.reused = 0

    def jobs(self, sandbox: Kind | None) -> Iterator[tuple[Ticket, Files]]:
        self._progress(0, len(self._people))
        for person in self._people:
            work = person.work(self._course.files)
            if work.problem:
                self._add(Ticket(person, work, ""), Outcome(problem=work.problem))
                continue
            mark = self._store.fingerprint(work.files, sandbox)
            ticket = Ticket(person, work, mark)
            stored = self._store.load(person.handin.student, mark)
            if stored and (stored.confined or sandbox == "none"):
                self.reused += 1
                self._add(ticket, stored)
            elif not person.handin.team:
                yield ticket, work.files
            elif mark in self._waiting:
                self._waiting[mark].append(ticket)
            elif mark in self._holder and (shared := self._store.load(self._holder[mark], mark)):
                self._keep(ticket, shared)
            else:
                self._waiting[mark] = []
                yield ticket, work.files

    def finish(self, ticket: Ticket, outcome: Outcome) -> None:
        self._keep(ticket, outcome)
        if ticket.person.handin.team:
            self._holder[ticket.fingerprint] = ticket.person.handin.student
            for mate in self._waiting.pop(ticket.fingerprint):
                self._keep(mate, outcome)

    def page_to_return(self, handin: Handin) -> Path:
        own = self._store.outputs.folder / "feedback" / self.rows[handin.student].page
        return self._team_pages.get(handin.address, own) if handin.team else own

    def _keep(self, ticket: Ticket, outcome: Outcome) -> None:
        if outcome.final:
            self._store.save(ticket.person.handin.student, ticket.fingerprint, outcome)
        self.newly_graded += 1
        self._add(ticket, outcome)

    def _add(self, ticket: Ticket, outcome: Outcome) -> None:
        person, work, fingerprint = ticket
        student, files = person.handin.student, work.files
        result = outcome.result and self._course.weigh(outcome.result)
        outcome = replace(outcome, result=result, notes=tuple(files.notes))
        standing = standing_of(person.handin, self._policy)
        by_hand = standing.adjustment
        settled = by_hand.days_late is not None or by_hand.grade is not None
        untimed = person.untimed and self._policy.percent_per_day and not settled
        name = self._names[student]
        kept = exports.write_work(self._store, name, files)
        row = make_row(person.handin, f"{name}.html", outcome, self._course, self._policy)
        row = replace(
            row,
            notes=(*work.notes, *row.notes),
            concerns=(*work.doubts, *row.concerns, *([_UNTIMED] if untimed else [])),
            replaced=tuple(work.notes),
            work=name if kept else "",
            files=tuple(kept.values()),
        )
        exports.write_feedback(self._store, row, result, files)
        if person.handin.team:
            self._write_team_page(person, outcome, files)
        saved = tuple(
            Kept(path, f"work/{name}/{kept[path]}", digest(data), files.uploads.get(path, 0))
            for path, data in files.items()
        )
        notes = tuple(dict.fromkeys((*row.notes, *row.concerns)))
        mark = fingerprint if result else ""
        self.entries.append(
            Entry(student, row.name, row.aliases, row.total, notes, standing, mark, saved, row.team)
        )
        self.replacements += (f"{row.label}: {note}" for note in work.notes)
        self.rows[student] = row
        self._progress(len(self.rows), len(self._people))

    def _write_team_page(self, person: Person, outcome: Outcome, files: Files) -> None:
        """The LMS shows one page to the whole team, so it holds only what all members share."""
        one = person.handin
        if one.address in self._team_pages and person.corrections:
            return
        alike = len(self._team_standings[one.address]) == 1
        team = replace(one, student=one.student if alike else one.team)
        row = make_row(team, "", outcome, self._course, self._policy)
        caveat = () if alike else ("A member's own extension or adjustment is not here.",)
        row = replace(row, student=one.team, name=one.team, notes=(*row.notes, *caveat))
        name = f"private/teams/{digest(ascii(one.address).encode())[:16]}.html"
        page = exports.feedback_page(row, outcome.result, files)
        self._team_pages[one.address] = self._store.publish(name, page)
