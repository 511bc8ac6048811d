from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from grader import (
    Arguments,
    Case,
    Evidence,
    Hint,
    Mistakes,
    Picture,
    TooCostly,
    Trial,
    answers,
    counted,
    every,
    patterns,
    picture,
)
from grader.course.lesson1.replays import BfsReplay
from grader.grids import (
    SIDES,
    WALK,
    Cell,
    Chart,
    MazeExercise,
    Movement,
    chart_of,
    ends_read_from_grid,
    headline_trial,
    maze_chart,
    misread_maze,
    no_search_without_a_path,
    numbered,
    only_large_mazes,
    place_of,
    ranks_of,
    walls_of,
)

# A search that opens a cell once for every shortest route to it, or every simple path, gives right
# answers. On mazes with few of those it finishes within the budget, and keeps its answer points.
_MOST_ROUTES = 2000
_BUDGET = 10 * _MOST_ROUTES

mistake = Mistakes()


class Bfs(MazeExercise):
    number = 3
    id = "bfs"
    points = 16
    step_points = 8
    needs = ("neighbours",)
    draws = ((True, 24), (False, 6))
    returns = "a whole number of cells, or None"
    step_is = "a cell opened"
    mistakes = mistake
    replay = BfsReplay()
    hints = (
        Hint(
            "Cells must leave the queue in the order in which they came. Which end do you add to, "
            "and which end do you take from?",
            unless=lambda e: e.search_is_right() or _opens_wave_by_wave(e),
        ),
        Hint(
            "Remember each cell's length when you queue it: one more than that of the cell it was "
            "found from. The start's length is 1, because lengths are in cells.",
            unless=Evidence.answers_are_right,
        ),
        Hint(
            "Mark a cell as seen when you queue it. Count it, and compare it with the target, when "
            "you take it out.",
            unless=Evidence.search_is_right,
        ),
        "Outline: queue the start. While the queue is not empty: take the oldest cell, count it, "
        "return its length if it is the target, and queue its unseen neighbours. After the loop "
        "there is no path.",
    )

    def kind_of(self, case: Case) -> object:
        return case.answer is not None

    def step_range(self, arguments: Arguments, steps: int) -> tuple[int, int]:
        grid, start, target = arguments
        opened = 0
        for wave in self.reference.waves(grid, start):
            if target in wave:
                return opened + 1, opened + len(wave)
            opened += len(wave)
        return opened, opened

    def case(self, arguments: Arguments, most_steps: int) -> Case:
        from grader.course.lesson1.making import more_paths_than, shortest_routes

        grid, start, _ = arguments
        case, chart = super().case(arguments, most_steps), maze_chart(WALK, grid)
        too_many_routes = shortest_routes(chart, self.reference.waves(grid, start)) > _MOST_ROUTES
        if too_many_routes or more_paths_than(_BUDGET, chart, start, case.answer):
            raise TooCostly
        return replace(case, budget=_BUDGET)

    def read(self, answer: Any) -> int | None:
        return answers.optional_number(answer)

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        trial = headline_trial(trials)
        return {"steps": trial.steps} if trial else {}

    def complaint(self, trial: Trial) -> str:
        opening = f"The answer is {trial.answer}, but"
        if trial.expected is None:
            return f"{opening} the target cannot be reached, so it should be None."
        if trial.answer is None or trial.answer > trial.expected:
            return f"{opening} a path of {counted(trial.expected, 'cell')} exists."
        return f"{opening} the shortest path has {counted(trial.expected, 'cell')}."

    def result_pictures(self, trial: Trial) -> list[Picture]:
        opened = numbered(trial.trace[:400])
        ground = walls_of(trial.arguments[0])
        return [picture("your search opened", ground, opened)] if opened else []


def _model(chart: Chart, start: Cell, target: Cell) -> int | None:
    moves = chart.ranks(start).get(target)
    return None if moves is None else moves + 1


def _no_path(trial: Trial) -> bool:
    return trial.expected is None


def _apart(e: Evidence) -> list[Trial]:
    """Trials with a real path: many programs treat a start on the target apart."""
    return [trial for trial in e.trials if (trial.expected or 0) > 1]


def _right_without_a_path(e: Evidence) -> bool:
    return every(filter(_no_path, e.trials), lambda t: t.right_steps)


def _in_wave_order(trial: Trial) -> bool:
    distances = [ranks_of(trial).get(cell, -1) for cell in dict.fromkeys(trial.trace)]
    return distances == sorted(distances)


def _opens_wave_by_wave(e: Evidence) -> bool:
    long_enough = any(len({*trial.trace}) > 8 for trial in e.with_trace)
    return long_enough and all(map(_in_wave_order, e.with_trace))


def _repeats(trial: Trial) -> Counter[Cell]:
    return Counter(trial.trace) - Counter({*trial.trace})


def _newest_first(trial: Trial, marked_when_queued: bool) -> bool:
    """Whether each cell opened is one that the latest cell with any still waiting had queued."""
    start = trial.arguments[1]
    stack, seen, opened = [{start}], {start}, set[Cell]()
    for cell in dict.fromkeys(trial.trace):
        while stack and not stack[-1] - opened:
            stack.pop()
        if not stack or cell not in stack[-1]:
            return False
        opened.add(cell)
        stack.append({*chart_of(trial).linked(cell)} - (seen if marked_when_queued else opened))
        seen |= stack[-1]
    return True


def _nearest_the_target_first(trial: Trial) -> bool:
    """Such a search dives too, though it has no stack."""
    _, start, (row, column) = trial.arguments
    waiting, opened = {start}, set[Cell]()
    for cell in dict.fromkeys(trial.trace):
        away = {(r, c): abs(r - row) + abs(c - column) for r, c in waiting}
        if cell not in away or away[cell] > min(away.values()):
            return False
        opened.add(cell)
        waiting = (waiting | {*chart_of(trial).linked(cell)}) - opened
    return True


def _counts_as(e: Evidence, **variant: Any) -> bool:
    """Whether a variant of BFS takes just these steps, in some order of the four directions.

    This needs no trace, so it serves a bare `steps.count()` too.
    """
    trials = [trial for trial in e.light if trial.expected != 1 and not trial.fault]
    return any(not trial.right_steps for trial in trials) and any(
        all(t.steps == _variant_steps(t, Movement(sides), **variant) for t in trials)
        for sides in permutations(SIDES)
    )


def _variant_steps(
    trial: Trial,
    movement: Movement,
    take: int = 0,
    marks: str = "queued",
    repeats: str = "opened",
) -> int:
    """`marks` is when a cell is marked. `repeats` is what befalls one that is taken again."""
    links = maze_chart(movement, trial.arguments[0]).links
    first, last = map(place_of, trial.arguments[1:])
    agenda = [(first, frozenset([first]))]
    tally = Counter[int]()  # how often each place has come up
    listed = {first} if marks == "queued" else set()
    steps = 0
    while agenda and steps <= trial.steps:
        place, trail = agenda.pop(take)
        tally[place] += 1
        if tally[place] == 1 or repeats != "skipped":
            steps += 1
        if place == last:
            break
        if tally[place] == 1 or repeats == "opened":
            shut = {"opened": tally, "on its own path": trail, "never": ()}.get(marks, listed)
            more = [link for link in links[place] if link not in shut]
            listed.update(more)
            agenda += [(link, trail | {link}) for link in more]
    return steps


@mistake.asks({"`deque(start)`": r"(deque|list)\(\w+\)"})
def start_taken_apart(e: Evidence) -> bool:
    """at its very first step, a number turns up where a cell should be. What is in the queue at
    first? `deque(start)` and `list(start)` hold two numbers, not one cell."""
    return every(
        _apart(e), lambda t: t.raised("non-iterable int", "'int' object is not") and t.steps <= 1
    )


@mistake.asks({"`return`": patterns.RETURN_IN_A_LOOP})
def gives_up_after_the_start(e: Evidence) -> bool:
    """it counts one step and then ends. Is the last `return` inside the loop? Or do the neighbours
    never get into the queue?"""
    return every(_apart(e), lambda t: not t.fault and t.steps == 1 and not t.right_answer)


mistake.include(misread_maze(_model))
mistake(only_large_mazes)
mistake(no_search_without_a_path)


@mistake.asks({"`queue.Queue`": r"Queue\("})
def waits_on_an_empty_queue(e: Evidence) -> bool:
    """just when there is no path, it waits for ever. Does it take from a queue that has run dry? A
    `queue.Queue` is true even when it is empty."""
    return every(e.wrong, lambda t: _no_path(t) and t.ended_by("asleep"))


@mistake
def cell_never_leaves_the_queue(e: Evidence) -> bool:
    """the same cell is counted over and over. Is it ever taken out of the queue, and does the
    search then move on?"""
    return any(t.ended_by("runaway") and len({*t.trace[-100:]}) == 1 for t in e.with_trace)


@mistake
def seen_per_path(e: Evidence) -> bool:
    """it takes as many steps as a search that opens a cell once for every route to it. Is a cell
    ruled out for the whole search once it is found, or only for its own path?"""
    return _counts_as(e, marks="on its own path")


@mistake
def no_seen_set(e: Evidence) -> bool:
    """it goes over the same cells again and again, and never ends. What stops a cell that has been
    seen from being queued once more?"""
    if not e.with_trace:  # the first maze that it cannot leave is the one that it never ends on
        trapped = next((t for t in e.trials if _no_path(t) and len(ranks_of(t)) > 1), None)
        return every(e.wrong, lambda t: t is trapped and t.ended_by("runaway", "recursion"))
    endless = [t for t in e.with_trace if t.ended_by("runaway", "recursion")]
    return every(endless, lambda t: len({*t.trace[-100:]}) > 1 and _repeats(t).total() > 100)


@mistake.asks({"a stack": patterns.STACK, "Recursion": patterns.RECURSION})
def stack_for_queue(e: Evidence) -> bool:
    """it goes on from the newest cell, so the search dives. Breadth-first search takes the oldest.
    Taking from the end that you add to makes a stack. Recursion finishes one branch before it
    begins the next."""
    if not e.with_trace:
        variants = [
            {},
            *({"marks": "opened", "repeats": r} for r in ("skipped", "counted", "opened")),
        ]
        return any(_counts_as(e, take=-1, **variant) for variant in variants)
    if all(map(_in_wave_order, e.with_trace)) or all(map(_nearest_the_target_first, e.with_trace)):
        return False
    return any(
        all(_newest_first(trial, marked) for trial in e.with_trace) for marked in (True, False)
    )


@mistake
def moves_for_cells(e: Evidence) -> object:
    """its lengths are one short: they are the numbers of moves. A length is the number of cells,
    the start and the target included."""
    one_short = every(_apart(e), lambda t: t.answer == t.expected - 1)
    return one_short and e.first_wrong(lambda t: t.expected and t.answer == t.expected - 1)


@mistake
def length_one_too_many(e: Evidence) -> bool:
    """its lengths are one too many. Is the start or the target added twice?"""
    return every(_apart(e), lambda t: t.answer == t.expected + 1)


@mistake
def distance_per_cell(e: Evidence) -> bool:
    """its answer goes up in step with the number of cells counted. A length should go up once a
    wave: all the cells of a wave are equally far away."""
    usable = every(_apart(e), lambda t: type(t.answer) is int)
    return usable and bool(e.wrong) and len({t.answer - t.steps for t in _apart(e)}) == 1


@mistake
def length_shared_between_cells(e: Evidence) -> bool:
    """the step counts are right, but the lengths come out too long, by varying amounts. Does each
    cell have its own length, one more than that of the cell from which it was found?"""
    right_search = e.search_is_right()
    too_long = e.each_wrong(lambda t: t.answer and t.expected and t.answer > t.expected)
    return right_search and too_long and len({t.answer - t.expected for t in e.wrong}) > 2


@mistake
def path_for_length(e: Evidence) -> bool:
    """it returns the path itself. Return how many cells it has."""
    return every(_apart(e), lambda t: answers.is_cells(t.raw) and len(t.raw) == t.expected)


@mistake
def yes_or_no_for_length(e: Evidence) -> bool:
    """it says whether the target can be reached, not how long the way is."""
    return every(_apart(e), lambda t: t.raw is True)


@mistake
def no_path_crashes(e: Evidence) -> bool:
    """it crashes just when there is no path. The answer is then None."""
    return e.wrong_just_when(_no_path) and every(e.wrong, lambda t: t.ended_by("crash"))


@mistake
def no_path_not_none(e: Evidence) -> bool:
    """when there is no path it returns some other value, where None is asked for."""
    return e.wrong_just_when(_no_path) and every(e.wrong, lambda t: not t.fault)


@mistake
def counted_per_wave(e: Evidence) -> bool:
    """it counts as many steps as there are waves. A step is one cell, so each cell of a wave is
    one."""
    return not e.wrong and any(
        every(_apart(e), lambda t, less=less: t.steps == t.expected - less)  # type: ignore[misc]
        for less in (0, 1)
    )


@mistake
def repeats_counted(e: Evidence) -> bool:
    """it takes as many steps as a search that counts a cell each time it is taken from the queue.
    Only the first time is a step. Are repeats skipped before they are counted?"""
    return any(_counts_as(e, marks=marks, repeats="counted") for marks in ("opened", "never"))


@mistake
def counted_per_neighbour(e: Evidence) -> bool:
    """it counts a step for every neighbour that is looked at. Does it count in the loop over them,
    or before it skips a repeat? A cell is a step once, when it is first opened."""

    def looks(trial: Trial) -> int:
        return sum(len(chart_of(trial).linked(cell)) for cell in ranks_of(trial))

    floods = [trial for trial in e.trials if _no_path(trial) and len(ranks_of(trial)) > 3]
    return every(floods, lambda t: t.steps in (looks(t), looks(t) + 1, 4 * len(ranks_of(t))))


@mistake.asks({"`set(start)`": patterns.SET_OF_A_NAME})
def start_not_marked(e: Evidence) -> bool:
    """it opens the start a second time. Is the start marked as seen from the beginning? Note that
    `set(start)` holds two numbers, not one cell."""
    if not e.with_trace:
        return _counts_as(e, marks="queued, but not the start")
    repeating = [trial for trial in e.with_trace if _repeats(trial)]
    came_back = every(repeating, lambda t: t.trace[1] != t.arguments[1])
    return came_back and every(repeating, lambda t: _repeats(t) == Counter([t.arguments[1]]))


@mistake
def marked_when_opened(e: Evidence) -> bool:
    """a cell that can be reached from two sides is counted more than once. When is a cell marked as
    seen, and can it be queued a second time before that?"""

    def repeats_only_meeting_points(trial: Trial) -> bool:
        distances = [ranks_of(trial).get(cell, -1) for cell in trial.trace]
        near_start = any(ranks_of(trial).get(cell, 0) < 2 for cell in _repeats(trial))
        return distances == sorted(distances) and not near_start

    repeating = [trial for trial in e.with_trace if _repeats(trial)]
    seen_in_trace = not e.wrong and every(repeating, repeats_only_meeting_points)
    return seen_in_trace or _counts_as(e, marks="opened")


@mistake.asks({"Printing": r"\bprint\("})
def target_never_recognised(e: Evidence) -> object:
    """it goes on to the end of the maze and says None, though the target is there. Does it `return`
    at the target, and does it compare tuples, with `==`? Printing the answer is not enough."""
    floods = every(_apart(e), lambda t: t.answer is None and t.steps == len(ranks_of(t)))
    return floods and e.first_failing(lambda t: t.expected and t.steps > t.case.steps[1])


@mistake
def searches_from_the_target(e: Evidence) -> bool:
    """its first step is the target, not the start. The length is the same that way round, but the
    steps differ."""
    return not e.wrong and every(
        e.with_trace, lambda t: t.trace[0] == t.arguments[2] != t.arguments[1]
    )


@mistake
def stops_before_the_targets_wave(e: Evidence) -> bool:
    """it counts just the cells that are nearer than the target, and none of the target's own wave.
    The search goes on until the target itself is opened."""
    wide = any(trial.case.steps[1] > trial.case.steps[0] + 1 for trial in _apart(e))
    at_the_edge = every(_apart(e), lambda t: t.right_answer and t.steps == t.case.steps[0] - 1)
    return wide and at_the_edge and _right_without_a_path(e)


@mistake
def does_not_stop_at_target(e: Evidence) -> bool:
    """it goes on through the whole maze. The search should stop when it opens the target."""
    found = any(trial.right_answer for trial in _apart(e))
    return found and e.counts_like(lambda t: len(ranks_of(t)))


@mistake
def stops_on_enqueue(e: Evidence) -> bool:
    """it stops a wave early, about where the target is first seen among the neighbours. Does the
    target wait its turn in the queue? The search ends when it is opened."""

    def in_the_wave_before(trial: Trial) -> bool:
        nearer = sum(moves < trial.expected - 2 for moves in ranks_of(trial).values())
        return trial.right_answer and nearer < trial.steps <= trial.case.steps[0]

    too_soon = any(trial.steps < trial.case.steps[0] - 1 for trial in _apart(e))
    return too_soon and _right_without_a_path(e) and every(_apart(e), in_the_wave_before)


def _one_short(trial: Trial) -> bool:
    return trial.right_answer and trial.case.steps[0] <= trial.steps + 1 <= trial.case.steps[1]


@mistake
def target_not_counted(e: Evidence) -> bool:
    """it counts a step too few, but only when it finds the target. Opening the target is a step
    too: is it counted before the `return`?"""
    return _right_without_a_path(e) and every(_apart(e), _one_short)


@mistake
def start_not_counted(e: Evidence) -> bool:
    """it counts a step too few, with or without a path. Is the start counted? Opening it is the
    first step."""
    return every([*_apart(e), *filter(_no_path, e.trials)], _one_short)


@mistake
def counted_on_enqueue(e: Evidence) -> bool:
    """when there is a path it counts too many cells, up to a wave beyond the target. Are cells
    counted when they are queued? Those still waiting at the end are no steps."""

    def into_the_next_wave(trial: Trial) -> bool:
        at_most = sum(moves <= trial.expected for moves in ranks_of(trial).values())
        return trial.case.steps[0] - 1 <= trial.steps <= at_most

    too_many = any(trial.steps > trial.case.steps[1] for trial in _apart(e))
    once_each = every(filter(_no_path, e.trials), lambda t: t.right_steps or _one_short(t))
    return not e.wrong and too_many and once_each and every(_apart(e), into_the_next_wave)


@mistake
def start_on_target(e: Evidence) -> bool:
    """it goes wrong only when the start is the target. That path has 1 cell, and takes 1 step."""
    return e.fails_only_when(lambda t: t.expected == 1)


mistake(ends_read_from_grid)


@mistake
def not_in_wave_order(e: Evidence) -> bool:
    """cells are not opened in order of their distance from the start. Breadth-first search
    always takes the cell that has waited longest, whatever its position."""
    tidy = every(
        e.with_trace,
        lambda t: t.trace[0] == t.arguments[1] and {*t.trace} <= {*ranks_of(t)} and not _repeats(t),
    )
    return tidy and not all(map(_in_wave_order, e.with_trace))
