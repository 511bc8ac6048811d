"""A student's search and the reference's on the same input, ready to be shown side by side."""

import sys

from grader.model import limits
from grader.model.answers import counted, written
from grader.model.result import Search
from grader.model.trial import Cell, Trial
from grader.spec.exercise import Exercise, TooCostly


def searches(exercise: Exercise, trial: Trial, most_steps: int) -> tuple[Search, ...]:
    """Nothing if the student's steps came without cells. The release has no reference."""
    film = exercise.film(trial.arguments, trial.trace, trial.raw)
    if film is None or not film.cells:
        return ()
    if trial.fault:
        ending = "was stopped" if trial.ended_by("runaway") else "failed"
        outcome = f"It {ending} after {counted(min(trial.steps, trial.case.budget), 'step')}."
    else:
        outcome = _answered(trial.raw, trial.steps)
    theirs = Search("Your search", outcome, film)
    if not exercise.solutions:
        return (theirs,)
    trace: list[Cell] = []
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.RECURSION_DEPTH))
    try:
        answer, steps = exercise.solve(trial.arguments, most_steps, trace)
        outcome = _answered(answer, steps)
    except TooCostly:
        answer, outcome = None, f"It was stopped after {most_steps} steps."
    film = exercise.film(trial.arguments, trace, answer)
    assert film
    return theirs, Search("The reference", outcome, film)


def _answered(answer: object, steps: int) -> str:
    text = written(answer)
    what = text if len(text) < 50 or not isinstance(answer, tuple) else f"a list of {len(answer)}"
    after = f" after {counted(steps, 'step')}" if steps else ""
    return f"It answered {what}{after}."
