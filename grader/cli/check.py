import json
from collections.abc import Sequence
from pathlib import Path

from grader.cli.console import show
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
    result = check(course, path, sandbox, only, seed)
    if as_json:
        print(json.dumps(as_data(result), indent=2))
    else:
        show(report(result))
    return 0 if result.passed else 1
