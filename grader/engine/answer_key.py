"""The answer key: every exercise's cases with their expected values, as data."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from grader.errors import GraderError, UserError
from grader.model.trial import Case
from grader.spec.course import Course
from grader.storage import write_atomically

Key = Mapping[str, Sequence[Case]]

FORMAT = 1
EXERCISE_AT_FAULT = 64  # how the drawing process exits when an exercise's own code fails
_PACKAGE = Path(__file__).parents[1]


def dump_key(key: Key) -> str:
    """JSON with a case on each line, so that a change reads well as a diff."""

    def line(case: Case) -> str:
        fields = [case.origin, case.arguments, case.answer, case.steps, case.budget]
        return json.dumps(fields, separators=(",", ":"))

    blocks = [f'"{id}": [\n' + ",\n".join(map(line, cases)) + "\n]" for id, cases in key.items()]
    return f'{{"format": {FORMAT}, "cases": {{\n' + ",\n".join(blocks) + "\n}}\n"


def load_key(text: str) -> Key:
    """Raises ValueError for anything but a key."""
    try:
        stored = json.loads(text)
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {stored['format']}, from a newer gridwalk")
        return {
            id: [Case(*_tuples(fields), origin=origin) for origin, *fields in rows]  # type: ignore[misc]
            for id, rows in stored["cases"].items()
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not an answer key ({error})") from None


def _tuples(values: list[Any]) -> tuple[Any, ...]:
    return tuple([_tuples(value) if type(value) is list else value for value in values])


@lru_cache(4)
def public_key(course: Course) -> Key:
    key = stored_key(course)
    if not key.keys() >= course.exercises.keys():
        key = _cached(course, None)
    return {id: key[id] for id in course.exercises}


def stored_key(course: Course) -> Key:
    """The public cases that the course brings as data."""
    keys = map(load_key, course.public_keys.values())
    return {id: cases for key in keys for id, cases in key.items()}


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
    """The key of a seed, or the public one, as text. The inputs that `earlier` drew are kept.

    It is drawn in a process of its own, because Hypothesis's draws depend on which modules
    happen to be loaded, and it leaves files in the current folder.
    """
    import pickle

    public = "" if seed is None else dump_key(public_key(course))
    program = (
        f"import sys; sys.path.insert(0, {str(_PACKAGE.parent)!r}); import grader; "
        "del sys.path[0]; from grader.engine.drawing import serve; serve()"
    )
    with tempfile.TemporaryDirectory() as scratch:
        drawn = subprocess.run(
            [sys.executable, "-P", "-c", program],
            input=pickle.dumps((course, seed, public, earlier)),
            capture_output=True,
            cwd=scratch,
            env={**os.environ, "PYTHONHASHSEED": "0"},
        )
    complaint = drawn.stderr.decode(errors="replace").strip()
    if drawn.returncode == EXERCISE_AT_FAULT:
        raise UserError(complaint)
    if drawn.returncode:
        raise GraderError(f"drawing the cases failed: {complaint[-500:]}")
    return drawn.stdout.decode().replace("\r\n", "\n")


@lru_cache(4)
def fingerprint(course: Course) -> str:
    """Changes when anything does that a result can depend on, wherever the kit is installed."""
    texts = [repr(sys.version_info[:2]), course.digest]  # syntax differs by version
    for part in ("model", "intake", "sandbox", "spec", "engine", "course"):
        texts += (file.read_text("utf-8") for file in sorted((_PACKAGE / part).rglob("*.py")))
    texts += (text for _, text in sorted({**course.public_keys, **course.solutions}.items()))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
