"""The numbers that the lessons publish, typed in. No verdict depends on them: the reference is
tested against them, and a student's own numbers are shown beside them."""

from collections.abc import Iterator, Mapping

from grader import Headline

# Open n x n grids, corner to corner: simple paths, oracle steps, BFS steps, ratio, shortest.
TWO_MODELS = {
    3: (12, 51, 9, 5, 5),
    4: (184, 1271, 16, 79, 7),
    5: (8512, 90111, 25, 3604, 9),
}
RATIO_WITH_CENTRE_WALLED = 814
RATIO_IN_A_CORRIDOR = 1

PATHS_BY_LENGTH = {
    4: {7: 20, 9: 36, 11: 48, 13: 48, 15: 32},
    5: {9: 70, 11: 224, 13: 510, 15: 956, 17: 1586, 19: 2224, 21: 2106, 23: 732, 25: 104},
}
THROUGH_EVERY_CELL = {4: 0, 5: 104}

# Steps to the first tour on 5x5, by start: in the natural order, and in Warnsdorff's.
ORDERING = {(0, 0): (70716, 25), (0, 2): (101718, 25), (2, 2): (25542, 25), (4, 0): (182, 25)}
# The same in the natural order, pruned by the reference's dead_end.
PRUNED = {(0, 0): 45, (0, 2): 229, (2, 2): 63, (4, 0): 28}
# Steps over all 16 starts of 4x4, which has no tour: in either order, and with the bonus's rule.
NO_TOUR = 29976
NO_TOUR_PRUNED = 1608
# Warnsdorff's order has to go back too: steps by (start, board).
BACKTRACKING = {((2, 0), (5, 5)): 1734, ((1, 1), (7, 7)): 352, ((4, 0), (8, 8)): 147}


def headlines(measures: Mapping[str, Mapping[str, int]]) -> Iterator[Headline]:
    """The three headline numbers, from each exercise's own measures, as far as there are any."""
    oracle = measures.get("path_oracle", {}).get("steps")
    bfs = measures.get("bfs", {}).get("steps")
    if oracle and bfs:
        meaning = f"times the steps of BFS for the oracle on 5x5 ({oracle} against {bfs})"
        yield Headline(oracle // bfs, TWO_MODELS[5][3], meaning)
    tours = measures.get("find_tour", {})
    if "natural" in tours and "warnsdorff" in tours:
        meaning = f"steps to find no tour on 4x4, and {tours['warnsdorff']} in Warnsdorff's order"
        yield Headline(tours["natural"], NO_TOUR, meaning)
    everywhere = measures.get("paths_by_length", {}).get("through_every_cell")
    if everywhere is not None:
        meaning = "paths through every cell of 5x5, which BFS cannot count"
        yield Headline(everywhere, THROUGH_EVERY_CELL[5], meaning)
