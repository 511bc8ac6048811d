from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from grader import Evidence, Hint, Mistakes, Trial, answers, counted, every, of_answer
from grader.course.lesson2.paths import PathsExercise, PathsReplay, census, search_mistakes
from grader.grids import headline_trial

mistake = Mistakes()


def _against(answer: tuple[int, int | None], paths: int, shortest: int | None) -> str:
    opening = f"The answer is {answer}, but"
    if answer == (paths, shortest):
        return ""
    if shortest is None:
        return f"{opening} the target cannot be reached, so it should be (0, None)."
    if answer[0] != paths:
        return f"{opening} this maze has {counted(paths, 'simple path')}."
    return f"{opening} the shortest path has {counted(shortest, 'cell')}."


class PathOracle(PathsExercise):
    number = 4
    id = "path_oracle"
    points = 14
    step_points = 7
    returns = "a pair: (the number of paths, the shortest length or None)"
    mistakes = mistake
    replay = PathsReplay(lambda trial, lengths: _against(trial.answer, *_answer_for(lengths)))
    hints = (
        Hint(
            "In BFS a cell is used once in the whole search. Here it is used once in each path. "
            "What has to happen to its mark when you back out of it?",
            unless=lambda e: e.search_is_right() or e.answers_are_right(),
        ),
        Hint(
            "Write an inner function that is called once for each partial path, with that path's "
            "last cell. Then its first line is the place to count.",
            unless=Evidence.search_is_right,
        ),
        Hint(
            "At the target, note the length and go no further, but do not end the whole search. "
            "Make sure that the target is unmarked again on the way out.",
            unless=Evidence.search_is_right,
        ),
        "Outline: explore(cell) counts, marks the cell, then either records a finished path or "
        "explores each unmarked neighbour, and last unmarks the cell. Make the answer from the "
        "recorded lengths, which may be none.",
    )

    def read(self, answer: Any) -> tuple[int, int | None]:
        paths, shortest = answers.pair(answer)
        return answers.number(paths), answers.optional_number(shortest)

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        trial = headline_trial(trials)
        return {"steps": trial.steps} if trial else {}

    def symptoms(self, trial: Trial) -> Iterable[str]:
        yield from of_answer(trial.answer[0], trial.expected[0], "a number of paths")
        yield from of_answer(trial.answer[1], trial.expected[1], "a shortest length")

    def complaint(self, trial: Trial) -> str:
        return _against(trial.answer, *trial.expected)


def _answer_for(lengths: Counter[int]) -> tuple[int, int | None]:
    return lengths.total(), min(lengths, default=None)


def _shortest_is(e: Evidence, pick: Callable[[Counter[int]], int]) -> bool:
    apart = [trial for trial in e.light if (trial.expected[1] or 0) > 1]
    return every(apart, lambda t: t.answer == (t.expected[0], pick(census(t).lengths)))


def _no_path(trial: Trial) -> bool:
    return not trial.expected[0]


@mistake
def moves_for_cells(e: Evidence) -> bool:
    """the shortest length is one short: it is the number of moves. It should be in cells, the start
    and the target included."""
    return _shortest_is(e, lambda lengths: min(lengths) - 1)


@mistake
def length_one_too_many(e: Evidence) -> bool:
    """the shortest length is one too many. Is the start or the target added twice?"""
    return _shortest_is(e, lambda lengths: min(lengths) + 1)


@mistake
def longest_for_shortest(e: Evidence) -> bool:
    """it gives the length of the longest path, where the shortest is asked for."""
    return _shortest_is(e, max)


@mistake
def pair_swapped(e: Evidence) -> bool:
    """the two numbers are the wrong way round. The number of paths comes first."""
    return every(e.trials, lambda t: t.raw == t.expected[::-1])


@mistake
def half_the_answer(e: Evidence) -> bool:
    """it returns one number. The answer is a pair: how many paths, and the shortest length."""
    return any(every(e.trials, lambda t, n=n: t.raw == t.expected[n]) for n in (0, 1))  # type: ignore[misc]


@mistake
def no_path_crashes(e: Evidence) -> bool:
    """it crashes just when there is no path. There is then no shortest to pick, and the answer is
    (0, None)."""
    return e.wrong_just_when(_no_path) and every(e.wrong, lambda t: t.ended_by("crash"))


@mistake
def no_path_not_none(e: Evidence) -> bool:
    """its answer is wrong just when there is no path, where it should be (0, None). Is the value
    that you start from left in it?"""
    return e.wrong_just_when(_no_path) and every(e.wrong, lambda t: not t.fault)


@mistake
def only_shortest_paths_counted(e: Evidence) -> bool:
    """its number is that of the shortest paths alone. Every simple path counts, however long."""
    return e.answers_like(lambda t: (census(t).lengths[t.expected[1]], t.expected[1]))


@mistake
def lengths_counted_for_paths(e: Evidence) -> bool:
    """its number is that of the different lengths. Paths of one length each count."""
    return e.answers_like(lambda t: (len(census(t).lengths), t.expected[1]))


@mistake
def full_length_taken_for_none(e: Evidence) -> bool:
    """it goes wrong only when the shortest path fills the grid. Rows * columns is a possible
    length, so it cannot stand for "no path yet"."""
    fills_the_grid = e.wrong_just_when(lambda t: t.expected[1] == len("".join(t.arguments[0])))
    return fills_the_grid and e.each_wrong(lambda t: t.answer == (t.expected[0], None))


@mistake
def straight_line_distance(e: Evidence) -> bool:
    """its shortest length is what the coordinates alone would give, but a wall makes the way
    longer."""

    def direct(trial: Trial) -> int:
        _, (r1, c1), (r2, c2) = trial.arguments
        return int(abs(r1 - r2) + abs(c1 - c2) + 1)

    return e.each_wrong(lambda t: t.answer == (t.expected[0], direct(t)))


@mistake
def shortest_not_kept(e: Evidence) -> bool:
    """the number of paths is right, and the length is that of some path, but not the shortest. Is
    the first or the last one found kept?"""
    wrong = [trial for trial in e.light if not trial.right_answer]
    return every(
        wrong,
        lambda t: t.usable and t.answer[0] == t.expected[0] and t.answer[1] in census(t).lengths,
    )


mistake.include(search_mistakes(_answer_for, found=lambda answer: answer[0]))
