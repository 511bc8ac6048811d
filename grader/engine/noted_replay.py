"""Make a replay a debugger: add the first wrong step, and the student's lines and variables."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from grader.engine.harness import Harness
from grader.engine.own_distances import with_own_distances
from grader.engine.replay import searches
from grader.errors import GraderError
from grader.model import limits
from grader.model.result import Moment, Search, WrongStep, pack_moments
from grader.model.trial import Case, Trial
from grader.sandbox.runner import TimeBudget
from grader.spec.exercise import TooCostly

SLOW_TO_REPEAT = ("timeout", "asleep", "memory", "overtime", "died", "garbled")

_LINES_AROUND = 2
_LONGEST_LINE = 120


def noted_run(harness: Harness, case: Case, most_steps: int, around: int = 0) -> Trial:
    """One traced run, on time of its own, that notes the variables."""
    reach = limits.REPLAY_STEPS_AROUND
    steps = [*range(1, limits.REPLAY_FIRST_STEPS + 1), *range(around - reach, around + reach + 1)]
    job = replace(harness.job([case], most_steps), noted_steps=steps)
    with closing(harness.runner.run(job, TimeBudget(harness.budget.seconds))) as observations:
        return harness.exercise.judge(case, next(observations))


def replay_of(
    harness: Harness, trial: Trial, most_steps: int, known_right: bool = False
) -> tuple[Search, ...]:
    """The student's search first. It is run again if the trial lacks the variables that matter."""
    found = searches(harness.exercise, trial, most_steps)
    if not found:
        return ()
    theirs, *others = found
    wrong = None if known_right else _wrong_step(harness, trial)
    if wrong:
        wrong = replace(wrong, step=min(wrong.step, len(theirs.film.cells)))
    focus = wrong.step if wrong else 1
    lacking = trial.trace and focus not in {moment.step for moment in trial.seen.moments}
    if lacking and not trial.ended_by(*SLOW_TO_REPEAT):
        with suppress(GraderError, OSError):  # the pictures are of use without the variables
            again = noted_run(harness, trial.case, most_steps, focus)
            if again.trace == trial.trace:  # or they would be another search's
                trial = again
    film = with_own_distances(theirs.film, trial)
    if film.variable and film.depths[0] == 1:  # it counts cells, so the one beside it should too
        others = [_counting_cells(search) for search in others]
    moments = pack_moments(_moments(harness, trial)) if trial.seen.moments else ""
    return replace(theirs, film=film, wrong=wrong, packed_moments=moments), *others


def _wrong_step(harness: Harness, trial: Trial) -> WrongStep | None:
    try:
        wrong = harness.exercise.wrong_step(trial)
    except TooCostly:
        return None
    if wrong is None and trial.ended_by("crash") and trial.steps == len(trial.trace):
        return WrongStep(trial.steps, f"After step {trial.steps} it failed with an error.")
    return wrong


def _counting_cells(search: Search) -> Search:
    depths = tuple(depth + 1 for depth in search.film.depths)
    return replace(search, film=replace(search.film, depths=depths, unit="cell"))


def _moments(harness: Harness, trial: Trial) -> Iterator[Moment]:
    texts = harness.program.texts
    frames = {noted.frame for noted in trial.seen.moments if noted.frame.file in texts}
    excerpts = {frame: _excerpt(texts[frame.file], frame.line) for frame in frames}
    for step, frame, values in trial.seen.moments:
        if frame in excerpts:
            place = f"{frame.file}, line {frame.line}, in {frame.function}"
            yield Moment(step, place, excerpts[frame], dict(values))


def _excerpt(text: str, line: int) -> list[str]:
    first = max(line - _LINES_AROUND, 1)
    rows = [
        row.expandtabs(4).rstrip() for row in text.split("\n")[first - 1 : line + _LINES_AROUND]
    ]
    indent = min((len(row) - len(row.lstrip()) for row in rows if row), default=0)
    return [
        f"{'>' if number == line else ' '} {number:3} {row[indent:][:_LONGEST_LINE]}"
        for number, row in enumerate(rows, first)
    ]
