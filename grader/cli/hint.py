"""`gridwalk hint`: show one more hint each time."""

from collections.abc import Iterator
from pathlib import Path

from grader.cli.console import say, show
from grader.cli.progress import current
from grader.engine.checking import check, graded, proven
from grader.errors import UserError
from grader.feedback import proof
from grader.feedback.text import Line, change_lines, wrapped
from grader.intake.submission import work_folder
from grader.model.result import ExerciseResult, Repair
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.spec.hints import offered
from grader.workspace import next_hint_number


def run(course: Course, id: str | None, path: Path, seed: int | None, sandbox: Sandbox) -> int:
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if seed is not None:
        course.require_reference("--seed")
    if id is None:
        unfinished = current(check(course, path, sandbox, seed=seed, cached=True))
        if unfinished is None:
            say("Everything passes, so there is nothing to hint at.")
            return 0
        id = unfinished.id
    id = course.exercise_named(id).id
    checked = _checked(course, id, path, seed, sandbox)
    folder = path.parent if path.is_file() else work_folder(path, course.files)
    show(next_hint(course, id, folder, checked))
    return 0


def next_hint(
    course: Course, id: str, folder: Path, checked: ExerciseResult | None
) -> Iterator[Line]:
    """Yield the hints that were seen so far, and one more."""
    written = course.exercises[id].hints
    skipped = checked.details.needless_hints if checked else ()
    repair = checked.next_edit if checked and course.settings.reveal_edits else None
    hints = offered(written, skipped)
    count = len(hints) + (1 if repair else 0)
    if not count:
        yield Line(f"{id} has no hints" + (" on what is still wrong." if written else "."))
        return
    last = len(written) + 1 if repair else max(hints)
    reached, trouble = next_hint_number(folder, id, last, skipped)
    number = reached - sum(each < reached for each in skipped)
    yield Line(f"{id}: hint {number} of {count}", "bold")
    for place, hint in enumerate([*hints.values()][:number], 1):
        yield Line()
        yield from wrapped(hint, "     ", "" if place == number else "dim", first=f"  {place}. ")
    if repair and number == count:
        yield Line()
        yield from wrapped(proof.edit_title(repair), " " * 5, "", f"  {number}. ")
        yield from change_lines(repair)
    yield Line()
    yield from wrapped(trouble or _what_is_left(count - number, repair))


def _checked(
    course: Course, id: str, path: Path, seed: int | None, sandbox: Sandbox
) -> ExerciseResult | None:
    try:
        grading, result = graded(course, path, sandbox, [id], seed, cached=True)
    except UserError:  # the written hints need no work to look at
        return None
    return (proven(grading, result) if course.settings.reveal_edits else result)[id]


def _what_is_left(hints: int, repair: Repair | None) -> str:
    if hints == 1 and repair:
        return "Ask again for the last one, which is the edit itself."
    return "Ask again for one more." if hints else "That is the last hint."
