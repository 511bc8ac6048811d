import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.cli import keyboard
from grader.cli.console import show, warn
from grader.cli.naming import work_and_exercises
from grader.cli.watched_work import Watched
from grader.engine.background_check import Standing
from grader.engine.progress import remembered_exercise
from grader.errors import UserError
from grader.feedback import text
from grader.feedback.commands import Commands
from grader.feedback.next_step import current, progress_bar
from grader.feedback.text import Line
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


def run(
    course: Course, path: Path, only: Sequence[str] | None, config: Path | None, sandbox: Sandbox
) -> int:
    path, ids = work_and_exercises(course, path, only)
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    watched = Watched(course, path, ids or list(course.points), sandbox)
    if (id := remembered_exercise(watched.folder)) in watched.ids:
        watched.id = id
    commands = Commands(path, config=config)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if keyboard.is_there():
            from grader.cli.watch_screen import Screen

            Screen(watched, commands).run()
        else:
            _log(watched, commands)
    except KeyboardInterrupt:
        pass
    finally:
        watched.cancel()
        signal.signal(signal.SIGTERM, before)
    return 0


def _log(watched: Watched, commands: Commands) -> None:
    """With no terminal, each piece of news is added below the last, and nobody presses "next"."""
    while True:
        if not watched.advanced() or watched.standing.turned_to:
            continue
        standing = watched.standing
        if standing.problem:
            warn(standing.problem)
        else:
            show(_news(standing, commands))
        if standing.result and standing.current and standing.current.status == "passed":
            following = current(standing.result)
            watched.id = following.id if following else watched.id
            if following and following.status == "failed":
                watched.check()


def _news(standing: Standing, commands: Commands) -> Iterator[Line]:
    exercise, result = standing.current, standing.result
    if result:
        yield from (*text.overview(result), Line(), progress_bar(result))
        yield from text.score_lines(result)
        yield Line(f"Checked at {time.strftime('%X')}. Watching for the next save.", "dim")
    elif exercise is None:
        yield from (Line(), Line("Checking...", "dim"))
    elif not standing.searched:
        yield from text.opening(exercise)
    elif exercise.status != "passed":
        yield from (*text.closing(exercise, commands), Line())
