from pathlib import Path

from grader.cli.console import say, show
from grader.engine.checking import grading_of
from grader.engine.lab import tables
from grader.errors import UserError
from grader.extras import require_extra
from grader.feedback.tables import table_lines
from grader.feedback.text import note_lines
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.storage import write_atomically

_FORMATS = (".png", ".svg", ".pdf", ".jpg")


def run(course: Course, path: Path, plot: Path | None, sandbox: Sandbox) -> int:
    if plot and plot.suffix.lower() not in _FORMATS:
        raise UserError(f"--plot needs a name that ends in one of {', '.join(_FORMATS)}.")
    if plot:
        require_extra("plot", "matplotlib", "--plot")
    grading = grading_of(course, path, sandbox)
    computed = tables(grading)
    show(line for table in computed for line in table_lines(table))
    show(note_lines(grading.result()))
    if plot:
        write_atomically(plot, course.plot(computed, plot.suffix.lower()[1:]))
        say(f"Wrote {plot}.")
    return 0
