"""Grade one student's files. This is all that a worker does, here or on a cluster."""

import pickle
import threading
import zlib
from dataclasses import dataclass, replace
from functools import lru_cache

from grader.classroom import sandboxes
from grader.classroom.sandboxes import SandboxKind
from grader.engine.answer_key import Key, fingerprint, load_key
from grader.engine.checking import searched
from grader.engine.replay import with_passing_replays
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.intake.files import Files
from grader.intake.submission import read_files
from grader.model.result import Result
from grader.sandbox.runner import Runner
from grader.spec.course import Course


@dataclass(frozen=True)
class JobSettings:
    """What all the jobs of a run share. It travels with each, so workers need no shared disk."""

    packed_course: bytes  # made into a course only by a worker, not by a cluster's scheduler
    packed_key: bytes
    kit: str
    sandbox: SandboxKind | None  # None leaves the choice to the worker

    @classmethod
    def of(cls, course: Course, key_text: str, sandbox: SandboxKind | None) -> "JobSettings":
        packed_key = zlib.compress(key_text.encode())
        return cls(pickle.dumps(course), packed_key, fingerprint(course), sandbox)


@dataclass(frozen=True)
class JobResult:
    result: Result | None = None
    problem: str = ""  # why there is no result
    confined: bool = True
    notes: tuple[str, ...] = ()
    final: bool = True  # False when the grader failed, so that the next run tries again


def grader_failed(cause: object) -> JobResult:
    problem = f"The grader failed on this work ({cause}). Run the same command again."
    return JobResult(problem=problem, final=False)


def run_job(files: Files, settings: JobSettings) -> JobResult:
    """Raises UserError if this worker must not grade at all."""
    if objection := worker_objection(settings.packed_course, settings.kit, settings.sandbox):
        raise UserError(f"A worker is refused: {objection}.")
    runner = own_runner(settings.sandbox)
    outcome = grade_files(
        unpacked_course(settings.packed_course), files, unpacked_key(settings.packed_key), runner
    )
    if settings.sandbox is None and outcome.result is None:
        # It may be a limit of this worker's sandbox. Stored, it would stand for a run on Linux.
        return replace(outcome, final=False)
    return outcome


def grade_files(course: Course, files: Files, key: Key, sandbox: Runner) -> JobResult:
    """The result is unweighed: `course.weigh` puts it in the config's points."""
    confined = not sandbox.confinement.lacking
    try:
        grading = Grading(course, read_files(files, course.files), key, sandbox)
        result = with_passing_replays(grading, grading.with_names_corrected(grading.unweighed()))
    except UserError as error:
        return JobResult(problem=str(error), confined=confined)
    except Exception as error:  # one student's work must never stop the class's
        return grader_failed(f"{type(error).__name__}: {error}")
    if failed := [exercise for exercise in result.exercises if exercise.status == "error"]:
        if limited := [f"{e.id}: {e.summary}" for e in failed if e.suspect]:  # a rerun is no help
            return JobResult(problem=limited[0], confined=confined)
        return grader_failed(f"{failed[0].id}: {failed[0].summary}")
    failing = [e.id for e in result.exercises if e.status == "failed" and not e.absence]
    if failing:
        result = searched(grading, result, failing)
    return JobResult(result, confined=confined)


def worker_objection(packed_course: bytes, kit: str, sandbox: SandboxKind | None) -> str:
    try:
        own = fingerprint(unpacked_course(packed_course))
    except UserError as error:
        return f"it cannot load the course: {error}"
    if own != kit:
        return f"it has another version of the kit or of Python ({own}, not {kit})"
    try:
        lacking = own_runner(sandbox).confinement.lacking
    except UserError as error:
        lacking = str(error).rstrip(".")
    if lacking and sandbox != "none":
        return f"it cannot confine student code: {lacking}"
    return ""


@lru_cache(2)
def unpacked_course(packed_course: bytes) -> Course:
    course: Course = pickle.loads(packed_course)
    return course


@lru_cache(2)
def unpacked_key(packed_key: bytes) -> Key:
    return load_key(zlib.decompress(packed_key).decode())


_own = threading.local()


def own_runner(asked: SandboxKind | None) -> Runner:
    """Return this thread's runner, which is kept while runs ask for the same kind."""
    if hasattr(_own, "runner") and _own.asked != asked:
        _own.runner.close()
    if not hasattr(_own, "runner") or _own.runner.closed:
        # Choosing tries the Linux sandbox out, which would start it a second time.
        kind = asked if asked in ("linux", "none") else sandboxes.choose(asked)
        _own.asked, _own.runner = asked, sandboxes.start(kind)
    runner: Runner = _own.runner
    return runner
