"""`gridwalk demo`: write a made-up class of the default course, and grade it."""

import tempfile
import tomllib
from pathlib import Path

from grader.classroom.class_run import Request
from grader.classroom.sandboxes import SandboxKind, has_wasm
from grader.cli.console import show
from grader.cli.grade import outcome_lines, with_progress
from grader.config import builtin, load
from grader.engine.checking import check
from grader.errors import GraderError
from grader.feedback.text import Line, headline_lines, wrapped
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.workspace import lay_out, starting_files

_CONFIG = Path(__file__).with_name("sample-course.toml")
MADE_UP = "This is a sample class: every student and every submission in it is made up."
_TRY_MARKING = "To try marking by groups, open mark.html and choose the item bfs."


def write_sample_class(folder: Path, course: Course) -> None:
    sample = tomllib.loads(Path(__file__).with_name("sample-class.toml").read_text("utf-8"))
    for student, edits in sample["students"].items():
        texts = {file: course.solutions[file] for file in course.stubs}
        for edit in edits:
            file, old, new = sample["edits"][edit]
            if old not in texts[file]:
                raise GraderError(f"the sample's edit {edit} no longer fits {file}")
            texts[file] = texts[file].replace(old, new)
        (folder / student).mkdir()
        for file, text in texts.items():
            (folder / student / file).write_text(text, "utf-8")
    lay_out(folder / "made-up-11", starting_files(course))
    (folder / "made-up-12").mkdir()
    (folder / "made-up-12" / "maze.pdf").write_bytes(b"%PDF-1.4\n")


def run(out: Path, sandbox: SandboxKind | None) -> int:
    config = load(_CONFIG)
    config.course.require_reference("The demo")
    with tempfile.TemporaryDirectory() as folder:
        write_sample_class(Path(folder), config.course)
        # The code is our own, so the demo may run where there is no sandbox.
        request = Request(
            Path(folder), out, no_sandbox=not has_wasm(), notes=(MADE_UP,), sandbox=sandbox
        )
        finished = with_progress(config, request)
    with Sandbox() as native:
        solved = check(config.course, builtin.SOLUTIONS, native)
    show([*headline_lines(solved, "the solutions"), Line()])
    show(outcome_lines(request, finished))
    show([Line(), *wrapped(_TRY_MARKING)])
    return 0
