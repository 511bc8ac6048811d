"""The built-in lessons, a package each. They are written as an instructor's own would be."""

import importlib


def __getattr__(name: str) -> object:
    """Return `EXERCISES` or `FILES`, which were released for scripts. The kit uses neither."""
    if name not in ("EXERCISES", "FILES"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("grader.released.calls"), name)
