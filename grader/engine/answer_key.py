"""The answer key: every exercise's cases with their expected values, as data."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from grader.errors import GraderError, LessonError, authors_place
from grader.model import limits
from grader.model.trial import Case, Origin, from_json, to_json
from grader.spec.course import Course
from grader.storage import write_atomically

Key = Mapping[str, Sequence[Case]]

FORMAT = 2  # version 1 held no lists, dicts or sets, and no `drawn_by`
EXERCISE_AT_FAULT = 64  # how the drawing process exits when an exercise's own code fails
NOW = "\x1e"  # begins a line in which that process says what it is about to run
_PACKAGE = Path(__file__).parents[1]


def dump_key(key: Key, drawn_by: Mapping[str, str] | None = None) -> str:
    """Return JSON with a case on each line, so that a change reads well as a diff.

    `drawn_by` has a digest of the code that drew each own exercise's inputs.
    """

    def line(case: Case) -> str:
        fields = [case.origin, *to_json((case.arguments, case.answer, case.steps, case.budget))]
        sent = [] if case.sent == fields[2] else [case.sent]
        return json.dumps(fields + sent, separators=(",", ":"))

    blocks = [f'"{id}": [\n' + ",\n".join(map(line, cases)) + "\n]" for id, cases in key.items()]
    head = f'"format": {FORMAT}, "drawn_by": {json.dumps(drawn_by or {})}'
    return f'{{{head}, "cases": {{\n' + ",\n".join(blocks) + "\n}}\n"


def load_key(text: str) -> Key:
    """Read a key of any version so far. Raises ValueError for anything else."""

    def case(origin: Origin, *fields: Any) -> Case:
        arguments, answer, steps, budget = from_json(list(fields[:4]))
        return Case(arguments, answer, steps, budget, origin, *fields[4:])

    try:
        stored = json.loads(text)
        if stored["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"it has format {stored['format']}, from a newer gridwalk")
        return {id: [case(*row) for row in rows] for id, rows in stored["cases"].items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not an answer key ({error})") from None


@lru_cache(4)
def public_key(course: Course) -> Key:
    key = stored_key(course)
    if not key.keys() >= course.exercises.keys():
        key = _cached(course, None)
    return {id: key.get(id, ()) for id in course.known}


def stored_key(course: Course) -> Key:
    """Return the public cases that the course brings as data."""
    stored = {id: cases for key in map(load_key, course.stored_cases) for id, cases in key.items()}
    # An own exercise may have the id of a built-in one whose lesson only lends a helper.
    to_draw = {e.id for lesson in course.lessons if not lesson.cases for e in lesson.exercises}
    return {id: stored[id] for id in course.known if id in stored and id not in to_draw}


def key_for(course: Course, seed: int | None) -> Key:
    if seed is None:
        return public_key(course)
    course.require_reference("--seed")
    return _cached(course, seed)


def _cached(course: Course, seed: int | None) -> Key:
    from platformdirs import user_cache_path

    name = hashlib.sha256(f"{fingerprint(course)} {seed}".encode()).hexdigest()[:32]
    cached = user_cache_path("gridwalk") / f"key-{name}.json"
    with suppress(OSError, ValueError):
        return load_key(cached.read_text("utf-8"))
    text = draw_key(course, seed)
    with suppress(OSError):
        write_atomically(cached, text.encode(), private=True)
    return load_key(text)


def draw_key(course: Course, seed: int | None, earlier: str = "") -> str:
    """Return the key of a seed, or the public one, as text. Inputs that `earlier` drew are kept.

    It is drawn in a process of its own, because Hypothesis's draws depend on which modules
    happen to be loaded, and it leaves files in the current folder.
    """
    import pickle

    public = "" if seed is None else dump_key(public_key(course))
    program = (
        f"import sys; sys.path.insert(0, {str(_PACKAGE.parent)!r}); import grader; "
        "del sys.path[0]; from grader.engine.case_generation import serve; serve()"
    )
    with tempfile.TemporaryDirectory() as scratch:
        drawn = subprocess.run(
            [sys.executable, "-P", "-c", program],
            input=pickle.dumps((course, seed, public, earlier, limits.SOLUTION_SECONDS)),
            capture_output=True,
            cwd=scratch,
            env={**os.environ, "PYTHONHASHSEED": "0"},
        )
    complaint = drawn.stderr.decode(errors="replace").rstrip("\r\n")
    if drawn.returncode == EXERCISE_AT_FAULT:
        raise LessonError(complaint.rpartition(NOW)[2].partition("\n")[2])
    if drawn.returncode and NOW in complaint and "Traceback" not in complaint.rpartition(NOW)[2]:
        raise LessonError(_where_stopped(complaint.rpartition(NOW)[2]))
    if drawn.returncode:
        raise GraderError(f"drawing the cases failed: {complaint[-500:]}")
    return drawn.stdout.decode().replace("\r\n", "\n")


def _where_stopped(log: str) -> str:
    """Say which call never returned. If it hung, `faulthandler` has printed its stack."""
    running, _, stack = log.partition("\n")
    what, place, given = running.rstrip("\r").split("\t")
    frames = re.findall(r'File "(.*)", line (\d+)', stack)
    place = authors_place((file, int(line)) for file, line in reversed(frames)) or place
    hung = f"it was stopped after {limits.SOLUTION_SECONDS} s"
    return f"{what} {place}: {hung if 'Timeout (' in stack else 'it ended the process'}.{given}"


@lru_cache(4)
def fingerprint(course: Course) -> str:
    """Return a digest of all that a result can depend on, wherever the kit is installed.

    Points are not in it, because results are stored unweighed and outlive a change to them.
    """
    texts = [repr(sys.version_info[:2]), *course.known]  # syntax differs by version
    texts += (text for own in course.settings.folders for text in (own.module, own.driver))
    for part in ("model", "intake", "sandbox", "spec", "engine", "grids", "course"):
        texts += (file.read_text("utf-8") for file in sorted((_PACKAGE / part).rglob("*.py")))
    texts += (*course.stored_cases, *course.stubs.values(), *course.solutions.values())
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
