"""Answer the page's requests. This runs in the browser's worker, and speaks JSON."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial, reduce
from operator import or_
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from grader.config.courses import build
from grader.engine import lab
from grader.engine.answer_key import public_key
from grader.engine.cache import Cache
from grader.engine.checking import proven, with_reminders
from grader.engine.fingerprint import digest
from grader.engine.readings import FIRST
from grader.engine.replay import Showing, show
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.feedback.data import as_data
from grader.feedback.pages import render_macro, tables_html
from grader.feedback.text import first_to_repair, marked_by_hand, score_line, shown_status
from grader.intake.files import Files
from grader.intake.packs import PACK_NAME, as_handed_in, files_to_pack, packed
from grader.intake.submission import Submission, read_files
from grader.intake.written import ANSWERS_FILE
from grader.model.result import ExerciseResult, Result
from grader.quiz.practice import practice_quiz, render_practice, replay_for
from grader.quiz.questions import Quiz
from grader.sandbox.browser import BrowserRunner
from grader.site import opening, running
from grader.site.page import stubs
from grader.site.running import Commentary
from grader.spec.course import Course
from grader.spec.settings import Settings
from grader.workspace import note_on_unanswered, reset_exercise

Texts = Mapping[str, str]  # the work, by file, the one that was saved last at the end
Answer = dict[str, Any]
Basis = dict[str, str]  # the fingerprints that an answer rests on: it is current while they hold

_render = partial(render_macro, Path(__file__).with_name("templates") / "views.html")


def shipped_course() -> Course:
    data = json.loads(Path(__file__).with_name("settings.json").read_bytes())
    return build(Settings.from_data(data))


class Api:
    """Each public method is a request. Code that has not changed is not run again."""

    def __init__(self, course: Course, runner: BrowserRunner) -> None:
        self._course, self._runner, self._key = course, runner, public_key(course)
        self._folder = TemporaryDirectory()  # in the worker's memory
        self._cache = Cache(Path(self._folder.name))
        # Two, so that typing during a check does not cost it the verdicts that it has.
        self._latest = lru_cache(2)(self._new_grading)
        self._quizzes: dict[int, Quiz] = {}

    def __call__(self, request: str) -> str:
        asked = json.loads(request)
        self._runner.hangs = asked.pop("hangs")
        try:
            return json.dumps(getattr(self, asked.pop("what"))(**asked))
        except UserError as error:
            return json.dumps({"refusal": str(error)})

    def fingerprints(self, work: str) -> str:
        """Answer with every fingerprint that a basis can name. The page asks after each edit."""
        try:
            grading = self._grading(json.loads(work))
            every = (_basis(grading, self._course.known, p) for p in ("code", "scratch", "lines"))
            return json.dumps(reduce(or_, every, _notes_basis(grading)))
        except Exception:  # then nothing is shown as current, and a check will say what is wrong
            return "{}"

    def check(self, work: Texts, id: str) -> Answer:
        grading = self._grading(work)
        return _checked(grading, with_reminders(grading, grading.result([id])), id)

    def prove(self, work: Texts, id: str) -> Answer:
        grading = self._grading(work)
        run = grading.test_run(id)
        if run and any(
            t.fault and t.ended_by("timeout") and not t.fault.frames for t in run.trials
        ):
            return self.check(work, id)  # stuck inside C, where each edit would cost a new worker
        return _checked(grading, with_reminders(grading, proven(grading, grading.result([id]))), id)

    def total(self, work: Texts) -> Answer:
        return _total(self._grading(work))

    def prints(self, work: Texts, id: str) -> Answer:
        echoing = replace(self._runner, echo=True)
        return _around_prints(running.run_case(self._grading(work), id, echoing))

    def run(self, work: Texts, file: str) -> Answer:
        if file == ANSWERS_FILE:
            raise UserError(f"{file} is for a person to read. Choose a .py file to run.")
        return _around_prints(
            running.run_file(self._course, work, file, replace(self._runner, echo=True))
        )

    def example(self, work: Texts, earlier: Sequence[str]) -> Answer:
        echoing = replace(self._runner, echo=True)
        return {"ending": running.run_example(work["example"], earlier, echoing)}

    def watch(self, work: Texts, id: str, sketch: dict[str, Any]) -> Answer:
        grading = self._grading(work)
        shown = show(grading, self._course.exercises[id], sketch)
        return _replayed(shown) | {"basis": _basis(grading, [id], "lines")}

    def tables(self, work: Texts) -> Answer:
        grading = self._grading(work)
        basis = _basis(grading, self._course.known, "scratch")
        return {"html": tables_html(lab.tables(grading)), "basis": basis}

    def quiz(self, work: Texts, id: str, seed: int) -> Answer:
        html = render_practice("questions", quiz=self._quiz(work, id, seed))
        return {"html": html, "basis": _basis(self._grading(work), [id], "lines")}

    def answer(self, work: Texts, id: str, seed: int, number: int, typed: str) -> Answer:
        question = self._quiz(work, id, seed).questions[number]
        is_right = question.accepts(typed)
        films = () if is_right else replay_for(self._grading(work), question)
        return {
            "html": render_practice("answered", question=question, is_right=is_right, films=films)
        }

    def pack(self, work: Texts) -> Answer:
        submission, wanted = self._submission(work), self._course.files
        data = b64encode(packed(submission, wanted, self._course.assignment)).decode()
        files = files_to_pack(submission, wanted)
        unanswered = note_on_unanswered(self._course, files)
        return {"name": PACK_NAME, "data": data, "files": [*files], "unanswered": unanswered}

    def score_of_pack(self, data: str) -> Answer:
        handed_in = as_handed_in(b64decode(data), self._course.files)
        return _total(Grading(self._course, handed_in, self._key, self._runner))

    def open(self, work: Texts, given: Mapping[str, str]) -> Answer:
        files = {name: b64decode(data) for name, data in given.items()}
        return opening.opened(files, work, self._course)._asdict()

    def reset(self, work: Texts, id: str) -> Answer:
        with TemporaryDirectory() as name:
            folder = Path(name)
            for file, text in work.items():
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                (folder / file).write_text(text, "utf-8", "replace")
            done = reset_exercise(replace(self._course, stubs=stubs(self._course)), id, folder)
            return {"changes": {str(done.file.relative_to(folder)): done.file.read_text("utf-8")}}

    def _quiz(self, work: Texts, id: str, seed: int) -> Quiz:
        if seed not in self._quizzes:  # a worker that was stopped makes the same quiz again
            self._quizzes = {seed: practice_quiz(self._grading(work), id, seed)}
        return self._quizzes[seed]

    def _submission(self, work: Texts) -> Submission:
        files = Files({name: text.encode(errors="replace") for name, text in work.items()})
        if ANSWERS_FILE in files:
            files.attachments = {ANSWERS_FILE: files.pop(ANSWERS_FILE)}
        return read_files(files, self._course.files)

    def _grading(self, work: Texts) -> Grading:
        return self._latest(tuple(work.items()))

    def _new_grading(self, work: tuple[tuple[str, str], ...]) -> Grading:
        submission = self._submission(dict(work))
        return Grading(self._course, submission, self._key, self._runner, self._cache)


def _basis(grading: Grading, ids: Iterable[str], part: str) -> Basis:
    return {f"{id} {part}": getattr(grading.fingerprint(id), part) for id in ids}


def _notes_basis(grading: Grading) -> Basis:
    return {"notes": digest(grading.file_notes())}


def _status_basis(grading: Grading, exercise: ExerciseResult) -> Basis:
    """No other reading is tried of code that passes as it is written."""
    passes = exercise.status == "passed" and exercise.reading == FIRST
    return _basis(grading, [exercise.id], "code" if passes else "scratch")


def _checked(grading: Grading, result: Result, id: str) -> Answer:
    exercise = result[id]
    notes = [n for n in result.notes if exercise.status == "passed" or n not in exercise.left_out]
    status_basis = _status_basis(grading, exercise)
    names_lines = exercise.status != "passed" or exercise.left_out
    basis = _basis(grading, [id], "lines") if names_lines else status_basis
    return {
        "basis": basis | (_notes_basis(grading) if notes else {}),
        "statusBasis": status_basis,
        "verdict": as_data(result)["exercises"][0],  # as `check --json` has it
        "status": shown_status(exercise),
        "marks": _marks(exercise),
        "html": _render("checked", exercise=exercise, notes=notes),
        "needlessHints": exercise.details.needless_hints,
        "edit": _render("edit", repair=exercise.next_edit).strip(),
    }


def _marks(exercise: ExerciseResult) -> list[dict[str, Any]]:
    """Return the proven lines or, if there are none, the line at which the code stopped."""
    if exercise.next_edit:
        return [{"file": s.file, "line": s.line, "proven": True} for s in exercise.next_edit.spots]
    return [{"file": p.file, "line": p.line, "proven": False} for p in exercise.details.places[-1:]]


def _total(grading: Grading) -> Answer:
    result = grading.result()
    bases = (_status_basis(grading, exercise) for exercise in result.exercises)
    unfinished = [exercise for exercise in result.required if exercise.status != "passed"]
    first = first_to_repair(Result(tuple(unfinished))) or next(iter(unfinished), None)
    return {
        "basis": reduce(or_, bases, _notes_basis(grading)),
        "score": score_line(result),
        "next": first and first.id,
        "html": _render("total", result=result, marked=marked_by_hand(result)),
    }


def _around_prints(said: Commentary) -> Answer:
    return {
        "before": _render("paragraphs", lines=said.before),
        "after": _render("paragraphs", lines=said.after),
        "marks": [{"file": f.file, "line": f.line, "proven": False} for f in said.stopped_at],
    }


def _replayed(shown: Showing) -> Answer:
    return {"html": _render("replayed", searches=shown.searches, remarks=shown.remarks)}
