"""Remember what a student's code did, so that a check runs only the code that has changed.

What is kept is each run's observations. They are judged and put into words afresh every time.
"""

import io
import os
import pickle
import sys
import zlib
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

from grader.engine.answer_key import fingerprint
from grader.engine.fingerprint import digest, used_by
from grader.intake.program import Program
from grader.model.observation import Observation
from grader.sandbox.runner import Confinement, Job, Runner, Session, TimeBudget
from grader.spec.course import Course
from grader.spec.exercise import Exercise
from grader.storage import write_atomically

FOLDER_VARIABLE = "GRIDWALK_CHECK_CACHE"
MOST_ENTRIES = 1000
MOST_BYTES = 32 << 20

_LARGEST_ENTRY = 1 << 20
_WRITES_BETWEEN_TRIMS = 30
_UNREPEATABLE = ("timeout", "asleep", "overtime", "memory", "died", "garbled", "stopped")


class Cache:
    """A folder of values, from which the least recently used go. Any fault in it is a miss."""

    def __init__(self, folder: Path, scope: str = "") -> None:
        """Values are found only by a cache with the same `scope`."""
        self._folder, self._scope, self._writes = folder, scope, count()

    def get(self, key: str) -> Any:
        path = self._path(key)
        with suppress(Exception):  # a damaged pickle can raise anything
            name, value = _ModelsOnly(io.BytesIO(zlib.decompress(path.read_bytes()))).load()
            with suppress(OSError):
                os.utime(path)
            return value if name == path.name else None
        return None

    def put(self, key: str, value: object) -> None:
        path = self._path(key)
        data = zlib.compress(pickle.dumps((path.name, value)), 1)
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            if next(self._writes) % _WRITES_BETWEEN_TRIMS == 0:
                self._trim()
            if len(data) <= _LARGEST_ENTRY:
                write_atomically(path, data)

    def _path(self, key: str) -> Path:
        return self._folder / f"{digest([self._scope, key])}.entry"

    def _trim(self) -> None:
        with os.scandir(self._folder) as found:
            files = [(file.stat(), file) for file in found if file.name.endswith(".entry")]
        size = 0
        for place, (status, file) in enumerate(sorted(files, key=lambda f: -f[0].st_mtime)):
            size += status.st_size
            if place >= MOST_ENTRIES or size > MOST_BYTES:
                with suppress(OSError):
                    os.unlink(file)


class _ModelsOnly(pickle.Unpickler):
    """Builds the kit's plain values and nothing else, so that an entry cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        kind = getattr(sys.modules[module], name)
        if not (isinstance(kind, type) and kind.__module__.startswith("grader.model.")):
            raise pickle.UnpicklingError(name)
        return kind


def users_cache(course: Course, runner: Runner) -> Cache | None:
    """Return the cache for this kit, config, Python and sandbox, if the user has a home for it."""
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("gridwalk") / "checks")
        kit = fingerprint(course), course.settings, sys.version, sys.platform
        return Cache(folder, digest([kit, runner.confinement]))
    return None


class CachingRunner(Runner):
    """Runs the jobs of one exercise, or answers them from the cache."""

    def __init__(self, runner: Runner, cache: Cache, exercise: Exercise, program: Program) -> None:
        self._runner, self._cache = runner, cache
        self._exercise, self._program = exercise, program
        self._statements = {(s.file, s.line, s.source): s for s in program.effects}
        self.takes_threads = runner.takes_threads
        self.is_repeatable = True  # whether every run so far would go the same way again

    @property
    def confinement(self) -> Confinement:
        return self._runner.confinement

    def open_session(self, job: dict[str, Any], budget: TimeBudget) -> Session:
        return self._runner.open_session(job, budget)

    def run(self, job: Job, budget: TimeBudget) -> Generator[Observation, None, None]:
        keys = self._keys(job)
        known, seconds, is_whole = next(filter(None, map(self._cache.get, keys)), ((), 0, False))
        if budget.spent + seconds > budget.seconds:
            known, seconds, is_whole = (), 0, False
        before, seen = budget.spent, [*known]
        budget.spent += seconds
        yield from known
        if is_whole:
            return
        # The caller reads on where the last one stopped, so the run has to be made after all.
        budget.spent = before
        try:
            with closing(self._runner.run(job, budget)) as observations:
                for observation in islice(observations, len(known), None):
                    seen.append(observation)
                    yield observation
            is_whole = True
        finally:
            if any(each.fault and each.fault.kind in _UNREPEATABLE for each in seen):
                self.is_repeatable = False
            elif keys and (is_whole or len(seen) > len(known)):
                has_lines = any(each.fault or each.skipped for each in seen)
                self._cache.put(keys[has_lines], (seen, budget.spent - before, is_whole))

    def _keys(self, job: Job) -> tuple[str, ...]:
        """Return a key for a run that names no line and one for a run that does, or no keys."""
        if job.variants or not all(s in self._statements for m in job.modules.values() for s in m):
            return ()  # the search for a repair has edited the code
        running = {name: [self._statements[s] for s in each] for name, each in job.modules.items()}
        used = used_by(self._exercise, self._program, running)
        if not used.is_sure:
            self.is_repeatable = False
            return ()
        if job.trace_size:  # a traced run reads all the source, as for names that are misspelt
            return (digest([job]),) * 2
        calls = digest([replace(job, modules={})])
        return calls + used.digest(), calls + used.digest(with_lines=True)
