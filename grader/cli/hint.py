from pathlib import Path

from grader.cli.console import say, show
from grader.engine.checking import check, graded, proven
from grader.engine.progress import next_hint_number
from grader.errors import UserError
from grader.feedback import proof
from grader.feedback.next_step import current
from grader.feedback.text import change_lines, wrapped
from grader.intake.local import work_folder
from grader.model.result import Mend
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
    mend = _mend(course, id, sandbox) if course.reveal_edits else None
    count = len(exercise.hints) + (1 if mend else 0)
    if not count:
        say(f"{id} has no hints.")
        return 0
    number, trouble = next_hint_number(work_folder(Path(), course.files), id, count)
    say(f"{id}: hint {number} of {count}", "bold")
    for place, hint in enumerate(exercise.hints[:number], 1):
        say()
        show(wrapped(hint, "     ", "" if place == number else "dim", first=f"  {place}. "))
    if mend and number == count:
        words = f"This edit of {proof.named(mend.spots)} makes every case pass"
        say()
        show(wrapped(f"{words} (- is taken out, + is put in):", "     ", first=f"  {number}. "))
        show(change_lines(mend))
    say()
    say(trouble or _what_is_left(count - number, mend))
    return 0


def _mend(course: Course, id: str, sandbox: Sandbox) -> Mend | None:
    try:
        return proven(*graded(course, Path(), sandbox, [id]))[id].mend
    except UserError:  # the written hints need no work to look at
        return None


def _what_is_left(hints: int, mend: Mend | None) -> str:
    if hints == 1 and mend:
        return "Ask again for the last one, which is the edit itself."
    return "Ask again for one more." if hints else "That is the last hint."
