"""The way in for a class run. It imports without the extra."""

import importlib.util
from collections.abc import Sequence

from grader.classroom.similar.authors import Earlier, authors_of
from grader.classroom.similar.findings import Findings
from grader.classroom.store import Store
from grader.lms import Handin
from grader.spec.course import Course


def find_alike(
    store: Store, course: Course, handins: Sequence[Handin], earlier: Sequence[Earlier]
) -> Findings | None:
    """None without the extra `similar`."""
    if importlib.util.find_spec("copydetect") is None:
        return None
    from grader.classroom.similar.search import search

    return search(store, course, authors_of(handins, earlier))
