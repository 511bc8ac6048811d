from pathlib import Path

from grader.classroom.gradescope_zip import build_autograder
from grader.classroom.release import build_release
from grader.cli import shipping
from grader.cli.console import say
from grader.config import Config, builtin, load
from grader.errors import UserError


def run(folder: Path | None, gradescope: bool, config: Path | None) -> int:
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
    shipping.refuse_filled_stubs()
    kit = shipping.handout_kit(course) | {"docs/students.md": builtin.GUIDE.read_bytes()}
    build_release(folder, course, shipping.work_files(course), kit)
    say(f"Wrote {folder}: stubs, lessons, the student guide and a self-check, and no solution.")
    if configured:
        say(
            f"Its check is out of {course.maximum:g} points. Of the config it holds the points and "
            "the exercises, and no date, extension or adjustment."
        )
    say("Hand the folder out as it is. Its README.md tells students how to begin.")


def _autograder(path: Path, config: Config) -> None:
    course, policy = config
    course.require_reference("The autograder")
    build_autograder(path, course, shipping.gradescope_kit(course))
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
