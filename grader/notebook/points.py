"""What exercises are worth in a notebook, where a check cell's points have the last word."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from grader.spec.course import Course


def cell_points(course: Course, id: str) -> float:
    """nbgrader adds every cell's points to the maximum, which a bonus must not raise."""
    return 0 if course.exercises[id].bonus else whole(course.points[id])


def whole(points: float) -> float:
    return int(points) if points == int(points) else points


def as_checked(course: Course, checks: Mapping[str, float]) -> Course:
    """Return the course with just these exercises, at their check cells' points."""

    def worth(id: str) -> float:
        exercise = course.exercises[id]
        if exercise.bonus and not checks[id]:
            return course.points.get(id, exercise.points)
        return checks[id]

    return replace(course, points={id: worth(id) for id in course.exercises if id in checks})


def disagreements(course: Course, checks: Mapping[str, float]) -> Iterator[str]:
    """Yield each way in which the check cells would score differently from the config."""
    for id in {**course.points, **checks}:
        if id not in checks:
            yield f"{id} is in the config, but has no check cell"
        elif id not in course.points:
            yield f"{id} has a check cell, but is not in the config"
        elif checks[id] != cell_points(course, id):
            yield f"{id} has {checks[id]:g} points in its cell, not {cell_points(course, id):g}"
