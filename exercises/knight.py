"""The knight's tour.

Replace each `raise NotImplementedError`, then
run `gridwalk check`.

A square is a (row, column) tuple, counted from 0 at the
top left.
A board is a (rows, columns) tuple. It need not be square.
A tour stands on every square of the board exactly once,
going by knight moves. It need not end near its start.
`visited` is a set of squares that includes `square`. Leave
it as you found it.

Call `steps.count(square)` once for each step. A bare
`steps.count()` scores the same, but then `gridwalk show`
cannot replay your search.

Use the standard library, helpers and prints as you like.
Any iterable serves for a list, and a list for a tuple.
"""

from collections.abc import Callable, Iterable

Square = tuple[int, int]
Board = tuple[int, int]
Order = Callable[[Square, set[Square], Board], Iterable[Square]]

# (rows down, columns right).
# The step counts depend on this order, so keep it.
MOVES = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))


class Steps:
    """A counter like the grader's, for your own tests."""

    def __init__(self) -> None:
        self.total = 0

    def count(self, cell: Square | None = None) -> None:
        self.total += 1


def knight_moves(square: Square, visited: set[Square], board: Board) -> list[Square]:
    """The unvisited squares of the board one knight move
    from `square`, in the order of MOVES.

    >>> list(knight_moves((1, 1), {(1, 1), (3, 2)}, (4, 4)))
    [(2, 3), (0, 3), (3, 0)]
    """
    raise NotImplementedError


def warnsdorff_order(square: Square, visited: set[Square], board: Board) -> list[Square]:
    """The same squares as `knight_moves`, those with the
    fewest onward moves first.

    An onward move goes from that square to an unvisited
    one. Ties keep the order of MOVES. A square with no
    onward move stays in the list, and so comes first.

    >>> # These have 1, 2, 1 and 2 onward moves.
    >>> list(knight_moves((1, 2), {(1, 2)}, (4, 4)))
    [(3, 3), (2, 0), (3, 1), (0, 0)]
    >>> list(warnsdorff_order((1, 2), {(1, 2)}, (4, 4)))
    [(3, 3), (0, 0), (2, 0), (3, 1)]
    """
    raise NotImplementedError


def find_tour(start: Square, board: Board, order: Order, steps: Steps) -> list[Square] | None:
    """The first tour that backtracking finds, as a list
    that begins with `start`, or None.

    From each square, try the squares of
    `order(square, visited, board)` in turn. Cut nothing,
    and stop at the first full tour. `order` may be
    `knight_moves`, `warnsdorff_order` or any other ordering
    of the legal moves.

    One step is one partial tour: the start alone, each
    extension by one square (also into a dead end), and the
    full tour. Count it with its last square. Going back is
    no step.

    >>> steps = Steps()
    >>> order = warnsdorff_order
    >>> find_tour((0, 0), (3, 4), order, steps)[:4]
    [(0, 0), (1, 2), (2, 0), (0, 1)]
    >>> steps.total  # 12 squares, and it never went back
    12
    >>> steps = Steps()
    >>> order = knight_moves
    >>> tour = find_tour((0, 0), (3, 3), order, steps)
    >>> print(tour, steps.total)
    None 15
    """
    raise NotImplementedError


def verify_tour(path: list[Square] | None, board: Board) -> bool:
    """True if `path` stands on every square of the board
    exactly once, by knight moves.

    Otherwise False. Trust nothing: `path` may be None,
    empty, too short or too long, repeat a square, leave the
    board or make a move that no knight can.

    >>> tour = [(0, 0), (1, 2), (2, 0), (0, 1),
    ...         (1, 3), (2, 1), (0, 2), (2, 3),
    ...         (1, 1), (0, 3), (2, 2), (1, 0)]
    >>> verify_tour(tour, (3, 4))
    True
    >>> verify_tour(tour[:-1], (3, 4))
    False
    >>> verify_tour(None, (3, 4))
    False
    """
    raise NotImplementedError


def dead_end(square: Square, visited: set[Square], board: Board) -> bool:
    """Bonus. True only if this partial tour, now standing
    on `square`, cannot be completed.

    False is always safe: it means "I cannot tell". One True
    for a partial tour that can be completed earns 0. The
    grader's own search counts each partial tour as a step,
    returns it if it is full, and only then asks you; on
    True it goes back at once. The more steps you save it,
    on boards with and without a tour, the more you earn.

    >>> # The tour in verify_tour begins like this.
    >>> dead_end((1, 2), {(0, 0), (1, 2)}, (3, 4))
    False
    >>> # No knight can ever reach the centre.
    >>> dead_end((0, 0), {(0, 0)}, (3, 3))
    True
    """
    raise NotImplementedError
