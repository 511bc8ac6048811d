"""`gridwalk release`, `site` and `notebook`: the commands that build what students get."""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from grader import shipping
from grader.cli.console import building, say, show
from grader.config import Config, load
from grader.errors import UserError, require_extra
from grader.feedback.text import Line
from grader.intake.written import ANSWERS_FILE
from grader.site.build import build_site, require_room
from grader.site.packages import PINNED, fetched
from grader.site.preview import server
from grader.spec.settings import Policy


def release(folder: Path | None, gradescope: bool, config: Path | None) -> int:
    if gradescope:
        target = folder or Path()
        _autograder(target if target.suffix == ".zip" else target / "autograder.zip", load(config))
    elif folder:
        _handout(folder, load(config), configured=bool(config))
    else:
        raise UserError("Name a folder for the release: gridwalk release DIR")
    return 0


def _handout(folder: Path, config: Config, configured: bool) -> None:
    course = config.course
    shipping.write_handout(folder, course)
    say(f"Wrote {folder}: stubs, lessons, the student guide and a self-check, and no solution.")
    if configured:
        say(
            f"Its check is out of {course.maximum:g} points. Of the config it holds the title, the "
            "due date, the points and the exercises, and no extension or adjustment."
        )
    if course.marked_questions:
        say(f"Students answer the written questions in exercises/{ANSWERS_FILE}.")
    say("Hand the folder out as it is. Its README.md tells students how to begin.")


def _autograder(path: Path, config: Config) -> None:
    course, policy = config
    course.require_reference("The autograder")
    shipping.write_autograder(path, course)
    say(f"Wrote {path}. Upload it under Configure Autograder, worth {course.maximum:g} points.")
    say("It holds the solutions and the private cases, so keep it from students.", "yellow")
    parts = {
        "the due date": policy.due,
        "the late penalty": policy.percent_per_day,
        "the extensions": policy.extensions,
        "the adjustments": policy.adjustments,
    }
    if left := [name for name, given in parts.items() if given]:
        say(f"Not in the zip, so enter them in Gradescope itself: {', '.join(left)}.", "yellow")
    if marked := ", ".join(course.settings.marked):
        say(
            f"Gradescope uses its own marking, so the zip gives no points for [marked] ({marked}). "
            "Add those items to the assignment's outline, for manual grading.",
            "yellow",
        )


def site(folder: Path, serve: bool, port: int, packages: Path | None, config: Path | None) -> int:
    course = load(config).course
    require_room(folder)
    kept = fetched(PINNED, packages or user_cache_path("gridwalk") / "npm", building)
    size = build_site(folder, course, shipping.student_package(course), kept)
    say(
        f"Wrote {folder} ({size / 1e6:.1f} MB): the lessons, an editor and a check out of "
        f"{course.maximum:g} points, and no solution. Copy all of it to any web space."
    )
    if not serve:
        say("To look at it first, add --serve.")
        return 0
    with server(folder, port) as preview, suppress(KeyboardInterrupt):
        say(f"Open http://127.0.0.1:{port}/ in a browser. Ctrl-C ends the preview.", "bold")
        preview.serve_forever()
    return 0


def notebook(course: Path, config: Path | None) -> int:
    require_extra("nbgrader", "nbgrader", "gridwalk notebook")
    from grader.notebook.cells import ASSIGNMENT
    from grader.notebook.course import install, read_link
    from grader.notebook.source import clashes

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
    if marked := ", ".join(loaded.course.settings.marked):
        say(
            f"nbgrader uses its own marking, so it takes no marks file for [marked] ({marked}). "
            "Mark the notebook's written questions in its formgrader, and add a cell for any "
            "other item.",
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
