"""Write files so that a crash or a full disk leaves the old one or the new one, never half."""

import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_TEMPORARY = re.compile(r"\.\d+-\d{3,}\.partial")  # the process and the thread
_PAUSES = (0.01, 0.05, 0.2, 0.5)  # seconds
_UNLIMITED = "\\\\?\\"


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    with replacing(path, private) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident():03}.partial")
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
        with open(os.open(partial, flags, 0o600 if private else 0o666), "wb") as file:
            yield file
            if private:  # a seed and its cases, unlike a result, cannot be made again
                file.flush()
                os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while either file is open, as it briefly is to a virus scanner."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(partial, path)
        time.sleep(pause)
    try:
        os.replace(partial, path)
    except PermissionError as error:
        raise PermissionError(error.errno, error.strerror, str(path)) from None


def unlimited(folder: Path) -> Path:
    """Spell the folder so that Windows takes any path below it: a long one, or `con`."""
    if sys.platform == "win32":
        return Path(extended_spelling(os.path.abspath(folder)))
    return folder


def extended_spelling(absolute: str) -> str:
    if absolute.startswith(_UNLIMITED):
        return absolute
    is_shared = absolute.startswith("\\\\")
    return f"{_UNLIMITED}UNC{absolute[1:]}" if is_shared else f"{_UNLIMITED}{absolute}"


def remove_leftovers(folder: Path) -> None:
    """Delete the temporary files that a killed run left directly in this folder."""
    for path in folder.glob(".*.partial"):
        if _TEMPORARY.fullmatch(path.name) and path.is_file():
            path.unlink()
