"""A student's search and the reference's on the same input, ready to be shown side by side."""

from grader.model.answers import counted, written
from grader.model.result import Search
from grader.model.trial import Trial
from grader.spec.exercise import Exercise


def searches(exercise: Exercise, trial: Trial, most_steps: int) -> tuple[Search, ...]:
    """Nothing if the student's steps came without cells. Theirs alone, if no right one is known."""
    film = exercise.film(trial.arguments, trial.trace, trial.raw)
    if film is None or not film.cells:
        return ()
    if trial.fault:
        ending = "was stopped" if trial.ended_by("runaway") else "failed"
        outcome = f"It {ending} after {counted(min(trial.steps, trial.case.budget), 'step')}."
    else:
        outcome = _answered(trial.seen.returned, trial.steps)
    theirs = Search("Your search", outcome, film)
    from grader.engine.recording import right_search  # a passing check does without it

    right = right_search(exercise, trial.arguments, most_steps)
    if right is None:
        return (theirs,)
    stopped = f"It was stopped after {most_steps} steps."
    outcome = _answered(right.returned, right.steps) if right.finished else stopped
    film = exercise.film(trial.arguments, right.trace, right.answer)
    assert film
    return theirs, Search("The reference", outcome, film)


def _answered(answer: object, steps: int) -> str:
    text = written(answer)
    what = (
        text
        if len(text) < 50 or not isinstance(answer, tuple | list)
        else f"a list of {len(answer)}"
    )
    after = f" after {counted(steps, 'step')}" if steps else ""
    return f"It answered {what}{after}."
