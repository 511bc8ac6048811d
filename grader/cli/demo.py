import tempfile
from pathlib import Path

from grader.classroom.class_run import Request
from grader.classroom.sample import MADE_UP, write_sample_class
from grader.cli.console import show
from grader.cli.grade import outcome_lines, with_progress
from grader.course import materials, two_lessons
from grader.engine.checking import check
from grader.feedback.text import Line, headline_lines
from grader.sandbox.launch import Sandbox


def run(out: Path, sandbox: Sandbox) -> int:
    two_lessons().require_reference("The demo")
    with tempfile.TemporaryDirectory() as folder:
        write_sample_class(Path(folder))
        # The code is our own, so the demo may run where there is no sandbox.
        request = Request(Path(folder), out, no_sandbox=True, notes=(MADE_UP,))
        finished = with_progress(request)
    show(
        [
            *headline_lines(check(two_lessons(), materials.SOLUTIONS, sandbox), "the solutions"),
            Line(),
        ]
    )
    show(outcome_lines(request, finished))
    return 0
