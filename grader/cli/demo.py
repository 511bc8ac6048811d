import tempfile
from pathlib import Path

from grader.classroom.class_run import Request
from grader.classroom.sandboxes import Kind, has_wasm
from grader.cli.console import show
from grader.cli.grade import outcome_lines, with_progress
from grader.cli.sample_class import MADE_UP, write_sample_class
from grader.config import load
from grader.course import materials
from grader.engine.checking import check
from grader.feedback.text import Line, headline_lines
from grader.sandbox.launch import Sandbox


def run(out: Path, sandbox: Kind | None) -> int:
    config = load(None)
    config.course.require_reference("The demo")
    with tempfile.TemporaryDirectory() as folder:
        write_sample_class(Path(folder), config.course)
        # The code is our own, so the demo may run where there is no sandbox.
        request = Request(
            Path(folder), out, no_sandbox=not has_wasm(), notes=(MADE_UP,), sandbox=sandbox
        )
        finished = with_progress(config, request)
    with Sandbox() as native:
        solved = check(config.course, materials.SOLUTIONS, native)
    show([*headline_lines(solved, "the solutions"), Line()])
    show(outcome_lines(request, finished))
    return 0
