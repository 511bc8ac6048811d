"""Check a quiz's key by plain runs of the student's code, with nothing of the kit in between."""

import ast
import re
import sys
from collections import deque
from collections.abc import Iterator
from types import ModuleType
from unittest.mock import patch


class Steps:
    def __init__(self):
        self.counted, self.variables = [], []

    def count(self, cell=None):
        self.counted.append(cell)
        frame, seen = sys._getframe(1), {}
        while frame.f_code.co_filename != __file__:
            for name, value in frame.f_locals.items():
                seen.setdefault(name, value)
            frame = frame.f_back
        held = {name: getattr(value, "queue", value) for name, value in seen.items()}
        lists = {name: value for name, value in held.items() if isinstance(value, list | deque)}
        self.variables.append({name: plain(value) for name, value in lists.items()})


def plain(value):
    """Give one form to all that is written alike, whatever its classes."""
    if hasattr(value, "items"):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value))
    if isinstance(value, list | tuple | deque):
        return [*map(plain, value)]
    return value


def run(files, call):
    """Return the answer of the call as the sheet prints it, and its steps."""
    steps, names = Steps(), {}
    with patch.dict(sys.modules):
        for file, text in files.items():
            module = sys.modules[file.removesuffix(".py")] = ModuleType(file.removesuffix(".py"))
            exec(compile(text, file, "exec"), vars(module))
            names |= vars(module)
        *setup, last = call.split("\n")
        names |= {"steps": steps}
        exec("\n".join(setup), names)
        answer = eval(last, names)
        return plain([*answer] if isinstance(answer, Iterator) else answer), steps


def changed(files, question):
    lines = files[question["file"]].split("\n")
    old = lines[question["line"] - 1]
    lines[question["line"] - 1] = old[: -len(old.lstrip())] + question["changed_to"]
    return files | {question["file"]: "\n".join(lines)}


def agrees(files, question):
    call, kind, key = question["question"].partition("\n")[2], question["kind"], question["answer"]
    if kind in ("step", "index"):
        counted = plain(run(files, call)[1].counted[question["step"] - 1])
        return key in (counted, [counted])
    if kind == "variable":
        held = run(files, call)[1].variables[question["step"] - 1][question["variable"]]
        return held == plain(ast.literal_eval(key))
    if kind == "break":
        return run(changed(files, question), call)[0] == plain(ast.literal_eval(key))
    calls = dict(zip("ABC", re.split(r"(?m)^[ABC]: ", call)[1:], strict=True))
    versions = (files, changed(files, question))
    results = {at: [run(each, calls[at].strip())[0] for each in versions] for at in calls}
    return [at for at, (before, after) in results.items() if before != after] == [key]
