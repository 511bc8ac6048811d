"""The ways to read a student's files, in the order in which they are tried.

The first is tried always. While an exercise lacks points, each later one changes the best so far,
and is kept if it does better.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.engine.attempt import Attempt
from grader.intake import scratch_code
from grader.intake.program import Program
from grader.intake.statements import Statement
from grader.model.trial import Case, Trial
from grader.sandbox.runner import StandIn

USUAL_TYPES = ("list", "tuple")


@dataclass(frozen=True)
class Helper:
    """An exercise that this one needs."""

    stand_in: StandIn  # in the types that the student's own answers in
    passed: bool
    passed_here: bool  # in this very file, as it is written


Helpers = Mapping[str, Helper]


@dataclass(frozen=True)
class Tried:
    attempt: Attempt
    trials: Sequence[Trial]
    readings: tuple[str, ...]
    stuck: Trial | None = None  # of a reading under which the files did not load

    @property
    def score(self) -> float:
        return sum(part.score for part in self.attempt.exercise.parts(self.trials))

    @property
    def stood_in(self) -> list[str]:
        return sorted({id for trial in self.trials[-2:] for id in trial.seen.stand_ins})


def _merit(tried: Tried) -> tuple[float, ...]:
    """Without points to go by, the one that gets further tells the truer story."""
    trials = tried.trials
    loads = not trials[0].seen.stuck_at
    return tried.score, loads, sum(t.passed for t in trials), not all(t.fault for t in trials)


def _points(tried: Tried) -> tuple[float, ...]:
    return (tried.score,)


@dataclass(frozen=True)
class Reading:
    name: str
    change: Callable[[Tried, Helpers], Attempt]  # may be no change, and then it is not tried
    worth: Callable[[Tried], tuple[float, ...]] = _merit


def _leaving_out(
    find: Callable[[Program, str], Iterable[Statement]],
) -> Callable[[Tried, Helpers], Attempt]:
    def change(best: Tried, helpers: Helpers) -> Attempt:
        found = {*find(best.attempt.program, best.attempt.exercise.id)} - best.attempt.unneeded
        return replace(best.attempt, in_the_way=best.attempt.in_the_way | found)

    return change


def _without_what_hangs(best: Tried, helpers: Helpers) -> Attempt:
    if stuck_at := best.trials[0].seen.stuck_at:
        return _leaving_out(lambda program, _: scratch_code.hanging(program, stuck_at))(
            best, helpers
        )
    return best.attempt


def _with_what_touches_data(best: Tried, helpers: Helpers) -> Attempt:
    attempt = best.attempt
    touching = scratch_code.touching_data(attempt.program, attempt.exercise.id)
    return attempt if best.stuck else replace(attempt, unneeded=attempt.unneeded - touching)


def _whole_file(best: Tried, helpers: Helpers) -> Attempt:
    whole = replace(best.attempt, whole_file=True)
    same = whole.statements() == best.attempt.statements()
    return best.attempt if same or best.stuck else whole


def _standing_in(
    choose: Callable[[Helper], bool],
) -> Callable[[Tried, Helpers], Attempt]:
    def change(best: Tried, helpers: Helpers) -> Attempt:
        chosen = {name: helper.stand_in for name, helper in helpers.items() if choose(helper)}
        more = chosen.keys() - best.attempt.stand_ins.keys()
        matters = more or best.stood_in or best.trials[0].ended_by("crash")
        return replace(best.attempt, stand_ins=chosen) if matters else best.attempt

    return change


FIRST = "as-written"
READINGS = (
    Reading("without-what-hangs", _without_what_hangs),
    Reading("without-names-taken", _leaving_out(scratch_code.names_taken)),
    Reading("without-cells-below", _leaving_out(scratch_code.cells_below)),
    Reading("without-cells-between", _leaving_out(scratch_code.cells_between)),
    Reading("with-what-touches-data", _with_what_touches_data),
    Reading("whole-file", _whole_file),
    Reading("stand-ins-in-own-types", _standing_in(lambda helper: not helper.passed), _points),
    Reading("own-helpers", _standing_in(lambda helper: False), _points),
    Reading("stand-ins-for-moved-helpers", _standing_in(lambda h: not h.passed_here), _points),
)


def best_reading(bare: Attempt, helpers: Helpers, cases: Sequence[Case]) -> Tried:
    exercise = bare.exercise
    first = replace(
        bare,
        unneeded=frozenset(scratch_code.unneeded(bare.program, [exercise.id, *exercise.needs])),
        # Stand-ins go first, because a helper that hangs would hang again.
        stand_ins={
            name: helper.stand_in._replace(types=USUAL_TYPES)
            for name, helper in helpers.items()
            if not helper.passed
        },
    )
    attempts, trials = [first], first.graded(cases)
    best = Tried(first, trials, (FIRST,), _stuck(trials))
    for reading in READINGS:
        if best.score == exercise.points or bare.budget.is_spent:
            break
        if (attempt := reading.change(best, helpers)) not in attempts:
            attempts.append(attempt)
            trials = attempt.graded(cases)
            stuck = best.stuck or _stuck(trials)
            tried = Tried(attempt, trials, (*best.readings, reading.name), stuck)
            better = reading.worth(tried) > reading.worth(best)
            best = tried if better else replace(best, stuck=stuck)
    return best


def _stuck(trials: Sequence[Trial]) -> Trial | None:
    return trials[0] if trials[0].seen.stuck_at else None
