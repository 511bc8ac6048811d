"""`gridwalk grade`: grade a class, show the progress, and say what was written."""

import errno
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.classroom.class_run import Finished, Request, grade_class
from grader.classroom.exports import SheetUpload
from grader.classroom.gradebook import Progress
from grader.cli.console import building, show, warn
from grader.config import Config, load
from grader.errors import UserError
from grader.feedback.text import Line, wrapped
from grader.model.answers import counted

_CARRY_ON = "What was graded is kept, and the same command carries on from there."
_SANDBOXES = {
    "linux": "Linux (Landlock and seccomp)",
    "wasm": "WebAssembly",
    "none": "none, so student code was not confined",
    None: "each worker's own",
}
_MOST_LISTED = 8
_SECONDS_BETWEEN_LINES = 15


def run(**options: Any) -> int:
    request = Request(**options)
    show(outcome_lines(request, with_progress(load(request.config), request)))
    return 0


def with_progress(config: Config, request: Request) -> Finished:
    try:
        with _bar() if sys.stderr.isatty() else _log() as progress:
            return grade_class(config.course, config.policy, request, progress, building)
    except KeyboardInterrupt:
        warn(_CARRY_ON)
        raise
    except PermissionError as error:
        raise UserError(
            f"{error.filename}: {error.strerror}. If it is open in a program such as Excel, "
            f"close it. {_CARRY_ON}"
        ) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise UserError(f"Cannot write to {request.out}: {error.strerror}. {_CARRY_ON}") from None


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    columns = (
        "Grading",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "left",
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _log() -> Iterator[Progress]:
    """Report progress as an occasional line, which suits a log file."""
    last = [time.monotonic(), 0]

    def tell(done: int, total: int) -> None:
        if not done:  # what came before, such as building the sandbox, says nothing of the pace
            last[0] = time.monotonic()
        elapsed = time.monotonic() - last[0]
        if elapsed > _SECONDS_BETWEEN_LINES and last[1] < done < total:
            minutes = elapsed / (done - last[1]) * (total - done) / 60
            warn(f"{done} of {total} graded, about {minutes:.1f} min left")
            last[:] = time.monotonic(), done

    yield tell


def outcome_lines(request: Request, finished: Finished) -> Iterator[Line]:
    summary = finished.summary
    if summary.title:
        yield from wrapped(summary.title, style="bold")
    yield from wrapped(summary.overview, style="bold")
    if finished.reused:
        yield Line(
            f"{finished.reused} unchanged since the last run, {finished.newly_graded} run now."
        )
    for note in summary.notes:
        yield from wrapped(note, style="yellow")
    if summary.mistakes:
        yield from (Line(), Line("Most common mistakes:"))
    for mistake in summary.mistakes[:5]:
        yield Line(f"  {len(mistake.rows):>3}  {mistake.exercise}: {mistake.name}")
    if summary.one_edit_away:
        who = counted(len(summary.one_edit_away), "student")
        yield from (Line(), Line(f"One edit from full marks: {who}. The report has the edits."))
    if summary.to_look_at:
        yield from (Line(), Line(f"Flagged for you to check ({len(summary.to_look_at)}):"))
    for row in summary.to_look_at[:_MOST_LISTED]:
        yield from wrapped(f"{row.label}, {row.status}: {row.concerns[0]}", "      ", first="  ")
    if len(summary.to_look_at) > _MOST_LISTED:
        yield Line("  The rest are in the report.")
    yield Line()
    for upload in finished.uploads:
        yield from _upload_lines(upload, any(row.unmarked for row in summary.rows))
    for returned in finished.returns:
        for note in returned.notes:
            yield from wrapped(note)
        if returned.pages:
            yield Line(f"Return:    {request.out / returned.name}")
        yield Line()
    yield Line(f"Sandbox:   {_SANDBOXES[finished.sandbox]}")
    yield Line(f"Grades:    {request.out / 'grades.csv'}")
    yield Line(f"Feedback:  {request.out / 'feedback'}")
    yield Line(f"Mark:      {request.out / 'mark.html'}")
    yield Line(f"Report:    {request.out / 'report.html'}")


def _upload_lines(upload: SheetUpload, awaits_marks: bool) -> Iterator[Line]:
    sheet = upload.sheet
    yield from wrapped(
        f'{sheet.system} sheet: {counted(sheet.filled, "grade")} put in "{sheet.column}".'
    )
    unmatched = {
        "Only in the sheet": sheet.only_in_sheet,
        "Only in the download": sheet.only_in_grades,
    }
    lists = [f"{title}: {'; '.join(who)}." for title, who in unmatched.items() if who]
    for note in (*lists, *sheet.notes):
        yield from wrapped(note, "      ", "yellow", first="  ")
    if sheet.filled:
        yield Line(f"Upload:    {upload.path}")
    elif awaits_marks:
        yield Line("There is nothing to upload until the work is marked.")
    else:
        yield Line("There is nothing to upload. Is this the sheet of this class?", "red")
    yield Line()
