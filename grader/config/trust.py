"""Let the lessons of a config that was only found run only if the user has named them before."""

import hashlib
import json
import shlex
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.errors import UserError
from grader.spec.settings import LessonFolder, Settings
from grader.storage import write_atomically


def remember(settings: Settings) -> None:
    for own in settings.folders:
        for form in (own, replace(own, solution="")):  # as it is, and as it is handed out
            with suppress(OSError):
                write_atomically(_marker(form), b"")


def require_known(settings: Settings, installed: Collection[LessonFolder], path: Path) -> None:
    for own in settings.folders:
        if own not in installed and not _marker(own).exists():
            raise UserError(
                f"{path} names an exercise of its own ({own.folder}), whose code would run outside "
                "the sandbox. If it comes from your instructor, or you wrote it, say so once with\n"
                f"    gridwalk check --config {shlex.quote(str(path))}\n"
                "If this is a student's folder, pass your own config instead."
            )


def _marker(own: LessonFolder) -> Path:
    from platformdirs import user_cache_path

    code = json.dumps([own.module, own.driver, own.solution]).encode()
    return user_cache_path("gridwalk") / "known-exercises" / hashlib.sha256(code).hexdigest()
