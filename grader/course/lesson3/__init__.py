"""Lesson 3: when moves cost."""

from itertools import product

from grader import Arguments, Figure, Lab, Obstacle, Table
from grader.course.lesson3.frontier import MANHATTAN
from grader.course.lesson3.knight_estimate import KnightEstimate, steps_taken
from grader.course.lesson3.searches import RIVER, AStar, Dijkstra, ShortestPath
from grader.grids import cost_of, open_maze, squares

EXERCISES = [ShortestPath(), Dijkstra(), AStar(), KnightEstimate()]

_MOST_STEPS = 10_000
# Each row's search and its input, with the right moves, cost and steps.
_ACROSS_THE_RIVER: dict[str, tuple[str, Arguments, int, int, int | range]] = {
    "shortest_path": ("shortest_path", RIVER, 7, 23, range(54, 63)),
    "dijkstra": ("dijkstra", RIVER, 11, 13, range(64, 72)),
    "a_star": ("a_star", (*RIVER, MANHATTAN), 11, 13, range(21, 38)),
    "a_star, 5 x h": ("a_star", (*RIVER, f"5 * ({MANHATTAN})"), 7, 23, 10),
}
_KNIGHT = tuple(squares((20, 20))), (6, 7), tuple(product(range(0, 20, 2), repeat=2))


def tables(lab: Lab) -> list[Table]:
    def steps(id: str, arguments: Arguments) -> int:
        return lab.run(id, arguments, _MOST_STEPS).steps

    def route(id: str, arguments: Arguments, in_moves: bool) -> int:
        if not (cells := lab.run(id, arguments, _MOST_STEPS).answer):
            raise Obstacle(f"{id} finds no route")
        if not {*cells} <= {*squares((len(RIVER[0]), len(RIVER[0][0])))}:
            raise Obstacle(f"{id} leaves the grid")
        return sum(1 if in_moves else cost_of(cell, RIVER[0]) for cell in cells[1:])

    def guided() -> int:
        lab.require("knight_estimate")
        if not lab.result("knight_estimate").measures:
            raise Obstacle("knight_estimate is not safe yet")
        return steps("knight_estimate", _KNIGHT)

    river: dict[str, tuple[Figure, ...]] = {
        name: (
            Figure.of(route, moves, id, arguments, True),
            Figure.of(route, cost, id, arguments, False),
            Figure.of(steps, known, id, arguments),
        )
        for name, (id, arguments, moves, cost, known) in _ACROSS_THE_RIVER.items()
    }
    ties = (
        Figure.of(steps, 400, "dijkstra", open_maze(20, 20)),
        Figure.of(steps, range(39, 401), "a_star", (*open_maze(20, 20), MANHATTAN)),
    )
    unguided = steps_taken(_KNIGHT, [0] * len(_KNIGHT[0]))
    return [
        Table(
            "river",
            "Lesson 3: across the river",
            ("moves", "cost", "steps"),
            river,
            "An estimate saves steps, but one that is too high costs the answer. The steps depend "
            "on how ties are broken.",
        ),
        Table(
            "ties",
            "Steps from corner to corner of an open grid",
            ("dijkstra", "a_star"),
            {"20x20": ties},
            "Every cell has the same f. Of those, A* does best to open the one with the least h.",
        ),
        Table(
            "knight",
            "Steps of the grader's A* for 100 knights on 20x20",
            ("with 0", "with knight_estimate"),
            {"steps": (Figure(unguided, unguided), Figure.of(guided, 596))},
            "The higher a safe estimate is, the less is left to search. The published one also "
            "uses the colours of the squares, which the points do not ask for.",
        ),
    ]
