"""mark.html: the page on which people mark a class, made from a results folder alone."""

import base64
import json
import re
import secrets
import textwrap
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from grader.classroom.account import Account
from grader.classroom.grades import StudentGrade
from grader.classroom.marks import work_digest
from grader.classroom.outputs import digest
from grader.classroom.store import Store, kept_files, read_last_run
from grader.feedback import proof
from grader.feedback.listing import CodeListing
from grader.feedback.pages import environment_with, render_macro
from grader.feedback.text import harmless, shown_status
from grader.intake.files import Files
from grader.intake.written import answer_files, answers_in
from grader.model.result import ExerciseResult, Result
from grader.spec.course import Course

NAME = "mark.html"
_TEMPLATES = Path(__file__).with_name("templates")
_LONGEST_TITLE = 40
_REMARK = re.compile(r"""\s#[^'"]*$""")  # without quotes, it cannot be inside a string
_SCRIPTS = ("marks.js", "marks-file.js", "marking.js")


class Group(NamedTuple):
    """Students are in one group if they have the same key."""

    key: str
    title: str


class _Class:
    """Only a few facts of each student are held. What a marker reads is packed and let go."""

    def __init__(self, store: Store, course: Course) -> None:
        self._store, self._course = store, course
        self._questions = {q.id: q for q in course.questions if q.id in course.settings.marked}
        self._quiz_keys = store.quiz_keys()
        self._groups: dict[Group, int] = {}
        self._packs: set[str] = set()
        self._students: list[dict[str, Any]] = []
        self._left_out = 0

    def packs(self, grades: Iterable[StudentGrade]) -> Iterator[tuple[str, str]]:
        """Yield the name and the text of each different pack."""
        for grade in grades:
            stored = grade.fingerprint and self._store.load(grade.student, grade.fingerprint)
            if not stored or not stored.result:
                self._left_out += 1
                continue
            result = self._course.weigh(stored.result)
            files, notes = kept_files(self._store.folder, grade)
            answers = answers_in(files, [*self._questions])
            shown = self._reading(result, files, answers, notes)
            self._add_quiz_key(shown["beside"], grade.student)
            reading = json.dumps(shown).encode()
            name = digest(reading)[:16]
            self._students.append(self._student(grade, result, files, answers) | {"pack": name})
            if name not in self._packs:
                self._packs.add(name)
                yield name, base64.b64encode(zlib.compress(reading)).decode()

    def index(self) -> dict[str, Any]:
        """Return what the script needs at once. It is complete when all packs have been made."""
        return {
            "id": self._store.manifest["marking"],
            "items": [*self._items()],
            "groups": [group.title for group in self._groups],
            "students": self._students,
            "leftOut": self._left_out,
        }

    def _items(self) -> Iterator[dict[str, Any]]:
        for id, most in self._course.settings.marked.items():
            question = self._questions.get(id)
            about = _html("question", question=question) if question else ""
            kind = "question" if question else "code"
            yield {"id": id, "most": most, "kind": kind, "about": about}
        for id, most in self._course.points.items():
            yield {"id": id, "most": most, "kind": "exercise", "about": ""}

    def _reading(
        self, result: Result, files: Files, answers: dict[str, str], notes: list[str]
    ) -> dict[str, Any]:
        """Return the code, and by item the HTML that is shown beside it."""
        beside = {id: _html("answer", text=answers.get(id, "")) for id in self._questions}
        for exercise in result.exercises:
            brief = replace(exercise, details=replace(exercise.details, searches=(), try_it=()))
            beside[exercise.id] = _html("example", exercise=brief)
        listing = CodeListing(files, result)
        code = [
            {
                "path": file.path,
                "cell": block.title,
                "text": harmless("\n".join(line.source for line in block.lines)),
                "repairs": {line.number: line.repairs for line in block.lines if line.repairs},
            }
            for file in listing.files
            for block in file.blocks
        ]
        remarks = [file.remark for file in listing.files if file.remark]
        if listing.files_left_out:
            remarks.append(f"Other files that are not shown: {listing.files_left_out}.")
        return {"code": code, "beside": beside, "notes": [*notes, *remarks]}

    def _add_quiz_key(self, beside: dict[str, str], student: str) -> None:
        """Without an item for the quiz, the key is shown wherever this code is marked."""
        for sitting, key in self._quiz_keys.items():
            if questions := key.get(student):
                marked = self._course.settings.marked.keys() - self._questions.keys()
                asked_about = {question.exercise for question in questions}
                html = _html("quiz_key", sitting=sitting, questions=questions)
                for id in quiz_items(self._course) or sorted(marked | asked_about):
                    beside[id] = html + beside.get(id, "")

    def _student(
        self, grade: StudentGrade, result: Result, files: Files, answers: dict[str, str]
    ) -> dict[str, Any]:
        course, items = self._course, []
        for id in course.settings.marked:
            work = work_digest(files, id, course)
            same = _by_answer(answers.get(id, ""), files, work) if id in self._questions else None
            if id in quiz_items(course):  # no two students have the same sheet
                same = Group(grade.student, "One student's quiz")
            number = self._number(same or Group(work, "The same code"))
            items.append([work, number, number, None])
        for id in course.points:
            exercise = result[id]
            cause, repair = _by_cause(exercise), _by_repair(exercise)
            rest = Group("", "No known cause or repair")
            groups = map(self._number, (cause or repair or rest, repair or cause or rest))
            items.append(
                [work_digest(files, id, course), *groups, Account().score(exercise, course)]
            )
        return {
            "id": grade.student,
            "aliases": grade.aliases,
            "label": harmless(grade.label),
            "pseudonym": digest(ascii((self._store.manifest["marking"], grade.student)).encode())[
                :6
            ],
            "section": grade.section,
            "items": items,
            "used": grade.account.marks,
            "attachments": [
                {"name": kept.path, "link": quote(kept.saved)}
                for kept in grade.files
                if kept.attached
            ],
        }

    def _number(self, group: Group) -> int:
        return self._groups.setdefault(group, len(self._groups))


def write_marking_page(store: Store, course: Course) -> None:
    """Write the page for the folder's last run."""
    last_run = read_last_run(store.folder)
    if "marking" not in store.manifest:  # a browser keeps this folder's marks under it
        store.remember(marking=secrets.token_hex(8))
    everyone = _Class(store, course)
    page = environment_with(_TEMPLATES).get_template(NAME)
    parts = page.generate(
        title=course.title,
        style=_asset("mark.css"),
        scripts=[*map(_asset, _SCRIPTS)],
        packs=everyone.packs(last_run.entries if last_run else ()),
        index=everyone.index,
    )
    with TemporaryFile(dir=store.folder) as file:
        file.writelines(part.encode(errors="replace") for part in parts)
        store.outputs.publish_from(NAME, file)


def quiz_items(course: Course) -> list[str]:
    return [id for id in course.settings.marked if "quiz" in id.casefold()]


def _by_answer(answer: str, files: Files, work: str) -> Group:
    """Where there is another file, such as a PDF, the answer may be in it."""
    if files.attachments.keys() - answer_files(files).keys():
        return Group(digest(ascii((work, answer)).encode()), "The same files")
    if words := " ".join(answer.split()):
        start = harmless(textwrap.shorten(words, _LONGEST_TITLE, placeholder=" ..."))
        return Group(digest(words.encode(errors="replace")), f"Answered: {start}")
    # An answer under no heading is in the file, though it was not found.
    return Group(work, "No answer found") if files.attachments else Group("", "No answer")


def _by_cause(exercise: ExerciseResult) -> Group | None:
    if exercise.mistake:
        return Group("cause", exercise.mistake)
    return None if exercise.status == "failed" else Group("status", shown_status(exercise))


def _by_repair(exercise: ExerciseResult) -> Group | None:
    if not exercise.repair:
        return None
    edit = (row for row in proof.change(exercise.repair) if row.startswith(("-", "+")))
    return Group("repair", harmless("\n".join(_REMARK.sub("", row).rstrip() for row in edit)))


def _html(macro: str, **values: Any) -> str:
    return render_macro(_TEMPLATES / "mark-parts.html", macro, **values)


def _asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text("utf-8"))
