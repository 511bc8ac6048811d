"""The lessons' tables, computed by a student's own code with nothing stood in for."""

from collections.abc import Callable, Sequence
from typing import Any

from grader import Figure, Lab, Obstacle, Table, Trial
from grader.course.lesson2 import published
from grader.grids import (
    CENTRE_WALLED,
    CORRIDOR,
    MOVES,
    Board,
    Cell,
    Maze,
    open_maze,
    squares,
)

_MOST_STEPS = 110_000  # the largest in any table is 101,718


def tables(lab: Lab) -> list[Table]:
    lesson = _Lesson(lab)
    return [
        lesson.two_models(),
        lesson.walls(),
        *(lesson.by_length(side) for side in published.PATHS_BY_LENGTH),
        lesson.ordering(),
        lesson.backtracking(),
    ]


class _Lesson:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab

    def two_models(self) -> Table:
        columns: dict[str, Callable[[Maze], int | str]] = {
            "simple paths": lambda maze: self._run("path_oracle", *maze).answer[0],
            "oracle steps": lambda maze: self._run("path_oracle", *maze).steps,
            "BFS steps": lambda maze: self._run("bfs", *maze).steps,
            "ratio": self._ratio,
            "shortest": lambda maze: self._run("bfs", *maze).answer or "None",
        }
        rows = {
            f"{side}x{side}": tuple(
                Figure.of(compute, known, open_maze(side, side))
                for compute, known in zip(columns.values(), row, strict=True)
            )
            for side, row in published.TWO_MODELS.items()
        }
        title = "Lesson 2: two models of an open grid, corner to corner"
        moral = "The same answer, for very different work: the model decides the size of a search."
        return Table("models", title, tuple(columns), rows, moral)

    def walls(self) -> Table:
        mazes = {
            "open": (open_maze(5, 5), published.TWO_MODELS[5][3]),
            "centre walled": (CENTRE_WALLED, published.RATIO_WITH_CENTRE_WALLED),
            "corridor": (CORRIDOR, published.RATIO_IN_A_CORRIDOR),
        }
        row = tuple(Figure.of(self._ratio, known, maze) for maze, known in mazes.values())
        moral = "Walls take choices away, and choices are what the oracle pays for."
        return Table("walls", "The ratio, with walls", tuple(mazes), {"5x5": row}, moral)

    def by_length(self, side: int) -> Table:
        def paths(length: int) -> int:
            tally = dict(self._run("paths_by_length", *open_maze(side, side)).answer)
            return int(tally.get(length, 0))

        known = {**published.PATHS_BY_LENGTH[side], side * side: published.THROUGH_EVERY_CELL[side]}
        return Table(
            f"lengths-{side}",
            f"Paths by length in cells, {side}x{side}",
            tuple(map(str, known)),
            {f"{side}x{side}": tuple(Figure.of(paths, n, length) for length, n in known.items())},
            "The longest are the paths through every cell, which BFS cannot count.",
        )

    def ordering(self) -> Table:
        def row(starts: Sequence[Cell], board: Board, *known: int) -> tuple[Figure, ...]:
            return (
                Figure.of(self._tour_steps, known[0], starts, board, "knight_moves"),
                Figure.of(self._tour_steps, known[1], starts, board, "warnsdorff_order"),
                Figure.of(self._pruned_steps, known[2], starts, board),
            )

        rows = {
            f"5x5 from {start}": row([start], (5, 5), *known, published.PRUNED[start])
            for start, known in published.ORDERING.items()
        }
        no_tour = published.NO_TOUR, published.NO_TOUR, published.NO_TOUR_PRUNED
        rows["4x4, all starts"] = row(squares((4, 4)), (4, 4), *no_tour)
        return Table(
            "ordering",
            "The knight's tour: steps to the first tour on 5x5, and to none on 4x4",
            ("natural order", "Warnsdorff", "pruned (bonus)"),
            rows,
            "Ordering pays only when there is a tour. Pruning pays on a no as well.",
        )

    def backtracking(self) -> Table:
        starts = published.BACKTRACKING
        row = tuple(
            Figure.of(self._tour_steps, known, [start], board, "warnsdorff_order")
            for (start, board), known in starts.items()
        )
        return Table(
            "backtracking",
            "Warnsdorff's order is a good guess, not a promise",
            tuple(f"{rows}x{columns} from {start}" for start, (rows, columns) in starts),
            {"steps": row},
            "More steps than squares means that it had to go back.",
        )

    def _ratio(self, maze: Maze) -> int:
        oracle, bfs = self._run("path_oracle", *maze), self._run("bfs", *maze)
        if not bfs.steps:
            raise Obstacle("bfs counts no steps")
        return oracle.steps // bfs.steps

    def _tour_steps(self, starts: Sequence[Cell], board: Board, order: str) -> int:
        self._lab.require(order)
        fewest_first = order == "warnsdorff_order"
        trials = [self._run("find_tour", start, board, None, fewest_first) for start in starts]
        return sum(trial.steps for trial in trials)

    def _pruned_steps(self, starts: Sequence[Cell], board: Board) -> int:
        self._lab.require("dead_end")
        if not self._lab.result("dead_end").measures:
            raise Obstacle("dead_end is not sound yet")
        trials = [self._run("dead_end", board, (start,), MOVES, _MOST_STEPS) for start in starts]
        return sum(trial.steps for trial in trials)

    def _run(self, id: str, *arguments: Any) -> Trial:
        return self._lab.run(id, arguments, _MOST_STEPS)
