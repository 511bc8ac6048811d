from collections.abc import Iterable
from itertools import accumulate, chain, pairwise
from typing import Any

from grader import (
    Evidence,
    Hint,
    MappingOf,
    Mistakes,
    Picture,
    Trial,
    answers,
    counted,
    every,
    listed,
    patterns,
    picture,
)
from grader.course.lesson1.replays import WavesReplay
from grader.grids import (
    Cell,
    Chart,
    MazeExercise,
    chart_of,
    ends_read_from_grid,
    labelled,
    misread_maze,
    only_large_mazes,
    walls_of,
)

Groups = tuple[tuple[Cell, ...], ...]

_NEVER_ENDS = ("timeout", "memory", "endless", "recursion")

mistake = Mistakes()


class Waves(MazeExercise):
    number = 2
    id = "waves"
    points = 10
    needs = ("neighbours",)
    cells_given = 1
    largest_side = 6
    returns = "a list of groups, each a list of (row, column) cells"
    mistakes = mistake
    replay = WavesReplay(cells_given)
    hints = (
        Hint(
            "The first wave is the start alone. How would you get the second from the first?",
            unless=lambda e: every(e.trials, lambda t: t.usable and t.answer[:2] == t.expected[:2]),
        ),
        Hint(
            "The next wave is the neighbours of this wave that are in no wave yet. Keep a set of "
            "every cell seen so far, with the start in it from the beginning.",
            unless=lambda e: e.each_wrong(
                lambda t: {*_cells(t.answer)} == {*_cells(t.expected)} and not _repeats_a_cell(t)
            ),
        ),
        Hint(
            "Two cells of one wave can share a neighbour. Mark a cell as seen the moment you put "
            "it in the next wave, so that it goes in once.",
            unless=lambda e: _several_waves(e) and e.each_wrong(lambda t: not _repeats_a_cell(t)),
        ),
        "Outline: while the current wave is not empty, add it to the result, build the next one "
        "in a new list from its unseen neighbours, and make that the current wave.",
    )

    def read(self, answer: Any) -> Groups:
        return tuple(tuple(sorted(answers.cells(group))) for group in answers.items(answer))

    def complaint(self, trial: Trial) -> str:
        truth = _wave_of(trial.expected)
        for moves, group in enumerate(trial.answer):
            opening = f"The group for {counted(moves, 'move')}"
            if not group:
                return f"{opening} is empty, and no group should be."
            for cell in group:
                if cell not in truth:
                    return f"{opening} holds {cell}, which cannot be reached."
                if truth[cell] != moves:
                    return f"{opening} holds {cell}, which is {counted(truth[cell], 'move')} away."
                if group.count(cell) > 1:
                    return f"{opening} holds {cell} more than once."
            if missing := sorted({*trial.expected[moves]} - {*group}):
                return f"{opening} lacks {listed(missing)}."
        moves = len(trial.answer)
        missing = trial.expected[moves]
        return f"There is no group for {counted(moves, 'move')}: it should hold {listed(missing)}."

    def symptoms(self, trial: Trial) -> Iterable[str]:
        theirs, truth = _wave_of(trial.answer), _wave_of(trial.expected)
        both = theirs.keys() & truth.keys()
        seen = {
            "gives an empty group": not all(trial.answer),
            "leaves out the start": trial.arguments[1] not in theirs,
            "leaves out cells that can be reached": truth.keys() - both - {trial.arguments[1]},
            "gives cells that cannot be reached": theirs.keys() - both,
            "gives a cell more than once": _repeats_a_cell(trial),
            "puts a cell farther away than it is": any(theirs[c] > truth[c] for c in both),
            "puts a cell nearer than it is": any(theirs[c] < truth[c] for c in both),
        }
        return [symptom for symptom in seen if seen[symptom]]

    def result_pictures(self, trial: Trial) -> list[Picture]:
        shown = {"your waves": trial.answer, "expected": trial.expected} if trial.usable else {}
        ground = walls_of(trial.arguments[0])
        return [picture(title, ground, _marks(groups)) for title, groups in shown.items()]

    def call(self, trial: Trial) -> list[str]:
        if trial.usable and trial.seen.types[1] not in ("list", "set", "tuple"):
            return [f"[list(wave) for wave in {super().call(trial)[0]}]"]
        return super().call(trial)


def _wave_of(groups: Groups) -> dict[Cell, int]:
    return {cell: moves for moves, group in enumerate(groups) for cell in group}


def _marks(groups: Groups) -> dict[Cell, str]:
    return labelled((cell, moves) for moves, group in enumerate(groups) for cell in group)


def _cells(groups: Groups) -> list[Cell]:
    return sorted(chain(*groups))


def _repeats_a_cell(trial: Trial) -> bool:
    return len(_wave_of(trial.answer)) < len(_cells(trial.answer))


def _several_waves(e: Evidence) -> bool:
    return any(trial.usable and len(trial.answer) > 3 for trial in e.trials)


def _model(chart: Chart, start: Cell) -> Groups:
    distance = chart.ranks(start)
    farthest = max(distance.values())
    return tuple(
        tuple(sorted(c for c in distance if distance[c] == n)) for n in range(farthest + 1)
    )


@mistake
def empty_last_wave(e: Evidence) -> bool:
    """its answer always ends with an empty group. Is a wave added before it is known to have
    anything in it?"""
    return every(
        e.trials,
        lambda t: (
            t.usable
            and t.answer[-1:] == ((),)
            and all(t.answer[:-1])
            and t.answer[0] == t.expected[0]
        ),
    )


@mistake
def empty_first_wave(e: Evidence) -> bool:
    """every wave is one place too late. Waves go by moves, so the start is at 0, not 1."""
    return e.answers_like(lambda t: ((), *t.expected))


@mistake.asks({"recursive": patterns.RECURSION})
def result_not_passed_up(e: Evidence) -> bool:
    """a single wave comes back, but with more the answer is None. Is the result of the recursive
    call returned?"""
    several = [trial for trial in e.trials if len(trial.expected) > 1]
    return e.trials[0].passed and every(several, lambda t: not t.fault and t.raw is None)


@mistake
def start_wave_missing(e: Evidence) -> bool:
    """the start is left out. It is a wave of its own, at 0 moves."""
    return any(e.answers_like(lambda t, end=end: t.expected[1:] + end) for end in ((), ((),)))  # type: ignore[misc]


@mistake
def last_wave_missing(e: Evidence) -> object:
    """the farthest wave is missing from its answer. Does the loop end before that wave has been
    added?"""
    short = every(e.trials, lambda t: t.answer in (t.expected[:-1], t.expected[:1] * t.passed))
    return short and e.first_failing(lambda t: len(t.expected) > 1)


@mistake
def waves_accumulate(e: Evidence) -> bool:
    """each group also holds the waves before it. A group is the cells at exactly that distance."""
    return e.answers_like(lambda t: tuple(tuple(sorted(g)) for g in accumulate(t.expected)))


@mistake
def waves_reversed(e: Evidence) -> bool:
    """the waves come farthest first. The start's wave should be the first."""
    return e.answers_like(lambda t: t.expected[::-1])


@mistake
def waves_not_grouped(e: Evidence) -> bool:
    """the cells come in one flat list, where each distance should have a group of its own."""
    return every(e.trials, lambda t: t.raw and answers.is_cells(t.raw) and type(t.raw) is tuple)


@mistake
def mapping_for_list(e: Evidence) -> bool:
    """it returns a dict. Return just the groups, as a list in order of distance."""
    return every(e.trials, lambda t: isinstance(t.raw, MappingOf))


@mistake.asks({"`set(start)`": patterns.SET_OF_A_NAME})
def start_not_marked(e: Evidence) -> bool:
    """the start comes again, in the wave at 2 moves. Is it marked as seen from the beginning? Note
    that `set(start)` holds two numbers, not one cell."""
    return e.each_wrong(
        lambda t: (
            t.arguments[1] in chain(*t.answer[2:3])
            and {*_cells(t.answer)} == {*_cells(t.expected)}
            and len(_cells(t.answer)) <= len(_cells(t.expected)) + 1
        )
    )


@mistake
def cell_twice_in_a_wave(e: Evidence) -> bool:
    """the waves have the right cells, but some more than once. When two cells of a wave share a
    neighbour, what stops the second from adding it too?"""
    return e.each_wrong(lambda t: tuple(tuple(sorted({*g})) for g in t.answer) == t.expected)


@mistake.asks({"`[[]] * n`": r"\]\] \*|\* \[\["})
def one_list_for_every_wave(e: Evidence) -> object:
    """the groups come out all the same. Are they one list, cleared or filled again after it was
    added to the result? Or is one list repeated, as in `[[]] * n`?"""
    several = [t for t in e.trials if len(t.expected) > 2 and not t.ended_by("endless")]
    same = every(several, lambda t: t.usable and len(t.answer) > 2 and len({*t.answer[1:]}) == 1)
    return same and several[0]


@mistake
def group_per_cell(e: Evidence) -> bool:
    """the cells come in the right order, but one distance is split over several groups. Is a new
    group begun for each cell, before the whole wave is finished?"""

    def split(trial: Trial) -> bool:
        truth = _wave_of(trial.expected)
        if _cells(trial.answer) != _cells(trial.expected):
            return False
        distances = [truth[cell] for cell in chain(*trial.answer)]
        return distances == sorted(distances) and len(trial.answer) > len(trial.expected)

    return e.each_wrong(split) and any(sum(map(bool, t.answer)) > len(t.expected) for t in e.wrong)


@mistake
def straight_line_distance(e: Evidence) -> bool:
    """its groups follow the distance that the coordinates alone would give, but a wall makes the
    way longer."""

    def as_the_crow_flies(trial: Trial) -> bool:
        row, column = trial.arguments[1]
        apart = [{abs(r - row) + abs(c - column) for r, c in group} for group in trial.answer]
        covers = {*_cells(trial.expected)} <= {*_cells(trial.answer)}
        return covers and all(len(distances) <= 1 for distances in apart)

    walls_matter = any(t.usable and _cells(t.answer) == _cells(t.expected) for t in e.wrong)
    return walls_matter and e.each_wrong(as_the_crow_flies)


@mistake
def no_seen_set(e: Evidence) -> bool:
    """a start with no neighbour is fine, but with one it never ends. Does each round move on to the
    next wave, and what stops a wave from going back onto cells that were seen?"""
    first_with_a_move = next((trial for trial in e.trials if len(trial.expected) > 1), None)
    return every(e.wrong, lambda t: t is first_with_a_move and t.ended_by(*_NEVER_ENDS))


@mistake
def waits_for_every_cell(e: Evidence) -> bool:
    """it never ends just when an open cell is walled off. Does it stop when a wave comes out empty,
    or wait until every cell has been seen?"""

    def walled_off(trial: Trial) -> bool:
        open_cells = sum(text != "#" for text in "".join(trial.arguments[0]))
        return len(_cells(trial.expected)) < open_cells

    never_ends = every(e.wrong, lambda t: t.ended_by(*_NEVER_ENDS))
    return never_ends and e.wrong_just_when(walled_off)


mistake.include(misread_maze(_model))


@mistake
def stops_at_the_letter_t(e: Evidence) -> bool:
    """the waves end where they meet a cell marked T. There is no target here: T is an open cell
    like any other."""

    def stopped_there(trial: Trial) -> bool:
        grid, last = trial.arguments[0], len(trial.answer)
        at_the_end = chain(*trial.expected[max(last - 1, 0) : last + 1])
        met = any(grid[r][c] == "T" for r, c in at_the_end)
        return met and trial.answer == trial.expected[:last]

    return e.each_wrong(stopped_there)


@mistake
def stops_early(e: Evidence) -> bool:
    """the waves are right as far as they go, but end while there are still cells to reach. Does it
    go on until a wave comes out empty?"""
    return e.each_wrong(lambda t: t.answer and t.answer == t.expected[: len(t.answer)])


@mistake.asks({"a stack": patterns.STACK, "recursion": patterns.RECURSION})
def longer_route_recorded(e: Evidence) -> bool:
    """every cell is found, but some are put farther away than they are. Is the newest cell taken
    first, as from a stack? Does the recursion get to a cell the long way first? Or is a distance
    overwritten later?"""

    def too_far(trial: Trial) -> bool:
        if _cells(trial.answer) != _cells(trial.expected):
            return False
        theirs, truth = _wave_of(trial.answer), _wave_of(trial.expected)
        detours = [theirs[cell] - truth[cell] for cell in truth]
        return (
            any(detours)
            and len(theirs) > 2
            and all(detour >= 0 and detour % 2 == 0 for detour in detours)
        )

    return e.each_wrong(too_far)


@mistake
def wave_from_one_cell(e: Evidence) -> bool:
    """each wave holds the neighbours of just one cell of the wave before. Is the next wave begun
    afresh inside the loop over the cells?"""

    def from_one_cell(trial: Trial) -> bool:
        return all(
            any({*after} <= {*chart_of(trial).linked(cell)} for cell in wave)
            for wave, after in pairwise(trial.answer)
        )

    def loses_cells(trial: Trial) -> bool:
        return {*_cells(trial.answer)} < {*_cells(trial.expected)}

    return any(t.usable and loses_cells(t) for t in e.wrong) and e.each_wrong(from_one_cell)


@mistake
def waves_out_of_order(e: Evidence) -> bool:
    """the groups are right, but do not come in order of distance."""
    return e.each_wrong(lambda t: sorted(t.answer) == sorted(t.expected))


@mistake
def no_lower_bound(e: Evidence) -> object:
    """it steps onto a row or column below 0. Python does not complain: an index of -1 counts from
    the far end."""
    return e.first_wrong(lambda t: any(min(cell) < 0 for cell in chain(*t.answer)))


mistake(ends_read_from_grid)
mistake(only_large_mazes)
