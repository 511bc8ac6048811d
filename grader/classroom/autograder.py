"""What runs inside Gradescope: one submission in, results.json out."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.classroom.job import Outcome, grade_files
from grader.engine.answer_key import load_key
from grader.feedback.text import as_text, harmless, headline_lines, message
from grader.intake.files import Unreadable
from grader.intake.gathering import read_folder
from grader.model.result import ExerciseResult
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.storage import write_atomically

# Gradescope gives 600 s on half a CPU. Scoring may take 480 s of them, and each search 30 s.
MOST_SEARCHES = 3


def run_autograder(course: Course, root: Path) -> None:
    source, results = root / "source", root / "results"
    results.mkdir(exist_ok=True)
    for secret in (source, results):
        secret.chmod(0o700)  # without Landlock, these modes are what keeps student code out
    outcome = _grade(course, root / "submission", source / "key.json")
    report = _report(outcome, course)
    write_atomically(results / "results.json", json.dumps(report, indent=2).encode())


def _grade(course: Course, submission: Path, key: Path) -> Outcome:
    try:
        files = read_folder(submission)
    except Unreadable as error:
        return Outcome(problem=str(error))
    with Sandbox(may_drop_user=True) as sandbox:
        confinement = sandbox.confinement
        if confinement.lacking and not confinement.unprivileged:
            sys.exit(f"gridwalk: student code cannot be confined here: {confinement.lacking}.")
        print(f"gridwalk: {confinement.lacking or 'Landlock and seccomp are in force'}.")
        outcome = grade_files(
            course, files, load_key(key.read_text("utf-8")), sandbox, MOST_SEARCHES
        )
    if not outcome.final:
        sys.exit(f"gridwalk: {outcome.problem}")  # Gradescope then shows a failure, not a 0
    return replace(outcome, notes=tuple(files.notes))


def _report(outcome: Outcome, course: Course) -> dict[str, Any]:
    if outcome.result is None:
        output = harmless(f"Your work could not be read, so nothing was graded. {outcome.problem}")
        return {"score": 0, "output": output, "output_format": "text", "tests": []}
    result = course.weigh(outcome.result)
    notes = [harmless(note) for note in (*outcome.notes, *result.notes)]
    return {
        "score": result.total,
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
    test = {
        "name": exercise.id,
        "number": str(course.exercises[exercise.id].number),
        "score": exercise.score,
        "max_score": exercise.max_score,
        "status": "passed" if exercise.status == "passed" else "failed",
        "output": message(exercise),
        "output_format": "text",
        "visibility": "visible",
    }
    if exercise.bonus:
        test["name"] = f"{exercise.id} (bonus: {exercise.score:g} of {exercise.max_score:g})"
        test["score"] = exercise.score if course.add_bonus else 0
        test["max_score"] = 0
    return test
