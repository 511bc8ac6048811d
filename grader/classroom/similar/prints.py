"""Each submission's fingerprints, kept in the results folder so that a rerun parses nothing."""

import sys
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np

from grader.classroom.outputs import digest
from grader.classroom.similar.pairs import Fingerprints
from grader.classroom.similar.pieces import comparable, given_fingerprints, pieces_of
from grader.classroom.store import Store
from grader.intake.files import Files
from grader.spec.course import Course
from grader.storage import write_atomically


class _Kept(msgspec.Struct):
    format: int
    method: str
    prints: dict[str, dict[str, bytes]]  # by the submission's key, then by file


class Prints:
    def __init__(self, store: Store, course: Course) -> None:
        self._store, self._course = store, course
        self._path = store.folder / "private" / "similar.msgpack"
        code = [digest(path.read_bytes()) for path in sorted(Path(__file__).parent.glob("*.py"))]
        facts = [code, sys.version, version("copydetect"), course.stubs, course.lessons]
        self.method = digest(repr(facts).encode())
        self._earlier: dict[str, dict[str, bytes]] = {}
        self._used: dict[str, dict[str, bytes]] = {}
        with suppress(OSError, msgspec.MsgspecError):
            kept = msgspec.msgpack.decode(self._path.read_bytes(), type=_Kept)
            if (kept.format, kept.method) == (1, self.method):
                self._earlier = kept.prints

    @cached_property
    def given(self) -> set[int]:
        return given_fingerprints(self._course)

    def of(self, files: Files) -> dict[str, Fingerprints]:
        """By the file that the exercises belong in. Raises UserError."""
        key = self._store.fingerprint(files)
        if key not in self._used:
            self._used[key] = self._earlier.get(key) or self._take(files)
        return {file: np.frombuffer(data, np.int64) for file, data in self._used[key].items()}

    def _take(self, files: Files) -> dict[str, bytes]:
        found = comparable(pieces_of(files, self._course), self.given, self._course)
        return {file: np.array(sorted(each), np.int64).tobytes() for file, each in found.items()}

    def save(self) -> None:
        if self._used != self._earlier:
            write_atomically(self._path, msgspec.msgpack.encode(_Kept(1, self.method, self._used)))
