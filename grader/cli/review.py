"""`gridwalk review`: why a student got their grade, and what a corrected file would get."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.classroom import review, sandboxes
from grader.classroom.job import grade_files
from grader.classroom.roster import overlay
from grader.classroom.sandboxes import SandboxKind
from grader.classroom.store import Entry, LastRun, ResultsReader, read_last_run
from grader.cli.console import building, show, warn
from grader.config import load
from grader.config.courses import build
from grader.engine.answer_key import load_key
from grader.errors import UserError
from grader.feedback import text
from grader.feedback.pages import points
from grader.feedback.text import Line, wrapped
from grader.intake.files import Files, some
from grader.model.result import Result
from grader.spec.course import Course
from grader.spec.settings import Settings


def run(
    folder: Path,
    student: str,
    path: Path | None,
    config: Path | None,
    sandbox: SandboxKind | None,
    no_sandbox: bool,
) -> int:
    record = read_last_run(folder)
    course = _course(record, config, folder)
    results = ResultsReader(folder, course)
    entry = review.find(
        record.entries if record else review.entries_of_the_release(folder), student
    )
    files, notes = review.kept_files(folder, entry)
    if record is None:
        notes += _limits_of_the_release(results, config)
    who = entry.name if entry.name == entry.student else f"{entry.name} ({entry.student})"
    recorded = "no grade" if entry.total is None else points(entry.total)
    heading = [Line(f"{who}: {recorded} on record", "bold"), *_noted([*entry.notes, *notes])]
    if path is None:
        stored = _stored(results, entry, course)
        show([*heading, *(_explained(stored, entry) if stored else ())])
        if entry.files:
            show([Line(f"Files:  {folder.joinpath(*entry.files[0].saved.split('/')[:2])}")])
        return 0
    corrected = review.corrected_files(path)
    files, kept = overlay(files, corrected, course.files)
    kind = sandboxes.choose(sandbox, no_sandbox)
    result = _tried(files, course, results.cases(record.seed if record else None), kind)
    beside = f", with the student's {kept}" if kept else ""
    tried = wrapped(f"Trying {some(corrected)} on the same cases{beside}.", style="bold")
    show([*heading, Line(), *tried, *_noted([*files.notes, *result.notes])])
    show(_explained(result, entry))
    show([Line(f"Nothing was stored: the record still says {recorded}.")])
    return 0


def _course(record: LastRun | None, config: Path | None, folder: Path) -> Course:
    if record is None:
        return load(config).course
    if config:
        warn(f"gridwalk: {config} is not read: {folder} holds the config of its last run.")
    try:
        return build(Settings.from_data(record.recipe))
    except (TypeError, ValueError):
        raise UserError(f"The config in {folder} is damaged. Run `gridwalk grade` again.") from None


def _limits_of_the_release(results: ResultsReader, config: Path | None) -> Iterator[str]:
    yield (
        "These results are of version 0.1.0, which kept no files: to try a correction, give all "
        "of the student's files. Run `gridwalk grade` again to keep them."
    )
    if not config and (name := results.manifest.get("config")):
        yield f"That run had --config {name}. Pass it here too, or the points below may differ."


def _stored(results: ResultsReader, entry: Entry, course: Course) -> Result | None:
    if entry.fingerprint == "":
        return None
    outcome = results.load(entry.student, entry.fingerprint)
    if outcome is None or outcome.result is None:
        raise UserError(
            f"The stored result of {entry.student} is damaged, or a later run was interrupted. "
            "Run `gridwalk grade` again."
        )
    return course.weigh(outcome.result)


def _tried(files: Files, course: Course, cases: str, kind: SandboxKind) -> Result:
    course.require_reference("A review")
    sandboxes.prepare(kind, building)
    with sandboxes.start(kind) as sandbox:
        outcome = grade_files(course, files, load_key(cases), sandbox)
    if outcome.result is None:
        raise UserError(outcome.problem)
    return course.weigh(outcome.result)


def _noted(notes: Iterable[str]) -> Iterator[Line]:
    for note in notes:
        yield from wrapped(note, "    ", "yellow", first="  ")


def _explained(result: Result, entry: Entry) -> Iterator[Line]:
    yield from (Line(), *text.overview(result), Line())
    for exercise in result.exercises:
        if exercise.status == "failed":
            yield Line(f"{exercise.id}  {exercise.score:g}/{exercise.max_score:g}", "bold")
            yield from map(Line, text.message(exercise).split("\n"))
            if exercise.mend:
                yield from (Line(), Line("  The edit:", "dim"), *text.change_lines(exercise.mend))
            yield Line()
    standing = entry.standing
    steps = [f"{points(result.total)} earned"]
    if standing.percent_off:
        steps.append(f"{points(standing.penalty(result.total))} off for lateness")
    if standing.adjustment.points:
        steps.append(f"adjusted by {standing.adjustment.points:+g}")
    if standing.adjustment.grade is not None:
        steps.append("but the grade is set by hand")
    total = f"{points(standing.total(result.total))}/{points(result.max_score)}"
    yield Line(f"Total: {total} ({', '.join(steps)})", "bold")
