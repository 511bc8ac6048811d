"""The reference solutions, and other code of a lesson's that runs in the grader's own process."""

import ast
import builtins
import sys
from collections.abc import Iterable
from functools import cache
from itertools import count
from types import ModuleType
from typing import Any, NamedTuple

from grader.intake.module import bound_names

_NUMBERS = count()


class Solution(NamedTuple):
    file: str  # that students write it in
    text: str
    path: str  # where its author keeps it, for an error's message


class Reference:
    """The solutions of a course. One file may import another, as a student's may."""

    def __init__(self, solutions: Iterable[Solution]) -> None:
        self._solutions = list(solutions)
        self._modules: dict[str, ModuleType] = {}

    def module(self, file: str) -> ModuleType:
        """Run the solutions of one file, in order, unless that has been done already."""
        if file not in self._modules:
            module = _empty_module(__import__=lambda *asked: self._import(file, *asked))
            for solution in self._solutions:
                if solution.file == file:
                    exec(compile(solution.text, solution.path, "exec"), vars(module))
            self._modules[file] = module
        return self._modules[file]

    def _import(self, importer: str, name: str, *details: Any) -> ModuleType:
        file = f"{name}.py"
        if file != importer and any(solution.file == file for solution in self._solutions):
            return self.module(file)
        return __import__(name, *details)


def run_module(source: str, path: str) -> ModuleType:
    module = _empty_module()
    exec(compile(source, path, "exec"), vars(module))
    return module


def _empty_module(**replaced_builtins: object) -> ModuleType:
    """What it prints is dropped, because standard output may be meant for JSON."""
    module = ModuleType(f"gridwalk_lesson_code_{next(_NUMBERS)}")
    sys.modules[module.__name__] = module  # dataclasses look their module up by name

    def print_to_files(*values: object, **options: Any) -> None:
        if options.get("file"):
            print(*values, **options)

    vars(module)["__builtins__"] = vars(builtins) | {"print": print_to_files} | replaced_builtins
    return module


def statements_behind(source: str, name: str) -> list[ast.stmt]:
    """Return the top-level statements that `name` needs to run. Annotations do not count."""
    body = ast.parse(source).body
    homes = {bound: node for node in body for bound in bound_names(node)}
    kept: set[ast.stmt] = set()
    unread = [name]
    while unread:
        node = homes.get(unread.pop())
        if node is not None and node not in kept:
            kept.add(node)
            unread += _names_used(node)
    return [node for node in body if node in kept]


def _names_used(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [node.id]
    children = [
        child
        for field, value in ast.iter_fields(node)
        if field not in ("annotation", "returns")
        for child in (value if isinstance(value, list) else [value])
        if isinstance(child, ast.AST)
    ]
    return [name for child in children for name in _names_used(child)]


@cache
def excerpt(source: str, name: str) -> str:
    """Return source that defines `name`, to be sent into a student's process."""
    return "\n".join(map(ast.unparse, statements_behind(source, name)))
