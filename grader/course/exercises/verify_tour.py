from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from operator import itemgetter
from random import Random
from typing import Any

from grader.course.boards import BOARDS_WITH_TOURS, Tour, some_tour, squares, tours
from grader.course.drivers import path_as_list
from grader.course.movement import KNIGHT, MOVES, SIDES, Board
from grader.model import answers
from grader.model.answers import counted
from grader.model.picture import Picture, empty, numbered, picture
from grader.model.trial import Arguments, Case, Cell, Trial
from grader.spec.diagnosis import Evidence, Mistakes, every
from grader.spec.driver import Driver
from grader.spec.exercise import Exercise

# Every step has Manhattan length 3, and some are no knight move.
_THREE_STEPS = "00 03 11 23 02 10 13 21 33 30 22 01 31 12 20 32"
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
    driver = Driver.of(path_as_list)
    hints = (
        "List the ways in which a path can fail to be a tour. There are five, and None is one.",
        "Distinct squares and legal moves are not enough: the path could be short, or lie partly "
        "off the board. Nor is covering the board: it could stand on a square twice.",
        "A knight move changes one coordinate by 1 and the other by 2. Changes that add up to 3 "
        "are not the same thing.",
        "Outline: reject None; compare the path, sorted, with the list of all the board's "
        "squares; then check that the difference of each consecutive pair is in MOVES.",
    )

    def lesson_inputs(self) -> Iterable[Arguments]:
        yield tuple((int(text[0]), int(text[1])) for text in _THREE_STEPS.split()), (4, 4)
        yield _walk_over((4, 4)), (4, 4)

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        for board in ((1, 1), (3, 4)):
            yield from ((path, board) for path in (None, (), ((0, 0),)))
        for square in SIDES:
            yield (square,), (1, 1)
        yield ((0, 0), (0, 0)), (1, 1)
        yield ((0, 0), (0, 1)), (1, 2)
        yield ((0, 0), (1, 2)), (2, 3)
        small = [
            (t, b) for b in ((3, 4), (4, 3)) for s in squares(b) for t in tours(b, s, rng, 999)
        ]
        yield from small[::2]
        yield from small[1::6]
        larger = [(some_tour(board, rng), board) for board in ((4, 5), (5, 5), (5, 6), (8, 8))]
        yield from larger
        while _bad_moves(((closed := some_tour((6, 6), rng))[-1], closed[0])):
            pass
        yield closed, (6, 6)
        yield (*closed, closed[0]), (6, 6)
        yield some_tour((3, 8), rng), (4, 6)
        yield some_tour((3, 12), rng), (3, 12)
        yield some_tour((12, 12), rng), (12, 12)
        # One near miss for each kind of flaw, on the smallest board that has it.
        kinds: dict[object, Arguments] = {}
        for tour, board in small + larger:
            for path in _near_misses(tour, board):
                kinds.setdefault(_kind(path, board), (path, board))
        yield from kinds.values()
        yield from ((path, (5, 5)) for path in list(_near_misses(*larger[1]))[:9])

    def draw(self, rng: Random) -> Arguments | None:
        board = rng.choice(BOARDS_WITH_TOURS[2:])
        tour = some_tour(board, rng)
        return (tour if rng.randint(0, 2) == 0 else rng.choice([*_near_misses(tour, board)])), board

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
        return f"The answer is True, but {next(iter(_flaws(*trial.arguments).values()))}."

    def symptoms(self, trial: Trial) -> Iterable[str]:
        if trial.expected:
            return ["rejects a real tour"]
        flaws = (_FLAWS[flaw] for flaw in _flaws(*trial.arguments))
        return [f"accepts a path that {' and '.join(flaws)}"]

    def pictures(self, trial: Trial) -> list[Picture]:
        path, board = trial.arguments
        title = "the path" if path else f"the board; the path is {'None' if path is None else '[]'}"
        return [picture(f"{title} ({board[0]}x{board[1]})", empty(board), numbered(path or ()))]

    def call(self, trial: Trial) -> list[str]:
        path, board = trial.arguments
        return [f"path = {None if path is None else list(path)}", f"verify_tour(path, {board})"]


EXERCISE = VerifyTour()


def _walk_over(board: Board) -> Tour:
    """Legal moves that cover the board, by going back over the squares already used."""
    walk = [(0, 0)]

    def visit(square: Cell) -> None:
        while ways := KNIGHT.on_board(square, walk, board):
            walk.append(ways[0])
            visit(ways[0])
            walk.append(square)

    visit((0, 0))
    return tuple(walk)


def _near_misses(tour: Tour, board: Board) -> Iterator[Tour]:
    """Paths that are as like the tour as a path can be without being one."""
    yield tour[:-1]
    yield (*tour, tour[-2])
    yield (*tour, tour[-1])
    yield (*tour[:2], *tour)
    for down, right in SIDES:
        yield tuple((r + down, c + right) for r, c in tour)
    yield (*tour[1:], tour[0])
    yield (tour[-1], *tour[:-1])
    yield tuple((c, r) for r, c in tour)
    yield tuple(squares(board))
    yield (tour[:2] * len(tour))[: len(tour)]
    for kept in (tour[:-1], tour):
        for down, right in MOVES:
            changed = (*kept, (kept[-1][0] + down, kept[-1][1] + right))
            yield changed
            yield changed[::-1]
    for cut in range(1, len(tour) - 1):
        yield (*tour[:cut], *tour[: cut - 1 : -1])


def _bad_moves(path: Tour) -> list[tuple[int, Cell]]:
    steps = ((r2 - r1, c2 - c1) for (r1, c1), (r2, c2) in pairwise(path))
    return [(place, step) for place, step in enumerate(steps) if step not in MOVES]


def _flaws(path: Tour | None, board: Board) -> dict[str, str]:
    """Each way in which the path is not a tour, with the words for it."""
    if path is None:
        return {"none": "None is not a tour"}
    found, everywhere = {}, squares(board)
    for place, _ in _bad_moves(path)[:1]:
        found["move"] = f"going from {path[place]} to {path[place + 1]} is not a knight move"
    for square in path[::-1]:
        if square not in everywhere:
            found["outside"] = f"{square} is off the board"
        if path.count(square) > 1:
            found["repeat"] = f"it stands on {square} more than once"
    if len(path) != len(everywhere):
        name = "short" if len(path) < len(everywhere) else "long"
        found[name] = f"it has {counted(len(path), 'square')} and the board has {len(everywhere)}"
    return found


def _kind(path: Tour, board: Board) -> object:
    """What a verifier could overlook: which flaws, of what shape, and where in the path."""
    flaws = frozenset(_flaws(path, board))
    last = len(path) - 1
    if flaws == {"move"} and len(bad := _bad_moves(path)) == 1:
        place, (down, right) = bad[0]
        if place in (0, last - 1):
            return place == 0
        return (down, right) if max(abs(down), abs(right)) <= 3 else (abs(down), abs(right), 0)
    odd = [
        n for n, square in enumerate(path) if square not in squares(board) or path.count(square) > 1
    ]
    beyond = {
        (min(r, 0) + max(r - board[0] + 1, 0), min(c, 0) + max(c - board[1] + 1, 0))
        for r, c in path
    }
    step_back = any(a == b for a, b in zip(path, path[2:], strict=False))
    return flaws, frozenset(beyond), 0 in odd, last in odd, step_back, len({*path}) == 2


def _accepts_only(e: Evidence, test: Callable[[set[str], Trial], object]) -> bool:
    """Every mistake is a True for a path whose flaws pass `test`."""
    return e.each_wrong(lambda t: t.answer and test({*_flaws(*t.arguments)}, t))


def _accepts_all(e: Evidence, *flaws: str) -> bool:
    """It accepts every path that has just these flaws."""
    return every(
        (t for t in e.trials if {*_flaws(*t.arguments)} == {*flaws}), lambda t: t.raw is True
    )


def _rejects_just(e: Evidence, test: Callable[[Tour, Board], object]) -> bool:
    return e.wrong_just_when(lambda t: t.expected and test(*t.arguments)) and not any(
        t.fault for t in e.wrong
    )


def _shapes(trial: Trial) -> set[Cell]:
    return {(abs(down), abs(right)) for _, (down, right) in _bad_moves(trial.arguments[0])}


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
        return flaws == {flaw} and flaw not in _flaws(path[:-1] if end else path[1:], board)

    return _accepts_only(e, at_the_end)


@mistake
def first_square_not_checked(e: Evidence) -> bool:
    """it accepts paths whose only flaw is the first square. That one too must be on the board, and
    must not come again. Does it get the checks that the others get?"""
    return _accepts_only_at(e, 0, "outside") or _accepts_only_at(e, 0, "repeat")


@mistake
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
        lambda t: (t.raw is True or t.raised("IndexError")) and "outside" in _flaws(*t.arguments),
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
        return flaws == {"move"} and {n for n, _ in _bad_moves(path)} <= {0, len(path) - 2}

    return _accepts_only(e, at_an_end)


@mistake
def diagonal_for_knight_move(e: Evidence) -> bool:
    """(1, 1) or (2, 2) is taken for a knight move. One distance must be 1 and the other 2."""
    return _accepts_only(e, lambda flaws, t: flaws == {"move"} and _shapes(t) <= {(1, 1), (2, 2)})


def _judges_moves_by(e: Evidence, verdict: Callable[[list[bool]], bool]) -> object:
    """`verdict` is told which of the moves are legal. A path with none says nothing here."""

    def foretold(trial: Trial) -> bool:
        path, board = trial.arguments
        if {*_flaws(path, board)} - {"move"}:
            return False
        return verdict([not _bad_moves(move) for move in pairwise(path)])

    moving = [trial for trial in e.trials if len(trial.arguments[0] or ()) > 1]
    example = e.first_wrong(lambda t: t in moving)
    return every(moving, lambda t: t.answer == foretold(t)) and example


@mistake
def only_one_move_decides(e: Evidence) -> object:
    """only the first or the last move decides. Does the loop return in its first round, or does
    each round overwrite the verdict of the one before?"""
    return _judges_moves_by(e, itemgetter(0)) or _judges_moves_by(e, itemgetter(-1))


@mistake
def every_other_move_checked(e: Evidence) -> object:
    """it notices a wrong move only at every second place. The pairs overlap: a square ends one and
    begins the next."""
    return _judges_moves_by(e, lambda legal: all(legal[::2]))


@mistake
def one_good_move_suffices(e: Evidence) -> object:
    """one knight move anywhere in the path is enough for it. Every move has to be one."""
    return _judges_moves_by(e, any)


@mistake
def some_bad_moves_accepted(e: Evidence) -> bool:
    """it accepts some paths with a step that is no knight move. Every consecutive pair must differ
    by 1 in one coordinate and by 2 in the other."""
    return _accepts_only(e, lambda flaws, _: flaws == {"move"})


@mistake
def closed_tour_demanded(e: Evidence) -> object:
    """it rejects just the tours that have no knight move from the last square back to the first.
    Does an index of -1 compare those two? A tour may end anywhere."""
    open_ended = [
        t for t in e.trials if t.expected and _bad_moves((t.arguments[0][-1], t.arguments[0][0]))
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
        example = e.first_wrong(lambda t: {*_flaws(*t.arguments)} == {flaw})
        return rejects_something and _accepts_all(e, flaw) and example

    return rule


for _flaw, _name in (
    (
        "outside",
        "no-bounds-check",
    ),
    (
        "repeat",
        "repeats-not-checked",
    ),
    (
        "move",
        "moves-not-checked",
    ),
):
    mistake.add(_name, f"it accepts a path that {_FLAWS[_flaw]}.", _missing_check(_flaw))
