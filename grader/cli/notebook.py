from pathlib import Path

from grader.cli.console import say, show
from grader.course import two_lessons
from grader.extras import require_extra
from grader.feedback.text import Line


def run(course: Path, config: Path | None) -> int:
    two_lessons().require_reference("The instructor's notebook")
    require_extra("nbgrader", "nbgrader", "gridwalk notebook")
    from grader.notebook.cells import ASSIGNMENT
    from grader.notebook.course import install

    done = install(course)
    for path in (done.notebook, done.config):
        show([Line(f"Wrote {path}" if path in done.written else f"Kept {path} as it was")])
    if done.notebook_differs:
        say(
            "That notebook was edited, or is from another version. For a new one, move it out of "
            "its folder and run this again.",
            "yellow",
        )
    if done.lines_to_add:
        say()
        say("Add these lines to the config, or student code will run unconfined:", "yellow")
        show(map(Line, ["", *done.lines_to_add.splitlines()]))
    say()
    say("The notebook holds the solutions. To make the students' copy, in the course's folder:")
    show([Line(f"    nbgrader generate_assignment {ASSIGNMENT}")])
    return 0
