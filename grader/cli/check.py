import json
from collections.abc import Sequence
from pathlib import Path

from grader.cli.console import warn
from grader.cli.naming import work_and_exercises
from grader.cli.telling import tell
from grader.config import lying_in
from grader.config.courses import default_course
from grader.engine.checking import graded, proven
from grader.feedback.commands import Commands
from grader.feedback.data import as_data
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


def run(
    course: Course,
    path: Path,
    only: Sequence[str] | None,
    seed: int | None,
    as_json: bool,
    reveal: bool,
    config: Path | None,
    sandbox: Sandbox,
) -> int:
    path, only = work_and_exercises(course, path, only)
    commands = Commands(path, seed, config)
    theirs = lying_in(path)
    if theirs and course is default_course():
        warn(f"gridwalk: {theirs} is not obeyed from here. Add --config, or go to its folder.")
    if reveal and not course.settings.reveal_edits:
        warn("gridwalk: --reveal is turned off in this course (`reveal_edits` in its config).")
        reveal = False
    grading, result = graded(course, path, sandbox, only, seed)
    if as_json:
        print(json.dumps(as_data(proven(grading, result), reveal, commands), indent=2))
    else:
        tell(grading, result, commands, reveal)
    return 0 if result.passed else 1
