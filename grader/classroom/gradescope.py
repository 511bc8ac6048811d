"""What runs inside Gradescope: one submission in, results.json out."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.classroom.job import Outcome, grade_files
from grader.classroom.policy import Policy, read_policy
from grader.classroom.rows import scores_under
from grader.course import EXERCISES
from grader.engine.answer_key import load_key
from grader.feedback.text import as_text, harmless, headline_lines, message
from grader.intake.downloads import Unreadable, read_folder
from grader.sandbox.launch import Sandbox
from grader.storage import write_atomically


def run_autograder(root: Path) -> None:
    source, results = root / "source", root / "results"
    results.mkdir(exist_ok=True)
    for secret in (source, results):
        secret.chmod(0o700)  # without Landlock, these modes are what keeps student code out
    outcome = _grade(root / "submission", source / "key.json")
    report = _report(outcome, read_policy(source / "config.toml"))
    write_atomically(results / "results.json", json.dumps(report, indent=2).encode())


def _grade(submission: Path, key: Path) -> Outcome:
    try:
        files = read_folder(submission)
    except Unreadable as error:
        return Outcome(problem=str(error))
    with Sandbox(may_drop_user=True) as sandbox:
        confinement = sandbox.confinement
        if confinement.lacking and not confinement.unprivileged:
            sys.exit(f"gridwalk: student code cannot be confined here: {confinement.lacking}.")
        print(f"gridwalk: {confinement.lacking or 'Landlock and seccomp are in force'}.")
        outcome = grade_files(files, load_key(key.read_text("utf-8")), sandbox)
    if not outcome.final:
        sys.exit(f"gridwalk: {outcome.problem}")  # Gradescope then shows a failure, not a 0
    return replace(outcome, notes=tuple(files.notes))


def _report(outcome: Outcome, policy: Policy) -> dict[str, Any]:
    result = outcome.result
    if result is None:
        output = harmless(f"Your work could not be read, so nothing was graded. {outcome.problem}")
        return {"score": 0, "output": output, "output_format": "text", "tests": []}
    scores = scores_under(policy, result)
    exercises = [exercise for exercise in result.exercises if exercise.id in scores]
    counted = {e.id: scores[e.id] * policy.in_total(e.id) for e in exercises}
    notes = [harmless(note) for note in (*outcome.notes, *result.notes)]
    return {
        "score": round(sum(counted.values()), 2),
        "output": "\n".join([as_text(headline_lines(result)), *notes]).strip(),
        "output_format": "text",
        "tests": [
            {
                "name": e.id + f" (bonus: {scores[e.id]:g} of {policy.points[e.id]:g})" * e.bonus,
                "number": str(EXERCISES[e.id].number),
                "score": counted[e.id],
                "max_score": 0 if e.bonus else policy.points[e.id],
                "status": "passed" if e.status == "passed" else "failed",
                "output": message(e),
                "output_format": "text",
                "visibility": "visible",
            }
            for e in exercises
        ],
        "leaderboard": [
            {"name": f"{e.id} {measure}", "value": e.measures[measure], "order": "asc"}
            for e in exercises
            if e.score and (measure := EXERCISES[e.id].ranked_by)
        ],
    }


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]))
