"""`gridwalk check`, for a terminal and, as `grader.check`, for a script."""

import json
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from grader.cli.arguments import work_and_exercises
from grader.cli.console import show, show_heading, warn
from grader.config import load, load_found, lying_in
from grader.engine.checking import graded, proven
from grader.engine.scoring import Grading
from grader.feedback.data import as_data
from grader.feedback.text import Commands, after_search, before_search, first_to_repair
from grader.model.result import Result
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.spec.settings import Settings


def print_result(grading: Grading, result: Result, commands: Commands, reveal: bool) -> None:
    show(before_search(result))
    if failure := first_to_repair(result):
        result = proven(grading, result, [failure.id])
    show(after_search(result, commands, reveal))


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
    if theirs and course.settings == Settings():
        warn(f"gridwalk: {theirs} is not used from this folder. Add --config, or go to its folder.")
    if reveal and not course.settings.reveal_edits:
        warn("gridwalk: --reveal is turned off in this course (`reveal_edits` in its config).")
        reveal = False
    grading, result = graded(course, path, sandbox, only, seed, cached=True)
    if as_json:
        print(json.dumps(as_data(proven(grading, result), reveal, commands), indent=2))
    else:
        show_heading(course)
        print_result(grading, result, commands, reveal)
    return 0 if result.passed else 1


def check(
    path: str | Path,
    config: str | Path | None = None,
    only: Sequence[str] | None = None,
    seed: int | None = None,
) -> Result:
    """Grade the work at `path`, and search for a repair of each exercise that fails.

    Raises UserError where the command would exit with 2.
    """
    course = load(Path(config) if config else None).course
    with Sandbox() as sandbox:
        return proven(*graded(course, Path(path), sandbox, only, seed))


def stand_in(name: str, types: Sequence[str] = ("list", "tuple")) -> AbstractContextManager[None]:
    """Let the stand-in answer for a helper inside a `with` block, as it does in a check."""
    from grader.sandbox.inside.loader import standing_in

    script = getattr(sys.modules["__main__"], "__file__", "")
    found = lying_in(Path(script).parent)
    exercise = (load_found(found) if found else load(None)).course.known.get(name)
    return standing_in({name: exercise.stand_in() if exercise else None}, name, types)
