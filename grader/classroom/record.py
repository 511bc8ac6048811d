"""What the last finished run knew of each student, so that a review needs no download or config."""

import json
from collections.abc import Sequence
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import msgspec

from grader.classroom.standing import Standing
from grader.errors import UserError
from grader.storage import write_atomically

FORMAT = 1
_NAME = "private/run.json"


class Kept(msgspec.Struct, array_like=True):
    path: str  # as it was handed in
    saved: str  # relative to the results folder
    digest: str
    upload: int


class Entry(msgspec.Struct):
    student: str
    name: str
    aliases: tuple[str, ...] = ()
    total: float | None = None
    notes: tuple[str, ...] = ()
    standing: Standing = msgspec.field(default_factory=Standing)
    fingerprint: str | None = None  # of the stored result; empty if there is none, None if unknown
    files: tuple[Kept, ...] = ()
    team: str = ""


class Record(msgspec.Struct):
    format: int
    seed: int
    recipe: dict[str, Any]  # of the course: its points and own exercises
    entries: list[Entry]


def write_record(folder: Path, seed: int, recipe: object, entries: Sequence[Entry]) -> None:
    plain = msgspec.to_builtins(recipe) if is_dataclass(recipe) else {}  # or the kit's own course
    record = msgspec.to_builtins(Record(FORMAT, seed, plain, [*entries]))
    write_atomically(folder / _NAME, json.dumps(record).encode(), private=True)


def read_record(folder: Path) -> Record | None:
    """None for results of version 0.1.0, and before a run has finished."""
    try:
        stored = json.loads((folder / _NAME).read_bytes())
        if stored["format"] > FORMAT:
            raise UserError(f"{folder} was written by a newer gridwalk. Upgrade this one.")
        return msgspec.convert(stored, Record)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError, RecursionError, msgspec.ValidationError):
        raise UserError(f"{folder / _NAME} is damaged. Run `gridwalk grade` again.") from None
