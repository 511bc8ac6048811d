"""What the two all-paths exercises share: the same search, so the same steps and mistakes."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise, permutations
from typing import Any

from grader import (
    HEAVY_STEPS,
    Arguments,
    Case,
    Comparison,
    Evidence,
    Film,
    Mistakes,
    Picture,
    TooCostly,
    Trial,
    WrongStep,
    budget_for,
    counted,
    every,
    patterns,
    picture,
    with_steps,
)
from grader.grids import (
    SIDES,
    WALK,
    Cell,
    Chart,
    Grid,
    MazeExercise,
    MazeReplay,
    Movement,
    board_chart,
    cell_at,
    chart_of,
    ends_read_from_grid,
    film_of_paths,
    is_depth_first,
    maze_chart,
    misread_maze,
    no_search_without_a_path,
    only_large_mazes,
    open_maze,
    path_depths,
    place_of,
    ranks_of,
    walls_of,
)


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


_NOWHERE = (-9, -9)


class PathsReplay(MazeReplay):
    example = open_maze(3, 3)
    most_cells = 1000

    def __init__(self, complaint: Callable[[Trial, Counter[int]], str]) -> None:
        """`complaint` says how an answer differs from a census's lengths, if it does."""
        super().__init__()
        self._complaint = complaint

    def film(self, trial: Trial) -> Film:
        return film_of_paths(self.ground(trial.arguments), SIDES, trial.arguments[2], trial.trace)

    def right_film(self, right: Trial, student: Trial) -> Film:
        """Draw it as the student's is drawn, since one legend serves for both."""
        target = right.arguments[2]
        with_paths = is_depth_first(SIDES, target, student.trace)
        return film_of_paths(self.ground(right.arguments), SIDES, target, right.trace, with_paths)

    def compare(self, trial: Trial) -> Comparison:
        right = with_steps(trial, map(cell_at, _places_in_turn(trial)))
        film = self.right_film(right, trial)
        if right.fault:
            return Comparison(film, "", None)
        lengths = census(trial).lengths
        complaint = self._complaint(trial, lengths) if trial.usable else ""
        outcome = f"It found {counted(lengths.total(), 'path')} in {counted(right.steps, 'step')}."
        return Comparison(film, outcome, not complaint, complaint, (right.steps, right.steps))

    def wrong_step(self, trial: Trial) -> WrongStep | None:
        if not trial.trace:
            return None
        ends = take_census(chart_of(trial), *trial.arguments[1:], most_steps=trial.case.budget).ends
        if trial.steps == ends.total() and not trial.fault:
            return None
        grid, start, target = trial.arguments
        found = _way_left_out(grid, start, target, trial), self._miscounted(trial, ends)
        return min(filter(None, found), key=lambda wrong: wrong.step, default=None)

    def _miscounted(self, trial: Trial, ends: Counter[Cell]) -> WrongStep | None:
        """Paths may be tried in any order, but the steps on each cell are always the same."""
        so_far = Counter[Cell]()
        for step, cell in enumerate(trial.trace, 1):
            so_far[cell] += 1
            if so_far[cell] > ends[cell]:
                times = f"{so_far[cell]} times, but only {counted(ends[cell], 'partial path')} can"
                how = times if ends[cell] else "once, but no partial path can"
                return WrongStep(step, f"By step {step} it had counted {cell} {how} end there.")
        if len(trial.trace) < trial.steps or trial.fault:
            return None
        cell = min(ends, key=lambda end: so_far[end] - ends[end])
        got = counted(so_far[cell], "partial path")
        return WrongStep(trial.steps, f"It counted {got} ending on {cell}, not {ends[cell]}.")


def _places_in_turn(trial: Trial) -> Iterator[int]:
    """Yield the place of each step of a depth-first search."""
    links, (first, last) = chart_of(trial).links, map(place_of, trial.arguments[1:])
    agenda = [(first, frozenset[int]())]
    while agenda:
        place, used = agenda.pop()
        yield place
        used |= {place}
        agenda += [(way, used) for way in links[place][::-1] if way not in used and place != last]


def _way_left_out(grid: Grid, start: Cell, target: Cell, trial: Trial) -> WrongStep | None:
    """Find where a depth-first search first goes back too early. Others have no such step."""
    trace = trial.trace
    if not is_depth_first(SIDES, target, trace) or trace[0] != start:
        return None
    depths, _ = path_depths(SIDES, target, trace)
    path: list[Cell] = []
    untried: list[list[Cell]] = []
    for step, (cell, depth) in enumerate(zip(trace, depths, strict=True), 1):
        if left := _last_untried(path[depth - 1 :], untried[depth - 1 :]):
            return WrongStep(step, f"At step {step} it went back, {left}.")
        if depth > 1 and cell in untried[depth - 2]:
            untried[depth - 2].remove(cell)
        path[depth - 1 :] = [cell]
        ways = maze_chart(WALK, grid).linked(cell) if cell != target else []
        untried[depth - 1 :] = [[way for way in ways if way not in path]]
    if trial.steps == len(trace) and not trial.fault and (left := _last_untried(path, untried)):
        return WrongStep(trial.steps, f"After step {trial.steps} it stopped, {left}.")
    return None


def _last_untried(path: list[Cell], untried: list[list[Cell]]) -> str:
    for cell, ways in zip(reversed(path), reversed(untried), strict=True):
        if ways:
            return f"without counting the path that goes on from {cell} to {ways[0]}"
    return ""


class PathsExercise(MazeExercise):
    needs = ("neighbours",)
    largest_side = 5
    draws = ((True, 16), (False, 4))
    step_is = "a partial path"

    def kind_of(self, case: Case) -> object:
        grid, start, target = case.arguments
        return target in maze_chart(WALK, grid).ranks(start)

    def case(self, arguments: Arguments, most_steps: int) -> Case:
        # Room for a search that walks on past the target and counts its rejected moves too.
        unbounded = self.solve((*arguments[:2], _NOWHERE), most_steps).steps
        return replace(super().case(arguments, most_steps), budget=budget_for(unbounded))

    def result_pictures(self, trial: Trial) -> list[Picture]:
        if not trial.trace or len(trial.trace) < trial.steps:
            return []
        ground = walls_of(trial.arguments[0])
        shown = {"your steps on each cell": Counter(trial.trace), "expected": census(trial).ends}
        return [picture(title, ground, marks) for title, marks in shown.items()]


def _tries(trial: Trial, per_cell: Callable[[Cell], int]) -> int:
    """The calls that a search makes if it rejects moves only after making them."""
    ends = census(trial).ends
    return 1 + sum(n * per_cell(cell) for cell, n in ends.items() if cell != trial.arguments[2])


def _paths(trial: Trial) -> int:
    return census(trial).lengths.total()


def _loop_is_flawed(e: Evidence, **flaw: Any) -> bool:
    """Whether the flaw foretells every step count, under some order of the directions."""
    return any(
        e.counts_like(partial(steps_of_recursion, movement=Movement(sides), **flaw))
        for sides in permutations(SIDES)
    )


def search_mistakes(
    answer_for: Callable[[Counter[int]], Any], found: Callable[[Any], int]
) -> Mistakes:
    """`answer_for` makes the exercise's answer from path lengths; `found` reads off how many."""
    mistake = Mistakes()

    def at_most_one_path(e: Evidence) -> bool:
        return bool(e.wrong) and every(e.trials, lambda t: t.usable and found(t.answer) <= 1)

    @mistake
    def start_on_target(e: Evidence) -> bool:
        """it goes wrong only when the start is the target. That is one path, of 1 cell, in 1
        step."""
        return e.fails_only_when(lambda t: t.arguments[1] == t.arguments[2])

    @mistake
    def paths_revisit_cells(e: Evidence) -> bool:
        """it keeps coming back to the same cells, and never ends. Is each move checked against the
        whole path, and a cell unmarked only on backing out of it?"""
        endless = [t for t in e.traced if t.ended_by("runaway", "recursion") and t.steps > 100]
        endless = [t for t in endless if len(ranks_of(t)) > 1]
        return every(
            endless,
            lambda t: len({*t.trace}) != 1 and {*t.trace} <= {*census(t, past_target=True).ends},
        )

    @mistake.asks({"`set(start)`": patterns.SET_OF_A_NAME})
    def start_not_marked(e: Evidence) -> bool:
        """it takes as many steps as a search whose paths may come back through the start. Is the
        start marked as used? Note that `set(start)` holds two numbers, not one cell."""
        return e.counts_like(lambda t: census(t, start_marked=False).steps)

    @mistake
    def walks_past_the_target(e: Evidence) -> bool:
        """it takes as many steps as a search that goes on from the target. A path ends there, so
        nothing beyond is a step."""
        return e.counts_like(lambda t: census(t, past_target=True).steps)

    @mistake
    def counts_rejected_moves(e: Evidence) -> bool:
        """it counts a step for each move that it tries, legal or not. Only a move that extends the
        path is a step: does it count before it checks?"""

        def open_ways(trial: Trial) -> int:
            return _tries(trial, lambda cell: len(chart_of(trial).linked(cell)))

        def on_the_grid(trial: Trial) -> int:
            board = len(trial.arguments[0]), len(trial.arguments[0][0])
            return _tries(trial, lambda cell: len(board_chart(WALK, board).linked(cell)))

        models = (lambda t: _tries(t, lambda _: 4), open_ways, on_the_grid)
        return any(map(e.counts_like, models))

    @mistake
    def start_not_counted(e: Evidence) -> bool:
        """there is always one step too few. The start alone is a partial path too: is it
        counted?"""
        return e.counts_like(lambda t: t.case.steps[0] - 1)

    @mistake
    def start_counted_twice(e: Evidence) -> bool:
        """there is always one step too many, as when the start is counted before the search and
        again inside it."""
        return e.counts_like(lambda t: t.case.steps[0] + 1)

    @mistake
    def finished_paths_not_counted(e: Evidence) -> object:
        """it is one step short for each path that reaches the target. Such a path is a step too: is
        it counted before the test for the target?"""
        apart = [trial for trial in e.light if len({*trial.arguments[1:]}) == 2]
        short = every(apart, lambda t: not t.fault and t.steps == t.case.steps[0] - _paths(t))
        return short and e.first_failing(lambda t: t in apart)

    @mistake
    def only_finished_paths_counted(e: Evidence) -> bool:
        """it counts just as many steps as there are paths to the target. Every partial path is a
        step."""
        return e.counts_like(_paths)

    @mistake
    def dead_ends_not_counted(e: Evidence) -> bool:
        """it is one step short for each partial path that has no way on. That is a step like any
        other."""
        return e.counts_like(lambda t: t.case.steps[0] - census(t).stuck.total())

    @mistake
    def dead_ends_taken_for_paths(e: Evidence) -> bool:
        """it finds one path too many for each that gets stuck. Only a path that ends on the target
        counts."""
        return e.each_wrong(
            lambda t: found(t.answer) == _paths(t) + census(t).stuck.total() > _paths(t)
        )

    mistake.include(misread_maze(lambda *maze: answer_for(take_census(*maze).lengths)))

    @mistake
    def seen_never_undone(e: Evidence) -> object:
        """it passes through each cell only once, so paths that share one are lost. That suits BFS,
        but here a cell is used up only for the path that it is on. Does a mark stay after the
        search has backed out?"""

        def floods(trial: Trial) -> bool:
            elsewhere = [cell for cell in trial.trace if cell != trial.arguments[2]]
            return sorted(elsewhere) == sorted({*census(trial).ends} - {trial.arguments[2]})

        if not e.with_trace:
            loops = [t for t in e.light if not _paths(t) and census(t).steps > len(census(t).ends)]
            return every(loops, lambda t: t.steps == len(census(t).ends))
        reuse_needed = any(max(census(t).ends.values()) > 2 for t in e.with_trace)
        lost_paths = e.first_wrong(lambda t: found(t.answer) < found(t.expected))
        return reuse_needed and every(e.with_trace, floods) and (lost_paths or True)

    @mistake.asks({"recursive": patterns.RECURSION, "generator": patterns.GENERATOR})
    def gives_up_after_the_start(e: Evidence) -> bool:
        """it counts one step, whatever the maze. Is the recursive call really made, and does it
        count? Calling a generator runs nothing until it is iterated over."""
        return e.counts_like(lambda t: 1)

    @mistake.asks({"`return`": patterns.RETURN_IN_A_LOOP})
    def first_branch_only(e: Evidence) -> bool:
        """it follows one branch and never tries another. Is `return` inside the loop over the
        neighbours?"""

        def one_line(trial: Trial) -> bool:
            trace = trial.trace
            on_course = len({*trace}) == len(trace) and {*trace} <= {*census(trial).ends}
            return on_course and all(b in chart_of(trial).linked(a) for a, b in pairwise(trace))

        if not e.with_trace:  # it never counts more than a line's worth, though the maze has more
            forks = [t for t in e.light if not _paths(t) and census(t).stuck.total() > 1]
            short = every(forks, lambda t: t.steps in census(t).stuck)
            return (
                at_most_one_path(e)
                and short
                and e.first_wrong(lambda t: not found(t.answer)) is not None
            )
        return at_most_one_path(e) and every(e.with_trace, one_line)

    @mistake
    def target_reached_only_once(e: Evidence) -> bool:
        """it never finds a second path. Does the search stop at the first? Or does the target stay
        marked, because it returns before undoing the mark?"""
        exactly_one = every(e.light, lambda t: t.usable and found(t.answer) == min(_paths(t), 1))
        cut_short = any(trial.steps < trial.case.steps[0] for trial in e.trials)
        return at_most_one_path(e) and exactly_one and cut_short

    @mistake
    def loop_left_at_the_target(e: Evidence) -> bool:
        """it takes as many steps as a search that tries no further neighbour once one is the
        target. A longer path may go through one of them."""
        return _loop_is_flawed(e, leaves_loop_at="target")

    @mistake.asks({"loop ended": patterns.LOOP_LEFT_EARLY})
    def loop_left_at_a_used_cell(e: Evidence) -> bool:
        """it takes as many steps as a search that tries no further neighbour once one is on the
        path. Is the loop ended there, where that one should only be skipped?"""
        return _loop_is_flawed(e, leaves_loop_at="used")

    @mistake
    def siblings_stay_marked(e: Evidence) -> bool:
        """it takes as many steps as a search in which a neighbour is still marked while the next is
        explored. Does each branch have a copy of its own, or is the mark undone after it?"""
        return _loop_is_flawed(e, siblings_marked=True)

    @mistake.asks({"a cache": r"cache|memo"})
    def partial_paths_merged(e: Evidence) -> bool:
        """it counts partial paths with the same cells and the same end as one. In another order
        they are another path, and another step. Does a cache answer for the second?"""
        return e.counts_like(lambda t: census(t).distinct.total())

    @mistake
    def long_paths_cut(e: Evidence) -> bool:
        """it finds some of the paths but not all, and its steps are off too. Is every partial path
        followed to its end, even when a shorter way to the target is at hand?"""

        def keeps_the_shortest(trial: Trial) -> bool:
            lengths = census(trial).lengths
            enough = bool(lengths) and lengths[min(lengths)] <= found(trial.answer)
            return enough and found(trial.answer) < _paths(trial) and not trial.right_steps

        wrong = [trial for trial in e.light if not trial.right_answer]
        return every(wrong, lambda t: t.usable and keeps_the_shortest(t))

    @mistake.asks({"`bfs`": r"\bbfs\("})
    def another_search_counted(e: Evidence) -> bool:
        """the answers are right, but it counts up to one more step for each cell. Do the steps of a
        second search go onto the same counter? `bfs` counts its steps too."""

        def one_sweep_more(trial: Trial) -> bool:
            extra = trial.steps - trial.case.steps[0]
            shortest = min(census(trial).lengths, default=len(census(trial).ends))
            return shortest <= extra <= len(ranks_of(trial))

        failing = [trial for trial in e.light if not trial.passed]
        doubled = every(failing, lambda t: t.steps == 2 * t.case.steps[0])
        return not e.wrong and not doubled and every(failing, one_sweep_more)

    mistake(ends_read_from_grid)
    mistake(no_search_without_a_path)
    mistake(only_large_mazes)

    @mistake
    def paths_miscounted(e: Evidence) -> bool:
        """the step counts are right, but the number of paths is not. Is each arrival at the target
        added just once, and are the results of all the branches summed?"""
        usable = every(e.trials, lambda t: t.usable)
        return usable and e.search_is_right() and any(found(t.answer) != _paths(t) for t in e.light)

    @mistake
    def lengths_mismeasured(e: Evidence) -> bool:
        """the step counts and the number of paths are right, but a length is wrong. Print the path
        and its length at the target, and again at the end. What does the length start from, and do
        branches share it?"""
        return e.search_is_right() and e.each_wrong(lambda t: found(t.answer) == found(t.expected))

    return mistake
