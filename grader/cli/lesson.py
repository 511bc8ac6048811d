"""`gridwalk lesson`: a lesson to read, or the lessons' tables from the student's code."""

import os
import re
import sys
from pathlib import Path

from grader.cli.console import say, show, show_heading
from grader.engine.checking import grading_of
from grader.engine.lab import tables
from grader.errors import UserError, require_extra
from grader.feedback.tables import table_lines
from grader.feedback.text import note_lines
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.spec.lesson import Lesson
from grader.storage import write_atomically

_FORMATS = (".png", ".svg", ".pdf", ".jpg")
_WIDEST = 88


def run(
    course: Course, what: str, answers: bool, html: Path | None, plot: Path | None, sandbox: Sandbox
) -> int:
    number = _lesson_number(course, what)
    # A folder that is named like a lesson counts as work, unless an option asks for the lesson.
    is_work = Path(what).exists() and not (answers or html)
    if number is None or is_work:
        if answers or html:
            raise UserError("--answers and --html need a lesson, as in: gridwalk lesson 1")
        if number is not None:
            say(f"These are the tables of {what}/. To read: gridwalk lesson lesson-{number}")
        return _print_tables(course, Path(what), plot, sandbox)
    if plot:
        raise UserError("--plot draws the tables, so name no lesson: gridwalk lesson --plot FILE")
    lessons = {lesson.number: lesson for lesson in course.lessons if lesson.text}
    if not lessons or (not number and not what.isdecimal()):
        raise UserError("There is no lesson text for this. The docstrings say what to write.")
    if number not in lessons:
        raise UserError(
            f"There is no lesson {number}. The lessons are {', '.join(map(str, lessons))}. "
            "The config's `lessons` chooses them. For the lesson of an exercise, give its name."
        )
    if html:
        _write_page(course, lessons[number], answers, html)
    else:
        show_heading(course)
        _read(lessons[number], None if answers else f"gridwalk lesson {number} --answers")
    return 0


def _lesson_number(course: Course, what: str) -> int | None:
    """Return None if `what` can only be a path."""
    if numbered := re.fullmatch(r"(?:lesson[- _]?)?(\d{1,6})", what, re.I):
        return int(numbered[1])
    path = Path(what)
    if path.name in course.lesson_texts:
        return int(path.stem.removeprefix("lesson-"))
    if what in course.exercises:
        return course.exercises[what].lesson
    if what.isidentifier() and not path.exists():
        try:
            return course.exercise_named(what).lesson
        except UserError as error:
            raise UserError(f"There is no file or folder {what}. {error}") from None
    return None


def _write_page(course: Course, lesson: Lesson, answers: bool, file: Path) -> None:
    if file.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--html needs a name that ends in .html, not {file}.")
    from grader.feedback.lesson import as_page

    write_atomically(file, as_page(lesson, answers, course.heading).encode())
    say(f"Wrote {file}. Open it in a browser.")


def _read(lesson: Lesson, how_to_ask: str | None) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    from grader.feedback.lesson import for_terminal

    text = Markdown(for_terminal(lesson, how_to_ask), code_theme="ansi_light", hyperlinks=False)
    console = Console()
    console.width = min(console.width, _WIDEST)
    if sys.stdin.isatty() and sys.stdout.isatty():
        # For less: pass colours on, and do not page what fits.
        os.environ["LESS"] = f"-RF {os.environ.get('LESS', '')}"
        with console.pager(styles=True):
            console.print(text)
    else:
        console.print(text)


def _print_tables(course: Course, path: Path, plot: Path | None, sandbox: Sandbox) -> int:
    if not course.has_tables:
        first = next((lesson.number for lesson in course.lessons if lesson.text), 0)
        advice = f" To read a lesson, name it: gridwalk lesson {first}" if first else ""
        raise UserError(f"This course has no tables.{advice}")
    if plot and plot.suffix.lower() not in _FORMATS:
        raise UserError(f"--plot needs a name that ends in one of {', '.join(_FORMATS)}.")
    if plot:
        require_extra("plot", "matplotlib", "--plot")
    grading = grading_of(course, path, sandbox, cached=True)
    computed = tables(grading)
    show(line for table in computed for line in table_lines(table))
    show(note_lines(grading.result()))
    if plot:
        draw = next((lesson.plot for lesson in course.lessons if lesson.plot), None)
        if draw is None:
            raise UserError("No lesson of this course has a plot.")
        write_atomically(plot, draw(computed, plot.suffix.lower()[1:]))
        say(f"Wrote {plot}.")
    return 0
