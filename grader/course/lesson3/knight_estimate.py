"""The student's process gives only its estimates. The grader checks them and searches with them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import accumulate, product
from math import dist, inf, isnan
from random import Random
from typing import Any, NamedTuple

from grader import (
    HEAVY_STEPS,
    Arguments,
    Case,
    Driver,
    Evidence,
    Exercise,
    MappingOf,
    Mistakes,
    Observation,
    Part,
    Picture,
    Trial,
    answers,
    budget_for,
    counted,
    picture,
)
from grader.course.lesson3 import asking
from grader.grids import MOVES, Cell, empty, squares

TIERS = ((90, 6), (75, 4), (40, 2))  # the share of the steps saved, in per cent, and its points
_LUCK = 15  # drawn boards may fall this far short, so that the seed does not pick the tier
_ROUNDING = 1e-9  # a float may be this far off
_SIDE = 20
_STARTS = 15  # of searches on each board
_FAR = (*range(20, 70), 99, 100, 101, 128, 257, 500, 999, 1001, 5000)
_FAR_TARGET = (max(_FAR), max(_FAR))
_TOO_SLOW = ("timeout", "overtime", "memory", "recursion")
_LAST_MOVES = 4  # of a route, which are found by trying them all

mistake = Mistakes()


class Asked(NamedTuple):
    square: Cell
    said: float
    least: int  # that passes
    moves: int

    @property
    def is_too_high(self) -> bool:
        return isnan(self.said) or self.said > self.moves + _ROUNDING

    @property
    def is_low(self) -> bool:
        return self.said < self.least - _ROUNDING


def _on_a_board(target: Cell, rng: Random) -> Arguments:
    """Return an input: the squares to ask about, the target, and the starts of the searches."""
    board = tuple(squares((_SIDE, _SIDE)))
    return board, target, tuple(rng.sample(board, _STARTS))


class KnightEstimate(Exercise):
    number = 14
    id = "knight_estimate"
    file = "routes.py"
    points = 8
    ranked_by = "steps"
    draws = ((None, 3),)
    returns = "a number"
    mistakes = mistake
    driver = Driver.of(asking)
    hints = (
        "Take the distances in rows and in columns, both without their signs. By how much can one "
        "move shrink the larger of them, at most? And their sum?",
        "Each of those gives a number of moves that the knight needs at least. Moves are whole, so "
        "it is safe to round up. And the larger of two safe estimates is safe too.",
        "That earns all the points. To save still more steps, think of colours: every move changes "
        "the colour, so you can tell whether the number of moves is odd or even.",
    )

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        near = [(square, (2, 2)) for square in squares((5, 5))]
        near += [((0, 0), target) for target in squares((5, 5))]
        # Corners of a chessboard, which a larger board does not have.
        near += [((1, 1), (0, 0)), ((7, 7), (6, 6)), ((0, 7), (1, 6)), ((7, 0), (6, 1))]
        yield from (((square,), target, ()) for square, target in near)
        # From the four corners, every offset up to the board's size comes up.
        yield from (_on_a_board((r, c), rng) for r, c in product((0, _SIDE - 1), repeat=2))
        far = []
        for n, sign, turn in product(_FAR, (1, -1), (1, -1)):
            for across in (0, n // 2, n, rng.randrange(n)):
                down, right = (sign * n, rng.choice((1, -1)) * across)[::turn]
                far.append((_FAR_TARGET[0] + down, _FAR_TARGET[1] + right))
        yield tuple(far), _FAR_TARGET, ()

    def draw(self, rng: Random) -> Arguments | None:
        own = Random(rng.randrange(1 << 30))
        return _on_a_board((own.randrange(_SIDE), own.randrange(_SIDE)), own)

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        asked, target, _ = arguments
        return len(asked), int(dist(asked[0], target) ** 2)

    def case(self, arguments: Arguments, most_steps: int) -> Case:
        from grader.course.lesson3.making import knight_bounds

        asked, target, _ = arguments
        bounds = tuple(knight_bounds(square, target) for square in asked)
        steps = HEAVY_STEPS + 1 if _is_far(arguments) else 0  # a heavy case is run last
        unguided = steps_taken(arguments, [0] * len(asked))
        return Case(arguments, (bounds, unguided), (0, steps), budget_for(0))

    def read(self, answer: Any) -> tuple[float, ...]:
        if not isinstance(answer, MappingOf) or answers.items(answer) != ("estimates",):
            raise answers.WrongType
        return tuple(answer[0][1])

    def judge(self, case: Case, seen: Observation) -> Trial:
        """An estimate that is too high is a wrong answer. One that is low takes too many steps."""
        if _is_far(case.arguments) and seen.fault and seen.fault.kind in _TOO_SLOW:
            # An estimate that searches is right, though it cannot get as far as these squares.
            return Trial(case, replace(seen, fault=None, facts={"too_slow": True}), (), True, True)
        trial = super().judge(case, seen)
        if not trial.usable:
            return trial
        if any(asked.is_too_high for asked in _all_asked(trial)):
            return replace(trial, right_answer=False)
        seen = replace(seen, steps=steps_taken(case.arguments, trial.answer))
        is_low = any(asked.is_low for asked in _all_asked(trial))
        return Trial(case, seen, trial.answer, right_answer=True, right_steps=not is_low)

    def parts(self, trials: Sequence[Trial]) -> list[Part]:
        points = next((points for share, points in TIERS if _saved(trials) >= share), 0)
        passed = all(trial.passed for trial in trials)
        return [Part("estimate", self.points if passed else points, self.points)]

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        is_safe = all(trial.right_answer for trial in trials)
        return {"steps": sum(trial.steps for trial in trials)} if is_safe else {}

    def remark(self, trials: Sequence[Trial]) -> str:
        before = sum(trial.expected[1] for trial in trials)
        said = f"Never too high, and {before} steps of A* became {self.measures(trials)['steps']}."
        if all(trial.passed for trial in trials):
            return said
        tiers = ", ".join(f"{points} for {share}%" for share, points in TIERS[::-1])
        full = f"{self.points:g} for being high enough on every square"
        return f"{said} That counts as {_saved(trials)}% saved. Points: {tiers}, and {full}."

    def notes(self, trials: Sequence[Trial]) -> Iterable[str]:
        if any("too_slow" in trial.seen.facts for trial in trials):
            yield f"{self.id} was too slow for squares that are far apart, so those were left out."

    def complaint(self, trial: Trial) -> str:
        shown, target = _shown(trial), trial.arguments[1]
        opening = f"From {shown.square} to {target} it says {shown.said!r}"
        if not shown.is_too_high:
            return f"{opening}. For all the points, it has to say at least {shown.least} there."
        if not shown.moves:
            return f"{opening}, but the knight is there already, in 0 moves."
        route = [*map(str, knights_route(shown.square, target, shown.moves))]
        route[5:-3] = ["..."] if len(route) > 9 else route[5:-3]
        return (
            f"{opening}, but a knight needs only {counted(shown.moves, 'move')}: {' '.join(route)}."
        )

    def pictures(self, trial: Trial) -> list[Picture]:
        if not trial.usable or trial.right_answer:
            return []
        shown = _shown(trial)
        route = knights_route(shown.square, trial.arguments[1], shown.moves)
        rows, columns = (max(axis) + 1 for axis in zip(*route, strict=True))
        marks = {square: moves for moves, square in enumerate(route)}
        fits = max(rows, columns) <= _SIDE and shown.moves
        return [picture("the knight's moves", empty((rows, columns)), marks)] if fits else []

    def call(self, trial: Trial) -> list[str]:
        asked, target, _ = trial.arguments
        square = _shown(trial).square if trial.usable else trial.seen.facts.get("asked", asked[0])
        return [f"knight_estimate({square}, {target})"]


def _is_far(arguments: Arguments) -> bool:
    return bool(arguments[1] == _FAR_TARGET)


def _all_asked(trial: Trial) -> list[Asked]:
    bounds = trial.expected[0] if trial.usable and trial.expected else ()
    each = zip(trial.arguments[0], trial.answer if bounds else (), bounds, strict=False)
    return [Asked(square, said, *known) for square, said, known in each]


def _shown(trial: Trial) -> Asked:
    """Return the nearest square whose estimate is too high, or else the nearest that is low."""
    return min(_all_asked(trial), key=lambda a: (not a.is_too_high, not a.is_low, a.moves))


def _saved(trials: Sequence[Trial]) -> int:
    """Return the per cent of steps saved, on the fixed boards or the drawn ones if that is less."""
    shares = []
    for origin, allowance in (("fixed", 0), ("drawn", _LUCK)):
        boards = [t for t in trials if t.arguments[2] and t.case.origin == origin]
        before, after = sum(t.expected[1] for t in boards), sum(t.steps for t in boards)
        shares += [100 * (before - after) // before + allowance] if boards else []
    return max(min(shares, default=0), 0) if all(t.right_answer for t in trials) else 0


def steps_taken(arguments: Arguments, said: Sequence[float]) -> int:
    """Return how many squares the grader's searches open. It breaks ties by the deepest first.

    An estimate need not be consistent, so a square is opened again when it is reached sooner.
    """
    board, target, starts = arguments
    ahead = {square: max(value, 0) for square, value in zip(board, said, strict=False)}
    steps = 0
    for start in starts:
        agenda, depths = [(0.0, 0, start)], {start: 0}
        while (entry := heappop(agenda))[2] != target:
            _, height, (r, c) = entry
            if -height == depths[r, c]:
                steps += 1
                for link in ahead.keys() & {(r + down, c + right) for down, right in MOVES}:
                    if 1 - height < depths.get(link, inf):
                        depths[link] = 1 - height
                        heappush(agenda, (1 - height + ahead[link], height - 1, link))
        steps += 1
    return steps


def knights_route(square: Cell, target: Cell, moves: int) -> list[Cell]:
    """Return a route of that many moves, which has to be known. No row or column is below 0."""

    def jump(at: Cell, move: Cell) -> Cell:
        return at[0] + move[0], at[1] + move[1]

    route = [square]
    for _ in range(moves - _LAST_MOVES):
        landings = (jump(route[-1], move) for move in MOVES)
        route.append(min(landings, key=lambda at: (min(at) < 0, dist(at, target))))
    tries = product(MOVES, repeat=min(moves, _LAST_MOVES))
    endings = ([*accumulate(jumps, jump, initial=route[-1])] for jumps in tries)
    return route[:-1] + next(e for e in endings if e[-1] == target and min(map(min, e)) >= 0)


@mistake
def estimate_too_high(e: Evidence) -> object:
    """it promises more moves than are needed, so A* could pass the best route by. Go through your
    formula with these two squares: how far can one move take the knight?"""
    return all(trial.usable for trial in e.wrong) and e.first_wrong(lambda _: True)


@mistake
def differences_keep_their_sign(e: Evidence) -> bool:
    """it is negative in some directions, which is safe but guides nothing. Are the distances in
    rows and columns taken without their signs?"""
    far_below = (a.said < 0 < a.moves for trial in e.failing for a in _all_asked(trial))
    at_home = (a.said for trial in e.trials for a in _all_asked(trial) if not a.moves)
    return not e.wrong and any(far_below) and not any(at_home)


@mistake
def estimate_low(e: Evidence) -> bool:
    """it is safe, but lower than it could be. What does the larger distance prove, and what does
    the sum of the two? Are both rounded up?"""
    return not e.wrong
