"""Replays of the two searches that spread in waves. Each cell is labelled with its distance."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from grader import Comparison, Film, Mark, Step, Trial, WrongStep, answers, counted, with_steps
from grader.grids import FIRST_LESSON, SIDES, STYLES, Cell, MazeReplay, ranks_of

_ENOUGH_STEPS = 3  # with fewer, any counter would pass for the distances
_MOST_LISTED = 12  # of the waves, and of the cells in one


class _Distances(NamedTuple):
    numbers: Sequence[int]  # one for each step, and -1 where the search has none
    variable: str = ""  # of the student's, if they were read from one
    unit: str = "move"

    def describe(self, number: int) -> str:
        if self.variable:
            return f"{self.variable} is {number}"
        return counted(number, self.unit) if number >= 0 else "beside no opened cell"

    @property
    def legend(self) -> str:
        if not self.variable:
            return (
                "A number counts moves from the start; in cells it is one more. It is worked out "
                "from the order of the cells, and not read from your variables."
            )
        unit = " From 1, they count cells: one more than moves." if self.numbers[0] == 1 else ""
        return f"The numbers on your search are your own `{self.variable}`.{unit}"


class WavesReplay(MazeReplay):
    """A step of this replay is a cell of the answer."""

    example = FIRST_LESSON[:2]
    complaint_says_why = True

    def film(self, trial: Trial) -> Film | None:
        try:
            groups = [sorted(answers.cells(group)) for group in answers.items(trial.raw)]
        except answers.WrongType:
            return None
        cells = [cell for group in groups for cell in group]
        moves = [number for number, group in enumerate(groups) for _ in group]
        return _film(self.ground(trial.arguments), cells, _Distances(moves))

    def compare(self, trial: Trial) -> Comparison:
        ranks, wrong = ranks_of(trial), self.wrong_step(trial)
        cells = sorted(ranks, key=lambda cell: (ranks[cell], cell))
        film = _film(self.ground(trial.arguments), cells, _Distances([*ranks.values()]))
        waves = max(ranks.values()) + 1
        is_right = trial.usable and not wrong and len(trial.answer) == waves
        found = counted(waves, "wave")
        complaint = wrong.why if wrong else f"This maze has {found}, and no empty group."
        return Comparison(film, f"It found {found}.", is_right, complaint)

    def wrong_step(self, trial: Trial) -> WrongStep | None:
        if not trial.usable:
            return None
        waiting = dict(ranks_of(trial))
        steps = [(cell, moves) for moves, group in enumerate(trial.answer) for cell in group]
        for step, (cell, moves) in enumerate(steps, 1):
            opening = f"The group for {counted(moves, 'move')} holds {cell}"
            if cell not in waiting:
                return WrongStep(step, f"{opening}, which came before or cannot be reached.")
            if waiting[cell] != moves:
                away = counted(waiting[cell], "move")
                return WrongStep(step, f"{opening}, which is {away} away.")
            if waiting[nearest := next(iter(waiting))] < moves:
                return WrongStep(step, f"{opening}, but the group before it lacks {nearest}.")
            del waiting[cell]
        if waiting:
            return WrongStep(len(steps), f"The waves end without {next(iter(waiting))}.")
        return None


class BfsReplay(MazeReplay):
    example = FIRST_LESSON

    def film(self, trial: Trial) -> Film:
        distances = _own_distances(trial) or _Distances(_moves(trial))
        return _film(self.ground(trial.arguments), trial.trace, distances)

    def right_film(self, right: Trial, student: Trial) -> Film:
        distances, own = _Distances(_moves(right)), _own_distances(student)
        if own and own.numbers[0] == 1:  # the student counts cells, so this one should too
            distances = _Distances([moves + 1 for moves in distances.numbers], unit="cell")
        return _film(self.ground(right.arguments), right.trace, distances)

    def compare(self, trial: Trial) -> Comparison:
        ranks, target = ranks_of(trial), trial.arguments[2]
        cells = [*ranks]
        right = with_steps(trial, cells[: cells.index(target) + 1] if target in ranks else cells)
        is_right = trial.answer == (ranks[target] + 1 if target in ranks else None)
        path = f"a path of {counted(ranks[target] + 1, 'cell')}" if target in ranks else "no path"
        outcome = f"It found {path} after {counted(right.steps, 'step')}."
        complaint = f"It is {trial.answer}, but a right search finds {path}."
        return Comparison(self.right_film(right, trial), outcome, is_right, complaint)

    def wrong_step(self, trial: Trial) -> WrongStep | None:
        _, start, target = trial.arguments
        waiting = dict(ranks_of(trial))
        opened: dict[Cell, int] = {}
        for step, cell in enumerate(trial.trace, 1):
            opening = f"At step {step} it opened {cell}"
            if target in opened:
                return WrongStep(
                    step, f"{opening}, though it had opened the target at step {opened[target]}."
                )
            if cell in opened:
                return WrongStep(step, f"{opening} again, as it had at step {opened[cell]}.")
            if cell not in waiting:
                return WrongStep(step, f"{opening}, which cannot be reached.")
            nearest = next(iter(waiting))
            if nearest == start != cell:
                return WrongStep(step, f"{opening}, but the first step is the start, {start}.")
            if waiting[cell] > waiting[nearest]:
                return WrongStep(
                    step,
                    f"{opening}, {counted(waiting[cell], 'move')} away, while {nearest}, "
                    f"{counted(waiting[nearest], 'move')} away, was still waiting.",
                )
            opened[cell] = step
            del waiting[cell]
        ended = len(opened) == trial.steps and not trial.fault
        if ended and opened and waiting and target not in opened:
            left = f"the target, {target}" if target in waiting else next(iter(waiting))
            return WrongStep(
                trial.steps, f"After step {len(opened)} it stopped, without opening {left}."
            )
        return None


def _film(ground: list[list[str]], cells: Sequence[Cell], distances: _Distances) -> Film:
    numbers = distances.numbers
    steps = (
        Step((Mark(*cell, str(n) if n >= 0 else "!"),), f"{cell}, {distances.describe(n)}")
        for cell, n in zip(cells, numbers, strict=True)
    )
    waves = [list(wave) for _, wave in groupby(range(len(cells)), numbers.__getitem__)]
    highlights, summary = [(0, "maze")], []
    for wave in [*waves[:-1][: _MOST_LISTED + 1], *waves[-1:]]:
        first, last = wave[0] + 1, wave[-1] + 1
        highlights.append((last, f"steps {first}-{last}" if first < last else f"step {first}"))
    for wave in waves[:_MOST_LISTED]:
        listed = " ".join(str(cells[step]) for step in wave[:_MOST_LISTED])
        more = " ..." if len(wave) > _MOST_LISTED else ""
        summary.append(f"{distances.describe(numbers[wave[0]])}: {listed}{more}")
    if len(waves) > _MOST_LISTED:
        summary.append(f"... and {len(waves) - _MOST_LISTED} more.")
    return Film.of(ground, steps, distances.legend, STYLES, highlights, summary)


def _moves(trial: Trial) -> list[int]:
    """Put each cell one move farther than the first opened cell beside it, which queued it.

    So these are the true distances only if the search is right.
    """
    found, numbers = {trial.arguments[1]: 0}, []
    for row, column in trial.trace:
        numbers.append(moves := found.get((row, column), -1))
        for down, right in SIDES if moves >= 0 else ():
            found.setdefault((row + down, column + right), moves + 1)
    return numbers


def _own_distances(trial: Trial) -> _Distances | None:
    """Find the variable in which a search keeps its distances, by testing each on its steps."""
    cells = trial.trace
    if len(cells) < _ENOUGH_STEPS:
        return None
    best, best_fit = None, (0.0, False)
    for name, column in trial.seen.numbers.items():
        numbers = tuple(number for number in column[: len(cells)] if number is not None)
        # A row or a column passes for a distance along a corridor, where nothing tells them apart.
        if len(numbers) < len(cells) or numbers in zip(*cells, strict=True):
            continue
        share = _share_that_follows(cells, numbers)
        is_answer = len({*numbers}) > 1 and trial.raw in (numbers[-1], numbers[-1] + 1)
        if (share > 0.9 or (is_answer and numbers[0] <= 1)) and (share, is_answer) > best_fit:
            best, best_fit = _Distances(numbers, name), (share, is_answer)
    return best


def _share_that_follows(cells: Sequence[Cell], numbers: Sequence[int]) -> float:
    """Return the share of the later steps whose number is one more than an earlier neighbour's."""
    held: defaultdict[Cell, set[int]] = defaultdict(set)
    following = 0
    for (row, column), number in zip(cells, numbers, strict=True):
        if any(number - 1 in held[row + down, column + right] for down, right in SIDES):
            following += 1
        held[row, column].add(number)
    return following / (len(cells) - 1)
