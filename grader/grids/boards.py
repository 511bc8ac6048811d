"""Boards, positions and tours to try, and what the exercises on one position share."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from random import Random
from typing import Any

from grader.grids.movement import KNIGHT, MOVES, Board, Cell, board_chart, offsets
from grader.grids.pictures import empty, numbered
from grader.model import answers
from grader.model.answers import listed, literal
from grader.model.observation import Observation
from grader.model.picture import Picture, picture
from grader.model.trial import Arguments, Case, Trial
from grader.spec.driver import Driver
from grader.spec.exercise import Exercise, Keep
from grader.spec.mistakes import Evidence

Tour = tuple[Cell, ...]

BOARDS_WITH_TOURS = ((3, 4), (4, 3), (4, 5), (5, 4), (3, 7), (7, 3), (5, 5), (4, 6), (5, 6), (6, 6))

# `visited` is handed over as a set, which has to be left as it was found.
_DRIVER = Driver("""
from collections.abc import Iterator
from itertools import islice

def drive(function, bench, square, visited, board):
    given = set(visited)
    answer = function(square, given, board)
    if isinstance(answer, Iterator):  # a generator touches `visited` only as it is read
        answer = iter(list(islice(answer, 100)))
    if changed := given ^ set(visited):
        bench.facts["changed_visited"] = [next(iter(changed))]
    return answer
""")
drive = _DRIVER.drive  # a released name


def squares(board: Board) -> list[Cell]:
    return list(product(range(board[0]), range(board[1])))


def changes_visited(e: Evidence) -> bool:
    """`visited` is not the same after the call as before it. The caller's search is still using
    that set."""
    return any(trial.seen.facts.get("changed_visited") for trial in e.trials)


class PositionExercise(Exercise):
    """Asked about (square, visited, board), and answers with a list of squares."""

    file = "knight.py"
    returns = "a list of (row, column) squares"
    driver = _DRIVER

    def lesson_inputs(self) -> Iterable[Arguments]:
        return ((start, (start,), (5, 5)) for start in ((0, 0), (0, 2), (2, 2), (4, 0)))

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        for board in ((1, 1), (1, 3), (2, 3), (3, 2), (3, 3), (3, 4), (4, 3)):
            for square in squares(board):
                yield square, (square,), board
        for board in ((2, 3), (3, 3), (3, 4), (3, 4), (4, 4), (4, 4), (3, 7), (7, 3), (5, 5)):
            yield from (_position(rng, board) for _ in range(5))
        for square in ((1, 10), (11, 0), (1, 11), (11, 1)):  # alike when their digits run together
            yield square, (square,), (12, 12)
        for square, board in (((2, 2), (5, 5)), ((3, 3), (8, 8)), ((10, 9), (12, 13))):
            yield square, (square,), board
            for taken in board_chart(KNIGHT, board).linked(square):
                yield square, tuple(sorted([square, taken])), board

    def draw(self, rng: Random) -> Arguments | None:
        return _position(rng, (rng.randint(3, 8), rng.randint(3, 8)))

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        _, visited, (rows, columns) = arguments
        return rows * columns, len(visited)

    def simplify(self, arguments: Arguments, keep: Keep) -> Arguments | None:
        square, visited, board = arguments
        rows, columns = (
            at + 1 + sum(keep() for _ in range(at + 1, n))
            for at, n in zip(square, board, strict=True)
        )
        kept = [(r, c) for r, c in visited if keep() or (r, c) == square]
        return square, tuple((r, c) for r, c in kept if r < rows and c < columns), (rows, columns)

    def judge(self, case: Case, seen: Observation) -> Trial:
        trial = super().judge(case, seen)
        return replace(trial, right_answer=False) if "changed_visited" in seen.facts else trial

    def after_call(self, trial: Trial) -> list[str]:
        return ["print(visited)"] if "changed_visited" in trial.seen.facts else []

    def read(self, answer: Any) -> tuple[Cell, ...]:
        return answers.cells(answer)

    def symptoms(self, trial: Trial) -> Iterable[str]:
        square, visited, board = trial.arguments
        theirs, right = {*trial.answer}, {*trial.expected}
        seen = {
            "gives a square off the board": theirs - {*squares(board)},
            "gives a visited square": theirs & {*visited},
            "gives a square that is no knight move away": {*offsets(square, theirs)} - {*MOVES},
            "leaves out squares that the knight can go to": right - theirs,
            "gives a square twice": len(theirs) < len(trial.answer),
            "gives the right squares in another order": theirs == right,
        }
        return [symptom for symptom in seen if seen[symptom]]

    def complaint(self, trial: Trial) -> str:
        square, visited, board = trial.arguments
        opening = f"From {square} the answer"
        if changed := trial.seen.facts.get("changed_visited"):
            example = changed[0] if type(changed) is tuple else changed
            how = "taken out" if example in visited else "added"
            return f"`visited` was not left as it was found: {answers.written(example)} was {how}."
        for landing in trial.answer:
            if landing not in trial.expected:
                why = "not a knight move away"
                why = "off the board" if landing not in squares(board) else why
                why = "already visited" if landing in visited else why
                return f"{opening} includes {landing}, which is {why}."
        if missing := [landing for landing in trial.expected if landing not in trial.answer]:
            return f"{opening} lacks {listed(missing)}."
        if len(trial.answer) > len(trial.expected):
            return f"{opening} includes {answers.commonest(trial.answer)} more than once."
        return f"{opening} is {list(trial.answer)}, but the order should be {list(trial.expected)}."

    def pictures(self, trial: Trial) -> list[Picture]:
        square, visited, board = trial.arguments
        position = dict.fromkeys(visited, "x") | {square: "N"}
        drawn = [
            picture("board (x visited)" if len(visited) > 1 else "board", empty(board), position)
        ]
        if trial.usable:
            for title, found in (("your order", trial.answer), ("expected", trial.expected)):
                drawn.append(picture(title, empty(board), position | numbered(found)))
        return drawn

    def call(self, trial: Trial) -> list[str]:
        square, visited, board = trial.arguments
        call = f"{self.id}({square}, visited, {board})"
        printable = trial.seen.types[0] in ("list", "NoneType")
        return [f"visited = {literal(set(visited))}", call if printable else f"list({call})"]


def _position(rng: Random, board: Board) -> Arguments:
    everywhere = squares(board)
    square = rng.choice(everywhere)
    others = {rng.choice(everywhere) for _ in range(rng.randint(1, len(everywhere) * 2 // 3))}
    return square, tuple(sorted({square, *others})), board
