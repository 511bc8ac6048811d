"""`gridwalk watch`: check the work whenever it is saved."""

import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.cli import keyboard
from grader.cli.arguments import work_and_exercises
from grader.cli.console import show, warn
from grader.cli.progress import current, progress_bar
from grader.cli.watcher import CheckState, Watcher
from grader.errors import UserError
from grader.feedback import text
from grader.feedback.text import Commands, Line
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.workspace import remembered_exercise


def run(
    course: Course, path: Path, only: Sequence[str] | None, config: Path | None, sandbox: Sandbox
) -> int:
    path, ids = work_and_exercises(course, path, only)
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    watcher = Watcher(course, path, ids or list(course.points), sandbox)
    if (id := remembered_exercise(watcher.folder)) in watcher.ids:
        watcher.id = id
    commands = Commands(path, config=config)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if keyboard.is_there():
            from grader.cli.watch_screen import Screen

            Screen(watcher, commands).run()
        else:
            _log(watcher, commands)
    except KeyboardInterrupt:
        pass
    finally:
        watcher.cancel()
        signal.signal(signal.SIGTERM, before)
    return 0


def _log(watcher: Watcher, commands: Commands) -> None:
    """Watch with no terminal: print each result below the last, and move on without a key."""
    while True:
        if not watcher.advanced() or watcher.state.turned_to:
            continue
        state = watcher.state
        if state.problem:
            warn(state.problem)
        else:
            show(_news(state, commands))
        if state.result and state.current and state.current.status == "passed":
            following = current(state.result)
            watcher.id = following.id if following else watcher.id
            if following and following.status == "failed":
                watcher.check()


def _news(state: CheckState, commands: Commands) -> Iterator[Line]:
    exercise, result = state.current, state.result
    if result:
        yield from (*text.overview(result), Line(), progress_bar(result))
        yield from text.score_lines(result)
        yield Line(f"Checked at {time.strftime('%X')}. Watching for the next save.", "dim")
    elif exercise is None:
        yield from (Line(), Line("Checking...", "dim"))
    elif not state.searched:
        yield from text.opening(exercise)
    elif exercise.status != "passed":
        yield from (*text.closing(exercise, commands), Line())
