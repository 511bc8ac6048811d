import sys
import time
from collections.abc import Sequence
from pathlib import Path

import watchfiles

from grader.cli.console import say, show, warn
from grader.engine.checking import check
from grader.errors import UserError
from grader.feedback.next_step import progress_bar
from grader.feedback.text import first_to_mend, in_full, report
from grader.intake.local import read_sources, work_folder
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


def run(course: Course, path: Path, only: Sequence[str] | None, sandbox: Sandbox) -> int:
    only = [course.exercise_named(name).id for name in only or ()]
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    folder = path.parent if path.is_file() else work_folder(path, course.files)
    # Events only wake the loop. What decides is the content, so a save during a check, or an
    # editor that saves by renaming, is never missed.
    wakings = watchfiles.watch(
        folder, recursive=False, debounce=200, rust_timeout=500, yield_on_timeout=True
    )
    checked: object = None
    try:
        while True:
            try:
                now: object = read_sources(folder)
            except UserError as error:
                now = str(error)
            if now != checked:
                checked = now
                _check(course, path, only, sandbox)
            next(wakings)
    except KeyboardInterrupt:
        return 0


def _check(course: Course, path: Path, only: Sequence[str], sandbox: Sandbox) -> None:
    try:
        result = check(course, path, sandbox, only)
    except UserError as error:
        warn(str(error))
    else:
        lines = list(report(result))
        if sys.stdout.isatty():
            from rich.console import Console

            console, failure = Console(), first_to_mend(result)
            console.clear()
            if failure and len(lines) >= console.height:  # the failure matters most
                lines = [*in_full(failure), progress_bar(result)]
        show(lines)
    say(f"Checked at {time.strftime('%X')}. Watching for the next save; Ctrl-C stops.", "dim")
