"""The yardstick: plain Python computing the lessons' tables with the solutions, and no grader."""

from solutions.knight import find_tour, knight_moves, verify_tour, warnsdorff_order
from solutions.maze import bfs, path_oracle, paths_by_length


class Steps:
    total = 0

    def count(self, cell=None):
        self.total += 1


def counted(search, *arguments):
    steps = Steps()
    return search(*arguments, steps), steps.total


def corners(side):
    return ("." * side,) * side, (0, 0), (side - 1, side - 1)


ratios = [counted(path_oracle, *corners(n))[1] // counted(bfs, *corners(n))[1] for n in (3, 4, 5)]
assert ratios == [5, 79, 3604]
assert [counted(paths_by_length, *corners(n))[0].get(n * n, 0) for n in (4, 5)] == [0, 104]
for order in (knight_moves, warnsdorff_order):
    for start in ((0, 0), (0, 2), (2, 2), (4, 0)):
        assert verify_tour(counted(find_tour, start, (5, 5), order)[0], (5, 5))
    assert sum(counted(find_tour, divmod(n, 4), (4, 4), order)[1] for n in range(16)) == 29976
