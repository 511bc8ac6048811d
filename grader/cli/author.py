"""`gridwalk new` and `audit`: start a lesson of your own, and test whether its cases are strong."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.cli.console import say, show, warn
from grader.config import load
from grader.engine.answer_key import public_key
from grader.engine.audit import (
    Mutation,
    compares_floats,
    constant_trials,
    passed_over,
    passing_constant,
)
from grader.engine.repair.mutants import Mutant
from grader.engine.scoring import Grading
from grader.errors import LessonError, UserError
from grader.feedback.text import Line
from grader.intake.submission import read_files
from grader.model.answers import counted, written
from grader.model.trial import HEAVY_STEPS, Case
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course

_TEMPLATE = Path(__file__).with_name("new-course")


def new(folder: Path) -> int:
    sources = [*_TEMPLATE.glob("*.toml"), *sorted(_TEMPLATE.glob("*/*.*"))]
    files = {folder / p.relative_to(_TEMPLATE): p.read_bytes() for p in sources}
    if taken := next((path for path in files if path.exists()), None):
        raise UserError(f"{taken} is there already, so nothing was written. Name another folder.")
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        show([Line(f"wrote  {path}")])
    say()
    say("This lesson works as it is. Make it your own, test its cases, and try it as a student:")
    commands = ("audit", "init trial", "check trial")
    show([Line(f"    cd {shlex.quote(str(folder))}", "cyan")])
    show(Line(f"    gridwalk {command} --config course.toml", "cyan") for command in commands)
    return 0


def audit(config: Path | None, only: Sequence[str] | None, sandbox: Sandbox) -> int:
    if config is None:
        raise UserError("audit needs --config FILE, the config that names your lessons.")
    try:
        course = load(config).course
        course.require_reference("audit")
        ids = [course.exercise_named(name).id for name in only or ()] or _own_or_all(course)
        key = public_key(course)
    except LessonError as error:
        warn(f"gridwalk: {error}", "red")
        return 1
    files = {file: text.encode() for file, text in course.solutions.items()}
    grading = Grading(course, read_files(files, course.files), key, sandbox)
    unsound = [id for id in ids if not _audit(grading, id, key[id], {*ids} - {id})]
    if unsound:
        say(f"Not fit to be graded: {', '.join(unsound)}.", "red")
        return 1
    say("Every solution passes, and no stub does.", "green")
    return 0


def _own_or_all(course: Course) -> list[str]:
    own = {e.id for lesson in course.lessons if lesson.source for e in lesson.exercises}
    return [id for id in course.points if id in own] or list(course.points)


def _audit(grading: Grading, id: str, key: Sequence[Case], others: set[str]) -> bool:
    """Report on one exercise. Return whether its solution passes and an empty function fails."""
    cases = [case for case in key if case.origin != "spare"]
    drawn = [case for case in cases if case.origin == "drawn"]
    fixed = [case for case in cases if case.origin != "drawn"]
    say(f"{id}: {counted(len(fixed), 'fixed case')} and {len(drawn)} drawn", "bold")
    result, harness = grading.verdict(id), grading.harness(id)
    if harness is None or result.status != "passed":
        show([Line(f"  The solution fails as a student's work: {result.summary}", "red"), Line()])
        return False
    for arguments in passed_over(harness.exercise, fixed):
        text = f"  Passed over, for more than {HEAVY_STEPS} steps: {written(arguments)}"
        show([Line(text, "yellow")])

    empty = constant_trials(harness, cases, None)
    earned = sum(part.score for part in harness.exercise.parts(empty))
    if earned and all(trial.right_answer for trial in empty):
        text = f"  A stub passes: an empty function has every answer right, and earns {earned:g}."
        show([Line(text, "red"), Line()])
        return False
    show(
        [Line(f"  The solution passes. An empty function earns {earned:g} of {result.max_score}.")]
    )
    if constant := passing_constant(harness, cases):
        show([Line(f"  A constant function passes: {constant:.60} is always right.", "yellow")])
    else:
        show([Line("  No constant function earns the points for answers.")])

    if compares_floats(harness.exercise, cases):
        say(
            "  Answers with fractions are compared exactly. Write `accepts` with math.isclose.",
            "yellow",
        )

    mutation = Mutation(harness, cases, spared=others)  # they have a report of their own
    past_fixed = mutation.survivors(mutation.mutants, fixed)
    passing = mutation.survivors(past_fixed, drawn)
    total = len(mutation.mutants)
    show([Line(f"  The cases catch {total - len(passing)} of {counted(total, 'edit')} of it.")])
    heading = "These still pass. Each is either right too, or needs a new case:"
    show(_listing(grading.course, heading, passing))
    heading = "Only drawn cases catch these, so another seed may not. Add a fixed input:"
    show(_listing(grading.course, heading, [m for m in past_fixed if m not in passing]))
    say()
    return True


def _listing(course: Course, heading: str, mutants: Sequence[Mutant]) -> Iterator[Line]:
    if mutants:
        yield Line(f"  {heading}", "yellow")
    for mutant in sorted(mutants, key=lambda m: (m.statement.line, m.change()[0])):
        at, old, new = mutant.change()
        path, line = _home(course, mutant.statement.file, mutant.statement.source)
        yield Line(f"    {path}, line {line + at}:  {old}  ->  {new or '(removed)'}")


def _home(course: Course, file: str, source: str) -> tuple[str, int]:
    """Return where its author keeps a statement. Several lessons may have added to one file."""
    solutions = [s for lesson in course.lessons for s in lesson.solutions if s.file == file]
    texts = [(s.path, s.text) for s in reversed(solutions)] + [(file, course.solutions[file])]
    path, text = next((path, text) for path, text in texts if source in text)
    return path, text[: text.rindex(source)].count("\n") + 1
