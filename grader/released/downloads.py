"""Downloads as they were released: of the two lessons, without a course among the arguments."""

from contextlib import AbstractContextManager
from pathlib import Path

from grader.classroom import class_run
from grader.classroom.class_run import Finished, Request, unwatched
from grader.classroom.gradebook import Progress
from grader.config import load
from grader.config.courses import default_course
from grader.intake.collect import read_folder
from grader.intake.files import Files, Unreadable
from grader.lms import download
from grader.lms.handins import Download, Handin

__all__ = ["Download", "Files", "Handin", "Unreadable", "open_download", "read_folder"]


def open_download(source: Path) -> AbstractContextManager[Download]:
    return download.open_download(source, default_course().files)


def grade_class(request: Request, progress: Progress = unwatched) -> Finished:
    course, policy = load(request.config)
    return class_run.grade_class(course, policy, request, progress)
