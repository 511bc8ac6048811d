"""Write files so that a crash or a full disk leaves the old one or the new one, never half."""

import os
import threading
from pathlib import Path

TEMPORARY_ENDING = ".partial"


def write_atomically(path: Path, data: bytes, private: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}{TEMPORARY_ENDING}")
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
        with open(os.open(partial, flags, 0o600 if private else 0o666), "wb") as file:
            file.write(data)
            if private:  # a seed and its cases, unlike a result, cannot be made again
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
