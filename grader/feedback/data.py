"""A result as the JSON object that scripts rely on."""

from dataclasses import asdict
from typing import Any

from grader.feedback.text import Commands, message
from grader.model.result import Repair, Result, Spot

FORMAT = 1


def as_data(
    result: Result, reveal: bool = False, commands: Commands | None = None
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "score": result.score,
        "max_score": result.max_score,
        "total": result.total,
        "exercises": [
            {
                "id": exercise.id,
                "status": exercise.status,
                "score": exercise.score,
                "max_score": exercise.max_score,
                "bonus": exercise.bonus,
                "mistake": exercise.mistake,
                "message": message(exercise, commands),
                "parts": [asdict(part) for part in exercise.parts],
                "stand_ins": list(exercise.stand_ins),
                "reading": exercise.reading or None,
                "left_out": list(exercise.left_out),
                "try_it": "\n".join(exercise.details.try_it) or None,
                **_proof(exercise.repair, reveal),
            }
            for exercise in result.exercises
        ],
        "headlines": [asdict(headline) for headline in result.headlines],
        "notes": list(result.notes),
    }


def _proof(repair: Repair | None, reveal: bool) -> dict[str, Any]:
    if repair is None:
        return {"where": []}
    spots = {(spot.label, spot.line): spot for spot in (*repair.spots, *repair.elsewhere)}
    edit = {"edit": repair.diff} if reveal and repair.diff else {}
    return {"where": [*map(_place, spots.values())], **edit}


def _place(spot: Spot) -> dict[str, Any]:
    cell = {} if spot.cell is None else {"cell": spot.cell}
    return {"file": spot.file, "line": spot.line, **cell}
