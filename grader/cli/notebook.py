from pathlib import Path

from grader.cli.console import say, show
from grader.config import load
from grader.config.courses import default_course
from grader.errors import require_extra
from grader.feedback.text import Line
from grader.spec.settings import Policy


def run(course: Path, config: Path | None) -> int:
    default_course().require_reference("The instructor's notebook")
    require_extra("nbgrader", "nbgrader", "gridwalk notebook")
    from grader.notebook.cells import ASSIGNMENT
    from grader.notebook.course import install
    from grader.notebook.excerpts import clashes
    from grader.notebook.link import read_link

    config = config or read_link(course).config_path(course)
    loaded = load(config)
    done = install(loaded.course, course, config)
    for path, written in done.written.items():
        show([Line(f"Wrote {path}" if written else f"Kept {path} as it was")])
    if config:
        show([Line(f"`nbgrader autograde` will read {config}, so keep it there.")])
    if loaded.policy != Policy():
        say(
            "The config's `due`, [late], [extensions] and [adjustments] apply in `gridwalk grade` "
            "only. nbgrader has its own due date, late penalties, extensions and extra credit: "
            "set them there.",
            "yellow",
        )
    if twice := "; ".join(clashes(loaded.course)):
        say(
            f"The stubs define a name differently: {twice}. In a notebook the later one replaces "
            "the earlier for all exercises, so rename yours.",
            "yellow",
        )
    if done.notebook_differs:
        say(
            "That notebook was edited, or is from another version. For a new one, move it out of "
            "its folder and run this again.",
            "yellow",
        )
    if done.disagreements:
        say(f"Until then its cells set the scores: {'; '.join(done.disagreements)}.", "yellow")
    if done.lines_to_add:
        say()
        say("Add these lines to nbgrader_config.py:", "yellow")
        show(map(Line, ["", *done.lines_to_add.splitlines()]))
    say()
    say("The notebook holds the solutions. To make the students' copy, in the course's folder:")
    show([Line(f"    nbgrader generate_assignment {ASSIGNMENT}")])
    return 0
