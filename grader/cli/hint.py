from pathlib import Path

from grader.cli.console import say, show
from grader.engine.checking import check
from grader.engine.progress import next_hint_number
from grader.feedback.next_step import current
from grader.feedback.text import wrapped
from grader.intake.local import work_folder
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


def run(course: Course, id: str | None, sandbox: Sandbox) -> int:
    if id is None:
        unfinished = current(check(course, Path(), sandbox))
        if unfinished is None:
            say("Everything passes, so there is nothing to hint at.")
            return 0
        id = unfinished.id
    exercise = course.exercise_named(id)
    count = len(exercise.hints)
    if not count:
        say(f"{id} has no hints.")
        return 0
    number, trouble = next_hint_number(work_folder(Path(), course.files), id, count)
    say(f"{id}: hint {number} of {count}", "bold")
    for place, hint in enumerate(exercise.hints[:number], 1):
        say()
        show(wrapped(hint, "     ", "" if place == number else "dim", first=f"  {place}. "))
    say()
    say(trouble or ("Ask again for one more." if number < count else "That is the last hint."))
    return 0
