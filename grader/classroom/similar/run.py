"""The way in for a class run. It imports without the extra."""

import importlib.util
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from grader.classroom.people import Person
from grader.classroom.similar.authors import Earlier, authors_of
from grader.classroom.store import Store
from grader.classroom.summary import Summary
from grader.intake.files import Files
from grader.spec.course import Course


def with_alike(
    summary: Summary,
    store: Store,
    course: Course,
    people: Sequence[Person],
    earlier: Sequence[Earlier],
) -> Summary:
    """Compares the work and adds what was found, if the extra `similar` is installed."""
    if importlib.util.find_spec("copydetect") is None:
        return summary
    from grader.classroom.similar.search import search

    def as_graded(person: Person) -> Files:
        return person.work(course.files).files

    handins = [replace(person.handin, read=partial(as_graded, person)) for person in people]
    found = search(store, course, authors_of(handins, earlier))
    return replace(summary, alike=found, notes=[*summary.notes, *found.headline])
