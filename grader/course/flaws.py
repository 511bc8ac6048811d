"""Words for what is amiss with a path that the answer key says is no tour."""

from collections import Counter
from itertools import pairwise

from grader.course.boards import Tour, squares
from grader.course.movement import MOVES, Board, offsets
from grader.model.answers import counted
from grader.model.trial import Cell, Trial


def flaws_in(trial: Trial) -> dict[str, str]:
    """By the name of the flaw."""
    path, board = trial.arguments
    if path is None:
        return {"none": "None is not a tour"}
    checks = () if trial.expected else CHECKS
    return {flaw: words for check in checks for flaw, words in check(path, board).items()}


def bad_moves(path: Tour) -> list[tuple[int, Cell]]:
    steps = (offsets(before, [after])[0] for before, after in pairwise(path))
    return [(place, step) for place, step in enumerate(steps) if step not in MOVES]


def _of_moves(path: Tour, board: Board) -> dict[str, str]:
    for place, _ in bad_moves(path):
        return {"move": f"going from {path[place]} to {path[place + 1]} is not a knight move"}
    return {}


def of_squares(path: Tour, board: Board) -> dict[str, str]:
    found, everywhere, times = {}, {*squares(board)}, Counter(path)
    for square in path[::-1]:
        if square not in everywhere:
            found["outside"] = f"{square} is off the board"
        if times[square] > 1:
            found["repeat"] = f"it stands on {square} more than once"
    return found


def _of_length(path: Tour, board: Board) -> dict[str, str]:
    size = len(squares(board))
    words = f"it has {counted(len(path), 'square')} and the board has {size}"
    return {} if len(path) == size else {"short" if len(path) < size else "long": words}


CHECKS = (_of_moves, of_squares, _of_length)
