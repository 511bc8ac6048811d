"""Grade a download into a results folder, doing only what has not been done."""

import importlib.util
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from grader.classroom import exports, sandboxes
from grader.classroom.gradebook import Gradebook, Progress
from grader.classroom.grades import StudentGrade
from grader.classroom.job import JobSettings
from grader.classroom.marking_page import write_marking_page
from grader.classroom.marks import by_student, read_marks
from grader.classroom.roster import Person, Roster, WorkSource, open_sources
from grader.classroom.roster_file import RosterFile
from grader.classroom.sandboxes import Building, SandboxKind
from grader.classroom.sheets import may_take, reaching_strangers, read_sheets, warnings
from grader.classroom.similar.authors import EarlierClass, authors_of, open_earlier
from grader.classroom.store import Store, open_store
from grader.classroom.summary import Summary, summarise
from grader.classroom.workers import LocalPool, Pool, outcomes
from grader.cores import cores
from grader.errors import UserError, require_extra
from grader.intake.files import Files, some
from grader.lms.returns import ReturnZip
from grader.lms.sheet import GradeSheet
from grader.model.answers import counted
from grader.spec.course import Course
from grader.spec.settings import Policy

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
    marks: Sequence[Path] = ()
    roster: Path | None = None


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
    mark_rows = read_marks(_paths(request.marks))
    listed = RosterFile(request.roster, policy.due)
    _refuse_overlap(request)
    sandbox = _sandbox_for(request)
    with ExitStack() as stack:
        sources = [
            *open_sources(_paths(request.source), sheets, listed, course.files, policy.due, stack)
        ]
        earlier = open_earlier(request.compare, request.out, course, stack)
        roster = Roster(sources)
        roster.add_graded_by_hand(policy, sheets)
        policy, unused = roster.resolve(policy)
        marks, unused_marks = by_student(mark_rows, roster.find)
        people = sorted(roster.people, key=lambda person: person.handin.student)
        pool = stack.enter_context(closing(_pool(request, course)))
        store = stack.enter_context(open_store(request.out, course))
        settings = JobSettings.of(course, store.key_text(request.seed), sandbox)
        if not request.scheduler:
            sandboxes.prepare(sandbox, building)
        run = Gradebook(store, course, policy, people, marks, progress)
        for ticket, outcome in outcomes(pool, run.jobs(sandbox), settings):
            run.finish(ticket, outcome)
        rows = [run.rows[person.handin.student] for person in people]
        store.save_run(rows)
        exports.write_grades(store, rows, course)
        write_marking_page(store, course)
        uploads = [
            exports.write_upload(store, sheet, _rows_for(sheet, people, rows), course)
            for sheet in sheets
        ]
        pages = [(person.handin, run.page_to_return(person.handin)) for person in people]
        unsafe = reaching_strangers([person.handin for person in people], sheets)
        pages = [(one.unaddressed() if one.address in unsafe else one, page) for one, page in pages]
        returns = [*exports.write_returns(store, pages)]
        notes = [
            *request.notes,
            *unused,
            *unused_marks,
            *listed.notes([person.handin for person in people]),
            *warnings(sheets, bool(policy.due and policy.percent_per_day), [*unsafe.values()]),
            *_notes_on_marks(request, store, rows),
            *_notes_on_sources(sources, bool(sheets), run),
            *_notes_on_times(people, policy),
            *_notes_on_results(request, store, uploads, run),
        ]
        summary = _with_similarities(summarise(rows, course, notes), store, course, people, earlier)
        exports.write_report(store, summary)
        store.remember(
            sandboxed=all(row.confined for row in rows),
            config=request.config and request.config.name,
            roster=request.roster and request.roster.name,
            marks=[path.name for path in request.marks],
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
        replace(row, student=person.id_for(sheet))
        for person, row in zip(people, rows, strict=True)
        if may_take(sheet, person.handin, person.source.sheets)
    ]


def _sandbox_for(request: Request) -> SandboxKind | None:
    """None leaves the choice to each of a cluster's workers."""
    if not request.scheduler:
        return sandboxes.choose(request.sandbox, request.no_sandbox)
    if request.no_sandbox:
        raise UserError("--no-sandbox cannot go with --scheduler: every worker must use a sandbox.")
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


def _notes_on_marks(request: Request, store: Store, rows: Sequence[StudentGrade]) -> Iterator[str]:
    given = {path.name for path in request.marks}
    if dropped := [name for name in store.manifest.get("marks", ()) if name not in given]:
        yield f"The last run had --marks {some(dropped)}. This one does not use those marks."
    if waiting := [row for row in rows if row.unmarked]:
        who = some((f"{row.label} lacks {' and '.join(row.unmarked)}" for row in waiting), 20, "; ")
        yield (
            f"Not fully marked, and so left out of any upload ({len(waiting)}): {who}. Mark them "
            "in mark.html, and pass its file with --marks."
        )


def _notes_on_results(
    request: Request, store: Store, uploads: Sequence[exports.SheetUpload], run: Gradebook
) -> Iterator[str]:
    yield from store.notes
    if not all(row.confined for row in run.rows.values()):
        yield "Graded with --no-sandbox: student code was not confined."
    if not request.config and (earlier := store.manifest.get("config")):
        yield f"The last run had --config {earlier}. This one has none, so the defaults apply."
    if not request.roster and (earlier := store.manifest.get("roster")):
        yield f"The last run had --roster {earlier}. This one does not use its ids and times."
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
