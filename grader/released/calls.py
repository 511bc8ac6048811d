"""The functions that were released without a course among their arguments."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.classroom import class_run
from grader.classroom.class_run import Finished, Progress, Request, unwatched
from grader.config import load
from grader.course import two_lessons
from grader.engine import answer_key, checking, scoring
from grader.engine.answer_key import Key
from grader.engine.attempt import Attempt
from grader.engine.readings import USUAL_TYPES
from grader.intake.program import Program
from grader.intake.submission import Submission
from grader.model.result import ExerciseResult, Result
from grader.sandbox.launch import Sandbox

__all__ = ["Grading", "Outcome", "Request", "check", "grade", "grade_class", "public_key"]


class Outcome(NamedTuple):
    result: ExerciseResult
    attempt: Attempt | None = None
    types: tuple[str, str] = USUAL_TYPES  # that the function answers in


class Grading:
    def __init__(self, submission: Submission, key: Key, sandbox: Sandbox) -> None:
        self.submission = submission
        self._grading = scoring.Grading(two_lessons(), submission, key, sandbox)

    def result(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        return self._grading.result(only, threads)

    def outcome(self, id: str) -> Outcome:
        graded = self._grading.outcome(id)
        return Outcome(graded.result, graded.attempt, graded.types)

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
    return checking.check(two_lessons(), path, sandbox, only, seed)


def grade_class(request: Request, progress: Progress = unwatched) -> Finished:
    course, policy = load(request.config)
    return class_run.grade_class(course, policy, request, progress)


def public_key() -> Key:
    """The cases that are scored."""
    key = answer_key.public_key(two_lessons())
    return {id: [case for case in cases if case.origin != "spare"] for id, cases in key.items()}
