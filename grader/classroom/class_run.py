"""Grade a download into a results folder, doing only what has not been done."""

import importlib.util
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.classroom import exports, sandboxes
from grader.classroom.grades import Account, KeptFile, StudentGrade, account_of, make_grade
from grader.classroom.job import JobResult, JobSettings
from grader.classroom.outputs import digest, student_names
from grader.classroom.roster import CombinedWork, Person, Roster, WorkSource, open_sources
from grader.classroom.sandboxes import Building, SandboxKind
from grader.classroom.sheets import may_take, read_sheets
from grader.classroom.similar.authors import EarlierClass, authors_of, open_earlier
from grader.classroom.store import Store, open_store
from grader.classroom.summary import Summary, summarise
from grader.classroom.workers import LocalPool, Pool, outcomes
from grader.cores import cores
from grader.errors import UserError, require_extra
from grader.intake.files import Files, some
from grader.lms.handins import Handin
from grader.lms.returns import ReturnZip
from grader.lms.sheet import GradeSheet
from grader.model.answers import counted
from grader.spec.course import Course
from grader.spec.settings import Policy

Progress = Callable[[int, int], None]  # told how many students have a row, and of how many

_UNTIMED = "Work from a plain folder has no time, so it added no lateness. `days_late` sets it."


class Ticket(NamedTuple):
    person: Person
    work: CombinedWork
    fingerprint: str


class Gradebook:
    """Gives each student a grade, a page and a work folder as soon as their result is known."""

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
        self._team_accounts: defaultdict[object, set[Account]] = defaultdict(set)
        for member in (person.handin for person in people if person.handin.team):
            self._team_accounts[member.address].add(account_of(member, policy))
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
                yield ticket, work.files
            elif mark in self._waiting:
                self._waiting[mark].append(ticket)
            elif mark in self._holder and (shared := self._store.load(self._holder[mark], mark)):
                self._keep(ticket, shared)
            else:
                self._waiting[mark] = []
                yield ticket, work.files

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
        outcome = replace(outcome, result=result, notes=tuple(files.notes))
        account = account_of(person.handin, self._policy)
        by_hand = account.adjustment
        settled = by_hand.days_late is not None or by_hand.grade is not None
        untimed = person.untimed and self._policy.percent_per_day and not settled
        name = self._names[student]
        kept = exports.write_work(self._store, name, files)
        row = make_grade(person.handin, f"{name}.html", outcome, self._course, self._policy)
        row = replace(
            row,
            notes=(*work.notes, *row.notes),
            concerns=(*work.doubts, *row.concerns, *([_UNTIMED] if untimed else [])),
            replaced=tuple(work.notes),
            work=name if kept else "",
            files=tuple(
                KeptFile(
                    path, f"work/{name}/{kept[path]}", digest(data), files.uploads.get(path, 0)
                )
                for path, data in files.items()
            ),
            fingerprint=fingerprint if result else "",
        )
        exports.write_feedback(self._store, row, result, files)
        if person.handin.team:
            self._write_team_page(person, outcome, files)
        self.replacements += (f"{row.label}: {note}" for note in work.notes)
        self.rows[student] = row
        self._progress(len(self.rows), len(self._people))

    def _write_team_page(self, person: Person, outcome: JobResult, files: Files) -> None:
        """The LMS shows one page to the whole team, so it holds only what all members share."""
        one = person.handin
        if one.address in self._team_pages and person.corrections:
            return
        alike = len(self._team_accounts[one.address]) == 1
        team = replace(one, student=one.student if alike else one.team)
        row = make_grade(team, "", outcome, self._course, self._policy)
        caveat = () if alike else ("A member's own extension or adjustment is not here.",)
        row = replace(row, student=one.team, name=one.team, notes=(*row.notes, *caveat))
        name = f"private/teams/{digest(ascii(one.address).encode())[:16]}.html"
        page = exports.feedback_page(row, outcome.result, files)
        self._team_pages[one.address] = self._store.publish(name, page)


_MOST_REPLACEMENTS = 20


@dataclass(frozen=True)
class Request:
    source: Path | Sequence[Path]  # a later one replaces an earlier one's work
    out: Path
    jobs: int | None = None
    seed: int | None = None
    config: Path | None = None  # where the course and the policy came from
    sheet: Path | Sequence[Path] | None = None
    column: str | None = None
    scheduler: str | None = None
    no_sandbox: bool = False
    notes: tuple[str, ...] = ()  # for the top of the report
    compare: Sequence[Path] = ()  # earlier classes, to look for copying from
    sandbox: SandboxKind | None = None  # by default, the best that the machine has


@dataclass(frozen=True)
class Finished:
    summary: Summary
    newly_graded: int
    reused: int
    uploads: Sequence[exports.SheetUpload]
    returns: Sequence[ReturnZip]
    sandbox: SandboxKind | None  # None where each of a cluster's workers chose its own

    @property
    def upload(self) -> exports.SheetUpload | None:
        return self.uploads[0] if self.uploads else None


def unwatched(*told: object) -> None:
    """Ignore a report of progress."""


def grade_class(
    course: Course,
    policy: Policy,
    request: Request,
    progress: Progress = unwatched,
    building: Building = unwatched,
) -> Finished:
    """Whatever can be refused is refused before the first submission is run."""
    course.require_reference("Grading a class")
    sheets = read_sheets(_paths(request.sheet), request.column)
    _refuse_overlap(request)
    sandbox = _sandbox_for(request)
    with ExitStack() as stack:
        sources = [*open_sources(_paths(request.source), sheets, course.files, policy.due, stack)]
        earlier = open_earlier(request.compare, request.out, course, stack)
        roster = Roster(sources)
        roster.add_graded_by_hand(policy, sheets)
        policy, unused = roster.resolve(policy)
        people = sorted(roster.people, key=lambda person: person.handin.student)
        pool = stack.enter_context(closing(_pool(request, course)))
        store = stack.enter_context(open_store(request.out, course))
        settings = JobSettings.of(course, store.key_text(request.seed), sandbox)
        if not request.scheduler:
            sandboxes.prepare(sandbox, building)
        run = Gradebook(store, course, policy, people, progress)
        for ticket, outcome in outcomes(pool, run.jobs(sandbox), settings):
            run.finish(ticket, outcome)
        rows = [run.rows[person.handin.student] for person in people]
        store.save_run(rows)
        exports.write_grades(store, rows, course)
        uploads = [
            exports.write_upload(store, sheet, _rows_for(sheet, people, rows), course)
            for sheet in sheets
        ]
        pages = [(person.handin, run.page_to_return(person.handin)) for person in people]
        returns = [*exports.write_returns(store, pages)]
        notes = [
            *request.notes,
            *unused,
            *_notes_on_sources(sources, bool(sheets), run),
            *_notes_on_times(people, policy),
            *_notes_on_results(request, store, uploads, run),
        ]
        summary = _with_similarities(summarise(rows, course, notes), store, course, people, earlier)
        exports.write_report(store, summary)
        store.remember(
            sandboxed=all(row.confined for row in rows),
            config=request.config and request.config.name,
        )
        store.outputs.remove_stale(spared="upload-")
        return Finished(summary, run.newly_graded, run.reused, uploads, returns, sandbox)


def _paths(given: Path | Sequence[Path] | None) -> list[Path]:
    return [given] if isinstance(given, Path) else [*dict.fromkeys(given or ())]


def _refuse_overlap(request: Request) -> None:
    out = request.out.resolve()
    for source in _paths(request.source):
        if source.resolve() == out:
            raise UserError("--out must be another folder than the one with the submissions.")
        if source.resolve().is_relative_to(out / "work"):
            raise UserError(f"This run would rewrite {source}. Copy it out of {request.out} first.")


def _rows_for(
    sheet: GradeSheet, people: Sequence[Person], rows: Sequence[StudentGrade]
) -> list[StudentGrade]:
    """Return the grades that may go into this sheet, under the ids that the LMS gave."""
    return [
        replace(row, student=person.given_id)
        for person, row in zip(people, rows, strict=True)
        if may_take(sheet, person.handin, person.source.sheets)
    ]


def _sandbox_for(request: Request) -> SandboxKind | None:
    """None leaves the choice to each of a cluster's workers."""
    if not request.scheduler:
        return sandboxes.choose(request.sandbox, request.no_sandbox)
    if request.no_sandbox:
        raise UserError("--no-sandbox cannot go with --scheduler: every worker must confine.")
    return request.sandbox


def _pool(request: Request, course: Course) -> Pool:
    if request.scheduler is None:
        return LocalPool(request.jobs or cores())
    require_extra("dask", "distributed", "--scheduler")
    from grader.classroom.cluster import ClusterPool

    return ClusterPool(request.scheduler, request.jobs, course, request.sandbox)


def _notes_on_sources(
    sources: Sequence[WorkSource], has_sheets: bool, run: Gradebook
) -> Iterator[str]:
    for source in sources:
        where = f"{source.label}: " if len(sources) > 1 else ""
        yield from (where + note for note in dict.fromkeys(source.download.notes))
        if source.download.ignored:
            yield f"{where}Files that belong to no student: {some(source.download.ignored)}."
        if has_sheets and not source.sheets:
            yield f"No sheet lists the students of {source.label}. Add theirs with --sheet."
    yield from sorted(run.replacements)[:_MOST_REPLACEMENTS]
    if (more := len(run.replacements) - _MOST_REPLACEMENTS) > 0:
        yield f"{more} more replacements are in the students' notes."


def _notes_on_times(people: Sequence[Person], policy: Policy) -> Iterator[str]:
    if policy.due is None:
        return
    # Beside an LMS, a plain folder's lack of times is told in each of its rows.
    people = [person for person in people if not person.source.is_plain] or people
    times = [p.handin.submitted for p in people if p.handin.submitted and p.handin.late_by is None]
    timed = {p.source for p in people if p.handin.submitted or p.handin.late_by is not None}
    if untimed := sorted({p.source.label for p in people if p.source not in timed}):
        yield f"No submission times in {some(untimed)}: only work that is marked late is late."
    if not policy.due.tzinfo and any(time.tzinfo for time in times):
        yield f"`due` has no time zone, so it is taken as {policy.due.astimezone().isoformat()}."
    if policy.due.tzinfo and not all(time.tzinfo for time in times):
        yield f"Submission times with no zone are taken to be in that of `due` ({policy.due:%z})."


def _notes_on_results(
    request: Request, store: Store, uploads: Sequence[exports.SheetUpload], run: Gradebook
) -> Iterator[str]:
    yield from store.notes
    if not all(row.confined for row in run.rows.values()):
        yield "Graded with --no-sandbox: student code was not confined."
    if not request.config and (earlier := store.manifest.get("config")):
        yield f"The last run had --config {earlier}. This one has none, so the defaults apply."
    for old in sorted({*store.folder.glob("upload-*")} - {upload.path for upload in uploads}):
        yield f"{old.name} is from an earlier run. Pass its --sheet again before you upload it."
    if store.damaged:
        yield f"Graded again, since the stored result was damaged: {some(sorted(store.damaged))}."
    if aside := store.outputs.set_aside:
        yield f"Files that you changed or added were in the way, and are kept as {some(aside)}."
    if absent := store.count_others(run.rows):
        who = counted(absent, "student")
        yield f"Not in grades.csv: {who} graded earlier, but in none of these sources."


def _with_similarities(
    summary: Summary,
    store: Store,
    course: Course,
    people: Sequence[Person],
    earlier: Sequence[EarlierClass],
) -> Summary:
    """Compares the work and adds what was found, if the extra `similar` is installed."""
    if importlib.util.find_spec("copydetect") is None:
        return summary
    from grader.classroom.similar.search import search

    def as_graded(person: Person) -> Files:
        return person.work(course.files).files

    handins = [replace(person.handin, read=partial(as_graded, person)) for person in people]
    found = search(store, course, authors_of(handins, earlier))
    return replace(summary, alike=found, notes=[*summary.notes, *found.headline])
