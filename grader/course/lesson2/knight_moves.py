from grader import Evidence, Hint, Mistakes, Trial, every, patterns
from grader.grids import (
    KNIGHT,
    Cell,
    Movement,
    PositionExercise,
    board_chart,
    board_misreadings,
    changes_visited,
    misreading_mistakes,
    offsets,
    squares,
    stand_in,
)

mistake = Mistakes()
mistake(changes_visited)


class KnightMoves(PositionExercise):
    number = 6
    id = "knight_moves"
    points = 8
    mistakes = mistake
    hints = (
        Hint(
            "This is `neighbours` again, with MOVES for the offsets and `visited` for the walls.",
            unless=lambda e: e.each_wrong(_same_squares),
        ),
        Hint(
            "The order matters here. Go through MOVES as it stands, and keep the results in a "
            "list: a set or a sort would lose the order.",
            unless=lambda e: e.each_wrong(_in_order),
        ),
        "Outline: for each (down, right) in MOVES, add it to the square; keep the result if its "
        "row is below board[0], its column is below board[1], neither is negative, and it is not "
        "in visited.",
    )

    def stand_in(self) -> str | None:
        return stand_in(self.id, self.file)


def _charted(
    trial: Trial, taken: tuple[Cell, ...] = (), movement: Movement = KNIGHT
) -> tuple[Cell, ...]:
    square, _, board = trial.arguments
    return board_chart(movement, board, taken).linked(square)


def _same_squares(trial: Trial) -> bool:
    return sorted(trial.answer) == sorted(trial.expected)


def _in_order(trial: Trial) -> bool:
    """Whether those of its squares that are right come in the right order."""
    theirs = [square for square in trial.answer if square in trial.expected]
    return theirs == [square for square in trial.expected if square in theirs]


@mistake
def order_lost_in_a_set(e: Evidence) -> bool:
    """the squares are right, but come in a set, which does not keep the order of MOVES."""
    return e.each_wrong(lambda t: _same_squares(t) and t.seen.types[0].endswith("set"))


@mistake
def sorted_by_coordinates(e: Evidence) -> bool:
    """the squares are right, but come in the order of their coordinates, not that of MOVES."""
    return e.answers_like(lambda t: tuple(sorted(t.expected)))


@mistake.asks({"a set": patterns.SET})
def another_move_order(e: Evidence) -> bool:
    """the squares are right, but not in the order of MOVES. Is it gone through as the stub gives
    it, as (rows down, columns right)? Is there a set on the way, which loses the order?"""
    return e.each_wrong(_same_squares)


@mistake
def visited_ignored(e: Evidence) -> bool:
    """squares that are in `visited` are not left out."""
    return e.answers_like(lambda t: _charted(t))


@mistake
def visited_test_inverted(e: Evidence) -> bool:
    """it keeps the visited squares and drops the free ones. Which way round is the test?"""
    return e.answers_like(lambda t: _charted(t, t.expected))


@mistake
def offsets_for_squares(e: Evidence) -> bool:
    """it returns the moves, such as (1, 2), and not the squares that they lead to."""
    return e.answers_like(lambda t: offsets(t.arguments[0], t.expected))


@mistake.asks({"`return`": patterns.RETURN_IN_A_LOOP})
def stops_after_the_first(e: Evidence) -> bool:
    """it never gives more than one square. Is the `return` inside the loop?"""
    several = [trial for trial in e.trials if len(trial.expected) > 1]
    return every(several, lambda t: t.answer in ((), t.expected[:1]))


mistake.include(
    misreading_mistakes(
        board_misreadings(),
        lambda e, way: e.answers_like(lambda t: _charted(t, t.arguments[1], way)),
    )
)


@mistake
def move_doubled(e: Evidence) -> bool:
    """a square comes twice. Is one move written twice, perhaps in place of another? Use MOVES from
    the stub."""
    doubled = any(t.usable and len({*t.answer}) < len(t.answer) for t in e.wrong)
    return doubled and e.each_wrong(lambda t: {*t.answer} <= {*t.expected})


@mistake
def board_size_capped(e: Evidence) -> bool:
    """it goes wrong only on boards larger than a chessboard. The size is in `board`."""
    return e.fails_only_when(lambda t: max(t.arguments[2]) > 8)


@mistake
def narrow_board_given_up(e: Evidence) -> bool:
    """it gives no moves at all on a narrow board, but two rows or columns leave room for some."""
    return e.fails_only_when(lambda t: min(t.arguments[2]) <= 3) and e.each_wrong(
        lambda t: not t.answer
    )


def _landings(trial: Trial) -> set[Cell]:
    row, column = trial.arguments[0]
    return {(row + down, column + right) for down, right in KNIGHT.moves}


@mistake
def not_knight_moves(e: Evidence) -> bool:
    """some of its squares are not a knight move away. Are the offsets those of MOVES, and is each
    one added to `square` itself?"""
    return every(e.wrong, lambda t: t.usable) and any({*t.answer} - _landings(t) for t in e.wrong)


@mistake
def bounds_check_incomplete(e: Evidence) -> bool:
    """squares off the board get through. Check the row and the column each by itself, against 0
    and against its own size."""

    def on_the_board(trial: Trial) -> tuple[Cell, ...]:
        return tuple(square for square in trial.answer if square in squares(trial.arguments[2]))

    return e.each_wrong(lambda t: on_the_board(t) == t.expected)


@mistake.asks({"removed": patterns.REMOVAL_IN_A_LOOP})
def visited_test_wrong(e: Evidence) -> bool:
    """visited squares get into the answer. Is the very square that is landed on looked up in
    `visited`? Are items removed from a list inside a loop over it, which skips the next one?"""
    legal = e.each_wrong(lambda t: {*t.answer} <= {*_charted(t)})
    return legal and any({*trial.answer} & {*trial.arguments[1]} for trial in e.wrong)


@mistake
def no_lower_bound(e: Evidence) -> object:
    """it gives squares with a row or column below 0, which are off the board."""
    return e.first_wrong(lambda t: any(min(square) < 0 for square in {*t.answer} & _landings(t)))


mistake.add_proven(
    "stops-at-a-blocked-move",
    "the loop is left at a move that should only be skipped.",
    edit="exit",
    instead_of=(None,),
)
