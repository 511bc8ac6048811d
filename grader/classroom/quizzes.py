"""Make a quiz for each student in a results folder, and write the sheets and the key."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from grader import quiz as quiz_package
from grader.classroom.grades import StudentGrade
from grader.classroom.job import JobSettings, own_runner, unpacked_course, unpacked_key
from grader.classroom.marking_page import write_marking_page
from grader.classroom.outputs import student_names
from grader.classroom.sandboxes import SandboxKind
from grader.classroom.store import KeyedQuestion, LastRun, Store, kept_files
from grader.classroom.workers import processes
from grader.cores import cores
from grader.engine.scoring import Grading
from grader.errors import GraderError, UserError, authors_error
from grader.feedback.pages import render_macro
from grader.intake.submission import read_files
from grader.quiz.questions import Quiz, QuizQuestion, as_data, make_quiz
from grader.spec.course import Course
from grader.storage import write_atomically

_render = partial(render_macro, Path(quiz_package.__file__).with_name("templates") / "sheets.html")
_CASES_RERUN = 2  # the verdict is known, so these only find how the files are to be read


class StudentQuiz(NamedTuple):
    grade: StudentGrade
    quiz: Quiz


class _Job(NamedTuple):
    files: dict[str, bytes]
    passing: list[str]
    seed: str
    problem: str = ""
    stand_ins: tuple[str, ...] = ()  # the helpers for want of which a passing function is left out


def class_quizzes(
    store: Store, run: LastRun, course: Course, seed: int | None, sandbox: SandboxKind
) -> tuple[list[StudentQuiz], dict[str, str]]:
    """Return the quizzes by section, and by student the reason for each that is empty."""
    grades = sorted(run.entries, key=lambda grade: (grade.section, grade.label.casefold()))
    jobs = (_job(store, grade, f"{run.seed}/{seed}/{grade.student}") for grade in grades)
    settings = JobSettings.of(course, store.cases(run.seed), sandbox)
    with processes(min(cores(), len(grades)) or 1) as pool:
        made = [*pool.map(partial(_make, settings), jobs, chunksize=2)]
    reasons = {grade.label: why for grade, (_, why) in zip(grades, made, strict=True) if why}
    return [
        StudentQuiz(grade, quiz) for grade, (quiz, _) in zip(grades, made, strict=True)
    ], reasons


def _job(store: Store, grade: StudentGrade, seed: str) -> _Job:
    stored = store.load(grade.student, grade.fingerprint) if grade.fingerprint else None
    if stored is None or stored.result is None:
        return _Job({}, [], seed, "no code was graded")
    files, changes = kept_files(store.folder, grade)
    passed = [exercise for exercise in stored.result.exercises if exercise.status == "passed"]
    passing = [exercise.id for exercise in passed if not exercise.stand_ins]
    stand_ins = tuple(dict.fromkeys(name for exercise in passed for name in exercise.stand_ins))
    problem = "a file in work/ is not as it was graded" if changes else ""
    return _Job(dict(files), passing, seed, problem, stand_ins)


def _make(settings: JobSettings, job: _Job) -> tuple[Quiz, str]:
    course, key = unpacked_course(settings.packed_course), unpacked_key(settings.packed_key)
    passing = [id for id in job.passing if id in course.points]
    if job.problem or not passing:
        return Quiz(), job.problem or _why_none(job, "no function passes")
    try:
        few = {id: cases[:_CASES_RERUN] for id, cases in key.items()}
        work = read_files(job.files, course.files)
        grading = Grading(course, work, few, own_runner(settings.sandbox))
        quiz = make_quiz(grading, key, passing, Random(job.seed))
    except (UserError, GraderError) as error:
        return Quiz(), str(error).rstrip(".")
    except Exception as error:  # one student's code must not stop the class's quiz
        return Quiz(), authors_error(error)
    too_hard = "no question was found that fits on a page and can be answered in a minute"
    return quiz, "" if quiz.questions else _why_none(job, too_hard)


def _why_none(job: _Job, otherwise: str) -> str:
    if not job.stand_ins:
        return otherwise
    helpers = " and ".join(job.stand_ins)
    return f"the work passes only with a stand-in for {helpers}, and a quiz needs the student's own"


def write_quizzes(
    folder: Path, title: str, quizzes: list[StudentQuiz], reasons: dict[str, str]
) -> None:
    names = student_names(grade.student for grade, _ in quizzes)
    asked = [each for each in quizzes if each.quiz.questions]
    without = [f"{who} ({why})" for who, why in reasons.items()]

    def pages() -> Iterator[tuple[str, str]]:
        for one in asked:
            yield (
                f"sheets/{names[one.grade.student]}.html",
                _render("sheets", title=title, students=[one]),
            )
        yield "all.html", _render("sheets", title=title, students=asked)
        yield "key.html", _render("key", title=title, students=asked, without=without)
        key = {grade.student: [*map(as_data, quiz.questions)] for grade, quiz in quizzes}
        yield "key.json", json.dumps(key, indent=1)

    for name, text in pages():
        write_atomically(folder / name, text.lstrip().encode(errors="replace"))
    for grade, quiz in quizzes:  # or a sheet of an earlier quiz would pass for one of this
        if not quiz.questions:
            (folder / f"sheets/{names[grade.student]}.html").unlink(missing_ok=True)


def keep_key(store: Store, course: Course, quizzes: list[StudentQuiz], seed: int | None) -> None:
    """Put the key in the results folder, and so on its marking page."""

    def keyed(question: QuizQuestion) -> KeyedQuestion:
        asked = as_data(question)["question"]
        return KeyedQuestion(question.exercise, asked, question.answer, question.explanation)

    key = {grade.student: [*map(keyed, quiz.questions)] for grade, quiz in quizzes}
    store.save_quiz_key(sitting_name(seed), key)
    write_marking_page(store, course)


def sitting_name(seed: int | None) -> str:
    return "quiz" if seed is None else f"quiz {seed}"
