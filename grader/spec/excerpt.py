"""Cut one function, with what it uses and nothing else, out of a module of the kit's."""

import ast
from functools import cache

from grader.intake.module import bound_names


def statements_behind(source: str, name: str) -> list[ast.stmt]:
    """The top-level statements that `name` needs in order to run. Annotations do not count."""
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
    """Source that defines `name`, to be sent into a student's process."""
    return "\n".join(map(ast.unparse, statements_behind(source, name)))
