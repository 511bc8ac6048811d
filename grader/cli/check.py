import json
from collections.abc import Sequence
from pathlib import Path

from grader import config
from grader.cli.console import show, warn
from grader.course import two_lessons
from grader.engine.checking import check
from grader.feedback.data import as_data
from grader.feedback.text import report
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


def run(
    course: Course,
    path: Path,
    only: Sequence[str] | None,
    seed: int | None,
    as_json: bool,
    sandbox: Sandbox,
) -> int:
    theirs = config.lying_in(path)
    if theirs and course is two_lessons():
        warn(f"gridwalk: {theirs} is not obeyed from here. Add --config, or go to its folder.")
    result = check(course, path, sandbox, only, seed)
    if as_json:
        print(json.dumps(as_data(result), indent=2))
    else:
        show(report(result))
    return 0 if result.passed else 1
