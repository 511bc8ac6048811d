"""Grade one student's files. This is all that a worker does, here or on a cluster."""

import pickle
import threading
import zlib
from dataclasses import dataclass
from functools import lru_cache

from grader.engine.answer_key import Key, fingerprint, load_key
from grader.engine.checking import searched
from grader.engine.scoring import Grading
from grader.engine.showing import with_passing_replays
from grader.errors import UserError
from grader.intake.files import Files
from grader.intake.submission import read_files
from grader.model.result import Result
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course


@dataclass(frozen=True)
class Terms:
    """What all the jobs of a run share. It travels with each, so workers need no shared disk."""

    packed_course: bytes  # made into a course only by a worker, not by a cluster's scheduler
    packed_key: bytes
    kit: str
    must_confine: bool

    @classmethod
    def of(cls, course: Course, key_text: str, must_confine: bool) -> "Terms":
        packed_key = zlib.compress(key_text.encode())
        return cls(pickle.dumps(course), packed_key, fingerprint(course), must_confine)


@dataclass(frozen=True)
class Outcome:
    result: Result | None = None
    problem: str = ""  # why there is no result
    confined: bool = True
    notes: tuple[str, ...] = ()
    final: bool = True  # False when the grader failed, so that the next run tries again


def grader_failed(cause: object) -> Outcome:
    problem = f"The grader failed on this work ({cause}). Run the same command again."
    return Outcome(problem=problem, final=False)


def run_job(files: Files, terms: Terms) -> Outcome:
    """Raises UserError if this worker must not grade at all."""
    if objection := worker_objection(terms.packed_course, terms.kit, terms.must_confine):
        raise UserError(f"A worker is refused: {objection}.")
    return grade_files(_course(terms.packed_course), files, _key(terms.packed_key), _sandbox())


def grade_files(course: Course, files: Files, key: Key, sandbox: Sandbox) -> Outcome:
    """The result is unweighed: `course.weigh` puts it in the config's points."""
    confined = not sandbox.confinement.lacking
    try:
        grading = Grading(course, read_files(files, course.files), key, sandbox)
        result = with_passing_replays(grading, grading.unweighed())
    except UserError as error:
        return Outcome(problem=str(error), confined=confined)
    except Exception as error:  # one student's work must never stop the class's
        return grader_failed(f"{type(error).__name__}: {error}")
    if failed := [exercise for exercise in result.exercises if exercise.status == "error"]:
        return grader_failed(f"{failed[0].id}: {failed[0].summary}")
    failing = [e.id for e in result.exercises if e.status == "failed" and not e.absence]
    if failing:
        result = searched(grading, result, failing)
    return Outcome(result, confined=confined)


def worker_objection(packed_course: bytes, kit: str, must_confine: bool) -> str:
    try:
        own = fingerprint(_course(packed_course))
    except UserError as error:
        return f"it cannot load the course: {error}"
    if own != kit:
        return f"it has another version of the kit or of Python ({own}, not {kit})"
    if must_confine and (lacking := _sandbox().confinement.lacking):
        return f"it cannot confine student code: {lacking}"
    return ""


@lru_cache(2)
def _course(packed_course: bytes) -> Course:
    course: Course = pickle.loads(packed_course)
    return course


@lru_cache(2)
def _key(packed_key: bytes) -> Key:
    return load_key(zlib.decompress(packed_key).decode())


_sandboxes = threading.local()


def _sandbox() -> Sandbox:
    """Kept for the worker's life. It ends with its process, or with its thread."""
    if not hasattr(_sandboxes, "own") or _sandboxes.own.closed:
        _sandboxes.own = Sandbox()
    sandbox: Sandbox = _sandboxes.own
    return sandbox
