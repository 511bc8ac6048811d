"""The built-in lessons, a package each. They are written as an instructor's own would be."""

import importlib


def __getattr__(name: str) -> object:
    """Return the names that earlier releases had here. The kit itself uses none of them."""
    if name in ("answers", "boards", "diagnosis", "exercise", "mazes", "movement", "trial"):
        return importlib.import_module(f"{__name__}.{name}")
    if name not in ("EXERCISES", "FILES"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("grader.released.calls"), name)
