from collections.abc import Callable
from dataclasses import replace
from functools import partial

from grader import Evidence, Hint, Mistakes, Picture, Trial, every, patterns, picture
from grader.grids import (
    KNIGHT,
    Cell,
    Chart,
    Movement,
    PositionExercise,
    board_chart,
    changes_visited,
    empty,
    stand_in,
)

mistake = Mistakes()
mistake(changes_visited)


class WarnsdorffOrder(PositionExercise):
    number = 7
    id = "warnsdorff_order"
    points = 12
    needs = ("knight_moves",)
    mistakes = mistake
    hints = (
        Hint(
            "You need `knight_moves` twice: once for the squares, and once for each of them, to "
            "see how many ways lead on from it.",
            unless=lambda e: _ordered_by(e, _onward),
        ),
        Hint(
            "Count the onward moves with the same `visited`. Counting them on an empty board gives "
            "an order that never changes as the tour grows.",
            unless=lambda e: _ordered_by(e, _onward),
        ),
        Hint(
            "Python's sort is stable: equal keys stay in the order in which they came. If the key "
            "is the count alone, ties keep the order of MOVES by themselves.",
            unless=lambda e: e.each_wrong(_ties_in_order),
        ),
        "Outline: return the result of knight_moves, sorted with a key function that gives the "
        "number of knight_moves from a square.",
    )

    def stand_in(self) -> str | None:
        return stand_in(self.id, self.file)

    def pictures(self, trial: Trial) -> list[Picture]:
        square, visited, board = trial.arguments
        counts = {landing: _onward(trial, landing) for landing in trial.expected}
        marks = dict.fromkeys(visited, "x") | {square: "N"} | counts
        board_itself, *orders = super().pictures(trial)
        return [board_itself, picture("onward moves", empty(board), marks), *orders]


def _chart(trial: Trial, movement: Movement = KNIGHT) -> Chart:
    _, visited, board = trial.arguments
    return board_chart(movement, board, visited)


def _onward(trial: Trial, landing: Cell) -> int:
    return len(_chart(trial).linked(landing))


def _natural(trial: Trial) -> tuple[Cell, ...]:
    return _chart(trial).linked(trial.arguments[0])


def _ties_in_order(trial: Trial) -> bool:
    """Whether it is the right order, but for squares that are left out or do not belong."""
    theirs = [square for square in trial.answer if square in trial.expected]
    return theirs == [square for square in trial.expected if square in theirs]


def _ordered_by(e: Evidence, key: Callable[[Trial, Cell], int]) -> object:
    """Whether every answer is the right squares by rising `key`, however ties fall."""

    def rising(trial: Trial, key: Callable[[Trial, Cell], int]) -> bool:
        keys = [key(trial, landing) for landing in trial.answer]
        return keys == sorted(keys)

    same_squares = e.each_wrong(lambda t: sorted(t.answer) == sorted(t.expected))
    if not (same_squares and all(rising(trial, key) for trial in e.trials)):
        return False
    return e.first_wrong(lambda t: not rising(t, _onward)) or True


@mistake.asks({"thrown away": r"(?m)^ *sorted\(|= sorted\("})
def not_sorted(e: Evidence) -> bool:
    """the squares are still in the order of MOVES. Is the sorted list thrown away? Or do the keys
    move nothing, being all the same, or a count that runs on from one square to the next?"""
    return e.answers_like(_natural)


@mistake
def sorted_by_coordinates(e: Evidence) -> bool:
    """the squares come in the order of their coordinates, not of their numbers of onward moves."""
    return e.answers_like(lambda t: tuple(sorted(t.expected)))


@mistake
def order_lost_in_a_set(e: Evidence) -> bool:
    """the squares come in a set, which keeps no order."""
    return e.each_wrong(lambda t: t.seen.types[0].endswith("set"))


@mistake
def ties_by_coordinates(e: Evidence) -> bool:
    """ties are broken by the squares' coordinates, as happens when (count, square) pairs are
    sorted. They should keep the order of MOVES."""
    return e.answers_like(lambda t: tuple(sorted(t.expected, key=lambda s: (_onward(t, s), s))))


@mistake
def ties_reversed(e: Evidence) -> bool:
    """squares with equally many onward moves come in the reverse of the order of MOVES."""
    return e.answers_like(lambda t: tuple(sorted(_natural(t)[::-1], key=lambda s: _onward(t, s))))


@mistake.asks(
    {"a set": patterns.SET, "second sort key": r"sort|min\(|heap", "swap": r"\], \w+\[.*\] = "}
)
def ties_out_of_order(e: Evidence) -> object:
    """the fewest onward moves do come first, but ties do not keep the order of MOVES. Is there a
    set on the way? Or is there a second sort key? Or does the sort swap distant items?"""
    return _ordered_by(e, _onward)


@mistake
def most_options_first(e: Evidence) -> object:
    """the square with the most onward moves comes first. The rule wants the fewest."""
    return _ordered_by(e, lambda trial, landing: -_onward(trial, landing))


@mistake
def degree_from_the_empty_board(e: Evidence) -> object:
    """the order fits the numbers of onward moves on an empty board. Visited squares are no way on:
    are they left out of the count?"""
    return _ordered_by(
        e, lambda t, landing: len(board_chart(KNIGHT, t.arguments[2]).linked(landing))
    )


@mistake
def degree_counts_moves_off_the_board(e: Evidence) -> bool:
    """the order fits a count in which onward moves off the board are included. Are they ruled
    out?"""
    variants = [
        replace(KNIGHT, row_fits=fits, column_fits=fits)
        for fits in (lambda *_: True, lambda at, size, _: at < size, lambda at, *_: at >= 0)
    ]
    return any(
        _ordered_by(e, lambda t, s, way=way: len(_chart(t, way).linked(s)))  # type: ignore[misc]
        for way in variants
    )


@mistake
def dead_ends_dropped(e: Evidence) -> bool:
    """squares with no onward move are left out. Ordering cuts nothing, and the last square of
    every tour is such a square."""
    return e.answers_like(lambda t: tuple(s for s in t.expected if _onward(t, s)))


@mistake
def high_counts_dropped(e: Evidence) -> bool:
    """the squares with the most onward moves are left out. There can be as many as 7."""

    def below(limit: int, trial: Trial) -> tuple[Cell, ...]:
        return tuple(landing for landing in trial.expected if _onward(trial, landing) < limit)

    return any(e.answers_like(partial(below, limit)) for limit in range(3, 8))


@mistake
def dead_ends_last(e: Evidence) -> object:
    """squares with no onward move are put last. Zero is the fewest, so they come first."""
    return _ordered_by(e, lambda trial, landing: _onward(trial, landing) or 9)


@mistake
def only_the_best(e: Evidence) -> bool:
    """only the best choice comes back. The search needs all the squares, to fall back on."""

    def best(trial: Trial) -> tuple[Cell, ...]:
        fewest = _onward(trial, trial.expected[0])
        return tuple(landing for landing in trial.expected if _onward(trial, landing) == fewest)

    with_a_choice = [trial for trial in e.trials if trial.expected]
    return every(with_a_choice, lambda t: t.raw in (t.expected[0], t.expected[:1], best(t)))


@mistake.asks({"a dict": patterns.DICT, "`index`": r"\.index\("})
def ties_lost(e: Evidence) -> bool:
    """of the squares with the same count only one survives. Is a square looked up by its count?
    Note that a dict keeps one value for each key. Note that `index` finds only the first match."""

    def one_of_each(trial: Trial) -> bool:
        counts = sorted({_onward(trial, landing) for landing in trial.expected})
        return counts == [_onward(trial, s) for s in dict.fromkeys(trial.answer)]

    return e.each_wrong(one_of_each)


@mistake
def counts_left_in_the_answer(e: Evidence) -> bool:
    """the answer holds numbers where squares should be, or beside them. Are the counts still in it?
    Return only the squares."""

    def has_counts(item: object) -> bool:
        return type(item) is int or (type(item) is tuple and {*map(type, item)} == {int, tuple})

    return every(e.wrong, lambda t: type(t.raw) is tuple and t.raw and all(map(has_counts, t.raw)))


@mistake
def square_assumed(e: Evidence) -> bool:
    """the order fits onward moves counted on a board of another shape. Are the numbers of rows and
    columns mixed up, or is one of them used for both?"""

    def onward(sides: tuple[int, int], trial: Trial, landing: Cell) -> int:
        _, visited, board = trial.arguments
        return len(board_chart(KNIGHT, (board[sides[0]], board[sides[1]]), visited).linked(landing))

    return any(_ordered_by(e, partial(onward, sides)) for sides in ((0, 0), (1, 1), (1, 0)))


@mistake.asks({"one pass": r"\] = "})
def sort_unfinished(e: Evidence) -> bool:
    """the fewest always comes first, or the most last, but the other squares are out of order. Does
    the sort make only one pass over the list?"""

    def in_place(end: int, trial: Trial) -> bool:
        return _onward(trial, trial.answer[end]) == _onward(trial, trial.expected[end])

    choices = [trial for trial in e.trials if trial.expected]
    same_squares = e.each_wrong(lambda t: sorted(t.answer) == sorted(t.expected))
    return same_squares and any(every(choices, partial(in_place, end)) for end in (0, -1))


@mistake
def key_is_not_the_count(e: Evidence) -> bool:
    """the squares are right, but not their order. Print your key for each square: is it the number
    of onward moves in the picture? If so, look at the sort."""
    return e.each_wrong(lambda t: sorted(t.answer) == sorted(t.expected))


mistake.add_proven(
    "sorted-by-lists",
    "the key is the list of onward squares itself, not its length.",
    edit="type",
    instead_of=("key-is-not-the-count",),
)
