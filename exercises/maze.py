"""Search in a maze.

Replace each `raise NotImplementedError`, then
run `gridwalk check`.

A cell is a (row, column) tuple, counted from 0 at the
top left.
A grid is a tuple of equally long strings. "#" is a wall;
every other character is open, "S" and "T" too. `cell`,
`start` and `target` are always open cells.
The length of a path is its number of CELLS, which is one
more than its number of moves.

Call `steps.count(cell)` once for each step. A bare
`steps.count()` scores the same, but then `gridwalk show`
cannot replay your search.

Use the standard library, helpers and prints as you like.
Any iterable serves for a list, a list for a tuple, and any
mapping for a dict.
"""

Cell = tuple[int, int]
Grid = tuple[str, ...]


class Steps:
    """A counter like the grader's, for your own tests."""

    def __init__(self) -> None:
        self.total = 0

    def count(self, cell: Cell | None = None) -> None:
        self.total += 1


def neighbours(cell: Cell, grid: Grid) -> list[Cell]:
    """The open cells above, below, left and right of
    `cell`, each once, in any order.

    >>> grid = ("S.#.",
    ...         "....",
    ...         "#.#T")
    >>> sorted(neighbours((0, 1), grid))
    [(0, 0), (1, 1)]
    """
    raise NotImplementedError


def waves(grid: Grid, start: Cell) -> list[list[Cell]]:
    """The cells at 0, 1, 2, ... moves from `start`: one
    group for each distance.

    Any order will do within a group. No group is empty, and
    a cell that cannot be reached is in none.

    >>> grid = ("S.#",
    ...         "...")
    >>> [sorted(wave) for wave in waves(grid, (0, 0))]
    [[(0, 0)], [(0, 1), (1, 0)], [(1, 1)], [(1, 2)]]
    """
    raise NotImplementedError


def bfs(grid: Grid, start: Cell, target: Cell, steps: Steps) -> int | None:
    """The length in CELLS of a shortest path from `start`
    to `target`, or None if there is none.

    Search breadth first. One step is one cell opened, that
    is, taken from the queue for the first time. The start
    and the target are steps too, and the search stops when
    it opens the target, not when it queues it. Try the four
    directions in any order. If `start` is `target`, the
    length is 1, after one step.

    >>> grid = ("S.#",
    ...         "..T")
    >>> steps = Steps()
    >>> # It takes 3 moves, so the path has 4 cells.
    >>> bfs(grid, (0, 0), (1, 2), steps)
    4
    >>> steps.total
    5
    """
    raise NotImplementedError


def path_oracle(grid: Grid, start: Cell, target: Cell, steps: Steps) -> tuple[int, int | None]:
    """Try every simple path. Return (how many reach
    `target`, the shortest one's length).

    A simple path never uses a cell twice, and it ends when
    it reaches the target. Lengths are in cells. With no
    path, the answer is (0, None).

    One step is one partial path: the start alone, each
    legal extension by one cell (also into a dead end), and
    each finished path. Count it with its last cell. A move
    that you reject is no step.

    >>> grid = ("S.",
    ...         ".T")
    >>> steps = Steps()
    >>> path_oracle(grid, (0, 0), (1, 1), steps)
    (2, 3)
    >>> # The start; right; right, down; down; down, right.
    >>> steps.total
    5
    """
    raise NotImplementedError


def paths_by_length(grid: Grid, start: Cell, target: Cell, steps: Steps) -> dict[int, int]:
    """How many simple paths from `start` to `target` have
    each length, in cells.

    A length that no path has needs no entry, so with no
    path the answer is {}. The search and its steps are
    those of `path_oracle`: one step for each partial path,
    the start alone and finished paths included, and a path
    ends at the target.

    >>> grid = ("S..",
    ...         "..T")
    >>> steps = Steps()
    >>> found = paths_by_length(grid, (0, 0), (1, 2), steps)
    >>> sorted(found.items())
    [(4, 3), (6, 1)]
    >>> steps.total
    13
    """
    raise NotImplementedError
