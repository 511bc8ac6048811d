"""Short limits, for the tests that wait for one to be reached."""

from grader.classroom.workers import _start_worker
from grader.model import limits

SHORT = {"CPU_SECONDS": 0.5, "SLEEP_SECONDS": 0.5}


def start_worker():
    """A class run's workers are new processes, which no monkeypatch reaches."""
    vars(limits).update(SHORT)
    _start_worker()
