"""The three searches. Any best route is accepted, and the steps of any way to break ties."""

import ast
from collections.abc import Callable, Iterable
from itertools import cycle
from random import Random
from typing import Any

from grader import Arguments, Case, Driver, Evidence, Hint, Picture, Trial, answers, picture
from grader.course.lesson3 import given_estimate
from grader.course.lesson3.frontier import (
    MANHATTAN,
    FrontierReplay,
    flaws,
    order_of,
    route_complaint,
)
from grader.course.lesson3.mistakes import mistakes_of
from grader.grids import (
    Cell,
    MazeExercise,
    numbered,
    open_maze,
    random_maze,
    walls_of,
    with_costs,
)

Route = tuple[Cell, ...]

MARSH = (("......", "S.99.T", "..99..", ".#.5.."), (1, 0), (1, 5))
RIVER = (
    ("." * 11, *[".....99...."] * 4, "..S..99..T.", ".....99....", ".....22...."),
    (5, 2),
    (5, 9),
)

# Each is consistent, and exact as a float, so that no rounding decides a step count.
_ESTIMATES = (
    *(MANHATTAN, "0", MANHATTAN, f"({MANHATTAN}) / 2", MANHATTAN, "max(abs(down), abs(right))"),
    *("abs(down) + abs(right) * 0.75", "max(down, 0) + max(-right, 0)"),
)
_TWICE_MANHATTAN = f"2 * ({MANHATTAN})"  # for a grid in which no cell costs 1


class RouteSearch(MazeExercise):
    file = "routes.py"
    needs = ("neighbours",)
    draws = ((True, 24), (False, 6))
    returns = "a list of (row, column) cells, or None"
    step_is = "a cell opened for the first time"
    has_costs = True

    def lesson_inputs(self) -> Iterable[Arguments]:
        return MARSH, RIVER, open_maze(20, 20)

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        from grader.course.lesson3.making import TRAPS

        for grid, start, target in super().fixed_inputs(rng):
            yield with_costs(grid, rng, "...123456789"), start, target
            if len(grid) > 10:  # its route costs more than a made-up infinity of 999
                yield with_costs(grid, rng, "9"), start, target
        yield from TRAPS

    def draw(self, rng: Random) -> Arguments | None:
        own = Random(rng.randrange(1 << 30))  # one draw, however many cells
        grid, start, target = random_maze(own, own.randint(3, 8), own.randint(3, 8))
        return with_costs(grid, own, own.choice(["..123456789", "....239", "123"])), start, target

    def kind_of(self, case: Case) -> object:
        return case.answer is not None

    def step_range(self, arguments: Arguments, steps: int) -> tuple[int, int]:
        from grader.course.lesson3.making import step_bounds

        return step_bounds(order_of(arguments, self.has_costs), *arguments[:3])

    def read(self, answer: Any) -> Route | None:
        return None if answer is None else answers.cells(answer)

    def accepts(self, arguments: Arguments, answer: Any, expected: Any) -> bool:
        if answer is None or expected is None:
            return answer is expected
        cost = order_of(arguments, self.has_costs).cost
        return not any(flaws(answer, *arguments[:3])) and cost(answer) == cost(expected)

    def complaint(self, trial: Trial) -> str:
        least = trial.expected and order_of(trial.arguments, self.has_costs).cost(trial.expected)
        return route_complaint(trial, self.has_costs, least)

    def result_pictures(self, trial: Trial) -> list[Picture]:
        drawn = {"your search opened": trial.trace[:400]}
        if trial.usable and not trial.right_answer:
            drawn |= {"your route": (trial.answer or ())[:400], "a best route": trial.expected}
        ground = walls_of(trial.arguments[0])
        return [picture(title, ground, numbered(cells)) for title, cells in drawn.items() if cells]


class ShortestPath(RouteSearch):
    number = 11
    id = "shortest_path"
    points = 10
    step_points = 4
    has_costs = False
    mistakes = mistakes_of(has_costs=False, has_estimate=False)
    replay = FrontierReplay(MARSH, has_costs=False)
    hints = (
        Hint(
            "The search is `bfs` again: take the oldest cell, count it, and stop if it is the "
            "target.",
            unless=Evidence.search_is_right,
        ),
        Hint(
            "When you queue a cell, note which cell you found it from. One dict can hold these "
            "parents, and also tell you which cells have been seen.",
            unless=Evidence.answers_are_right,
        ),
        "Outline: search breadth first, and note each cell's parent as you queue it. On opening "
        "the target, follow the parents back to the start, which has none, and reverse the list.",
    )


class Dijkstra(RouteSearch):
    number = 12
    id = "dijkstra"
    points = 16
    step_points = 8
    mistakes = mistakes_of(has_costs=True, has_estimate=False)
    replay = FrontierReplay(MARSH, has_costs=True)
    hints = (
        Hint(
            "Start from `shortest_path`. Which waiting cell can no later route reach more cheaply?",
            unless=Evidence.search_is_right,
        ),
        "`heapq` gives the least entry of a list, and compares tuples by their first item. Queue "
        "(g, cell), where g is the opened cell's g plus the cost of the cell that is entered.",
        "Outline: queue the start with g = 0. While the heap is not empty: take the least entry, "
        "skip it if its cell was opened before, count it, return its route if it is the target, "
        "and queue its new neighbours with their g and parent.",
    )


class AStar(RouteSearch):
    number = 13
    id = "a_star"
    points = 16
    step_points = 8
    driver = Driver.of(given_estimate)
    mistakes = mistakes_of(has_costs=True, has_estimate=True)
    replay = FrontierReplay((*MARSH, MANHATTAN), has_costs=True)
    hints = (
        Hint(
            "Start from `dijkstra`, and order the heap by g + estimate(cell, target). Keep each "
            "cell's g apart, because the next cell's g is made from g, and not from f.",
            unless=Evidence.search_is_right,
        ),
        "A waiting cell may now be offered a cheaper way. Then give it the new g and the new "
        "parent, and queue it again. Its old entry is still in the heap: what should happen when "
        "that comes out?",
        "Outline: take the entry with the least f, skip it if its cell was opened before, count "
        "it, and return its route if it is the target. For each neighbour that has no g yet, or a "
        "higher one than you can offer, set its g and parent, and queue it with its f.",
    )

    def lesson_inputs(self) -> Iterable[Arguments]:
        return [(*maze, formula) for maze in super().lesson_inputs() for formula in _ESTIMATES[:4]]

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        from grader.course.lesson3.making import SECOND_OFFERS

        for maze, formula in zip(super().fixed_inputs(rng), cycle(_ESTIMATES)):
            yield *maze, formula
        yield from ((*maze, MANHATTAN) for maze in SECOND_OFFERS)
        yield ("22222",), (0, 2), (0, 4), _TWICE_MANHATTAN
        yield ("2232", "2242", "3222"), (1, 1), (2, 3), _TWICE_MANHATTAN

    def draw(self, rng: Random) -> Arguments | None:
        maze = super().draw(rng)
        return maze and (*maze, Random(repr(maze)).choice(_ESTIMATES))

    def simplify(self, arguments: Arguments, keep: Callable[[], bool]) -> Arguments | None:
        smaller = super().simplify(arguments[:3], keep)
        return smaller and (*smaller, arguments[3])

    def result_pictures(self, trial: Trial) -> list[Picture]:
        grid, h = trial.arguments[0], order_of(trial.arguments, True).h
        cells = ((r, c) for r, row in enumerate(grid) for c, mark in enumerate(row) if mark != "#")
        estimates = picture("estimate", walls_of(grid), {cell: f"{h(cell):g}" for cell in cells})
        return [estimates, *super().result_pictures(trial)]

    def call(self, trial: Trial) -> list[str]:
        *maze, formula = trial.arguments
        estimate = formula.replace("down", "(t[0] - c[0])").replace("right", "(t[1] - c[1])")
        estimate = ast.unparse(ast.parse(f"lambda c, t: {estimate}"))  # with fewer brackets
        return [f"a_star({', '.join(map(answers.literal, maze))}, {estimate}, steps)"]
