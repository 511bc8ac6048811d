"""Totals over a maze's partial paths, by the right search and by some mistaken ones."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from grader.course.chart import Chart, cell_at, place_of
from grader.course.movement import WALK, Movement, maze_chart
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
    chart: Chart,
    start: Cell,
    target: Cell,
    past_target: bool = False,
    start_marked: bool = True,
    most_steps: int = 4 * HEAVY_STEPS,
) -> Census:
    found = Census(Counter(), Counter(), Counter(), Counter())
    first, last = place_of(start), place_of(target)
    layer = Counter([(first, frozenset([first] if start_marked else []))])
    length = 0
    while layer:
        length += 1
        found.distinct[length] = len(layer)
        longer: Counter[tuple[int, frozenset[int]]] = Counter()
        for (place, used), paths in layer.items():
            found.ends[cell_at(place)] += paths
            if place == last:
                found.lengths[length] += paths
                if not past_target:
                    continue
            ways = [way for way in chart.links[place] if way not in used]
            longer.update({(way, used | {way}): paths for way in ways})
            if not ways:
                found.stuck[length] += paths
        if found.steps > most_steps:
            raise TooCostly
        layer = longer
    return found


def census(trial: Trial, **variant: bool) -> Census:
    grid, start, target = trial.arguments
    return take_census(
        maze_chart(WALK, grid), start, target, most_steps=trial.case.budget * 10, **variant
    )


def steps_of_recursion(
    trial: Trial,
    movement: Movement,
    leaves_loop_at: str = "",
    siblings_marked: bool = False,
) -> int:
    """The steps of a search whose loop over the neighbours has a flaw that depends on their order.

    `leaves_loop_at` is "target" or "used": the kind of neighbour at which it breaks off.
    """
    links = maze_chart(movement, trial.arguments[0]).links
    first, last = map(place_of, trial.arguments[1:])

    def subtree(place: int, used: frozenset[int]) -> int:
        steps = 1
        for way in links[place] if place != last else ():
            if way not in used:
                steps += subtree(way, used | {way})
            if leaves_loop_at == ("used" if way in used else "target" if way == last else None):
                break
            if siblings_marked:
                used |= {way}
        return steps

    return subtree(first, frozenset([first]))
