"""The answer key: every exercise's cases with their expected values, as data."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from grader.course import materials
from grader.course.trial import Case
from grader.errors import GraderError, UserError
from grader.storage import write_atomically

Key = Mapping[str, Sequence[Case]]

FORMAT = 1
PUBLIC_KEY = materials.PACKAGE / "course" / "public-key.json"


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


@cache
def public_key() -> Key:
    return load_key(PUBLIC_KEY.read_text("utf-8"))


def key_for(seed: int | None) -> Key:
    """The public key, or that of another seed, which is cached for the user."""
    if seed is None:
        return public_key()
    from platformdirs import user_cache_path

    require_reference("--seed")
    name = hashlib.sha256(f"{kit_fingerprint()} {seed}".encode()).hexdigest()[:32]
    cached = user_cache_path("gridwalk") / f"key-{name}.json"
    with suppress(OSError, ValueError):
        return load_key(cached.read_text("utf-8"))
    text = draw_key(seed)
    with suppress(OSError):
        write_atomically(cached, text.encode(), private=True)
    return load_key(text)


def require_reference(purpose: str) -> None:
    if not materials.has_reference():
        raise UserError(
            f"{purpose} needs the reference solutions, to work out the answers to new cases, "
            "and this is the student release, which does not have them."
        )


def draw_key(seed: int, earlier: str = "") -> str:
    """The key of a seed, as text. The drawn inputs of an `earlier` key of that seed are kept.

    It is drawn in a process of its own, because Hypothesis's draws depend on which modules
    happen to be loaded, and it leaves files in the current folder.
    """
    program = (
        f"import sys; sys.path.insert(0, {str(materials.PACKAGE.parent)!r}); import grader; "
        "del sys.path[0]; from grader.engine.draw import serve; serve()"
    )
    with tempfile.TemporaryDirectory() as scratch:
        drawn = subprocess.run(
            [sys.executable, "-P", "-c", program],
            input=f"{seed}\n{earlier}",
            capture_output=True,
            text=True,
            cwd=scratch,
            env={**os.environ, "PYTHONHASHSEED": "0"},
        )
    if drawn.returncode:
        raise GraderError(f"drawing the cases failed: {drawn.stderr.strip()[-500:]}")
    return drawn.stdout


@cache
def kit_fingerprint() -> str:
    """Changes when anything does that a result can depend on, wherever the kit is installed."""
    digest = hashlib.sha256(repr(sys.version_info[:2]).encode())  # syntax differs by version
    parts = [materials.PACKAGE / name for name in ("intake", "sandbox", "course", "engine")]
    files = [file for part in parts for file in sorted(part.rglob("*.py"))]
    for file in (*files, PUBLIC_KEY, *sorted(materials.SOLUTIONS.glob("*.py"))):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
