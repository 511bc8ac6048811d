"""Follow the cells that a search opened, to see what was waiting at each step.

Students get this code. It keeps no parents, so it can check a route but cannot make one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import Any

from grader import (
    Arguments,
    Comparison,
    Film,
    Mark,
    Step,
    Trial,
    WrongStep,
    answers,
    counted,
    with_steps,
)
from grader.course.lesson3.given_estimate import estimate_of
from grader.grids import STYLES, WALK, Cell, Grid, MazeReplay, chart_of, cost_of, maze_chart

MANHATTAN = "abs(down) + abs(right)"

Waiting = dict[Cell, float]  # the g of each cell on the frontier


@dataclass(frozen=True)
class Order:
    """A way to choose the next cell: the one with the least g + h."""

    move: Callable[[Cell, Cell], float]  # what a move from one cell to another adds to g
    h: Callable[[Cell], float]
    keep: Callable[[float, float], float] = min  # of a waiting cell's g and a later offer

    def cost(self, route: Sequence[Cell]) -> float:
        return sum(starmap(self.move, pairwise(route)))

    def least(self, waiting: Waiting) -> Cell:
        return min(waiting, key=lambda cell: waiting[cell] + self.h(cell))

    def is_due(self, cell: Cell, waiting: Waiting) -> bool:
        least = self.least(waiting) if cell in waiting else None
        return least is not None and waiting[cell] + self.h(cell) == waiting[least] + self.h(least)

    def follow(
        self, trial: Trial, cells: Iterable[Cell] | None = None
    ) -> Iterator[tuple[Cell | None, Waiting]]:
        """Yield each step's cell with the frontier before it, and then None with the last one.

        The steps are the trial's, unless other `cells` are given.
        """
        waiting: Waiting = {trial.arguments[1]: 0}
        done = set()
        for cell in trial.trace if cells is None else cells:
            yield cell, waiting
            if cell in waiting:
                done.add(cell)
                g = waiting.pop(cell)
                for beside in {*chart_of(trial).linked(cell)} - done:
                    offer = g + self.move(cell, beside)
                    waiting[beside] = self.keep(waiting.get(beside, offer), offer)
        yield None, waiting


def order_of(arguments: Arguments, has_costs: bool) -> Order:
    """Return the right order for these arguments."""
    grid: Grid = arguments[0]
    estimate = estimate_of(arguments[3] if arguments[3:] else "0")
    return Order(
        lambda _, cell: cost_of(cell, grid) if has_costs else 1,
        lambda cell: estimate(cell, arguments[2]),
    )


def flaws(route: Sequence[Cell], *maze: Any) -> Iterator[str]:
    """Complete "the route ..." for each way in which it is none."""
    grid, start, target = maze
    if not route:
        yield "is empty"
        return
    if route[0] != start:
        yield f"begins at {route[0]}, but the start is {start}"
    if route[-1] != target:
        yield f"ends at {route[-1]}, but the target is {target}"
    for cell, after in pairwise(route):
        if after not in maze_chart(WALK, grid).linked(cell):
            yield f"goes from {cell} to {after}, which is not an open cell beside it"


def route_complaint(trial: Trial, has_costs: bool, least: float | None) -> str:
    """Say what is wrong with a route, if anything, given the target's least g, or None for none."""
    route = trial.answer
    if route is None:
        return "" if least is None else "The answer is None, but there is a route."
    if least is None:
        theirs = answers.written(trial.seen.returned)
        return f"The answer is {theirs}, but there is no route, so it should be None."
    if flaw := next(flaws(route, *trial.arguments[:3]), ""):
        return f"The route {flaw}."
    g = order_of(trial.arguments, has_costs).cost(route)
    if g == least:
        return ""
    if has_costs:
        return f"The route costs {g}, but one that costs {least} exists."
    return f"The route has {g + 1} cells, but one of {least + 1} exists."


class FrontierReplay(MazeReplay):
    other_arguments = "The grader's `estimate` is the Manhattan distance here."

    def __init__(self, example: Arguments, has_costs: bool) -> None:
        super().__init__()
        self.example, self._has_costs, self._has_h = example, has_costs, len(example) > 3

    def film(self, trial: Trial) -> Film:
        waiting = "f, which is g + h" if self._has_h else "its g and a ?"
        legend = (
            f"An opened cell shows g, its {'cost' if self._has_costs else 'moves'} from the start "
            f"through cells opened before it. A cell on the frontier shows {waiting}. These are "
            "worked out from the steps, and not read from your variables. A bare digit is a "
            f"cell's cost{'' if self._has_costs else ', which this search ignores'}."
        )
        return Film.of(self.ground(trial.arguments), self._steps(trial), legend, STYLES)

    def compare(self, trial: Trial) -> Comparison:
        order, (_, start, target, *_) = order_of(trial.arguments, self._has_costs), trial.arguments
        due, least = [start], None

        def cells() -> Iterator[Cell]:
            yield start
            while waiting and due[-1] != target:
                due.append(min(waiting, key=lambda c: (waiting[c] + order.h(c), order.h(c))))
                yield due[-1]

        for cell, waiting in order.follow(trial, cells()):
            least = waiting[target] if cell == target else least
        if least is None:
            found = "no route"
        elif self._has_costs:
            found = f"a route that costs {least:g}"
        else:
            found = f"a route of {counted(int(least) + 1, 'cell')}"
        complaint = route_complaint(trial, self._has_costs, least) if trial.usable else ""
        outcome = f"It found {found} after {counted(len(due), 'step')}."
        return Comparison(self.film(with_steps(trial, due)), outcome, not complaint, complaint)

    def _steps(self, trial: Trial) -> Iterator[Step]:
        order = order_of(trial.arguments, self._has_costs)
        frontiers = order.follow(trial)
        _, waiting = next(frontiers)
        for cell in trial.trace:
            g = waiting.get(cell)
            before = {beside: waiting.get(beside) for beside in _around(trial, cell, waiting)}
            next(frontiers)
            if g is None:
                yield Step((Mark(*cell, "!"),), f"{cell}, which was not on the frontier")
                continue
            offered = [beside for beside in before if waiting.get(beside) != before[beside]]
            marks = [Mark(*cell, f"g{g:g}")]
            for beside in offered:
                f = waiting[beside] + order.h(beside)
                marks.append(Mark(*beside, f"f{f:g}" if self._has_h else f"{f:g}?", "waiting"))
            caption = f"{self._told(cell, g, order)}; {len(waiting)} on the frontier"
            yield Step(tuple(marks), caption)

    def _told(self, cell: Cell, g: float, order: Order) -> str:
        h = order.h(cell)
        sum_ = f"f = g + h = {g:g} + {h:g} = {g + h:g}" if self._has_h else f"g = {g:g}"
        return f"{cell}, with {sum_}"

    def wrong_step(self, trial: Trial) -> WrongStep | None:
        order, target = order_of(trial.arguments, self._has_costs), trial.arguments[2]
        opened: dict[Cell, int] = {}
        for step, (cell, waiting) in enumerate(order.follow(trial), 1):
            if cell is None:
                break
            if target in opened:
                why = f"{cell}, though it had opened the target at step {opened[target]}"
            elif cell in opened:
                why = f"{cell} again, as it had at step {opened[cell]}"
            elif not opened and cell not in waiting:
                why = f"{cell}, but the first step is the start, {trial.arguments[1]}"
            elif cell not in waiting:
                why = f"{cell}, which is not an open cell beside one that it had opened"
            elif not order.is_due(cell, waiting):
                theirs, due = (
                    self._told(c, waiting[c], order) for c in (cell, order.least(waiting))
                )
                why = f"{theirs}, while {due}, was still waiting"
            else:
                opened[cell] = step
                continue
            return WrongStep(step, f"At step {step} it opened {why}.")
        ended = len(opened) == trial.steps and not trial.fault
        if ended and opened and waiting and target not in opened:
            left = order.least(waiting)
            return WrongStep(
                trial.steps, f"After step {trial.steps} it stopped, without opening {left}."
            )
        return None


def _around(trial: Trial, cell: Cell, waiting: Waiting) -> tuple[Cell, ...]:
    return chart_of(trial).linked(cell) if cell in waiting else ()
