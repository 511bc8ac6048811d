"""Grading as a student asks for it: of a path, on all the cores."""

from collections.abc import Sequence
from pathlib import Path

from grader.cores import cores
from grader.course import EXERCISES, FILES, exercise_named
from grader.engine.grading import Grading
from grader.engine.key import key_for
from grader.engine.result import Result
from grader.intake.local import read_path
from grader.sandbox.launch import Sandbox

_MOST_THREADS = 4


def grading_of(path: Path, sandbox: Sandbox, seed: int | None = None) -> Grading:
    return Grading(read_path(path, FILES), key_for(seed), sandbox)


def check(
    path: Path, sandbox: Sandbox, only: Sequence[str] | None = None, seed: int | None = None
) -> Result:
    ids = [exercise_named(name).id for name in only or EXERCISES]
    return grading_of(path, sandbox, seed).result(ids, min(cores() + 1, _MOST_THREADS))
