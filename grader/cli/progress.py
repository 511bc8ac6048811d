"""`gridwalk` with no command: how far the student has come, and what to do next."""

from collections.abc import Iterator
from pathlib import Path

from grader.cli.console import say, show, show_heading
from grader.engine.checking import check
from grader.feedback.text import Line, overview, score_lines, shown_status, wrapped
from grader.intake.submission import NoSubmission
from grader.model.result import ExerciseResult, Result
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


def current(result: Result) -> ExerciseResult | None:
    """Return the first exercise that does not pass."""
    return next((exercise for exercise in result.exercises if exercise.status != "passed"), None)


def progress_bar(result: Result) -> Line:
    passed = [exercise.status == "passed" for exercise in result.required]
    bar = "".join("###" if done else "---" for done in passed)
    return Line(f"[{bar}] {sum(passed)} of {len(passed)} exercises pass")


def next_step(result: Result, course: Course) -> Iterator[Line]:
    exercise = current(result)
    if exercise is None or exercise.bonus:
        done = "All the required exercises pass." if exercise else "Everything passes."
        tables = " Your tables:  gridwalk lesson" if course.has_tables else ""
        yield Line(done + tables, "green")
    if result.passed:
        yield Line("Make the file to hand in:  gridwalk pack", "green")
    if exercise is None:
        return
    verb = {"todo": "write", "partial": "improve"}.get(shown_status(exercise), "fix")
    what = f"the bonus, {exercise.id}" if exercise.bonus else exercise.id
    about = course.exercises[exercise.id]
    lesson = f" (lesson-{about.lesson}.md)" if about.lesson else ""
    yield from wrapped(f"Next: {verb} {what} in {about.file}{lesson}.", style="bold")
    if shown_status(exercise) != "todo":
        yield Line(f"  See why it fails:     gridwalk check {exercise.id}")
    elif about.lesson:
        yield Line(f"  Read the lesson:      gridwalk lesson {about.lesson}")
    yield Line("  Check at every save:  gridwalk watch")
    yield Line("  Stuck:                gridwalk hint")


def run(course: Course, sandbox: Sandbox) -> int:
    try:
        result = check(course, Path(), sandbox, cached=True)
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
    show_heading(course)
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
