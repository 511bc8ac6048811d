"""Words for what is amiss with a path that the answer key says is no tour."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise
from random import Random
from typing import Any

from grader import (
    Arguments,
    Case,
    Driver,
    Evidence,
    Exercise,
    Hint,
    Mistakes,
    Picture,
    Trial,
    answers,
    counted,
    every,
    picture,
)
from grader.grids import MOVES, Board, Cell, Tour, empty, numbered, offsets, squares


def flaws_in(trial: Trial) -> dict[str, str]:
    """By the name of the flaw."""
    path, board = trial.arguments
    if path is None:
        return {"none": "None is not a tour"}
    checks = () if trial.expected else CHECKS
    return {flaw: words for check in checks for flaw, words in check(path, board).items()}


def bad_moves(path: Tour) -> list[tuple[int, Cell]]:
    steps = (offsets(before, [after])[0] for before, after in pairwise(path))
    return [(place, step) for place, step in enumerate(steps) if step not in MOVES]


def _of_moves(path: Tour, board: Board) -> dict[str, str]:
    for place, _ in bad_moves(path):
        return {"move": f"going from {path[place]} to {path[place + 1]} is not a knight move"}
    return {}


def of_squares(path: Tour, board: Board) -> dict[str, str]:
    found, everywhere, times = {}, {*squares(board)}, Counter(path)
    for square in path[::-1]:
        if square not in everywhere:
            found["outside"] = f"{square} is off the board"
        if times[square] > 1:
            found["repeat"] = f"it stands on {square} more than once"
    return found


def _of_length(path: Tour, board: Board) -> dict[str, str]:
    size = len(squares(board))
    words = f"it has {counted(len(path), 'square')} and the board has {size}"
    return {} if len(path) == size else {"short" if len(path) < size else "long": words}


CHECKS = (_of_moves, of_squares, _of_length)


_FLAWS = {
    "none": "is None",
    "move": "has a step that is no knight move",
    "outside": "leaves the board",
    "repeat": "stands on a square twice",
    "short": "is too short",
    "long": "is too long",
}

mistake = Mistakes()


class VerifyTour(Exercise):
    number = 9
    id = "verify_tour"
    file = "knight.py"
    points = 10
    needs = ("knight_moves",)
    draws = ((True, 8), (False, 16))
    returns = "True or False"
    mistakes = mistake
    driver = Driver(
        "def drive(verify_tour, bench, path, board):\n"
        "    return verify_tour(None if path is None else list(path), board)"
    )
    hints = (
        "List the ways in which a path can fail to be a tour. There are five, and None is one.",
        Hint(
            "Distinct squares and legal moves are not enough: the path could be short, or lie "
            "partly off the board. Nor is covering the board: it could stand on a square twice.",
            unless=lambda e: _accepts_only(e, lambda flaws, _: flaws <= {"move", "none"}),
        ),
        Hint(
            "A knight move changes one coordinate by 1 and the other by 2. Changes that add up to "
            "3 are not the same thing.",
            unless=lambda e: _accepts_only(e, lambda flaws, _: "move" not in flaws),
        ),
        "Outline: reject None; compare the path, sorted, with the list of all the board's "
        "squares; then check that the difference of each consecutive pair is in MOVES.",
    )

    def lesson_inputs(self) -> Iterable[Arguments]:
        from grader.course.lesson2 import making

        return making.lesson_inputs()

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        from grader.course.lesson2 import making

        return making.fixed_inputs(rng)

    def draw(self, rng: Random) -> Arguments | None:
        from grader.course.lesson2 import making

        return making.draw(rng)

    def kind_of(self, case: Case) -> object:
        return bool(case.answer)

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        path, (rows, columns) = arguments
        return rows * columns, len(path or ())

    def read(self, answer: Any) -> bool:
        return answers.yes_or_no(answer)

    def complaint(self, trial: Trial) -> str:
        if trial.expected:
            return "The answer is False, but this is a tour."
        return f"The answer is True, but {next(iter(flaws_in(trial).values()))}."

    def symptoms(self, trial: Trial) -> Iterable[str]:
        if trial.expected:
            return ["rejects a real tour"]
        flaws = (_FLAWS[flaw] for flaw in flaws_in(trial))
        return [f"accepts a path that {' and '.join(flaws)}"]

    def pictures(self, trial: Trial) -> list[Picture]:
        path, board = trial.arguments
        title = "the path" if path else f"the board; the path is {'None' if path is None else '[]'}"
        return [picture(f"{title} ({board[0]}x{board[1]})", empty(board), numbered(path or ()))]

    def call(self, trial: Trial) -> list[str]:
        path, board = trial.arguments
        return [f"path = {None if path is None else list(path)}", f"verify_tour(path, {board})"]


def _accepts_only(e: Evidence, test: Callable[[set[str], Trial], object]) -> bool:
    """Every mistake is a True for a path whose flaws pass `test`."""
    return e.each_wrong(lambda t: t.answer and test({*flaws_in(t)}, t))


def _accepts_all(e: Evidence, *flaws: str) -> bool:
    """It accepts every path that has just these flaws."""
    return every((t for t in e.trials if {*flaws_in(t)} == {*flaws}), lambda t: t.raw is True)


def _rejects_just(e: Evidence, test: Callable[[Tour, Board], object]) -> bool:
    return e.wrong_just_when(lambda t: t.expected and test(*t.arguments)) and not any(
        t.fault for t in e.wrong
    )


def _shapes(trial: Trial) -> set[Cell]:
    return {(abs(down), abs(right)) for _, (down, right) in bad_moves(trial.arguments[0])}


@mistake
def none_not_handled(e: Evidence) -> bool:
    """it goes wrong only when the path is None, which is what a failed search gives. That is
    not a tour, so the answer is False."""
    return e.wrong_just_when(lambda t: t.arguments[0] is None)


@mistake
def empty_path_not_handled(e: Evidence) -> bool:
    """it goes wrong only when there are no squares at all. That is not a tour, so the answer is
    False."""
    return every(e.wrong, lambda t: not t.arguments[0])


@mistake
def true_never_returned(e: Evidence) -> bool:
    """for every real tour it gives None. Does it run off the end of the function, without a `return
    True`?"""
    return e.wrong_just_when(lambda t: t.expected) and every(
        e.wrong, lambda t: not t.fault and t.raw is None
    )


@mistake
def not_a_bool(e: Evidence) -> bool:
    """it decides rightly, but some answers are None, a list or the like, not True or False."""
    return every(e.wrong, lambda t: not t.fault and not t.usable and bool(t.raw) == t.expected)


@mistake
def verdict_inverted(e: Evidence) -> bool:
    """it says True for what is not a tour, and False for a tour."""
    return every(
        (t for t in e.trials if t.arguments[0]), lambda t: t.answer is not t.expected and t.usable
    )


@mistake
def no_length_check(e: Evidence) -> bool:
    """it accepts paths that have more or fewer squares than the board. Where is the length
    checked?"""
    return _accepts_only(e, lambda flaws, _: flaws & {"short", "long"} and "move" not in flaws)


@mistake
def no_bounds_check(e: Evidence) -> bool:
    """it accepts paths that leave the board. The right number of different squares need not be the
    board's squares."""
    only_outside = _accepts_only(e, lambda flaws, _: "outside" in flaws and "move" not in flaws)
    return only_outside and _accepts_all(e, "outside")


@mistake
def only_distinct_squares_counted(e: Evidence) -> bool:
    """it accepts paths that leave the board, and paths that are too long. Is counting the different
    squares all that it does about them?"""
    legal_moves = _accepts_only(e, lambda flaws, _: not flaws & {"move", "short", "none"})
    return legal_moves and _accepts_all(e, "outside") and _accepts_all(e, "repeat", "long")


@mistake
def no_lower_bound(e: Evidence) -> bool:
    """it accepts paths with a row or column below 0, which is off the board too."""
    return _accepts_only(e, lambda _, t: t.arguments[0] and min(map(min, t.arguments[0])) < 0)


def _accepts_only_at(e: Evidence, end: int, flaw: str) -> bool:
    """Every mistake is a True for a path whose one flaw goes when that end is left off."""

    def at_the_end(flaws: set[str], trial: Trial) -> bool:
        path, board = trial.arguments
        return flaws == {flaw} and flaw not in of_squares(path[:-1] if end else path[1:], board)

    return _accepts_only(e, at_the_end)


@mistake
def first_square_not_checked(e: Evidence) -> bool:
    """it accepts paths whose only flaw is the first square. That one too must be on the board, and
    must not come again. Does it get the checks that the others get?"""
    return _accepts_only_at(e, 0, "outside") or _accepts_only_at(e, 0, "repeat")


@mistake.asks({"a loop": r"\b(for|while) "})
def last_square_not_checked(e: Evidence) -> bool:
    """it accepts paths whose only flaw is the last square. Does a loop over the pairs look only at
    the first of each?"""
    return _accepts_only_at(e, -1, "outside") or _accepts_only_at(e, -1, "repeat")


@mistake
def bounds_check_incomplete(e: Evidence) -> bool:
    """it goes wrong only on paths that leave the board. Are rows and columns each checked, from 0
    up to but not including their own size, for every square from the first to the last?"""
    return every(
        e.wrong,
        lambda t: (t.raw is True or t.raised("IndexError")) and "outside" in flaws_in(t),
    )


@mistake
def repeats_not_checked(e: Evidence) -> bool:
    """a path that stands on a square twice gets through. Having the right length does not mean
    that it covers the board."""
    return _accepts_only(e, lambda flaws, _: flaws == {"repeat"})


@mistake
def moves_not_checked(e: Evidence) -> bool:
    """it accepts the board's squares in every order that was tried. Are the moves between them
    checked?"""
    return _accepts_only(e, lambda flaws, _: flaws == {"move"}) and _accepts_all(e, "move")


@mistake
def manhattan_for_knight_move(e: Evidence) -> bool:
    """it takes three squares in a straight line for a knight move. Does it only test that the two
    distances add up to 3?"""
    return _accepts_only(e, lambda flaws, t: flaws == {"move"} and _shapes(t) <= {(0, 3), (3, 0)})


@mistake
def end_move_not_checked(e: Evidence) -> bool:
    """it misses a wrong move only when that is the first or the last. Is the loop over the pairs
    one short?"""

    def at_an_end(flaws: set[str], trial: Trial) -> bool:
        path = trial.arguments[0]
        return flaws == {"move"} and {n for n, _ in bad_moves(path)} <= {0, len(path) - 2}

    return _accepts_only(e, at_an_end)


@mistake
def diagonal_for_knight_move(e: Evidence) -> bool:
    """(1, 1) or (2, 2) is taken for a knight move. One distance must be 1 and the other 2."""
    return _accepts_only(e, lambda flaws, t: flaws == {"move"} and _shapes(t) <= {(1, 1), (2, 2)})


@mistake
def some_bad_moves_accepted(e: Evidence) -> bool:
    """it accepts some paths with a step that is no knight move. Every consecutive pair must differ
    by 1 in one coordinate and by 2 in the other."""
    return _accepts_only(e, lambda flaws, _: flaws == {"move"})


@mistake.asks({"index of -1": r"- ?1\]|%"})
def closed_tour_demanded(e: Evidence) -> object:
    """it rejects just the tours that have no knight move from the last square back to the first.
    Does an index of -1 compare those two? A tour may end anywhere."""
    open_ended = [
        t for t in e.trials if t.expected and bad_moves((t.arguments[0][-1], t.arguments[0][0]))
    ]
    some_accepted = any(
        t.expected and t.answer is True and len(t.arguments[0]) > 1 for t in e.trials
    )
    return (
        some_accepted
        and every(e.wrong, lambda t: t in open_ended)
        and every(open_ended[1:], lambda t: t.raw is False)
        and open_ended[1]
    )


@mistake
def single_square_board(e: Evidence) -> bool:
    """it rejects the tour of a 1x1 board: one square and no move."""
    return every(e.wrong, lambda t: t.expected and t.arguments[1] == (1, 1))


@mistake
def corner_start_demanded(e: Evidence) -> bool:
    """it accepts only tours that begin on (0, 0). A tour may begin anywhere."""
    return _rejects_just(e, lambda path, _: path[0] != (0, 0))


@mistake
def square_assumed(e: Evidence) -> bool:
    """it is right on every square board, and wrong on some rectangles. Are rows and columns mixed
    up, or is one of them used for both?"""
    rejects_tours = sum(bool(trial.expected) for trial in e.wrong) > 5
    return rejects_tours and every(e.wrong, lambda t: len({*t.arguments[1]}) == 2)


@mistake
def runs_off_the_end(e: Evidence) -> bool:
    """on every real tour, an index goes out of range. Does it look for a square after the last one,
    or past the edge of a table?"""
    return every((t for t in e.trials if t.expected), lambda t: t.raised("IndexError"))


def _missing_check(flaw: str) -> Callable[[Evidence], object]:
    """For a verifier that lacks several checks: one that it certainly lacks, with an example."""

    def rule(e: Evidence) -> object:
        rejects_something = any(trial.answer is False for trial in e.trials)
        example = e.first_wrong(lambda t: {*flaws_in(t)} == {flaw})
        return rejects_something and _accepts_all(e, flaw) and example

    return rule


for _flaw, _name in (
    ("outside", "no-bounds-check"),
    ("repeat", "repeats-not-checked"),
    ("move", "moves-not-checked"),
):
    mistake.add(_name, f"it accepts a path that {_FLAWS[_flaw]}.", _missing_check(_flaw))

mistake.add_proven(
    "only-one-move-decides",
    "one round of the loop decides for the whole path. Every move has to be a knight move.",
    edit="indent|assignment",
    change=r"^- +(return True|\w+ = )",
    instead_of=(None, "some-bad-moves-accepted"),
)
mistake.add_proven(
    "every-other-move-checked",
    "only every second move is checked. The pairs overlap: a square ends one and begins the next.",
    edit="constant|argument",
    change=r"^-.*range\(.*,.*, 2\)",
    instead_of=("some-bad-moves-accepted",),
)
mistake.add_proven(
    "one-good-move-suffices",
    "one knight move anywhere in the path is enough for it. Every move has to be one.",
    edit="method",
    change=r"^-.*\bany\(",
    instead_of=(None, "some-bad-moves-accepted"),
)
