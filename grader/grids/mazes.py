"""Mazes to try, and what the exercises on a maze share.

An input is a grid followed by the cells that the exercise asks about.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product
from random import Random
from typing import Any

from grader.grids.movement import (
    SIDES,
    WALK,
    Cell,
    Chart,
    Grid,
    Movement,
    maze_chart,
    maze_misreadings,
    misreading_mistakes,
)
from grader.grids.pictures import walls_of
from grader.grids.replays import COSTS, SCENERY, MazeReplay
from grader.model.picture import Picture, picture
from grader.model.trial import Arguments, Trial
from grader.spec.exercise import Exercise, Keep, TooCostly
from grader.spec.mistakes import Evidence, Mistakes
from grader.spec.replay import Replay

Maze = tuple[Grid, Cell, Cell]

FIRST_LESSON: Maze = (("S.#.", "....", "#.#T"), (0, 0), (2, 3))
CENTRE_WALLED: Maze = (("S....", ".....", "..#..", ".....", "....T"), (0, 0), (4, 4))
CORRIDOR: Maze = (("S....", "####.", ".....", ".####", "....T"), (0, 0), (4, 4))


def maze(rows: int, columns: int, walls: Iterable[Cell], start: Cell, target: Cell) -> Maze:
    marks = dict.fromkeys(walls, "#") | {target: "T", start: "S"}
    grid = tuple("".join(marks.get((r, c), ".") for c in range(columns)) for r in range(rows))
    return grid, start, target


def open_maze(rows: int, columns: int) -> Maze:
    return maze(rows, columns, (), (0, 0), (rows - 1, columns - 1))


def headline_trial(trials: Iterable[Trial]) -> Trial | None:
    """The trial on the open 5x5 grid, if it gave an answer."""
    headline = open_maze(5, 5)
    return next((trial for trial in trials if trial.arguments == headline and trial.usable), None)


def random_maze(rng: Random, rows: int, columns: int) -> Maze:
    everywhere = list(product(range(rows), range(columns)))
    start, target = rng.choice(everywhere), rng.choice(everywhere[::-1])
    walls = [rng.choice(everywhere) for _ in range(rng.randint(0, len(everywhere) // 2))]
    grid, *_ = maze(rows, columns, walls, start, target)
    if rng.randint(0, 3) == 3:  # the letters are scenery: only the arguments say where to go
        scenery = {old: rng.choice(SCENERY + "...") for old in ".ST"}
        grid = tuple(row.translate(str.maketrans(scenery)) for row in grid)
    return grid, start, target


def cost_of(cell: Cell, grid: Grid) -> int:
    """What it costs to enter a cell: its digit, or else 1."""
    mark = grid[cell[0]][cell[1]]
    return int(mark) if mark in COSTS else 1


def with_costs(grid: Grid, rng: Random, marks: str) -> Grid:
    """Put one of `marks` in place of each dot, and of each 0, which would read as a cost."""
    return tuple("".join(rng.choice(marks) if m in ".0" else m for m in row) for row in grid)


def fixed_mazes(rng: Random, largest_side: int) -> Iterator[Maze]:
    for rows, columns in ((1, 1), (1, 2), (2, 1), (2, 2)):
        for start, target in product(product(range(rows), range(columns)), repeat=2):
            yield maze(rows, columns, (), start, target)
    for rows, columns in ((1, 3), (3, 1), (2, 3), (3, 2), (3, 3), (5, 2), (2, 5)):
        for start in product((0, rows - 1), (0, columns - 1)):
            for target in ((rows - 1 - start[0], start[1]), (start[0], columns - 1 - start[1])):
                if target != start:
                    yield maze(rows, columns, (), start, target)
    for grid in (
        *(("S#T",), ("S", "#", "T"), ("S.#T",), ("S#", "#T"), ("S.#T", "..#."), ("T#.S.",)),
        *(("S#T", "..."), ("T.", "#.", "S."), ("...", "T#S"), (".S", ".#", ".T"), ("ST#",)),
        *(("S..", ".#.", ".T."), (".T.", ".#.", "..S"), ("...", ".S.", "..T"), (".TS.",)),
    ):
        where = {text: (r, c) for r, row in enumerate(grid) for c, text in enumerate(row)}
        yield grid, where["S"], where["T"]
    yield ("...",), (0, 0), (0, 2)
    yield ("T.S",), (0, 0), (0, 1)
    yield (".TS.",), (0, 0), (0, 3)
    for character in SCENERY:
        yield (f"S{character}T",), (0, 0), (0, 2)
    for rows, columns in product(range(2, largest_side + 1), repeat=2):
        yield random_maze(rng, rows, columns)
        yield random_maze(rng, rows, columns)
    yield _winding(13, 17)
    yield from _labyrinths(rng)


def _winding(rows: int, columns: int) -> Maze:
    """One long corridor, for searches that give up after so many moves."""
    gaps = {(r, columns - 1 if r % 4 == 1 else 0) for r in range(rows)}
    walls = set(product(range(1, rows, 2), range(columns))) - gaps
    return maze(rows, columns, walls, (0, 0), (rows - 1, columns - 1))


def _labyrinths(rng: Random) -> Iterator[Maze]:
    """Large enough for two-digit coordinates, with so few routes that any search is quick."""
    side = 13
    rooms = set(product(range(1, side, 2), repeat=2))
    dug, trail = {(1, 1)}, [(1, 1)]
    while trail:
        r, c = trail[-1]
        ways = [(dr, dc) for dr, dc in SIDES if (r + 2 * dr, c + 2 * dc) in rooms - dug]
        if not ways:
            trail.pop()
            continue
        dr, dc = rng.choice(ways)
        trail.append((r + 2 * dr, c + 2 * dc))
        dug |= {(r + dr, c + dc), trail[-1]}
    walls = set(product(range(side), range(side))) - dug
    yield maze(side, side, walls, (1, 11), (11, 1))
    yield maze(side, side, walls - {(6, 5), (5, 8)}, (5, 5), (0, 0))


class MazeExercise(Exercise):
    """An exercise that brings mazes, their pictures and a replay.

    Its function takes a grid and `cells_given` cells. Own inputs may add other arguments.
    """

    file = "maze.py"
    cells_given = 2  # start and target, or only one cell
    largest_side = 7

    @cached_property
    def replay(self) -> Replay | None:  # type: ignore[override]
        """A search that counts its steps can be replayed. Assign another replay to draw more."""
        return MazeReplay(self.cells_given) if self.step_points else None

    def lesson_inputs(self) -> Iterable[Arguments]:
        mazes = (FIRST_LESSON, CENTRE_WALLED, CORRIDOR, *(open_maze(n, n) for n in (3, 4, 5)))
        return map(self._asked, mazes)

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        return map(self._asked, fixed_mazes(rng, self.largest_side))

    def draw(self, rng: Random) -> Arguments | None:
        rows, columns = rng.randint(1, self.largest_side), rng.randint(1, self.largest_side)
        return self._asked(random_maze(rng, rows, columns)) if rows * columns > 5 else None

    def _asked(self, maze: Maze) -> Arguments:
        grid, *ends = maze
        return (grid, *ends[: self.cells_given])

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        grid, start, *_ = arguments
        unmarked = grid[start[0]][start[1]] != "S"
        return len(grid) * len(grid[0]), unmarked, sum(len(r) - r.count(".") for r in grid)

    def simplify(self, arguments: Arguments, keep: Keep) -> Arguments | None:
        grid, *ends = arguments
        if len(ends) > self.cells_given:  # the other arguments may depend on the grid's shape
            return None
        rows = [r for r in range(len(grid)) if keep() or any(r == end[0] for end in ends)]
        columns = [c for c in range(len(grid[0])) if keep() or any(c == end[1] for end in ends)]
        smaller = tuple("".join(grid[r][c] for c in columns) for r in rows)
        return (smaller, *((rows.index(r), columns.index(c)) for r, c in ends))

    def pictures(self, trial: Trial) -> list[Picture]:
        grid, *ends = trial.arguments[: 1 + self.cells_given]
        remarks = []
        if len(ends) == 2 and ends[0] == ends[1]:
            remarks.append("the start is the target")
        if " " in "".join(grid):
            remarks.append("spaces are open")
        drawn = [picture(f"grid ({'; '.join(remarks)})" if remarks else "grid", grid, {})]
        marks = dict(zip(ends[::-1], "ST"[: len(ends)][::-1], strict=True))
        if any(grid[r][c] != letter for (r, c), letter in marks.items()):
            title = "from S to T" if len(ends) == 2 else "from S"
            drawn.append(picture(title, walls_of(grid), marks))
        return drawn + self.result_pictures(trial)

    def result_pictures(self, trial: Trial) -> list[Picture]:
        """What the student's function made of the grid."""
        return []


def chart_of(trial: Trial) -> Chart:
    return maze_chart(WALK, trial.arguments[0])


def ranks_of(trial: Trial) -> dict[Cell, int]:
    """Moves from the start, nearest first. It is shared, so change only a copy."""
    return chart_of(trial).ranks(trial.arguments[1])


def misread_maze(model: Callable[..., Any]) -> Mistakes:
    """Rules for wrong ideas of the maze. `model(chart, *cells)` is the answer under one."""

    def foretells(trial: Trial, movement: Movement) -> bool | None:
        chart = maze_chart(movement, trial.arguments[0])
        try:
            answer = model(chart, *trial.arguments[1:])
            reach = len(chart.ranks(trial.arguments[1])) if trial.steps else 0
        except TooCostly:
            return None
        except IndexError:
            # A search that stops at its target may or may not get as far as the bad index.
            may_stop_early = len(trial.arguments) == 3 and trial.right_answer
            return None if may_stop_early else trial.raised("IndexError")
        # A search that finds nothing has been everywhere that it believes it can go.
        gave_up_early = answer is None and trial.steps < reach - 1
        return trial.answer == answer and not gave_up_early

    def fits(evidence: Evidence, movement: Movement) -> bool:
        explained = False
        for trial in evidence.light:
            verdict = foretells(trial, movement)
            if verdict is False:
                return False
            explained |= bool(verdict) and not trial.right_answer
        return explained

    mistake = misreading_mistakes(maze_misreadings(), fits)

    @mistake
    def ends_taken_for_corners(e: Evidence) -> bool:
        """it answers as if the start were the top left corner, or the target the bottom right. The
        arguments say where to start and to stop."""

        def with_corners(trial: Trial, kept: tuple[bool, bool]) -> bool:
            grid, *ends = trial.arguments
            corners = (0, 0), (len(grid) - 1, len(grid[0]) - 1)
            ends = [end if kept[n] else corners[n] for n, end in enumerate(ends)]
            with suppress(TooCostly):
                walled = any(grid[r][c] == "#" for r, c in ends)
                return walled or bool(trial.answer == model(chart_of(trial), *ends))
            return True

        choices = (False, False), (False, True), (True, False)
        enough = sum(not trial.right_answer for trial in e.light) > 10
        return enough and any(all(with_corners(t, kept) for t in e.light) for kept in choices)

    @mistake
    def no_lower_bound(e: Evidence) -> bool:
        """it steps onto a row or column below 0. Python does not complain: an index of -1 counts
        from the far end."""
        outside = [(r, c) for t in e.with_trace for r, c in t.trace if min(r, c) < 0]
        return bool(outside) and all(t.trace[0] == t.arguments[1] for t in e.with_trace)

    mistake.add_proven(
        "one-row-shared-by-all",
        "marking a cell marks its whole column. `[[False] * n] * m` is one row, m times over.",
        edit="shared-row",
        instead_of=(None, "direction-missing"),
    )
    return mistake


def only_large_mazes(e: Evidence) -> bool:
    """every small maze passes. Is there a fixed limit (a cap on the depth, 99 for infinity)? Or are
    cells turned into numbers or text that collide once a coordinate has two digits?"""
    return e.fails_only_when(lambda t: max(len(t.arguments[0]), len(t.arguments[0][0])) > 10)


def no_search_without_a_path(e: Evidence) -> bool:
    """when the target cannot be reached, it counts no search. The answer is right, but this
    exercise is to search until there is nowhere left to go."""

    def skipped(trial: Trial) -> bool:
        return trial.arguments[2] not in ranks_of(trial) and trial.steps <= 1

    return not e.wrong and e.fails_only_when(skipped)


def ends_read_from_grid(e: Evidence) -> bool:
    """it goes wrong only when the letters S and T in the grid do not mark the ends. Does it look
    for them? They are open cells like any other: the arguments say where to start and to stop."""

    def plainly_marked(trial: Trial) -> bool:
        grid, *ends = trial.arguments
        text = "".join(grid)
        marked = zip(ends, "ST", strict=False)
        return all(grid[r][c] == letter and text.count(letter) == 1 for (r, c), letter in marked)

    apart = any(len({*t.arguments[1:]}) == len(t.arguments) - 1 for t in e.failing)
    return apart and e.fails_only_when(lambda t: not plainly_marked(t))
