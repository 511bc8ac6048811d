import re
from pathlib import Path

from grader.cli.console import say, show, warn
from grader.engine import showing
from grader.engine.checking import grading_of
from grader.errors import UserError
from grader.feedback.filmstrip import filmstrip
from grader.feedback.text import note_lines
from grader.grids.maze_file import read_maze
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.storage import write_atomically


def run(
    course: Course,
    id: str,
    path: Path,
    seed: int | None,
    maze: Path | None,
    board: str | None,
    start: str | None,
    order: str | None,
    html: Path | None,
    sandbox: Sandbox,
) -> int:
    exercise = course.exercise_named(id)
    if not exercise.replayable:
        raise UserError(
            f"{exercise.id} is not a search that can be replayed. "
            f"To see it run: gridwalk debug {exercise.id}"
        )
    if maze is None and path.suffix not in ("", ".py", ".ipynb") and not path.is_dir():
        path, maze = Path(), path
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--html needs a name that ends in .html, not {html}.")
    options = dict(
        maze=read_maze(maze, warn) if maze else None,
        board=_pair(f"{board}x{board}" if board and board.isdecimal() else board, "--board", "5x5"),
        start=_pair(start, "--start", "0,2"),
        order=order,
    )
    request = {name: value for name, value in options.items() if value}
    grading = grading_of(course, path, sandbox, seed)
    shown = showing.show(grading, exercise, request)
    if shown.searches and html:
        from grader.feedback.pages import replay_page

        write_atomically(html, replay_page(shown.title, shown.searches, shown.remarks).encode())
        say(f"Wrote {html}. Open it in a browser.")
    elif shown.searches:
        show(filmstrip(shown.searches))
    for remark in shown.remarks:
        say(remark, "yellow")
    show(note_lines(grading.unweighed([exercise.id])))
    return 0 if shown.searches else 1


def _pair(text: str | None, option: str, example: str) -> tuple[int, int] | None:
    if text is None:
        return None
    numbers = re.fullmatch(r"[\s(]*(-?\d{1,6})\s*[xX, ]\s*(-?\d{1,6})[\s)]*", text)
    if numbers is None:
        raise UserError(f"{option} takes two numbers, such as {example}, not {text!r}.")
    return int(numbers[1]), int(numbers[2])
