"""Replays of a search in a maze or on a board, and the inputs that a student can ask for."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grader.errors import UserError
from grader.grids.movement import Cell, Grid
from grader.model import answers
from grader.model.picture import Film, Mark, Step
from grader.model.trial import Arguments, Case, Trial
from grader.spec.replay import Options, Replay, Tell

# The flags of `gridwalk show`, as argparse takes them.
SHOW_FLAGS: dict[str, dict[str, Any]] = {
    "maze": dict(metavar="FILE", type=Path, help="a text file with S, T and # for walls"),
    "board": dict(metavar="RxC", help="the knight's board, such as 5x5"),
    "start": dict(metavar="R,C", help="the knight's first square, such as 0,0"),
    "order": dict(choices=("natural", "warnsdorff"), help="the order of the knight's moves"),
}
STYLES = {"#": "wall", ".": "open", "S": "end", "T": "end"}
_QUIZ_SIDE = 5
_MOST_TIMES = 99  # that a cell is shown to have been counted
COSTS = "123456789"
_MOST_HIGHLIGHTS = 20  # more than a terminal shows
SCENERY = " x0*oST"  # stands in some mazes for open cells, to catch code that looks for dots


class GridReplay(Replay):
    """A replay of cells, whose input can be drawn on the site."""

    advice = "pass each cell to `steps.count(cell)`."
    drawing_board = Path(__file__).with_name("sketch.js")


class MazeReplay(GridReplay):
    """Shows the order in which a search counted cells, and assumes nothing else about it.

    The function takes a grid, `cells_given` cells, and any other arguments. For a maze of the
    student's own, those others are the example's.
    """

    example: Arguments | None = None  # by default, one of the cases
    other_arguments = ""  # a sentence on them, if their values would mean little to a student
    most_cells = 10_000
    sample_options = 'maze=("S.#", "..T")'
    file_option = "maze"

    def __init__(self, cells_given: int = 2) -> None:
        self.cells_given = cells_given

    def arguments(self, options: Options, cases: Sequence[Case], tell: Tell) -> Arguments:
        if options.keys() - {"maze"}:
            raise UserError("This exercise searches a maze, not a board: give it --maze FILE.")
        example = self.example or super().arguments({}, cases, tell)
        if not options:
            return example
        if not isinstance(example[0][0], str):
            raise UserError("This exercise's grid is not text, so it takes no maze of your own.")
        grid, *ends = _read(options["maze"], _terrain(cases), tell)
        if len(grid) * len(grid[0]) > self.most_cells:
            raise UserError(
                f"The maze is {len(grid)}x{len(grid[0])}, and this replay can have "
                f"{self.most_cells} cells at most."
            )
        if others := example[1 + self.cells_given :]:
            values = answers.written([*others])[1:-1]
            tell(self.other_arguments or f"The other arguments are the example's: {values}.")
        return (type(example[0])(grid), *ends[: self.cells_given], *others)

    def sketch(self, cases: Sequence[Case]) -> Options:
        example = self.arguments({}, cases, lambda _: None)
        rows = self.ground(example)
        if self.cells_given == 1:  # the board has a target all the same
            rows[-1][-2 if rows[-1][-1] == "S" else -1] = "T"
        if not isinstance(example[0][0], str):
            return {}
        costs = "".join(sorted(_terrain(cases) & {*COSTS}))
        return {"maze": [*map("".join, rows)]} | ({"costs": costs} if costs else {})

    def ground(self, arguments: Arguments) -> list[list[str]]:
        """Return the grid's labels, with S and T where the arguments put the start and target."""
        rows = [["." if mark in {*SCENERY} else str(mark) for mark in row] for row in arguments[0]]
        ends = [*zip(arguments[1 : 1 + self.cells_given], "ST", strict=False)]
        for cell, letter in reversed(ends):
            if answers.is_cell(cell):
                rows[cell[0]][cell[1]] = letter
        return rows

    def suits_a_quiz(self, arguments: Arguments) -> bool:
        ground = self.ground(arguments)
        has_scenery = ground != [[*map(str, row)] for row in arguments[0]]
        return not has_scenery and max(len(ground), len(ground[0])) <= _QUIZ_SIDE

    def film(self, trial: Trial) -> Film | None:
        ground = self.ground(trial.arguments)
        labels = {(r, c): label for r, row in enumerate(ground) for c, label in enumerate(row)}
        # Where cells have costs, the steps' numbers would hide them and be taken for them.
        has_costs = not {*labels.values()} <= STYLES.keys()
        steps = (
            Step((Mark(*cell, f"{labels.get(cell, '')}*" if has_costs else str(n)),), str(cell))
            for n, cell in enumerate(trial.trace, 1)
        )
        legend = (
            "A star marks each cell that the search has counted."
            if has_costs
            else "A number is the latest step that counted the cell. It is not a distance."
        )
        return Film.of(ground, steps, legend, STYLES)


def _terrain(cases: Sequence[Case]) -> set[str]:
    """Return the marks that mean something in an exercise's grids, such as costs."""
    return {mark for case in cases for row in case.arguments[0] for mark in row} - {*SCENERY, *".#"}


def _read(maze: object, terrain: set[str], tell: Tell) -> tuple[Grid, Cell, Cell]:
    from grader.grids.maze_file import parse_maze, read_maze  # a check does without it

    match maze:
        case Path():
            return read_maze(maze, tell, terrain)
        case str(drawing):
            return parse_maze(drawing, "The maze", tell, terrain)
        case [*rows] if all(isinstance(row, str) for row in rows):
            return parse_maze("\n".join(map(str, rows)), "The maze", tell, terrain)
    raise UserError(f'maze is its rows, such as ("S.#", "..T"), not {maze!r}.')


def read_pair(value: object, name: str, example: str) -> Cell:
    """Read an option of two numbers, as typed after a flag or given in Python. Raises UserError."""
    match value:
        case [int(first), int(second)]:
            return first, second
        case str(text):
            if found := re.fullmatch(r"[\s(]*(-?\d{1,6})\s*[xX, ]\s*(-?\d{1,6})[\s)]*", text):
                return int(found[1]), int(found[2])
            raise UserError(f"--{name} takes two numbers, such as {example}, not {text!r}.")
    raise UserError(f"{name} is two whole numbers, such as (3, 4), not {value!r}.")


def film_of_paths(
    ground: Sequence[Sequence[str]],
    moves: Sequence[Cell],
    target: Cell | None,
    trace: Sequence[Cell],
    depth_first: bool | None = None,
) -> Film:
    """Film a search through paths. The paths are drawn only if the search is depth-first.

    Unless `depth_first` says, that is judged from the steps. The highlights are the paths that
    reach the target or, without one, the dead ends.
    """
    if not (is_depth_first(moves, target, trace) if depth_first is None else depth_first):
        return _film_of_counts(ground, trace)
    depths, _ = path_depths(moves, target, trace)
    backs = [before - depth + 1 for before, depth in zip((0, *depths), depths, strict=False)]
    moved = [*zip(trace, depths, backs, strict=True)]
    steps = {
        (cell, depth, back): Step(
            (Mark(*cell, str(depth)),), f"back {back}, then {cell}" if back else str(cell), back
        )
        for cell, depth, back in set(moved)
    }
    if target is None:
        found = [(step, f"back {back}") for step, back in enumerate(backs) if back]
        summary = f"It had to go back {answers.counted(len(found), 'time')}."
    else:
        arrivals = (step for step, cell in enumerate(trace, 1) if cell == target)
        found = [(step, f"path {number}") for number, step in enumerate(arrivals, 1)]
        summary = f"It reached the target {answers.counted(len(found), 'time')}."
    shown = [each for each in found[:_MOST_HIGHLIGHTS] if each[0] < len(trace)]
    highlights = [(step, f"step {step}: {what}") for step, what in [*shown, (len(trace), "end")]]
    legend = "The numbers give the path so far, in order."
    return Film.of(ground, map(steps.__getitem__, moved), legend, STYLES, highlights, [summary])


def _film_of_counts(ground: Sequence[Sequence[str]], trace: Sequence[Cell]) -> Film:
    times = Counter[Cell]()

    def step(cell: Cell) -> Step:
        times[cell] += 1
        label = str(times[cell]) if times[cell] <= _MOST_TIMES else f"{_MOST_TIMES}+"
        return Step((Mark(*cell, label),), str(cell))

    legend = (
        "A number is how many times the cell has been counted. No path is drawn, because the "
        "order of your steps does not show which path each of them belongs to."
    )
    return Film.of(ground, map(step, trace), legend, STYLES)


def is_depth_first(moves: Sequence[Cell], target: Cell | None, trace: Sequence[Cell]) -> bool:
    """Return whether the steps fit a depth-first search, and could not as well be a queue's."""
    depths, misfits = path_depths(moves, target, trace)
    may_be_a_queue = len({*depths}) < len(depths) and [*depths] == sorted(depths)
    return not misfits and not may_be_a_queue


def path_depths(
    moves: Sequence[Cell], target: Cell | None, trace: Sequence[Cell]
) -> tuple[tuple[int, ...], int]:
    """Return each step's place in its path, and how many steps fit no depth-first search."""
    depths, misfits = [], -1  # the start follows from nothing
    path: list[Cell] = []
    tried: list[set[Cell]] = []
    for cell in trace:
        before = {(cell[0] - down, cell[1] - right) for down, right in moves}
        keep = path.index(cell) if cell in path else len(path)
        while keep and (
            path[keep - 1] not in before or path[keep - 1] == target or cell in tried[keep - 1]
        ):
            keep -= 1
        if keep:
            tried[keep - 1].add(cell)
        else:
            misfits += 1
            # A wrong search may step back onto its own path: show that as it happened.
            keep = len(path) if path and path[-1] in before and len(path) < 99 else 0
        path[keep:], tried[keep:] = [cell], [set()]
        depths.append(keep + 1)
    return tuple(depths), max(misfits, 0)
