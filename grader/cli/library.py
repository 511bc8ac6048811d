"""`gridwalk check` for a script, which gets it as `grader.check`."""

from collections.abc import Sequence
from pathlib import Path

from grader.config import load
from grader.engine.checking import graded, proven
from grader.model.result import Result
from grader.sandbox.launch import Sandbox


def check(
    path: str | Path,
    config: str | Path | None = None,
    only: Sequence[str] | None = None,
    seed: int | None = None,
) -> Result:
    """Grade the work at `path`, and search for a mend of each exercise that fails.

    Raises UserError where the command would exit with 2.
    """
    course = load(Path(config) if config else None).course
    with Sandbox() as sandbox:
        return proven(*graded(course, Path(path), sandbox, only, seed))
