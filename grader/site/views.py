"""Results as the page shows them: HTML from the feedback pages' own parts, and a few facts."""

from collections.abc import Sequence
from typing import Any

from grader.engine.showing import Showing
from grader.feedback import tables
from grader.feedback.data import as_data
from grader.feedback.status import shown_status
from grader.feedback.text import first_to_mend, score_line
from grader.model.result import ExerciseResult, Result
from grader.site.page import render
from grader.site.running import Around
from grader.spec.lesson import Table


def checked(result: Result, id: str) -> dict[str, Any]:
    exercise = result[id]
    notes = [n for n in result.notes if exercise.status == "passed" or n not in exercise.left_out]
    return {
        "verdict": as_data(result)["exercises"][0],  # as `check --json` has it
        "status": shown_status(exercise),
        "marks": _marks(exercise),
        "html": render("checked.html", exercise=exercise, notes=notes),
        "edit": render("edit.html", mend=exercise.mend).strip(),
    }


def _marks(exercise: ExerciseResult) -> list[dict[str, Any]]:
    """The proven lines or, with none, the line at which it stopped."""
    if exercise.mend:
        return [{"file": s.file, "line": s.line, "proven": True} for s in exercise.mend.spots]
    return [{"file": p.file, "line": p.line, "proven": False} for p in exercise.details.places[-1:]]


def total(result: Result) -> dict[str, Any]:
    unfinished = [exercise for exercise in result.required if exercise.status != "passed"]
    first = first_to_mend(Result(tuple(unfinished))) or next(iter(unfinished), None)
    return {
        "score": score_line(result),
        "next": first and first.id,
        "html": render("total.html", result=result),
    }


def around_prints(said: Around) -> dict[str, Any]:
    return {part: render("lines.html", lines=lines) for part, lines in said._asdict().items()}


def replayed(shown: Showing) -> dict[str, Any]:
    return {"html": render("watched.html", searches=shown.searches, remarks=shown.remarks)}


def tabled(computed: Sequence[Table]) -> dict[str, Any]:
    html = render("lesson-tables.html", tables=computed, cell=tables.cell, remarks=tables.remarks)
    return {"html": html}
