from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from grader import (
    HEAVY_STEPS,
    Arguments,
    Case,
    Comparison,
    Driver,
    Evidence,
    Exercise,
    Film,
    Hint,
    Mistakes,
    Picture,
    Trial,
    UserError,
    WrongStep,
    answers,
    counted,
    every,
    of_answer,
    patterns,
    picture,
    with_steps,
)
from grader.course.lesson2 import given_order, published
from grader.grids import (
    BOARDS_WITH_TOURS,
    MOVES,
    Cell,
    GridReplay,
    Tour,
    empty,
    film_of_paths,
    is_depth_first,
    numbered,
    read_pair,
    squares,
)

Moves = tuple[Cell, ...]

_MOST_SQUARES_SHOWN = 900

mistake = Mistakes()


class TourReplay(GridReplay):
    sample_options = 'board=(5, 5), start=(0, 0), order="warnsdorff"'
    examples = ({}, {"order": "warnsdorff"}, {"board": (5, 5)}, {"board": (3, 4)})

    def arguments(
        self, options: Mapping[str, Any], cases: Sequence[Case], tell: Callable[[str], None]
    ) -> Arguments:
        if "maze" in options:
            raise UserError("find_tour searches a board, not a maze: give it --board and --start.")
        if (order := options.get("order", "natural")) not in ("natural", "warnsdorff"):
            raise UserError(f'order is "natural" or "warnsdorff", not {order!r}.')
        size = options.get("board", (5, 5))
        size = f"{size}x{size}" if isinstance(size, str) and size.isdecimal() else size
        rows, columns = board = read_pair(size, "board", "5x5")
        corner = (0, 0) if "board" in options else (4, 0)
        start = read_pair(options.get("start", corner), "start", "0,2")
        if not 0 < rows * columns <= _MOST_SQUARES_SHOWN or min(board) < 1:
            raise UserError(f"A board to replay has from 1 to {_MOST_SQUARES_SHOWN} squares.")
        if start not in squares(board):
            raise UserError(f"{start} is not on a {rows}x{columns} board: counting starts at 0.")
        if why := _why_no_tour(start, board):
            tell(f"No tour starts on {start}. {why}")
        return start, board, MOVES, order == "warnsdorff"

    def sketch(self, cases: Sequence[Case]) -> Mapping[str, Any]:
        return {"board": (5, 5), "start": (4, 0), "order": "natural"}

    def film(self, trial: Trial) -> Film:
        right = _first_steps(trial.case, len(trial.trace))
        on_course = trial.trace == tuple(step.square for step in right[: len(trial.trace)])
        return _film(trial.arguments[1], trial.trace, on_course or None)

    def right_film(self, right: Trial, student: Trial) -> Film:
        """Draw it as the student's is drawn, since one legend serves for both."""
        with_paths = right.trace[: student.steps] == student.trace[: right.steps]
        with_paths = with_paths or is_depth_first(MOVES, None, student.trace)
        return _film(right.arguments[1], right.trace, with_paths)

    def compare(self, trial: Trial) -> Comparison:
        steps = _first_steps(trial.case, trial.case.budget)
        right = with_steps(trial, (step.square for step in steps))
        film, took = self.right_film(right, trial), counted(right.steps, "step")
        if right.fault:
            return Comparison(film, "", None)
        if steps[-1].depth < _size(trial):
            outcome = f"It tried every partial tour in {took}: no tour starts on {steps[0].square}."
            is_right, complaint = trial.answer is None, "There is no tour, so it should be None."
        else:
            outcome, latest = f"It found a tour after {took}.", {s.depth: s.square for s in steps}
            is_right = trial.answer == tuple(latest.values())
            complaint = "It is not the first tour that this order leads to."
        return Comparison(film, outcome, is_right, complaint, (right.steps, right.steps))

    def supplied(self, arguments: Arguments) -> Sequence[str]:
        return ["warnsdorff_order" if arguments[3] else "knight_moves"]

    def wrong_step(self, trial: Trial) -> WrongStep | None:
        right = [step.square for step in _first_steps(trial.case, len(trial.trace))]
        for step, square in enumerate(trial.trace, 1):
            if step > len(right):
                return WrongStep(
                    step, f"At step {step} it counted {square}, but the search was over by then."
                )
            if square != right[step - 1]:
                return WrongStep(
                    step, f"At step {step} it counted {square}, where {right[step - 1]} comes next."
                )
        if trial.trace and trial.steps < len(right) and not trial.fault:
            return WrongStep(
                trial.steps, f"After step {trial.steps} it stopped, though {right[-1]} comes next."
            )
        return None


@lru_cache(1)  # a right search of the student's has the same film as the one beside it
def _film(board: Cell, trace: Tour, depth_first: bool | None) -> Film:
    return film_of_paths(empty(board), MOVES, None, trace, depth_first)


def _why_no_tour(start: Cell, board: Cell) -> str:
    """Give a reason that takes no search, if there is one."""
    size = board[0] * board[1]
    if (size > 1 and min(board) < 3) or sorted(board) in ([3, 3], [3, 5], [3, 6], [4, 4]):
        return f"A {board[0]}x{board[1]} board has none from any square."
    if size % 2 and sum(start) % 2:
        return (
            f"Each move changes colour, and the corners' colour has {size // 2 + 1} of the {size} "
            "squares, so a tour has to start on that colour."
        )
    for lines, side, at in zip(("rows", "columns"), board, start, strict=True):
        if side == 4 and at in (1, 2):
            return f"On a board with 4 {lines}, a tour has to start in the first or the last one."
    return ""


class FindTour(Exercise):
    number = 8
    id = "find_tour"
    file = "knight.py"
    points = 14
    step_points = 7
    needs = ("knight_moves", "warnsdorff_order")
    draws = ((True, 8), (False, 4))
    returns = "a list of (row, column) squares, or None"
    step_is = "a partial tour"
    mistakes = mistake
    replay = TourReplay()
    driver = Driver.of(given_order)
    hints = (
        Hint(
            "This is the oracle's search, except that it stops at the first success. Keep the tour "
            "as a list, and the same squares as a set to hand to `order`.",
            unless=lambda e: e.search_is_right() or e.answers_are_right(),
        ),
        "Let an inner function say whether the tour can be finished from a square. When a deeper "
        "call says yes, say yes at once, and undo nothing.",
        Hint(
            "The tour is full when it has rows * columns squares. Count the step and add the "
            "square before you check that.",
            unless=Evidence.search_is_right,
        ),
        "Outline: completes(square) counts, adds the square to the list and the set, succeeds if "
        "the tour is full, tries each square of order(...) in turn, and if none succeeds takes "
        "the square off both again and fails.",
    )

    def lesson_inputs(self) -> Iterable[Arguments]:
        for fewest_first in (False, True):
            yield from ((start, (5, 5), MOVES, fewest_first) for start in published.ORDERING)
            yield from ((start, (4, 4), MOVES, fewest_first) for start in squares((4, 4)))
        yield from ((start, board, MOVES, True) for start, board in published.BACKTRACKING)

    def fixed_inputs(self, rng: Random) -> Iterable[Arguments]:
        for board in ((1, 1), (1, 2), (2, 2), (2, 3), (3, 2), (3, 3), (3, 4), (4, 3)):
            for start in squares(board)[:: 1 if board[0] * board[1] >= 9 else 4]:
                yield start, board, MOVES, False
        for start in squares((3, 4))[::2]:
            yield start, (3, 4), MOVES, True
            yield start, (3, 4), MOVES[::-1], False
        yield from ((start, (3, 5), MOVES, False) for start in ((0, 0), (0, 1)))
        for board in ((4, 5), (5, 4), (3, 7), (5, 6), (6, 6), (12, 12), (16, 17)):
            yield (0, 0), board, MOVES, True

    def draw(self, rng: Random) -> Arguments | None:
        board = rng.choice([(3, 5), (5, 3), *BOARDS_WITH_TOURS])
        moves = tuple(rng.sample(MOVES, len(MOVES)))
        return (
            rng.choice(squares(board)),
            board,
            moves,
            board[0] * board[1] > 15 or rng.random() > 0.5,
        )

    def kind_of(self, case: Case) -> object:
        return bool(case.answer)

    def size(self, arguments: Arguments) -> tuple[int, ...]:
        _, (rows, columns), moves, fewest_first = arguments
        return rows * columns, moves != MOVES, fewest_first

    def read(self, answer: Any) -> Tour | None:
        return None if answer is None else answers.cells(answer)

    def measures(self, trials: Sequence[Trial]) -> dict[str, int]:
        found = {}
        for name, fewest_first in (("natural", False), ("warnsdorff", True)):
            runs = [t for t in trials if t.arguments[1:] == ((4, 4), MOVES, fewest_first)]
            if len(runs) == 16 and not any(trial.fault for trial in runs):
                found[name] = sum(trial.steps for trial in runs)
        return found

    def symptoms(self, trial: Trial) -> Iterable[str]:
        return of_answer(trial.answer, trial.expected, "a tour")

    def complaint(self, trial: Trial) -> str:
        start = trial.arguments[0]
        if trial.expected is None:
            theirs = answers.written(trial.seen.returned)
            return f"The answer is {theirs}, but no tour starts on {start}: it is None."
        if trial.answer is None:
            return f"The answer is None, but there is a tour from {start}."
        if len(trial.answer) != len(trial.expected):
            have = counted(len(trial.answer), "square")
            return f"The answer has {have}, but the board has {len(trial.expected)}."
        place = next(n for n, square in enumerate(trial.answer) if square != trial.expected[n])
        return (
            f"Square {place + 1} of the answer is {trial.answer[place]}, but in the first tour "
            f"that this order leads to it is {trial.expected[place]}."
        )

    def pictures(self, trial: Trial) -> list[Picture]:
        start, board, *_ = trial.arguments
        drawn = [picture("board", empty(board), {start: "N"})]
        if trial.usable and trial.answer:
            drawn.append(picture("your answer", empty(board), numbered(trial.answer)))
        elif trial.trace:
            drawn.append(picture("first squares counted", empty(board), numbered(trial.trace[:12])))
        if trial.expected and not trial.right_answer:
            drawn.append(picture("expected", empty(board), numbered(trial.expected)))
        return drawn

    def call(self, trial: Trial) -> list[str]:
        start, board, moves, fewest_first = trial.arguments
        order = "warnsdorff_order" if fewest_first else "knight_moves"
        if moves == MOVES:
            return [f"find_tour({start}, {board}, {order}, steps)"]
        rank = "moves.index((to[0] - at[0], to[1] - at[1]))"
        if fewest_first:
            rank = f"(len(list(knight_moves(to, *rest))),\n        {rank})"
        return [
            f"moves = {moves}".replace(", ", ","),
            "def order(at, *rest):",
            f"    rank = lambda to: {rank}",
            "    return sorted(knight_moves(at, *rest), key=rank)",
            f"find_tour({start}, {board}, order, steps)",
        ]


class _Step(NamedTuple):
    square: Cell
    depth: int  # of the partial tour that ends there


def _steps(trial: Trial | Case, backwards: bool = False, full: int = 0) -> Iterator[_Step]:
    """Those of the right search, up to the first that is `full` deep: by default, a full tour."""
    start, board, moves, fewest_first = trial.arguments
    order = given_order.lookup(given_order.table(board, moves), board, fewest_first)
    agenda, line = [_Step(start, 1)], list[Cell]()
    while agenda:
        yield (step := agenda.pop())
        if step.depth == (full or board[0] * board[1]):
            return
        line[step.depth - 1 :] = [step.square]
        ways = order(step.square, line, board)[:: 1 if backwards else -1]
        agenda += [_Step(way, step.depth + 1) for way in ways]


@lru_cache(1)  # a long replay asks three times
def _first_steps(case: Case, most: int) -> Sequence[_Step]:
    """Return so many steps of the right search, and one more if there is one."""
    return [*islice(_steps(case), most + 1)]


def _with_tour(e: Evidence) -> list[Trial]:
    return [trial for trial in e.trials if trial.expected and len(trial.expected) > 1]


def _no_tour(trial: Trial) -> bool:
    return trial.expected is None


def _size(trial: Trial) -> int:
    return len(squares(trial.arguments[1]))


def _right(trial: Trial) -> int:
    return trial.case.steps[0]


def _dive(trial: Trial) -> int:
    """How many steps come before the search first has to go back."""
    steps = enumerate(islice(_steps(trial), _size(trial)), 1)
    return sum(step.depth == number for number, step in steps)


@mistake
def order_never_called(e: Evidence) -> bool:
    """`order` is never called, so the search tries its own moves whatever it is given."""
    searched = [trial for trial in e.traced if trial.steps > 1]
    return every(searched, lambda t: not t.seen.facts.get("order_called"))


def _noted(e: Evidence, fact: str) -> bool:
    return any(trial.seen.facts.get(fact) for trial in e.traced)


@mistake.asks({"`set(start)`": patterns.SET_OF_A_NAME})
def start_not_marked(e: Evidence) -> bool:
    """the `visited` that it hands to `order` lacks the start, so the knight can land there again.
    Note that `set(start)` holds two numbers, not one square."""
    ends = not any(trial.ended_by("runaway", "recursion") for trial in e.traced[:1])
    return ends and _noted(e, "start_unmarked") and not _noted(e, "start_marked")


@mistake
def squares_never_marked(e: Evidence) -> bool:
    """it hops back and forth between two squares, and never ends. Is each square added to `visited`
    before the search goes on from it?"""
    endless = [t for t in e.traced if t.ended_by("runaway", "recursion") and _size(t) <= 6]
    return every(
        endless, lambda t: t.seen.facts.get("order_called") and len({*t.trace[-100:]}) != 1
    )


@mistake
def no_backtracking(e: Evidence) -> bool:
    """it takes just the steps up to the first dead end. Does it go back from there, and try the
    next choice?"""
    return e.counts_like(_dive)


@mistake
def one_square_early(e: Evidence) -> object:
    """it stops with a tour that is one square short. A tour has rows * columns squares, and one
    move fewer."""
    stops_short = every(_with_tour(e), lambda t: t.steps < _right(t))
    missing_start = every(_with_tour(e), lambda t: t.answer == t.expected[1:])
    one_short = e.first_wrong(lambda t: t.answer and len(t.answer) == _size(t) - 1)
    return stops_short and not missing_start and one_short


@mistake
def start_missing_from_tour(e: Evidence) -> bool:
    """the tour is right, except that the start is not in the list. It comes first."""
    return every(_with_tour(e), lambda t: t.answer == t.expected[1:])


@mistake
def last_square_missing(e: Evidence) -> bool:
    """the tour is right, except that its last square is not in the list."""
    return every(_with_tour(e), lambda t: t.answer == t.expected[:-1])


@mistake
def tour_reversed(e: Evidence) -> bool:
    """the tour comes out backwards. The start is its first square."""
    return every(_with_tour(e), lambda t: t.answer == t.expected[::-1])


@mistake.asks({"the calls": patterns.RECURSION})
def tour_undone_on_the_way_out(e: Evidence) -> bool:
    """where there is a tour, the list comes back empty, or with only the start. Is it emptied again
    as the calls return? Nothing is undone after a success."""
    return every(_with_tour(e), lambda t: t.answer in ((), t.expected[:1]))


@mistake
def yes_or_no_for_tour(e: Evidence) -> bool:
    """it says whether there is a tour. Return the tour itself, or None."""
    return every(_with_tour(e), lambda t: t.raw is True)


@mistake
def visited_for_tour(e: Evidence) -> bool:
    """the squares come back in a set, or out of order. Is the tour kept in a list as well?"""

    def jumbled(trial: Trial) -> bool:
        wrong = trial.usable and trial.answer and trial.right_steps and not trial.right_answer
        return bool(wrong) and sorted(trial.answer) == sorted(trial.expected)

    return every(_with_tour(e), lambda t: t.seen.types[0].endswith("set") or jumbled(t))


def _whole_tree(trial: Trial) -> Iterator[_Step]:
    return _steps(trial, full=-1)


@mistake.asks({"oldest": patterns.QUEUE})
def queue_for_stack(e: Evidence) -> bool:
    """it takes as many steps as a search that tries all the short partial tours before any long
    one. Is the oldest taken first? Backtracking goes on from the newest."""

    def level_by_level(trial: Trial) -> int:
        unfinished = sum(step.depth < _size(trial) for step in _whole_tree(trial))
        return unfinished + 1 if trial.expected else unfinished

    small = [trial for trial in e.trials if _size(trial) <= 12]
    several_tours = any(t.steps < sum(1 for _ in _whole_tree(t)) for t in small)
    return several_tours and every(small, lambda t: not t.fault and t.steps == level_by_level(t))


@mistake.asks({"deeper call": patterns.RECURSION})
def branch_searched_again(e: Evidence) -> bool:
    """boards without a tour are fine, but with one the search runs away. Is the deeper call made
    twice, once to test it and once to return it?"""
    small = [trial for trial in _with_tour(e) if _size(trial) <= 12]
    searched_all = every(filter(_no_tour, e.trials), lambda t: t.passed)
    return searched_all and every(small, lambda t: t.ended_by("runaway"))


@mistake.asks({"deeper call": patterns.RECURSION})
def tour_not_passed_up(e: Evidence) -> bool:
    """the search goes at least as far as the first full tour, but no tour comes out. Is the result
    of the deeper call dropped? Or does the test for a full tour ask for too much? A tour may end
    anywhere."""
    searched_all = every(filter(_no_tour, e.trials), lambda t: t.passed)
    return searched_all and every(
        _with_tour(e),
        lambda t: t.ended_by("runaway") or (t.answer is None and t.steps >= _right(t)),
    )


@mistake
def no_tour_not_none(e: Evidence) -> bool:
    """when there is no tour it returns some other value, where None is asked for."""
    return e.wrong_just_when(_no_tour) and every(e.wrong, lambda t: not t.fault)


@mistake.asks({"a stack": patterns.STACK})
def order_tried_backwards(e: Evidence) -> bool:
    """the squares from `order` are tried last to first. When they are pushed on a stack in turn,
    the first comes off last."""

    def backwards(trial: Trial) -> bool:
        search = _steps(trial, backwards=True)
        steps = islice(search, len(trial.trace))
        return trial.trace == tuple(step.square for step in steps)

    return bool(e.wrong) and every(e.with_trace, backwards) and not every(e.with_trace, _on_course)


def _on_course(trial: Trial) -> bool:
    steps = _steps(trial)
    return all(square == step.square for square, step in zip(trial.trace, steps, strict=False))


@mistake
def visited_never_undone(e: Evidence) -> bool:
    """a square is still in `visited` after the search has backed out of it, so no other route can
    use it."""
    cut_short = any(trial.steps < _right(trial) for trial in filter(_no_tour, e.trials))
    return cut_short and _noted(e, "not_undone") and not _noted(e, "undone")


@mistake
def tour_never_undone(e: Evidence) -> bool:
    """the answer holds every square that was tried, dead ends too. Is a square taken off the list
    when the search backs out of it?"""
    returned = [trial for trial in e.with_trace if trial.usable and trial.answer]
    return every(returned, lambda t: t.answer == t.trace and not t.right_answer and _on_course(t))


@mistake
def single_square_board(e: Evidence) -> bool:
    """it goes wrong only on a 1x1 board, where the start alone is already a full tour."""
    return e.fails_only_when(lambda t: _size(t) == 1)


@mistake
def no_search_on_some_boards(e: Evidence) -> bool:
    """on some boards or starts it says None without searching. Search every time: the steps to a
    "no" count too."""
    return e.fails_only_when(lambda t: t.answer is None and t.steps == 0)


@mistake
def square_assumed(e: Evidence) -> bool:
    """it takes as many steps as a search for which a tour is full at one side squared. A board has
    rows * columns squares."""

    def steps_until(trial: Trial, side: int) -> int:
        search = _steps(trial, full=trial.arguments[1][side] ** 2)
        return sum(1 for _ in islice(search, trial.steps + 1))

    oblong = [t for t in e.light if len({*t.arguments[1]}) == 2 and not t.fault]
    explains = any(not trial.right_steps for trial in oblong)
    return explains and any(all(t.steps == steps_until(t, n) for t in oblong) for n in (0, 1))


@mistake
def start_not_counted(e: Evidence) -> bool:
    """there is always one step too few. The start alone is a partial tour too: is it counted?"""
    return e.counts_like(lambda t: _right(t) - 1)


@mistake
def start_counted_twice(e: Evidence) -> bool:
    """there is always one step too many, as when the start is counted before the search and
    again inside it."""
    return e.counts_like(lambda t: _right(t) + 1)


@mistake
def full_tour_not_counted(e: Evidence) -> bool:
    """it is one step short just when there is a tour. The full tour is a step too: is it counted
    before the `return`?"""
    return e.counts_like(lambda t: _right(t) - 1 if t.expected else _right(t))


@mistake
def going_back_counted(e: Evidence) -> bool:
    """there is one step too many for each time that the search goes back. Only adding a square is a
    step."""
    return any(
        e.counts_like(lambda t, n=n: 2 * _right(t) - (len(t.expected or ()) or n))  # type: ignore[misc]
        for n in (0, 1)
    )


@mistake
def goes_on_after_the_tour(e: Evidence) -> bool:
    """boards without a tour are fine, but with one it counts on past the first full tour. Does it
    stop there, at every depth?"""
    without = every(filter(_no_tour, e.trials), lambda t: t.passed)
    if not e.with_trace:
        small = [trial for trial in _with_tour(e) if _size(trial) <= 12]
        return without and every(small, lambda t: t.steps == sum(1 for _ in _whole_tree(t)))
    too_many = every(e.failing, lambda t: t.steps > _right(t))
    return without and too_many and every(e.with_trace, _on_course)


@mistake.asks({"a stack": patterns.STACK})
def counted_when_pushed(e: Evidence) -> bool:
    """the answers are right, but it counts too many steps when there is a tour. Are partial tours
    counted when they are put on a stack? A partial tour that is never tried is no step."""
    without = every(filter(_no_tour, e.trials), lambda t: t.passed)
    return without and not e.wrong and every(e.failing, lambda t: t.steps > _right(t))


def _skips_steps(trial: Trial) -> bool:
    right = (step.square for step in islice(_steps(trial), 2 * HEAVY_STEPS))
    return trial.case.heavy or all(square in right for square in trial.trace)


@mistake
def search_pruned(e: Evidence) -> bool:
    """the answers are right, but some partial tours are cut off or not counted. This search cuts
    nothing, and counts dead ends too; pruning is the bonus exercise."""
    fewer = not e.wrong and every(e.failing, lambda t: t.steps < _right(t))
    return fewer and every(e.traced, _skips_steps)


@mistake
def some_choices_never_tried(e: Evidence) -> bool:
    """where there is no tour, it ends before it has counted every partial tour. Does each square
    that `order` gives get its turn, at every depth, the start included?"""
    gave_up = e.each_wrong(lambda t: t.answer is None or t.expected)
    hopeless = [trial for trial in e.traced if _no_tour(trial)]
    return gave_up and every(hopeless, lambda t: t.steps < _right(t) and _skips_steps(t))
