"""The solutions, run in the grader's own process."""

import builtins
from collections.abc import Mapping
from functools import cache
from types import ModuleType
from typing import Any


def reference(solutions: Mapping[str, str], file: str) -> ModuleType:
    """One file of the solutions. It may import the others, as a student's file may."""
    return _run(tuple(solutions.items()), file)


@cache
def _run(solutions: tuple[tuple[str, str], ...], file: str) -> ModuleType:
    texts = dict(solutions)

    def load(name: str, *details: Any) -> ModuleType:
        if f"{name}.py" in texts and f"{name}.py" != file:
            return _run(solutions, f"{name}.py")
        return __import__(name, *details)

    module = ModuleType("builtins")  # dataclasses look their module up by name
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": load}
    exec(compile(texts[file], f"the solution's {file}", "exec"), vars(module))
    return module
