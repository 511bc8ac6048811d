"""Grade a download into a results folder, doing only what has not been done."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from grader.classroom import exports
from grader.classroom.job import Outcome, Terms
from grader.classroom.names import student_names
from grader.classroom.policy import Policy
from grader.classroom.rows import Row, make_row
from grader.classroom.store import Store, open_store
from grader.classroom.summary import Summary, summarise
from grader.classroom.workers import LocalPool, Pool, outcomes
from grader.cores import cores
from grader.errors import UserError
from grader.extras import require_extra
from grader.intake.files import Files
from grader.lms import Download, Handin, Unreadable, open_download
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course

Progress = Callable[[int, int], None]  # told how many students have a row, and of how many


@dataclass(frozen=True)
class Request:
    source: Path
    out: Path
    jobs: int | None = None
    seed: int | None = None
    config: Path | None = None  # where the course and the policy came from
    sheet: Path | None = None
    column: str | None = None
    scheduler: str | None = None
    no_sandbox: bool = False
    notes: tuple[str, ...] = ()  # for the top of the report


@dataclass(frozen=True)
class Finished:
    summary: Summary
    newly_graded: int
    reused: int
    upload: exports.Upload | None


class _Ticket(NamedTuple):
    handin: Handin
    fingerprint: str
    files: Files


def unwatched(done: int, total: int) -> None:
    """The progress that nobody is told of."""


def grade_class(
    course: Course, policy: Policy, request: Request, progress: Progress = unwatched
) -> Finished:
    """Whatever can be refused is refused before the first submission is run."""
    course.require_reference("Grading a class")
    sheet = exports.read_sheet(request.sheet, request.column)
    if request.source.resolve() == request.out.resolve():
        raise UserError("--out must be another folder than the one with the submissions.")
    confined = _confined(request)
    with (
        open_download(request.source, course.files) as download,
        closing(_pool(request, course)) as pool,
    ):
        policy.check_students({id for h in download.handins for id in (h.student, *h.aliases)})
        with open_store(request.out, course) as store:
            terms = Terms.of(course, store.key_text(request.seed), must_confine=confined)
            run = _Run(store, course, policy, download.handins, progress)
            for ticket, outcome in outcomes(pool, run.jobs(confined), terms):
                run.finish(ticket, outcome)
            rows = [run.rows[handin.student] for handin in download.handins]
            summary = summarise(
                rows, course, [*request.notes, *_notes(request, store, download, policy, run)]
            )
            store.remember(
                sandboxed=all(row.confined for row in rows),
                config=request.config and request.config.name,
            )
            exports.write_grades(store, rows, course)
            exports.write_report(store, summary)
            upload = sheet and exports.write_upload(store, sheet, rows, course)
            store.outputs.remove_stale(spared="upload-")
            return Finished(summary, run.newly_graded, run.reused, upload)


def _confined(request: Request) -> bool:
    if request.scheduler:
        if request.no_sandbox:
            raise UserError("--no-sandbox cannot go with --scheduler: every worker must confine.")
        return True
    with Sandbox() as sandbox:
        lacking = sandbox.confinement.lacking
    if lacking and not request.no_sandbox:
        raise UserError(
            f"The sandbox is not available here: {lacking}.\nStudent code could read the solutions "
            "and your files. Grade on Linux 5.13 or newer, or accept that with --no-sandbox."
        )
    return not lacking


def _pool(request: Request, course: Course) -> Pool:
    if request.scheduler is None:
        return LocalPool(request.jobs or cores())
    require_extra("dask", "distributed", "--scheduler")
    from grader.classroom.cluster import ClusterPool

    return ClusterPool(request.scheduler, request.jobs, course)


class _Run:
    """Gives each student a row and a page as soon as their outcome is known."""

    def __init__(
        self,
        store: Store,
        course: Course,
        policy: Policy,
        handins: Sequence[Handin],
        progress: Progress,
    ) -> None:
        self._store, self._course, self._policy = store, course, policy
        self._handins, self._progress = handins, progress
        self._names = student_names(handin.student for handin in handins)
        self.rows: dict[str, Row] = {}
        self.newly_graded = self.reused = 0

    def jobs(self, confined: bool) -> Iterator[tuple[_Ticket, Files]]:
        self._progress(0, len(self._handins))
        for handin in self._handins:
            try:
                files = handin.read()
            except Unreadable as error:
                self._add(handin, Outcome(problem=str(error)), Files())
                continue
            ticket = _Ticket(handin, self._store.fingerprint(files), files)
            stored = self._store.load(handin.student, ticket.fingerprint)
            if stored and (stored.confined or not confined):
                self.reused += 1
                self._add(handin, stored, files)
            else:
                yield ticket, files

    def finish(self, ticket: _Ticket, outcome: Outcome) -> None:
        if outcome.final:
            self._store.save(ticket.handin.student, ticket.fingerprint, outcome)
        self.newly_graded += 1
        self._add(ticket.handin, outcome, ticket.files)

    def _add(self, handin: Handin, outcome: Outcome, files: Files) -> None:
        outcome, name = replace(outcome, notes=tuple(files.notes)), self._names[handin.student]
        if outcome.result:
            outcome = replace(outcome, result=self._course.weigh(outcome.result))
        row = make_row(handin, f"{name}.html", outcome, self._course, self._policy)
        kept = exports.write_work(self._store, name, files)
        row = replace(row, work=name if kept else "", files=tuple(kept.values()))
        exports.write_feedback(self._store, row, outcome.result, files)
        self.rows[handin.student] = row
        self._progress(len(self.rows), len(self._handins))


def _notes(
    request: Request, store: Store, download: Download, policy: Policy, run: _Run
) -> Iterator[str]:
    if not all(row.confined for row in run.rows.values()):
        yield "Graded with --no-sandbox: student code was not confined."
    if download.ignored:
        more = f" and {len(download.ignored) - 5} more" if len(download.ignored) > 5 else ""
        yield f"Files that belong to no student: {', '.join(download.ignored[:5])}{more}."
    if not request.config and (earlier := store.manifest.get("config")):
        yield f"The last run had --config {earlier}. This one has none, so the defaults apply."
    for old in sorted(store.folder.glob("upload-*")):
        if not request.sheet or old.name != f"upload-{request.sheet.name}":
            yield f"{old.name} is from an earlier run. Pass its --sheet again before you upload it."
    times = [handin.submitted for handin in download.handins if handin.submitted]
    if policy.due and not times:
        yield "This download has no submission times, so only work that it marks as late is late."
    elif policy.due and not policy.due.tzinfo and any(time.tzinfo for time in times):
        yield f"`due` has no time zone, so it is taken as {policy.due.astimezone().isoformat()}."
    if absent := store.count_others(run.rows):
        yield f"{absent} graded earlier are not in this download, and so not in grades.csv."
