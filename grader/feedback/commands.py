"""The commands that advice names, as they have to be typed to reach the same work and cases."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from grader.model.result import ExerciseResult


class Commands(NamedTuple):
    path: Path = Path()
    seed: int | None = None
    config: Path | None = None

    def words(self, command: str, id: str) -> list[str]:
        words = [command, id]
        if self.path != Path():
            words.append(f"./{self.path}" if str(self.path).startswith("-") else str(self.path))
        if self.seed is not None:
            words += ["--seed", str(self.seed)]
        return [*words, "--config", str(self.config)] if self.config else words

    def typed(self, command: str, id: str) -> str:
        return " ".join(["gridwalk", *map(_quoted, self.words(command, id))])


def can_be_debugged(exercise: ExerciseResult) -> bool:
    return exercise.status == "failed" and not exercise.absence


def _quoted(word: str) -> str:
    if os.name == "nt":  # its shells know double quotes only, and a backslash needs none
        return f'"{word}"' if any(mark in word for mark in " &();'") else word
    return shlex.quote(word)
