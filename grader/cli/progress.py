"""The bare command: where you stand, and what to do next."""

from pathlib import Path

from grader.cli.console import say, show
from grader.engine.checking import check
from grader.feedback.next_step import next_step, progress_bar
from grader.feedback.text import Line, overview, score_lines
from grader.intake.submission import NoSubmission
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


def run(course: Course, sandbox: Sandbox) -> int:
    try:
        result = check(course, Path(), sandbox)
    except NoSubmission:
        say("There are no gridwalk exercises in this folder.")
        say()
        show(
            [
                Line("  To start them:    gridwalk init my-work"),
                Line("  To grade a class: gridwalk grade submissions.zip --out results"),
                Line("  Every command:    gridwalk --help"),
            ]
        )
        return 0
    show(
        [
            *overview(result, numbers=course.numbers),
            Line(),
            progress_bar(result),
            *score_lines(result),
            Line(),
        ]
    )
    show(next_step(result, course))
    return 0
