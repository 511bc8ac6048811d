"""What is right for each input. It only makes cases, so no handout has it."""

from math import inf

from grader.course.lesson3.frontier import Order
from grader.grids import WALK, Cell, Grid, Maze, maze_chart


def _marked(*grid: str) -> Maze:
    where = {mark: (r, c) for r, row in enumerate(grid) for c, mark in enumerate(row)}
    return grid, where["S"], where["T"]


TRAPS = (
    _marked("S9T", "..."),
    _marked("S4T", "..."),
    _marked("S2T", "..."),
    _marked("2S.T"),
    _marked("S.", "9T"),
    _marked("S9", ".T"),
    _marked("S9T", "x*o"),
    _marked("S4T", "   "),
    (("..S9",), (0, 2), (0, 3)),  # the target's own cost keeps it waiting
    *(_marked(f"S{digit}T", f".{digit - 3 or '.'}.") for digit in range(3, 10)),
    *(_marked(f"S{digit}T", f".{digit - 1}.") for digit in range(2, 10)),
)
# In each, A* finds a cheaper way to a cell that is already waiting, however it breaks ties. Few
# random grids show that.
SECOND_OFFERS = (
    _marked("....", "S2#T"),
    _marked("T#2S", "9.3."),
    _marked(".S", ".2", ".#", ".T"),
    _marked("S29T", "...2"),
    _marked("S2#T", ".99."),  # here the entry that was bettered comes out before the target
    _marked(".S#.", "229T"),
    _marked("S2#T", ".3#."),
    # In these it also matters that the cell moves up the queue, and passes its new g on.
    _marked("S222T", "....."),
    _marked("S222T", "....2"),
    _marked("S.33T", "32..."),
    _marked("S235T", "..5.4"),
    _marked("T352", "332S", "...."),
)


def step_bounds(order: Order, grid: Grid, start: Cell, target: Cell) -> tuple[int, int]:
    """Return the fewest and the most cells that a right search opens."""
    g: dict[Cell, float] = {start: 0}
    changed = [start]
    for cell in changed:
        for beside in maze_chart(WALK, grid).linked(cell):
            if (offer := g[cell] + order.move(cell, beside)) < g.get(beside, inf):
                g[beside] = offer
                changed.append(beside)
    if target not in g:
        return len(g), len(g)
    f = [g[cell] + order.h(cell) for cell in g]
    return sum(each < g[target] for each in f) + 1, sum(each <= g[target] for each in f)


def knight_bounds(square: Cell, target: Cell) -> tuple[int, int]:
    """Return the least estimate that passes, and the fewest moves on any board."""
    shorter, longer = sorted(abs(a - b) for a, b in zip(square, target, strict=True))
    least = max(-(-longer // 2), -(-(longer + shorter) // 3))
    if {square, target} == {(0, 0), (1, 1)}:  # every board has this corner
        return least, 4
    with_parity = least + (least + longer + shorter) % 2
    return least, {(0, 1): 3, (2, 2): 4}.get((shorter, longer), with_parity)
