"""`gridwalk review`: why a student got their grade, and what a corrected file would get."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from grader.classroom import sandboxes
from grader.classroom.grades import StudentGrade
from grader.classroom.identity import Directory
from grader.classroom.job import grade_files
from grader.classroom.roster import overlay
from grader.classroom.sandboxes import SandboxKind
from grader.classroom.store import (
    LastRun,
    ResultsReader,
    grades_from_csv,
    kept_files,
    read_last_run,
)
from grader.cli.console import building, show, warn
from grader.config import load
from grader.config.courses import build
from grader.engine.answer_key import load_key
from grader.errors import UserError
from grader.feedback import text
from grader.feedback.pages import points
from grader.feedback.text import Line, wrapped
from grader.intake.collect import read_handin
from grader.intake.files import Files, Unreadable, disk_folder, readable_name, some
from grader.model.result import Result
from grader.spec.course import Course
from grader.spec.settings import Settings, guess


def run(
    folder: Path,
    student: str,
    path: Path | None,
    config: Path | None,
    sandbox: SandboxKind | None,
    no_sandbox: bool,
) -> int:
    last_run = read_last_run(folder)
    course = _course(last_run, config, folder)
    results = ResultsReader(folder, course)
    grade = _find(last_run.entries if last_run else grades_from_csv(folder), student)
    files, notes = kept_files(folder, grade)
    if last_run is None:
        notes += _notes_on_old_results(results, config)
    recorded = "no grade" if grade.total is None else points(grade.total)
    heading = [
        Line(f"{grade.label}: {recorded} on record", "bold"),
        *_noted([*grade.notes, *notes]),
    ]
    if path is None:
        stored = _stored(results, grade, course)
        show([*heading, *(_explained(stored, grade, course) if stored else ())])
        if grade.files:
            show([Line(f"Files:  {folder.joinpath(*grade.files[0].saved.split('/')[:2])}")])
        return 0
    corrected = _corrected_files(path)
    files, kept = overlay(files, corrected, course.files)
    kind = sandboxes.choose(sandbox, no_sandbox)
    result = _tried(files, course, results.cases(last_run.seed if last_run else None), kind)
    beside = f", with the student's {kept}" if kept else ""
    tried = wrapped(f"Trying {some(corrected)} on the same cases{beside}.", style="bold")
    show([*heading, Line(), *tried, *_noted([*files.notes, *result.notes])])
    show(_explained(result, grade, course))
    show([Line(f"Nothing was stored: the record still says {recorded}.")])
    return 0


def _find(grades: Sequence[StudentGrade], asked: str) -> StudentGrade:
    directory = Directory[int]()
    for number, one in enumerate(grades):
        directory.add(number, (one.student, *one.aliases), one.name, one.team)
    found = [grades[number] for number in directory.search(asked)]
    if not found:
        known = {word for one in grades for word in (one.student, one.name)}
        raise UserError(f"No student has the id or name {asked!r}.{guess(asked, known)}")
    if len(found) > 1:
        who = some((one.label for one in found), joint=" or ")
        raise UserError(f"{asked!r} may be {who}. Give the id.")
    return found[0]


def _corrected_files(path: Path) -> Files:
    """Read a folder, an archive or one file. Files beside it may be other people's."""
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if path.is_dir():
        nodes = [disk_folder(path, follow_links=True)]
    else:
        beside = disk_folder(path.parent, follow_links=True).peek()
        nodes = [node for node in beside if node.name == readable_name(path.name)]
    try:
        return read_handin([nodes])
    except Unreadable as error:
        raise UserError(f"{path}: {error}.") from None


def _course(last_run: LastRun | None, config: Path | None, folder: Path) -> Course:
    if last_run is None:
        return load(config).course
    if config:
        warn(f"gridwalk: {config} is not read: {folder} holds the config of its last run.")
    try:
        return build(Settings.from_data(last_run.recipe))
    except (TypeError, ValueError):
        raise UserError(f"The config in {folder} is damaged. Run `gridwalk grade` again.") from None


def _notes_on_old_results(results: ResultsReader, config: Path | None) -> Iterator[str]:
    yield (
        "The first release wrote these results, and kept no files: to try a correction, give all "
        "of the student's files. Run `gridwalk grade` again to keep them."
    )
    if not config and (name := results.manifest.get("config")):
        yield f"That run had --config {name}. Pass it here too, or the points below may differ."


def _stored(results: ResultsReader, grade: StudentGrade, course: Course) -> Result | None:
    if grade.fingerprint == "":
        return None
    outcome = results.load(grade.student, grade.fingerprint)
    if outcome is None or outcome.result is None:
        raise UserError(
            f"The stored result of {grade.student} is damaged, or a later run was interrupted. "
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


def _explained(result: Result, grade: StudentGrade, course: Course) -> Iterator[Line]:
    yield from (Line(), *text.overview(result), Line())
    for exercise in result.exercises:
        if exercise.status == "failed":
            yield Line(f"{exercise.id}  {exercise.score:g}/{exercise.max_score:g}", "bold")
            yield from map(Line, text.message(exercise).split("\n"))
            if exercise.next_edit:
                yield from (
                    Line(),
                    Line("  The edit:", "dim"),
                    *text.change_lines(exercise.next_edit),
                )
            yield Line()
    account = grade.account.lines(result, course)
    total = next(line for line in account if line.kind == "total")
    yield Line(f"Total: {total.amount}/{course.maximum_with_marks:g}", "bold")
    for line in account:
        said = f"{line.text}: {line.comment}" if line.comment else line.text
        yield from wrapped(said, " " * 10, first=f"{line.amount:>8}  ")
