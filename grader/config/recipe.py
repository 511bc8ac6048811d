"""A course as plain data, which can travel to another process or machine."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import lru_cache

from grader.config.own import Own, join
from grader.course import two_lessons
from grader.spec.course import Course


@dataclass(frozen=True)
class Recipe:
    points: tuple[tuple[str, float], ...] = ()
    leave_out: tuple[str, ...] = ()
    add_bonus: bool = False
    own: tuple[Own, ...] = ()
    reveal_edits: bool = True

    def __call__(self) -> Course:
        return _course(self)


@lru_cache(8)
def _course(recipe: Recipe) -> Course:
    course = two_lessons()
    for own in recipe.own:
        course = join(course, own)
    given = dict(recipe.points)
    points = {id: given.get(id, e.points) for id, e in course.exercises.items()}
    # Points are not in the digest: results are stored unweighed, and outlive a change to them.
    texts = json.dumps([own.texts() for own in recipe.own]).encode()
    return replace(
        course,
        points={id: worth for id, worth in points.items() if id not in recipe.leave_out},
        add_bonus=recipe.add_bonus,
        reveal_edits=recipe.reveal_edits,
        digest=hashlib.sha256(texts).hexdigest() if recipe.own else "",
        recipe=recipe,
    )
