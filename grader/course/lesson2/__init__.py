"""Lesson 2: the model decides the size of the search."""

from collections.abc import Sequence

from grader import Table
from grader.course.lesson2.dead_end import DeadEnd
from grader.course.lesson2.find_tour import FindTour
from grader.course.lesson2.knight_moves import KnightMoves
from grader.course.lesson2.measuring import tables
from grader.course.lesson2.path_oracle import PathOracle
from grader.course.lesson2.paths_by_length import PathsByLength
from grader.course.lesson2.published import headlines
from grader.course.lesson2.verify_tour import VerifyTour
from grader.course.lesson2.warnsdorff_order import WarnsdorffOrder

__all__ = ["EXERCISES", "USES", "headlines", "plot", "tables"]

EXERCISES = [
    PathOracle(),
    PathsByLength(),
    KnightMoves(),
    WarnsdorffOrder(),
    FindTour(),
    VerifyTour(),
    DeadEnd(),
]
USES = ("bfs",)


def plot(tables: Sequence[Table], file_format: str) -> bytes:
    from grader.course.lesson2 import plotting  # it needs the extra `plot`

    return plotting.plot(tables, file_format)
