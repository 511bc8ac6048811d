"""Totals over a maze's partial paths, by the right search and by some mistaken ones."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from grader.course.movement import WALK, Grid, Movement
from grader.model.trial import HEAVY_STEPS, Cell, Trial
from grader.spec.exercise import TooCostly


@dataclass(frozen=True)
class Census:
    """Totals over all the partial paths of a maze."""

    lengths: Counter[int]  # of the finished paths
    ends: Counter[Cell]  # how many partial paths end on each cell
    stuck: Counter[int]  # lengths of those that end in a dead end
    distinct: Counter[int]  # by length, with paths that share their cells and their end as one

    @property
    def steps(self) -> int:
        return self.ends.total()


@lru_cache(512)
def take_census(
    movement: Movement,
    grid: Grid,
    start: Cell,
    target: Cell,
    past_target: bool = False,
    start_marked: bool = True,
    most_steps: int = 4 * HEAVY_STEPS,
) -> Census:
    found = Census(Counter(), Counter(), Counter(), Counter())
    layer = Counter([(start, frozenset([start] if start_marked else []))])
    beside = lru_cache(None)(movement.in_grid)
    length = 0
    while layer:
        length += 1
        found.distinct[length] = len(layer)
        longer: Counter[tuple[Cell, frozenset[Cell]]] = Counter()
        for (cell, used), paths in layer.items():
            found.ends[cell] += paths
            if cell == target:
                found.lengths[length] += paths
                if not past_target:
                    continue
            ways = [way for way in beside(cell, grid) if way not in used]
            longer.update({(way, used | {way}): paths for way in ways})
            if not ways:
                found.stuck[length] += paths
        if found.steps > most_steps:
            raise TooCostly
        layer = longer
    return found


def census(trial: Trial, **variant: bool) -> Census:
    return take_census(WALK, *trial.arguments, most_steps=trial.case.budget * 10, **variant)


def steps_of_recursion(
    trial: Trial,
    movement: Movement,
    leaves_loop_at: str = "",
    siblings_marked: bool = False,
) -> int:
    """The steps of a search whose loop over the neighbours has a flaw that depends on their order.

    `leaves_loop_at` is "target" or "used": the kind of neighbour at which it breaks off.
    """
    grid, start, target = trial.arguments

    def explore(cell: Cell, used: frozenset[Cell]) -> int:
        steps = 1
        for way in movement.in_grid(cell, grid) if cell != target else ():
            if way not in used:
                steps += explore(way, used | {way})
            if leaves_loop_at == ("used" if way in used else "target" if way == target else None):
                break
            if siblings_marked:
                used |= {way}
        return steps

    return explore(start, frozenset([start]))
