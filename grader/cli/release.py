from pathlib import Path

from grader.classroom.gradescope_zip import build_autograder
from grader.classroom.release import build_release
from grader.cli.console import say
from grader.course import two_lessons
from grader.errors import UserError


def run(folder: Path | None, gradescope: bool, config: Path | None) -> int:
    if gradescope:
        two_lessons().require_reference("The autograder")
        target = folder or Path()
        path = target if target.suffix == ".zip" else target / "autograder.zip"
        build_autograder(path, config)
        say(f"Wrote {path}. Upload it under Configure Autograder.")
        say("It holds the solutions and the private cases, so keep it from students.", "yellow")
    elif folder is None:
        raise UserError("Name a folder for the release: gridwalk release DIR")
    elif config:
        raise UserError("--config goes with --gradescope.")
    else:
        build_release(folder)
        say(f"Wrote {folder}: stubs, lessons and a self-check, with no solutions.")
        say("Hand the folder out as it is. Its README.md tells students how to begin.")
    return 0
