import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import watchfiles

from grader.cli.console import say, warn
from grader.cli.telling import tell
from grader.engine.checking import graded
from grader.errors import UserError
from grader.feedback.next_step import progress_bar
from grader.feedback.text import Line, after_search, before_search, first_to_mend, opening
from grader.intake.local import read_sources, work_folder
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course

_ROOM_FOR_A_PROOF = 8  # lines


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
    names: list[str] = []
    try:
        while True:
            stamps = _stamps(folder, names)
            try:
                files = read_sources(folder)
                names = [*files, *files.others]
                now: object = files
            except UserError as error:
                now = str(error)
            if now != checked:
                checked = now
                _check(course, path, only, sandbox)
            while not next(wakings) and _stamps(folder, names) == stamps:
                pass
    except KeyboardInterrupt:
        return 0


def _stamps(folder: Path, names: Iterable[str]) -> dict[Path, tuple[int, int]]:
    """Of these files, and the folders and archives above them. Far cheaper than reading them."""
    places = {place for name in names for place in (Path(name), *Path(name).parents)}
    stamps = {}
    for path in {*folder.glob("*"), *(folder / place for place in places)}:
        with suppress(OSError):  # it is gone, or lies inside an archive
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def _check(course: Course, path: Path, only: Sequence[str], sandbox: Sandbox) -> None:
    try:
        grading, result = graded(course, path, sandbox, only)
    except UserError as error:
        warn(str(error))
    else:
        lines = list(before_search(result))
        if sys.stdout.isatty():
            from rich.console import Console

            console, failure = Console(), first_to_mend(result)
            console.clear()
            height = len([*lines, *after_search(result)]) + _ROOM_FOR_A_PROOF
            if failure and height >= console.height:  # the failure matters most
                lines = [progress_bar(result), Line(), *opening(failure)]
        tell(grading, result, lines)
    say(f"Checked at {time.strftime('%X')}. Watching for the next save; Ctrl-C stops.", "dim")
