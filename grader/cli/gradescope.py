"""What runs inside Gradescope: it grades one submission and writes results.json."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.classroom.account import Account, in_words, sum_of
from grader.classroom.job import JobResult
from grader.config import load
from grader.engine.answer_key import load_key
from grader.engine.checking import searched
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.feedback.text import Commands, as_text, harmless, headline_lines, message, shown_status
from grader.intake.collect import read_folder
from grader.intake.files import Unreadable
from grader.intake.submission import read_files
from grader.model.result import ExerciseResult, Result
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.storage import write_atomically

# Gradescope ends a run after 600 s, with no score. On its half a CPU the student's code may take
# 480 s. The grader's own work and the searches come on top, so the run keeps a deadline of its own.
DEADLINE_SECONDS = 560.0
MOST_SEARCHES = 3
_NOT_REACHED = (
    "Not graded: Gradescope's time ran out first. Make your slowest function faster and submit "
    "again, or ask your instructor to grade this with `gridwalk grade`."
)
_NOT_SEARCHED = (
    "Gradescope's time did not allow a whole search for a repair, so this may deserve credit that "
    "it has not got. Submit again, or ask your instructor to grade this with `gridwalk grade`."
)


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing takes it for a fault of one exercise."""


def run_autograder(course: Course, root: Path) -> None:
    source, results = root / "source", root / "results"
    results.mkdir(exist_ok=True)
    for secret in (source, results):
        secret.chmod(0o700)  # without Landlock, these modes are what keeps student code out
    run = _AutograderRun(course, results / "results.json")
    with Sandbox(may_drop_user=True) as sandbox:
        confinement = sandbox.confinement
        if confinement.lacking and not confinement.unprivileged:
            sys.exit(f"gridwalk: student code cannot be confined here: {confinement.lacking}.")
        print(f"gridwalk: {confinement.lacking or 'Landlock and seccomp are in force'}.")
        with _at_most(DEADLINE_SECONDS):
            run.grade(root / "submission", source / "key.json", sandbox)
        run.write()


@contextmanager
def _at_most(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _OutOfTime

    before = signal.signal(signal.SIGALRM, interrupt)
    with suppress(_OutOfTime):
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)


class _AutograderRun:
    """One submission's grading, which can write the scores so far if time runs out."""

    def __init__(self, course: Course, path: Path) -> None:
        self._course, self._path = course, path
        self._problem = ""
        self._notes: tuple[str, ...] = ()
        self._exercises = {
            id: ExerciseResult(id, "failed", 0, exercise.points, _NOT_REACHED, exercise.bonus)
            for id, exercise in course.exercises.items()
            if id in course.points
        }

    def grade(self, folder: Path, key: Path, sandbox: Sandbox) -> None:
        try:
            files = read_folder(folder)
            submission = read_files(files, self._course.files)
        except (Unreadable, UserError) as error:
            self._problem = str(error)
            return
        grading = Grading(self._course, submission, load_key(key.read_text("utf-8")), sandbox)
        for id in self._exercises:
            self._exercises[id] = scored = grading.verdict(id)
            if scored.status == "error":  # Gradescope then shows a failure, not a 0
                sys.exit(f"gridwalk: the grader failed on {id}: {scored.summary}")
        result = grading.with_names_corrected(grading.unweighed(self._exercises))
        self._exercises = {exercise.id: exercise for exercise in result.exercises}
        self._notes = (*files.notes, *result.notes)
        failing = [e.id for e in result.exercises if e.status == "failed" and not e.absence]
        for id in failing if _edits_earn(self._course) else ():  # until its search has ended
            self._exercises[id] = replace(result[id], search_ended="clock")
        self.write()
        for id in failing if _edits_earn(self._course) else failing[:MOST_SEARCHES]:
            result = searched(grading, result, [id])
            self._exercises[id], self._notes = result[id], (*files.notes, *result.notes)

    def write(self) -> None:
        result = Result(tuple(self._exercises.values()), self._notes)
        outcome = JobResult(problem=self._problem) if self._problem else JobResult(result)
        write_atomically(self._path, json.dumps(_report(outcome, self._course), indent=2).encode())


def _edits_earn(course: Course) -> bool:
    return bool(course.settings.credit.one_edit or course.settings.credit.two_edits)


def _credit(exercise: ExerciseResult, course: Course) -> str:
    """Say what credit an exercise has got, or why it could get none."""
    if share := course.settings.credit.share(exercise):
        return f"This earns {share.percent:g}% of the points as credit: {share.reason}."
    if exercise.search_ended == "clock" and _edits_earn(course):
        return _NOT_SEARCHED
    return ""


def _report(outcome: JobResult, course: Course) -> dict[str, Any]:
    if outcome.result is None:
        output = harmless(f"Your work could not be read, so nothing was graded. {outcome.problem}")
        return {"score": 0, "output": output, "output_format": "text", "tests": []}
    result = course.weigh(outcome.result)
    notes = [harmless(note) for note in result.notes]
    lines = Account().lines(result, replace(course, settings=replace(course.settings, marked={})))
    notes += [in_words(lines)] if sum_of(lines, "credit") else []
    return {
        "score": sum_of(lines, "total"),
        "output": "\n".join([as_text(headline_lines(result)), *notes]).strip(),
        "output_format": "text",
        "tests": [_test(exercise, course) for exercise in result.exercises],
        "leaderboard": [
            {"name": f"{e.id} {measure}", "value": e.measures[measure], "order": "asc"}
            for e in result.exercises
            if e.score and (measure := course.exercises[e.id].ranked_by) in e.measures
        ],
    }


def _test(exercise: ExerciseResult, course: Course) -> dict[str, Any]:
    score, said = Account().score(exercise, course), message(exercise, Commands())
    test = {
        "name": exercise.id,
        "number": str(course.exercises[exercise.id].number),
        "score": score,
        "max_score": exercise.max_score,
        "status": "passed" if shown_status(exercise) in ("passed", "partial") else "failed",
        "output": "\n\n".join(filter(None, [_credit(exercise, course), said])),
        "output_format": "text",
        "visibility": "visible",
    }
    if exercise.bonus:
        test["name"] = f"{exercise.id} (bonus: {score:g} of {exercise.max_score:g})"
        test["score"] = score if course.settings.add_bonus else 0
        test["max_score"] = 0
    return test


if __name__ == "__main__":
    root = Path(sys.argv[1])
    run_autograder(load(root / "source" / "config.toml").course, root)
