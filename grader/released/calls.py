"""The functions that were released without a course among their arguments."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.config.courses import default_course
from grader.engine import answer_key, checking, scoring
from grader.engine.answer_key import Key
from grader.engine.harness import Harness
from grader.engine.readings import USUAL_TYPES
from grader.intake.program import Program
from grader.intake.submission import Submission
from grader.model.result import ExerciseResult, Result
from grader.sandbox.launch import Sandbox

__all__ = ["Grading", "Outcome", "check", "grade", "public_key"]


EXERCISES, FILES = default_course().exercises, default_course().files


class Outcome(NamedTuple):
    result: ExerciseResult
    attempt: Harness | None = None
    types: tuple[str, str] = USUAL_TYPES  # that the function answers in


class Grading:
    def __init__(self, submission: Submission, key: Key, sandbox: Sandbox) -> None:
        self.submission = submission
        self._grading = scoring.Grading(default_course(), submission, key, sandbox)

    def result(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        return self._grading.result(only, threads)

    def outcome(self, id: str) -> Outcome:
        run = self._grading.test_run(id)
        types = run.types if run else USUAL_TYPES
        return Outcome(self._grading.verdict(id), self._grading.harness(id), types)

    def program(self, id: str) -> Program:
        return self._grading.program(id)


def grade(
    submission: Submission,
    key: Key,
    sandbox: Sandbox,
    only: Iterable[str] | None = None,
    threads: int = 1,
) -> Result:
    return Grading(submission, key, sandbox).result(only, threads)


def check(
    path: Path, sandbox: Sandbox, only: Sequence[str] | None = None, seed: int | None = None
) -> Result:
    return checking.check(default_course(), path, sandbox, only, seed)


def public_key() -> Key:
    """The cases that are scored."""
    key = answer_key.public_key(default_course())
    return {id: [case for case in cases if case.origin != "spare"] for id, cases in key.items()}
