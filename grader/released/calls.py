"""The functions that were released without a course among their arguments."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.classroom import class_run
from grader.classroom.class_run import Finished, Progress, Request, unwatched
from grader.config import load
from grader.course import two_lessons
from grader.engine import answer_key, checking, scoring
from grader.engine.answer_key import Key
from grader.intake.submission import Submission
from grader.model.result import Result
from grader.sandbox.launch import Sandbox

__all__ = ["Grading", "Request", "check", "grade", "grade_class", "public_key"]


class Grading(scoring.Grading):
    def __init__(self, submission: Submission, key: Key, sandbox: Sandbox) -> None:
        super().__init__(two_lessons(), submission, key, sandbox)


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
    return answer_key.public_key(two_lessons())
