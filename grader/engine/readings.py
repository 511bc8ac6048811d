"""The ways to read a student's files, in the order in which they are tried.

The first is tried always. While an exercise lacks points, each later one changes the best so far,
and is kept if it does better.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.engine.faults import skipped_statement, unfinished_loading
from grader.engine.harness import Harness
from grader.intake import scratch_code
from grader.intake.program import Program
from grader.intake.statements import Statement
from grader.model.answers import listed
from grader.model.observation import Skipped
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
class TestRun:
    """The trials of one exercise under one reading of the files."""

    harness: Harness
    trials: Sequence[Trial]
    readings: tuple[str, ...]
    stuck: Trial | None = None  # of a reading under which the files did not load

    @property
    def score(self) -> float:
        return sum(part.score for part in self.harness.exercise.parts(self.trials))

    @property
    def types(self) -> tuple[str, str]:
        """The types that the function answers in: that of the collection, and that of an item."""
        return next((t.seen.types for t in self.trials if all(t.seen.types)), USUAL_TYPES)

    @property
    def stood_in(self) -> list[str]:
        return sorted({id for trial in self.trials[-2:] for id in trial.seen.stand_ins})


def _merit(run: TestRun) -> tuple[float, ...]:
    """Rank runs by points, and then by how far they get, which gives the truer message."""
    trials = run.trials
    loads = not trials[0].seen.stuck_at
    return run.score, loads, sum(t.passed for t in trials), not all(t.fault for t in trials)


def _points(run: TestRun) -> tuple[float, ...]:
    return (run.score,)


@dataclass(frozen=True)
class Reading:
    name: str
    change: Callable[[TestRun, Helpers], Harness]  # may be no change, and then it is not tried
    worth: Callable[[TestRun], tuple[float, ...]] = _merit


def _leaving_out(
    find: Callable[[Program, str], Iterable[Statement]],
) -> Callable[[TestRun, Helpers], Harness]:
    def change(best: TestRun, helpers: Helpers) -> Harness:
        found = {*find(best.harness.program, best.harness.exercise.id)} - best.harness.unneeded
        return replace(best.harness, in_the_way=best.harness.in_the_way | found)

    return change


def _without_what_hangs(best: TestRun, helpers: Helpers) -> Harness:
    if stuck_at := best.trials[0].seen.stuck_at:
        return _leaving_out(lambda program, _: scratch_code.hanging(program, stuck_at))(
            best, helpers
        )
    return best.harness


def _with_what_touches_data(best: TestRun, helpers: Helpers) -> Harness:
    harness = best.harness
    touching = scratch_code.touching_data(harness.program, harness.exercise.id)
    return harness if best.stuck else replace(harness, unneeded=harness.unneeded - touching)


def _whole_file(best: TestRun, helpers: Helpers) -> Harness:
    whole = replace(best.harness, whole_file=True)
    same = whole.statements() == best.harness.statements()
    return best.harness if same or best.stuck else whole


def _standing_in(
    choose: Callable[[Helper], bool],
) -> Callable[[TestRun, Helpers], Harness]:
    def change(best: TestRun, helpers: Helpers) -> Harness:
        chosen = {name: helper.stand_in for name, helper in helpers.items() if choose(helper)}
        more = chosen.keys() - best.harness.stand_ins.keys()
        matters = more or best.stood_in or best.trials[0].ended_by("crash")
        return replace(best.harness, stand_ins=chosen) if matters else best.harness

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


def best_reading(bare: Harness, helpers: Helpers, cases: Sequence[Case]) -> TestRun:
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
    harnesses, trials = [first], first.graded(cases)
    best = TestRun(first, trials, (FIRST,), _stuck(trials))
    for reading in READINGS:
        if best.score == exercise.points or bare.budget.is_spent:
            break
        if (harness := reading.change(best, helpers)) not in harnesses:
            harnesses.append(harness)
            trials = harness.graded(cases)
            stuck = best.stuck or _stuck(trials)
            run = TestRun(harness, trials, (*best.readings, reading.name), stuck)
            better = reading.worth(run) > reading.worth(best)
            best = run if better else replace(best, stuck=stuck)
    return best


def _stuck(trials: Sequence[Trial]) -> Trial | None:
    return trials[0] if trials[0].seen.stuck_at else None


_MOST_OF_A_KIND = 3


def worth_a_note(run: TestRun) -> Iterator[str]:
    """Describe the skipped code that a student may want to fix."""
    harness, seen = run.harness, run.trials[0].seen
    if run.stuck and not seen.stuck_at:
        yield f"{unfinished_loading(run.stuck.seen)} It was skipped."
    if harness.in_the_way:
        changes = (harness.program.effects[s].changes for s in harness.in_the_way)
        names = listed(f"`{name}`" for name in sorted(frozenset[str]().union(*changes)))
        reason = f", to keep {names} as first set" if names else ""
        yield f"Skipped where needed{reason}: {_places(harness.program, harness.in_the_way)}."
    skipped = [each for each in seen.skipped if not _imports_only_exercises(each, harness.program)]
    yield from map(skipped_statement, skipped[:_MOST_OF_A_KIND])
    if (more := len(skipped) - _MOST_OF_A_KIND) > 0:
        yield f"More statements failed while the files were loaded, and were skipped: {more}."
    if harness.budget.is_spent:
        yield (
            f"{harness.exercise.id} used up its {harness.budget.seconds:.0f} s, which are for all "
            "its cases and readings together."
        )


def _imports_only_exercises(skipped: Skipped, program: Program) -> bool:
    """A stub's `from maze import neighbours` fails without maze.py, and a stand-in answers."""
    return skipped.why.startswith("ModuleNotFoundError") and any(
        (statement.file, statement.line) == (skipped.file, skipped.line)
        and effects.binds
        and effects.binds <= {*program.exercises}
        for statement, effects in program.effects.items()
    )


def routine(run: TestRun) -> Iterator[str]:
    harness = run.harness
    if harness.unneeded and not harness.whole_file:
        places = _places(harness.program, harness.unneeded)
        yield f"Not run, since {harness.exercise.id} does not seem to rely on it: {places}."


def _places(program: Program, statements: Collection[Statement]) -> str:
    in_order = (s for each in program.statements.values() for s in each if s in statements)
    places = list(dict.fromkeys(f"{s.file}, line {s.node.lineno}" for s in in_order))
    more = len(places) - _MOST_OF_A_KIND
    return "; ".join(places[:_MOST_OF_A_KIND]) + (f"; and {more} more" if more > 0 else "")
