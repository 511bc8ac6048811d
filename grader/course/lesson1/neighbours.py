from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate, permutations, product
from random import Random
from typing import Any

from grader import (
    Arguments,
    Driver,
    Evidence,
    Hint,
    Mistakes,
    Picture,
    Trial,
    answers,
    every,
    listed,
    patterns,
    picture,
)
from grader.grids import (
    FIRST_LESSON,
    SIDES,
    WALK,
    Cell,
    MazeExercise,
    Movement,
    board_chart,
    maze_chart,
    misread_maze,
    offsets,
    only_large_mazes,
    stand_in,
    walls_of,
)

_WAYS = {(-1, 0): "above", (1, 0): "below", (0, -1): "to the left", (0, 1): "to the right"}

mistake = Mistakes()
mistake.include(misread_maze(lambda chart, cell: tuple(sorted(chart.linked(cell)))))


class Neighbours(MazeExercise):
    number = 1
    id = "neighbours"
    points = 8
    cells_given = 1
    largest_side = 5
    returns = "a list of (row, column) cells"
    mistakes = mistake
    driver = Driver("def drive(neighbours, bench, grid, cell): return neighbours(cell, grid)")
    hints = (
        Hint(
            "Write down the four cells around (r, c) first. Which of them can be ruled out, and "
            "why?",
            unless=lambda e: e.each_wrong(lambda t: {*t.expected} <= {*t.answer} <= _around(t)),
        ),
        "A cell is ruled out if it is off the grid or a wall. Check in that order: looking up a "
        "cell that is off the grid either crashes or, with -1, quietly wraps round.",
        Hint(
            "There are len(grid) rows and len(grid[0]) columns. A row is valid from 0 up to, but "
            "not including, the number of rows.",
            unless=lambda e: e.each_wrong(
                lambda t: {*t.expected} <= {*t.answer} <= _on_the_grid(t)
            ),
        ),
        "Outline: for each of four (down, right) offsets, add it to the cell; keep the result if "
        "its row is valid, its column is valid and its character is not #.",
    )

    def stand_in(self) -> str | None:
        return stand_in(self.id, self.file)

    def lesson_inputs(self) -> Iterable[Arguments]:
        grid = FIRST_LESSON[0]
        return ((grid, (r, c)) for r, c in product(range(3), range(4)) if grid[r][c] != "#")

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        yield from super().fixed_inputs(rng)
        for cell in ((1, 10), (11, 0), (1, 11), (11, 1)):  # alike when their digits run together
            yield ("." * 12,) * 12, cell
        # Past 256, equal numbers are no longer the same object, so `is` stops working.
        yield ("." * 260,), (0, 259)
        yield (".",) * 260, (259, 0)
        for walls in product(".#", repeat=4):
            yield (".{}.".format(*walls), "{1}S{2}".format(*walls), ".{3}.".format(*walls)), (1, 1)

    def read(self, answer: Any) -> tuple[Cell, ...]:
        return tuple(sorted(answers.cells(answer)))

    def complaint(self, trial: Trial) -> str:
        grid, cell = trial.arguments
        opening = f"The neighbours of {cell}"
        for r, c in trial.answer:
            if (r, c) in trial.expected:
                continue
            if not (0 <= r < len(grid) and 0 <= c < len(grid[0])):
                return f"{opening} include {r, c}, which is off the grid."
            why = "a wall" if grid[r][c] == "#" else "not one move away"
            return f"{opening} include {r, c}, which is {why}."
        if missing := sorted({*trial.expected} - {*trial.answer}):
            return f"{opening} lack {listed(missing)}."
        return f"{opening} include {answers.commonest(trial.answer)} more than once."

    def symptoms(self, trial: Trial) -> Iterable[str]:
        if _extra(trial) - _around(trial):
            yield "gives a cell that is not one move away"
        if _extra(trial) & _around(trial) - _on_the_grid(trial):
            yield "gives a cell off the grid"
        if _extra(trial) & _on_the_grid(trial):
            yield "gives a wall"
        for way in sorted(_directions(trial, _lacking(trial))):
            yield f"leaves out the open cell {_WAYS[way]}"
        if len({*trial.answer}) < len(trial.answer):
            yield "gives a cell twice"

    def result_pictures(self, trial: Trial) -> list[Picture]:
        grid, cell = trial.arguments
        shown = {"yours (*)": trial.answer, "expected": trial.expected} if trial.usable else {}
        return [
            picture(title, walls_of(grid), {cell: "S"} | dict.fromkeys(found, "*"))
            for title, found in shown.items()
        ]


def _extra(trial: Trial) -> set[Cell]:
    return {*trial.answer} - {*trial.expected}


def _around(trial: Trial) -> set[Cell]:
    row, column = trial.arguments[1]
    return {(row + down, column + right) for down, right in SIDES}


def _on_the_grid(trial: Trial) -> set[Cell]:
    grid, cell = trial.arguments
    return {*board_chart(WALK, (len(grid), len(grid[0]))).linked(cell)}


def _lacking(trial: Trial) -> set[Cell]:
    return {*trial.expected} - {*trial.answer}


def _directions(trial: Trial, cells: Iterable[Cell]) -> set[Cell]:
    return {*offsets(trial.arguments[1], cells)}


@mistake.asks({"`r += dr`": r"\w \+= "})
def offsets_add_up(e: Evidence) -> bool:
    """its cells are those that come of adding each offset to the result of the one before. Is each
    one added to `cell` itself? A line such as `r += dr` changes `r` for the next round too."""

    def drifted(trial: Trial, sides: Iterable[Cell]) -> tuple[Cell, ...]:
        grid, cell = trial.arguments
        moves = tuple(accumulate(sides, lambda a, b: (a[0] + b[0], a[1] + b[1])))
        return tuple(sorted(maze_chart(Movement(moves), grid).linked(cell)))

    return any(e.answers_like(partial(drifted, sides=sides)) for sides in permutations(SIDES))


@mistake
def clamped_to_the_edge(e: Evidence) -> bool:
    """a cell on the edge is given as its own neighbour. Is a move off the grid pulled back to the
    edge? Such a move should be left out."""
    on_the_edge = e.wrong_just_when(lambda t: len(_on_the_grid(t)) < 4)
    return on_the_edge and e.each_wrong(lambda t: {*t.answer} == {*t.expected, t.arguments[1]})


@mistake
def wraps_into_the_next_row(e: Evidence) -> bool:
    """a move off the left or right edge lands in the row above or below, as if the grid were one
    long row. Is the column checked by itself?"""

    def flattened(trial: Trial) -> set[Cell]:
        text, width = "".join(trial.arguments[0]), len(trial.arguments[0][0])
        places = (r * width + c for r, c in _around(trial))
        return {divmod(n, width) for n in places if 0 <= n < len(text) and text[n] != "#"}

    return bool(e.wrong) and every(e.trials, lambda t: t.usable and {*t.answer} == flattened(t))


@mistake
def direction_doubled(e: Evidence) -> bool:
    """a neighbour comes twice. Is one direction written twice, perhaps in place of another?"""
    doubled = any(t.usable and len({*t.answer}) < len(t.answer) for t in e.wrong)
    return doubled and e.each_wrong(lambda t: not _extra(t))


@mistake
def includes_the_cell_itself(e: Evidence) -> bool:
    """the cell is listed as its own neighbour. Does the offset (0, 0) get through?"""
    return every(e.trials, lambda t: t.usable and {*t.answer} >= {*t.expected, t.arguments[1]})


@mistake
def offsets_for_cells(e: Evidence) -> bool:
    """it returns the offsets, such as (0, 1), and not the cells that they lead to."""
    return e.answers_like(lambda t: offsets(t.arguments[1], t.expected))


@mistake
def cells_written_column_first(e: Evidence) -> bool:
    """the right cells come back as (column, row). A cell is (row, column)."""
    return e.answers_like(lambda t: tuple(sorted((c, r) for r, c in t.expected)))


@mistake
def wall_test_inverted(e: Evidence) -> bool:
    """it keeps the walls and drops the open cells. Which way round is the test for a wall?"""
    return e.answers_like(lambda t: tuple(sorted(_on_the_grid(t) - {*t.expected})))


@mistake
def wraps_round_the_edge(e: Evidence) -> bool:
    """a move off one edge comes back in at the opposite edge. The grid does not wrap round."""

    def wrapped(trial: Trial) -> set[Cell]:
        grid = trial.arguments[0]
        landings = {(r % len(grid), c % len(grid[0])) for r, c in _around(trial)}
        return {(r, c) for r, c in landings if grid[r][c] != "#"}

    return bool(e.wrong) and every(e.trials, lambda t: t.usable and {*t.answer} == wrapped(t))


@mistake.asks({"`return`": patterns.RETURN_IN_A_LOOP, "`elif`": patterns.ELIF})
def stops_after_the_first(e: Evidence) -> bool:
    """it never gives more than one cell. Is the `return` inside the loop? Or is there an `elif`
    where each direction needs an `if` of its own?"""
    several = [trial for trial in e.trials if len(trial.expected) > 1]
    return every(several, lambda t: t.usable and len(t.answer) <= 1 and not _extra(t))


@mistake
def upper_bound_too_high(e: Evidence) -> bool:
    """a row or column past the last one gets through. With n rows, the last is n - 1."""

    def past_the_end(trial: Trial) -> bool:
        grid = trial.arguments[0]
        beyond = all(r == len(grid) or c == len(grid[0]) for r, c in _extra(trial))
        return beyond and {*trial.answer} > {*trial.expected}

    return e.each_wrong(past_the_end)


@mistake
def first_line_left_out(e: Evidence) -> bool:
    """the cells that it leaves out all lie in row 0 or column 0. Counting starts there."""
    return e.each_wrong(
        lambda t: _lacking(t) and not _extra(t) and all(0 in c for c in _lacking(t))
    )


@mistake
def square_assumed(e: Evidence) -> bool:
    """it is right on every square grid, and wrong on some rectangles. Are the numbers of rows and
    columns mixed up, or is one of them used for both?"""
    shapes = {(len(t.arguments[0]), len(t.arguments[0][0])) for t in e.failing}
    roomy = any(min(shape) > 1 for shape in shapes)
    return roomy and e.fails_only_when(lambda t: len(t.arguments[0]) != len(t.arguments[0][0]))


@mistake
def direction_missing(e: Evidence) -> bool:
    """the cells that it leaves out all lie in one direction. Look at that offset, or that
    branch."""
    if not e.each_wrong(_lacking):
        return False
    lacking = {way for trial in e.wrong for way in _directions(trial, _lacking(trial))}
    return len(lacking) == 1 and not any(
        lacking & _directions(t, t.answer) for t in e.trials if t.passed
    )


@mistake.asks({"`elif`": patterns.ELIF})
def direction_hides_another(e: Evidence) -> bool:
    """one direction gives its cell only when another is blocked. Is there an `elif` where each
    direction needs an `if` of its own?"""
    if not e.each_wrong(lambda t: _lacking(t) and not _extra(t)):
        return False

    def hides(first: Cell, second: Cell, available: Callable[[Trial], Iterable[Cell]]) -> bool:
        return all(
            (second in _directions(t, t.answer)) != (first in _directions(t, available(t)))
            for t in e.trials
            if second in _directions(t, t.expected)
        )

    tests = (_on_the_grid, lambda t: t.expected)
    return any(hides(*pair, test) for pair in permutations(SIDES, 2) for test in tests)


@mistake
def second_row_assumed(e: Evidence) -> bool:
    """it crashes just when the grid has one row, as `grid[1]` would. The first row is grid[0]."""
    one_row = e.wrong_just_when(lambda t: len(t.arguments[0]) == 1)
    return one_row and every(e.wrong, lambda t: t.raised("IndexError"))


@mistake
def characters_for_cells(e: Evidence) -> bool:
    """it returns the characters that are in the cells, and not their (row, column) positions."""
    return every(e.wrong, lambda t: isinstance(t.raw, tuple) and {*map(type, t.raw)} == {str})


@mistake
def diagonal_moves(e: Evidence) -> bool:
    """diagonal cells are treated as neighbours. A move goes up, down, left or right."""

    def diagonals(trial: Trial) -> set[Cell]:
        row, column = trial.arguments[1]
        return {(r, c) for r, c in trial.answer if abs(r - row) == abs(c - column) == 1}

    plain = [t for t in e.trials if "#" not in "".join(t.arguments[0]) and len(t.expected) == 4]
    return every(plain, lambda t: t.usable and len(diagonals(t)) == 4)


@mistake
def wall_test_wrong(e: Evidence) -> bool:
    """grids without walls are fine, but a cell that should be ruled out gets into the answer. Does
    each direction look for a wall in the very cell that it returns?"""
    walls_only = e.each_wrong(lambda t: _extra(t) <= _on_the_grid(t) and "#" in str(t.arguments[0]))
    return walls_only and any(map(_extra, e.wrong))


@mistake
def stops_at_a_blocked_move(e: Evidence) -> bool:
    """all four come back when all four are open, but where one is blocked, open ones are lost too.
    Does it skip that direction, and go on with the rest?"""
    return e.each_wrong(lambda t: _lacking(t) and not _extra(t) and len(t.expected) < 4)


mistake(only_large_mazes)


@mistake
def no_lower_bound(e: Evidence) -> object:
    """it gives cells with a row or column below 0, which are off the grid."""
    first_line = [trial for trial in e.trials if trial.arguments[1] == (0, 0) and trial.usable]
    below_zero = every(first_line[:3], lambda t: {(-1, 0), (0, -1)} <= {*t.answer})
    return below_zero and first_line[0]


mistake.add_proven(
    "bad-cell-after-a-bad-cell",
    "items are removed from a list inside a loop over it, which skips the item after each.",
    edit="copy",
    instead_of=(None, "no-lower-bound", "wall-test-wrong"),
)
