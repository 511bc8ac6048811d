"""Grading as a student asks for it: of a path, on all the cores."""

from collections.abc import Sequence
from pathlib import Path

from grader.cores import cores
from grader.engine.answer_key import key_for
from grader.engine.scoring import Grading
from grader.intake.local import read_path
from grader.model.result import Result
from grader.sandbox.runner import Runner
from grader.spec.course import Course

_MOST_THREADS = 4


def grading_of(course: Course, path: Path, runner: Runner, seed: int | None = None) -> Grading:
    return Grading(course, read_path(path, course.files), key_for(course, seed), runner)


def check(
    course: Course,
    path: Path,
    runner: Runner,
    only: Sequence[str] | None = None,
    seed: int | None = None,
) -> Result:
    ids = [course.exercise_named(name).id for name in only or course.points]
    return grading_of(course, path, runner, seed).result(ids, min(cores() + 1, _MOST_THREADS))
