from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any

from grader import (
    Arguments,
    Evidence,
    Hint,
    MappingOf,
    Mistakes,
    Trial,
    answers,
    counted,
    every,
    of_answer,
)
from grader.course.lesson2.paths import PathsExercise, PathsReplay, census, search_mistakes
from grader.grids import FIRST_LESSON, headline_trial, open_maze

Tally = tuple[tuple[int, int], ...]

mistake = Mistakes()


def _complaint(trial: Trial, truth: Counter[int]) -> str:
    theirs = Counter(dict(trial.answer))
    if theirs == truth:
        return ""
    length = next(n for n in [*truth, *theirs] if theirs[n] != truth[n])
    return (
        f"The answer is {answers.written(trial.seen.returned)}, but this maze has "
        f"{counted(truth[length], 'simple path')} of {counted(length, 'cell')}: "
        f"it should be {dict(truth)}."
    )


class PathsByLength(PathsExercise):
    number = 5
    id = "paths_by_length"
    points = 8
    step_points = 4
    returns = "a dict from length to number of paths"
    mistakes = mistake
    replay = PathsReplay(_complaint)
    hints = (
        Hint(
            "This is the search of path_oracle. Only what happens at the target changes.",
            unless=Evidence.search_is_right,
        ),
        Hint(
            "At the target, add one to the entry for this path's length. What should happen the "
            "first time that a length turns up?",
            unless=Evidence.answers_are_right,
        ),
        "Outline: start from an empty collections.Counter, run the oracle's search once, add one "
        "under the number of cells of each finished path, and return the counter.",
    )

    def lesson_inputs(self) -> Iterable[Arguments]:
        return FIRST_LESSON, open_maze(3, 3), open_maze(4, 4), open_maze(5, 5)

    def read(self, answer: Any) -> Tally:
        if not isinstance(answer, MappingOf):
            raise answers.WrongType
        entries = [(answers.number(length), answers.number(paths)) for length, paths in answer]
        return tuple(sorted(entry for entry in entries if entry[1]))  # "none" is true, said or not

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        trial = headline_trial(trials)
        return {"through_every_cell": dict(trial.answer).get(25, 0)} if trial else {}

    def symptoms(self, trial: Trial) -> Iterable[str]:
        theirs, right = _found(trial.answer), _found(trial.expected)
        yield from of_answer(theirs, right, "a total of paths")
        if dict(trial.answer).keys() - dict(trial.expected).keys():
            yield "gives a length that no simple path has"
        elif theirs == right:
            yield "puts paths under the wrong length"

    def complaint(self, trial: Trial) -> str:
        return _complaint(trial, Counter(dict(trial.expected)))


def _tally(entries: Iterable[tuple[int, int]]) -> Tally:
    return tuple(sorted(entry for entry in entries if entry[1]))


def _entries_are(e: Evidence, change: Callable[[int, int], tuple[int, int]]) -> bool:
    apart = [trial for trial in e.trials if trial.arguments[1] != trial.arguments[2]]
    return every(apart, lambda t: t.answer == _tally(change(*entry) for entry in t.expected))


@mistake
def moves_for_cells(e: Evidence) -> bool:
    """every length is one short: it is the number of moves. Lengths are in cells, the start and the
    target included."""
    return _entries_are(e, lambda length, paths: (length - 1, paths))


@mistake
def length_one_too_many(e: Evidence) -> bool:
    """every length is one too many. Is the start or the target added twice?"""
    return _entries_are(e, lambda length, paths: (length + 1, paths))


@mistake.asks({"`update`": r"\.update\("})
def tally_overwritten(e: Evidence) -> bool:
    """the lengths are right, but every entry is 1. Is an entry overwritten where it should be added
    to? The `update` of a dict overwrites too."""
    return _entries_are(e, lambda length, paths: (length, 1))


@mistake
def tally_off_by_one(e: Evidence) -> bool:
    """every entry is off by one. Look at what happens the first time that a length turns up."""
    return _entries_are(e, lambda n, paths: (n, paths - 1)) or _entries_are(
        e, lambda n, paths: (n, paths + 1)
    )


@mistake
def tally_entry_missing(e: Evidence) -> bool:
    """whenever there is a path, it asks for a key that is not there. What happens the first time
    that a length turns up?"""
    return e.wrong_just_when(lambda t: t.expected) and every(
        e.wrong, lambda t: t.raised("KeyError")
    )


@mistake
def tally_inverted(e: Evidence) -> bool:
    """keys and values are swapped. The length is the key, and the number of paths the value."""
    return e.each_wrong(lambda t: {(b, a) for a, b in t.answer} <= {*t.expected} and t.answer)


@mistake
def tally_cumulative(e: Evidence) -> bool:
    """each entry includes the shorter paths too. It is for paths of exactly that length."""
    return e.answers_like(lambda t: tuple(accumulate(t.expected, lambda a, b: (b[0], a[1] + b[1]))))


@mistake
def only_shortest_paths_counted(e: Evidence) -> bool:
    """only the shortest length has an entry. Every length that some path has needs one."""
    return e.answers_like(lambda t: t.expected[:1])


@mistake
def unfinished_paths_tallied(e: Evidence) -> bool:
    """its entries add up to the number of all partial paths. Only those that reach the target
    belong in the tally."""
    return every(e.light, lambda t: t.usable and _found(t.answer) == census(t).steps)


@mistake
def paths_for_counts(e: Evidence) -> bool:
    """each entry holds the paths themselves. It should hold how many there are."""
    return every(_malformed(e), lambda t: all(isinstance(paths, tuple) for _, paths in t.raw))


@mistake
def lengths_as_text(e: Evidence) -> bool:
    """the keys are strings. A length is a number."""
    return every(_malformed(e), lambda t: all(isinstance(length, str) for length, _ in t.raw))


def _malformed(e: Evidence) -> list[Trial]:
    return [trial for trial in e.wrong if isinstance(trial.raw, MappingOf) and not trial.usable]


@mistake
def longest_paths_lost(e: Evidence) -> bool:
    """it goes wrong only when a path goes through every cell of the grid. That length, rows *
    columns, is possible too."""

    def fills_the_grid(trial: Trial) -> bool:
        grid = trial.arguments[0]
        return len(grid) * len(grid[0]) in dict(trial.expected)

    return e.wrong_just_when(fills_the_grid)


@mistake
def list_for_mapping(e: Evidence) -> bool:
    """it returns a sequence, where a dict from length to number of paths is asked for."""
    return every(e.trials, lambda t: type(t.raw) is tuple)


@mistake
def no_path_not_empty(e: Evidence) -> bool:
    """it goes wrong only when there is no path. Then the answer is an empty dict."""
    return e.wrong_just_when(lambda t: not t.expected)


def _found(tally: Tally) -> int:
    return sum(paths for _, paths in tally)


mistake.include(search_mistakes(lambda lengths: _tally(lengths.items()), _found))
