"""The code that makes a call to a student's function, inside the student's process."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any


@dataclass(frozen=True)
class Driver:
    """A module with a `drive(function, bench, *arguments)`, which returns the answer.

    It is sent whole into the student's process, so it can import the standard library only, and
    must hold nothing that gives an answer away.
    """

    source: str
    drive: Callable[..., Any]

    @classmethod
    def of(cls, module: ModuleType) -> "Driver":
        return cls(Path(module.__file__ or "").read_text("utf-8"), module.drive)
