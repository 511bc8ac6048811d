"""Write files so that a crash or a full disk leaves the old one or the new one, never half."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_TEMPORARY = re.compile(r"\.\d+-\d{3,}\.partial")  # the process and the thread


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    with replacing(path, private) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[IO[bytes]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
        with open(os.open(partial, flags, 0o600 if private else 0o666), "wb") as file:
            yield file
            if private:  # a seed and its cases, unlike a result, cannot be made again
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_leftovers(folder: Path) -> None:
    """The temporary files that a killed run left directly in this folder."""
    for path in folder.glob(".*.partial"):
        if _TEMPORARY.fullmatch(path.name) and path.is_file():
            path.unlink()
