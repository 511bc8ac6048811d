"""A result as the JSON object that scripts rely on."""

from dataclasses import asdict
from typing import Any

from grader.feedback.text import Commands, marked_by_hand, message
from grader.model.result import ExerciseResult, Repair, Result, Spot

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
                "where": _places(exercise.repair),
                "first_step": _places(exercise.first_step),
                **(_edits(exercise) if reveal else {}),
            }
            for exercise in result.exercises
        ],
        "headlines": [asdict(headline) for headline in result.headlines],
        "notes": [*result.notes, *filter(None, [marked_by_hand(result)])],
        **({"marked": result.marked} if result.marked else {}),
    }


def _places(repair: Repair | None) -> list[dict[str, Any]]:
    spots = (*repair.spots, *repair.elsewhere) if repair else ()
    return [*map(_place, {(spot.label, spot.line): spot for spot in spots}.values())]


def _edits(exercise: ExerciseResult) -> dict[str, str]:
    repairs = {"edit": exercise.repair, "first_edit": exercise.first_step}
    return {key: repair.diff for key, repair in repairs.items() if repair and repair.diff}


def _place(spot: Spot) -> dict[str, Any]:
    cell = {} if spot.cell is None else {"cell": spot.cell}
    return {"file": spot.file, "line": spot.line, **cell}
