"""An exercise's status as people are told it. Scripts get the plain status, which is coarser."""

from grader.model.result import ExerciseResult

_WRITTEN_BUT_NOT_FOUND = {"misspelt-name": "misspelt", "defined-inside-another": "misplaced"}


def shown_status(exercise: ExerciseResult) -> str:
    return status_word(exercise.status, exercise.mistake, exercise.bonus and exercise.score > 0)


def status_word(status: str, mistake: str | None, earns_bonus: bool) -> str:
    if status == "failed" and earns_bonus:
        return "partial"
    if status == "todo" and mistake:
        return _WRITTEN_BUT_NOT_FOUND.get(mistake, "failed")
    return status
