"""Lesson 1: a grid is a graph."""

from grader.course.lesson1.bfs import Bfs
from grader.course.lesson1.neighbours import Neighbours
from grader.course.lesson1.waves import Waves
from grader.spec.lesson import Lab, Table

EXERCISES = [Neighbours(), Waves(), Bfs()]


def tables(lab: Lab) -> list[Table]:
    from grader.course.lesson2.measuring import _Lesson

    return [_Lesson(lab).distances()]
