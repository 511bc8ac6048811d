"""Tell a module's set-up code from the demo calls that were left at its top level.

This is a guess, made to save time: an exercise that fails is tried with the demos as well.
"""

import ast
from collections.abc import Collection, Iterator
from enum import Enum

from grader.intake.module import DEFINITIONS, IMPORTS, Module, bound_names
from grader.intake.uses import globals_used, reach


class Role(Enum):
    SETUP = "setup"  # the exercises may depend on it
    OTHER = "other"  # run in case it matters, but soon given up
    DEMO = "demo"  # calls an exercise and seems to change nothing that one uses


def roles(module: Module, exercises: Collection[str]) -> list[Role]:
    """The role of each of the module's statements."""
    statements = module.statements
    if not any(_acts(statement.node) for statement in statements):
        return [Role.SETUP] * len(statements)
    reads = [set(globals_used(statement.code)) for statement in statements]
    helpers: dict[str, set[str]] = {}
    for statement, used in zip(statements, reads, strict=True):
        if isinstance(statement.node, DEFINITIONS) and statement.node.name not in exercises:
            helpers.setdefault(statement.node.name, set()).update(used)

    writes, sources = [], dict[str, set[str]]()
    for statement, used in zip(statements, reads, strict=True):
        changed = set(bound_names(statement.node))
        if _acts(statement.node):
            # Whatever data a helper mentions, calling it may change.
            mentioned = reach((n for name in used for n in helpers.get(name, ())), helpers)
            touched = {*_touched(statement.node, helpers), *mentioned} & module.written
            changed |= touched - helpers.keys() - {*exercises}
        writes.append(changed)
        for name in changed:
            sources.setdefault(name, set()).update(used)

    needed = reach(exercises, sources)
    return [
        Role.SETUP
        if changed & needed or not _acts(statement.node)
        else Role.OTHER
        if reach(used, helpers).isdisjoint(exercises)
        else Role.DEMO
        for statement, used, changed in zip(statements, reads, writes, strict=True)
    ]


def _acts(node: ast.stmt) -> bool:
    if isinstance(node, DEFINITIONS + IMPORTS):
        return False
    plain = isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr)
    return not plain or any(
        isinstance(part, ast.Call | ast.comprehension)
        or (isinstance(part, ast.Subscript | ast.Attribute) and isinstance(part.ctx, ast.Store))
        for part in ast.walk(node)
    )


def _touched(node: ast.stmt, helpers: Collection[str]) -> Iterator[str]:
    """Names whose objects the statement may change in place."""
    for part in ast.walk(node):
        targets: list[ast.expr] = []
        match part:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                targets = [part.value]
            case ast.Call(func=ast.Attribute(value=receiver)):
                targets = [receiver]
            case ast.Call(func=ast.Name(id=called)) if called in helpers:
                targets = [*part.args, *(keyword.value for keyword in part.keywords)]
        for target in targets:
            yield from (name.id for name in ast.walk(target) if isinstance(name, ast.Name))
