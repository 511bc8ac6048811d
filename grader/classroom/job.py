"""Grade one student's files. This is all that a worker does, here or on a cluster."""

import threading
import zlib
from dataclasses import dataclass
from functools import lru_cache

from grader.course import FILES, two_lessons
from grader.engine.answer_key import Key, fingerprint, load_key
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.intake.files import Files
from grader.intake.submission import read_files
from grader.model.result import Result
from grader.sandbox.launch import Sandbox


@dataclass(frozen=True)
class Terms:
    """What all the jobs of a run share. It travels with each, so workers need no shared disk."""

    packed_key: bytes
    kit: str
    must_confine: bool

    @classmethod
    def of(cls, key_text: str, must_confine: bool) -> "Terms":
        return cls(zlib.compress(key_text.encode()), fingerprint(two_lessons()), must_confine)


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
    if objection := worker_objection(terms.kit, terms.must_confine):
        raise UserError(f"A worker is refused: {objection}.")
    return grade_files(files, _unpacked(terms.packed_key), _sandbox())


def grade_files(files: Files, key: Key, sandbox: Sandbox) -> Outcome:
    confined = not sandbox.confinement.lacking
    try:
        result = Grading(two_lessons(), read_files(files, FILES), key, sandbox).unweighed()
    except UserError as error:
        return Outcome(problem=str(error), confined=confined)
    except Exception as error:  # one student's work must never stop the class's
        return grader_failed(f"{type(error).__name__}: {error}")
    if failed := [exercise for exercise in result.exercises if exercise.status == "error"]:
        return grader_failed(f"{failed[0].id}: {failed[0].summary}")
    return Outcome(result, confined=confined)


def worker_objection(kit: str, must_confine: bool) -> str:
    if kit != fingerprint(two_lessons()):
        return f"it has another version of the kit or of Python ({fingerprint(two_lessons())}, not {kit})"
    if must_confine and (lacking := _sandbox().confinement.lacking):
        return f"it cannot confine student code: {lacking}"
    return ""


@lru_cache(2)
def _unpacked(packed_key: bytes) -> Key:
    return load_key(zlib.decompress(packed_key).decode())


_sandboxes = threading.local()


def _sandbox() -> Sandbox:
    """Kept for the worker's life. It ends with its process, or with its thread."""
    if not hasattr(_sandboxes, "own") or _sandboxes.own.closed:
        _sandboxes.own = Sandbox()
    sandbox: Sandbox = _sandboxes.own
    return sandbox
