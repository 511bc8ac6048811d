"""Put into words what a reading did not run."""

from collections.abc import Collection, Iterator

from grader.engine.faults import skipped_statement, unfinished_loading
from grader.engine.readings import Tried
from grader.intake.program import Program
from grader.intake.statements import Statement
from grader.model.answers import listed

_MOST_OF_A_KIND = 3


def worth_a_note(tried: Tried) -> Iterator[str]:
    """What the student may want to mend, and an instructor to know."""
    attempt, seen = tried.attempt, tried.trials[0].seen
    if tried.stuck and not seen.stuck_at:
        yield f"{unfinished_loading(tried.stuck.seen)} It was skipped."
    if attempt.in_the_way:
        changes = (attempt.program.effects[s].changes for s in attempt.in_the_way)
        names = listed(f"`{name}`" for name in sorted(frozenset[str]().union(*changes)))
        reason = f", to keep {names} as first set" if names else ""
        yield f"Skipped where needed{reason}: {_places(attempt.program, attempt.in_the_way)}."
    yield from map(skipped_statement, seen.skipped[:_MOST_OF_A_KIND])
    if (more := len(seen.skipped) - _MOST_OF_A_KIND) > 0:
        yield f"More statements failed while the files were loaded, and were skipped: {more}."
    if attempt.budget.is_spent:
        yield (
            f"{attempt.exercise.id} used up its {attempt.budget.seconds:.0f} s, which are for all "
            "its cases and readings together."
        )


def routine(tried: Tried) -> Iterator[str]:
    attempt = tried.attempt
    if attempt.unneeded and not attempt.whole_file:
        places = _places(attempt.program, attempt.unneeded)
        yield f"Not run, since {attempt.exercise.id} does not seem to rely on it: {places}."


def _places(program: Program, statements: Collection[Statement]) -> str:
    in_order = (s for each in program.statements.values() for s in each if s in statements)
    places = list(dict.fromkeys(f"{s.file}, line {s.node.lineno}" for s in in_order))
    more = len(places) - _MOST_OF_A_KIND
    return "; ".join(places[:_MOST_OF_A_KIND]) + (f"; and {more} more" if more > 0 else "")
