"""Follow the cells that a search opened, to see what was waiting at each step.

Students get this code. It chooses no cell, so it can check a search but cannot make one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from grader import Arguments, Film, Mark, Step, Trial, WrongStep
from grader.course.lesson3.given_estimate import estimate_of
from grader.grids import STYLES, Cell, Grid, MazeReplay, chart_of, cost_of

MANHATTAN = "abs(down) + abs(right)"

Waiting = dict[Cell, float]  # the g of each cell on the frontier


@dataclass(frozen=True)
class Order:
    """A way to choose the next cell: the one with the least g + h."""

    move: Callable[[Cell, Cell], float]  # what a move from one cell to another adds to g
    h: Callable[[Cell], float]
    keep: Callable[[float, float], float] = min  # of a waiting cell's g and a later offer

    def least(self, waiting: Waiting) -> Cell:
        return min(waiting, key=lambda cell: waiting[cell] + self.h(cell))

    def is_due(self, cell: Cell, waiting: Waiting) -> bool:
        least = self.least(waiting) if cell in waiting else None
        return least is not None and waiting[cell] + self.h(cell) == waiting[least] + self.h(least)

    def follow(self, trial: Trial) -> Iterator[tuple[Cell | None, Waiting]]:
        """Yield each step's cell with the frontier before it, and then None with the last one."""
        waiting: Waiting = {trial.arguments[1]: 0}
        done = set()
        for cell in trial.trace:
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


class FrontierReplay(MazeReplay):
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
