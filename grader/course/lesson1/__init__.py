"""Lesson 1: a grid is a graph."""

from grader import Figure, Lab, Table
from grader.course.lesson1.bfs import Bfs
from grader.course.lesson1.neighbours import Neighbours
from grader.course.lesson1.waves import Waves
from grader.grids import FIRST_LESSON

EXERCISES = [Neighbours(), Waves(), Bfs()]


# As the lesson publishes them: the moves from (0, 0) to each cell, and a shortest path's cells.
DISTANCES = ("01#5", "1234", "#3#5")
SHORTEST = 6

_MOST_STEPS = 110_000


def tables(lab: Lab) -> list[Table]:
    grid, start, _ = FIRST_LESSON

    def row(r: int) -> str:
        groups = lab.run("waves", (grid, start), _MOST_STEPS).answer
        moves = {cell: str(n) for n, group in enumerate(groups) for cell in group}
        return "".join(moves.get((r, c), text) for c, text in enumerate(grid[r]))

    def shortest() -> str:
        return str(lab.run("bfs", FIRST_LESSON, _MOST_STEPS).answer)

    figures = [Figure.of(row, known, r) for r, known in enumerate(DISTANCES)]
    distances = Table(
        "distances",
        "Lesson 1: moves from S, and the shortest path to T",
        (*(f"row {text}" for text in grid), "cells to T"),
        {"3x4": (*figures, Figure.of(shortest, str(SHORTEST)))},
        "A path of 5 moves has 6 cells.",
    )
    return [distances]
