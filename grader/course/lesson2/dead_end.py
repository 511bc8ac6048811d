"""The bonus. The student's process reports only its verdicts; the grader replays the search."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from grader import (
    Arguments,
    Case,
    Driver,
    Evidence,
    Exercise,
    Mistakes,
    Observation,
    Part,
    Picture,
    TooCostly,
    Trial,
    answers,
    budget_for,
    picture,
)
from grader.course.lesson2 import pruned_search
from grader.grids import (
    BOARDS_WITH_TOURS,
    KNIGHT,
    MOVES,
    Board,
    Cell,
    Tour,
    board_chart,
    changes_visited,
    empty,
    numbered,
    squares,
)

TIERS = ((90, 10), (50, 6), (20, 3))  # the share of the steps saved, in per cent, and its points
# Drawn boards may fall this far short of the fixed ones, so that the seed does not pick the
# tier. It is less than the lowest tier, so knowing only the fixed boards earns nothing.
_LUCK = 15
# Unpruned: enough to measure, and quick with a weak rule.
_SEARCH_STEPS = range(1000, pruned_search.MOST_STEPS)
_REFERENCE_SAVES = 0.93  # on every board, so that the top tier is in reach under any seed

mistake = Mistakes()
mistake(changes_visited)


def replay(
    arguments: Arguments, cuts: Iterable[int], most_steps: int
) -> tuple[list[Tour], Tour | None, int]:
    """The partial tours that were called dead, the tour found, and the steps that it took."""
    dead, wanted, asked = [], set(cuts), 0

    def was_cut(tour: list[Cell]) -> bool:
        nonlocal asked
        asked += 1
        if asked in wanted:
            dead.append(tuple(tour))
        return asked in wanted or asked > most_steps

    board, given, moves, *_ = arguments
    return dead, *pruned_search.search(board, given, moves, was_cut)


class DeadEnd(Exercise):
    number = 10
    id = "dead_end"
    file = "knight.py"
    points = 10
    bonus = True
    needs = ("knight_moves", "warnsdorff_order")
    ranked_by = "nodes"
    draws = (("tour", 3), ("search with a tour", 3), ("search without", 3))
    returns = "True or False"
    mistakes = mistake
    driver = Driver.of(pruned_search)
    hints = (
        "Look at the squares that are still free. What must be true of every one of them, if the "
        "tour is ever to stand on it?",
        "A free square needs a way in: from another free square, or from where the knight is "
        "now. If it has none, the tour is dead. That alone earns points.",
        "A free square also needs a way out, unless it is the last. So one with a single link "
        "must be the last. How many of those can a tour have?",
        "Outline: for each free square, count its free neighbours, plus one if the knight can "
        "go there now. Say True if some count is 0, or if more than one count is 1.",
    )

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        from grader.course.lesson2.making import some_tour, tours

        for board in ((3, 4), (4, 3)):
            for start in squares(board):
                yield from ((board, tour, None) for tour in tours(board, start, rng, 999))
        for board in (*BOARDS_WITH_TOURS[2:], (4, 5), (4, 5), (5, 5), (5, 5), (5, 5), (8, 8)):
            yield board, some_tour(board, rng), None
        for board, start in (
            ((4, 4), (0, 1)),
            ((3, 6), (0, 0)),
            ((4, 5), (0, 1)),
            ((3, 7), (0, 2)),
        ):
            yield board, (start,), MOVES

    def draw(self, rng: Random) -> Arguments | None:
        from grader.course.lesson2.making import some_tour

        board = rng.choice([(3, 6), (4, 5), (6, 3), (5, 4), (3, 7), (7, 3)])
        if board in BOARDS_WITH_TOURS and rng.randint(0, 5) == 5:
            return board, some_tour(board, rng), None
        return board, (rng.choice(squares(board)),), tuple(rng.sample(MOVES, len(MOVES)))

    def kind_of(self, case: Case) -> object:
        if case.arguments[2] is None:
            return "tour"
        return "search with a tour" if case.answer else "search without"

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        (rows, columns), _, moves = arguments
        return bool(moves), rows * columns

    def case(self, arguments: Arguments, most_steps: int) -> Case:
        _, tour, steps = replay(arguments, (), _SEARCH_STEPS.stop)
        if arguments[2]:
            if steps not in _SEARCH_STEPS:
                raise TooCostly
            pruned = replay(arguments, self.solve(arguments, steps).answer, steps)[2]
            if 1 - pruned / steps < _REFERENCE_SAVES:
                raise TooCostly
        return Case(arguments, tour, (steps, steps), budget_for(steps))

    def after_call(self, trial: Trial) -> list[str]:
        return ["print(visited)"] if "changed_visited" in trial.seen.facts else []

    def read(self, answer: Any) -> tuple[int, ...]:
        return tuple(map(answers.number, answers.items(answer)))

    def judge(self, case: Case, seen: Observation) -> Trial:
        """The answer is the partial tour that was wrongly called dead, or None."""
        trial = super().judge(case, seen)
        if not trial.usable:
            return trial
        dead, _, steps = replay(case.arguments, trial.answer, case.steps[0])
        # Whatever else the search meets before its first tour really is dead.
        alive = next((tour for tour in dead if tour == (case.answer or ())[: len(tour)]), None)
        sound = alive is None and not seen.facts.get("changed_visited")
        return Trial(case, replace(seen, steps=steps), alive, sound, right_steps=True)

    def parts(self, trials: Sequence[Trial]) -> list[Part]:
        saved = _saved(trials) if all(trial.passed for trial in trials) else 0
        return [Part("pruning", next((p for at, p in TIERS if saved >= at), 0), self.points)]

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        if not all(trial.passed for trial in trials):
            return {}
        return {"nodes": sum(trial.steps for trial in trials if trial.arguments[2])}

    def remark(self, trials: Sequence[Trial]) -> str:
        searches = [trial for trial in trials if trial.arguments[2]]
        before, after = sum(t.case.steps[0] for t in searches), sum(t.steps for t in searches)
        tiers = ", ".join(f"{points} for {share}%" for share, points in TIERS[::-1])
        return (
            f"Sound, and {before} steps became {after}. On the kind of board where it does least "
            f"it saves {_saved(trials)}%. Points: {tiers}."
        )

    def notes(self, trials: Sequence[Trial]) -> Iterable[str]:
        if any("gave_a_number" in trial.seen.facts for trial in trials):
            yield f"{self.id} returns numbers. 0 was read as False, and any other as True."

    def symptoms(self, trial: Trial) -> Iterable[str]:
        if trial.answer is None:
            return ["changes `visited`"]
        return ["says True of a partial tour that can be completed, so its test is no proof"]

    def complaint(self, trial: Trial) -> str:
        if trial.answer is None:
            return "`visited` was not left as it was found."
        return (
            f"With the knight on {trial.answer[-1]} it says True, but this tour can be completed."
        )

    def pictures(self, trial: Trial) -> list[Picture]:
        ground = empty(trial.arguments[0])
        drawn = [picture("the partial tour", ground, numbered(_asked(trial)))]
        if trial.usable and trial.answer:
            drawn.append(picture("its completion", ground, numbered(trial.expected)))
        return drawn

    def call(self, trial: Trial) -> list[str]:
        tour = _asked(trial)
        return [
            f"visited = {answers.literal(set(tour))}",
            f"dead_end({tour[-1]}, visited, {trial.arguments[0]})",
        ]


def _saved(trials: Sequence[Trial]) -> int:
    """Per cent saved on the worst kind of board: with or without a tour, fixed or drawn."""
    kinds: dict[object, list[float]] = {}
    for trial in trials:
        if trial.arguments[2]:
            drawn = trial.case.origin == "drawn"
            saved = 100 * (1 - trial.steps / trial.case.steps[0])
            allowance = _LUCK if drawn else 0
            kinds.setdefault((trial.expected is None, drawn), []).append(saved + allowance)
    return int(min((sum(kind) / len(kind) for kind in kinds.values()), default=0))


def _asked(trial: Trial) -> Tour:
    """The partial tour that the trouble is about."""
    if trial.usable and trial.answer:
        return tuple(trial.answer)
    during_fault = trial.seen.facts.get("asked")
    return (
        answers.cells(during_fault)
        if during_fault and answers.is_cells(during_fault)
        else trial.arguments[1][:1]
    )


class _Free(NamedTuple):
    links: int  # its free neighbours
    near: bool  # whether the knight can go there now


def _free_squares(tour: Tour, board: Board) -> list[_Free]:
    chart = board_chart(KNIGHT, board, tour)
    near = chart.linked(tour[-1])
    free = [square for square in squares(board) if square not in tour]
    return [_Free(len(chart.linked(square)), square in near) for square in free]


def _cuts_like(e: Evidence, *rules: Callable[[list[_Free]], bool]) -> bool:
    """Whether one of the rules goes wrong at the very same places, on the small boards' tours."""

    def first_cut(trial: Trial, rule: Callable[[list[_Free]], bool]) -> Tour | None:
        board, tour, _ = trial.arguments
        prefixes = (tour[:length] for length in range(1, len(tour)))
        return next((prefix for prefix in prefixes if rule(_free_squares(prefix, board))), None)

    followed = [t for t in e.trials if t.arguments[2] is None and len(t.arguments[1]) <= 25]
    if all(trial.passed for trial in followed):
        return False
    return any(all(t.answer == first_cut(t, rule) for t in followed) for rule in rules)


@mistake
def last_square_called_dead(e: Evidence) -> bool:
    """it says True when one square is left, and the knight can go there. The last square needs no
    free neighbour: its way in is the knight's own square."""
    return e.each_wrong(lambda t: t.answer and len(t.answer) == len(t.expected) - 1)


@mistake
def way_in_from_the_knight_forgotten(e: Evidence) -> bool:
    """it says True just where two free squares seem to have a single link. Is the knight's own
    square counted as a way in?"""
    return _cuts_like(
        e,
        lambda free: sum(s.links <= 1 for s in free) > 1,
        lambda free: sum(s.links == 1 for s in free) > 1 or any(not s.links for s in free),
    )


@mistake
def no_square_may_be_last(e: Evidence) -> bool:
    """it says True as soon as a free square has a single link. One such square is fine: it will be
    the last."""
    return _cuts_like(
        e,
        lambda free: any(s.links + s.near <= 1 for s in free),
        lambda free: any(s.links <= 1 for s in free),
    )


@mistake.asks({"colour": r"% 2|& 1"})
def colours_miscounted(e: Evidence) -> bool:
    """it says True as soon as an odd number of squares is free. Does it count colours? They
    alternate, so the colour that the knight is not on then has one more, and that is fine."""
    return _cuts_like(e, lambda free: len(free) % 2 == 1)


@mistake
def start_called_dead(e: Evidence) -> bool:
    """it says True while the knight is still on its first square, on a board that has a tour from
    there. What does it assume about boards, starts or colours?"""
    return e.each_wrong(
        lambda t: t.answer and (len(t.answer) == 1 or len(t.expected) > 25)
    ) and any(len(trial.answer) == 1 for trial in e.wrong)
