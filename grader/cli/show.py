"""`gridwalk show` replays a student's search, in the terminal or as a page."""

from pathlib import Path

from grader.cli.console import say, show
from grader.engine import replay
from grader.engine.checking import grading_of
from grader.errors import UserError
from grader.feedback.filmstrip import filmstrip
from grader.feedback.text import note_lines
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.storage import write_atomically


def run(
    course: Course,
    id: str,
    path: Path,
    seed: int | None,
    html: Path | None,
    sandbox: Sandbox,
    **flags: object,
) -> int:
    exercise = course.exercise_named(id)
    options = {name: value for name, value in flags.items() if value is not None}
    file_option = exercise.replay.file_option if exercise.replay else ""
    is_work = path.suffix in ("", ".py", ".ipynb", ".zip") or path.is_dir()
    if file_option and file_option not in options and not is_work:
        path, options[file_option] = Path(), path
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--html needs a name that ends in .html, not {html}.")
    grading = grading_of(course, path, sandbox, seed, cached=True)
    shown = replay.show(grading, exercise, options)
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
