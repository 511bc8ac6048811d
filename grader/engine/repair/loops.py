"""Edits of a `for` loop: whether it runs over items or positions, which way, and how often."""

import ast
from collections.abc import Iterator

from grader.engine.repair.scope import Scope, kind
from grader.engine.repair.source import Edit

Loop = ast.For | ast.comprehension


def edits(loop: Loop, scope: Scope) -> Iterator[Edit]:
    yield from (scope.source.replace(loop.iter, *each) for each in _other_ranges(loop, scope))
    if isinstance(loop, ast.For) and scope.source.parent[loop] is scope.function:
        yield from _repeated(loop, scope)


def _repeated(loop: ast.For, scope: Scope) -> Iterator[Edit]:
    """One pass that changes a list may have been meant to run once for each item."""
    source = scope.source
    changed = {
        source[node.value]
        for node in ast.walk(loop)
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    }
    for name in (name for name in scope.sequences if name in changed):
        indent = source.indent(loop)
        rows = [f"{indent}for _ in range(len({name})):", *source.rows(loop, indent + source.step)]
        text = source.rewritten((loop.lineno - 1, loop.end_lineno or 0, rows))
        yield Edit(2.3, "one-pass", text, loop.lineno, name, (loop.lineno,))


def _other_ranges(loop: Loop, scope: Scope) -> Iterator[tuple[str, str, float]]:
    source, over = scope.source, loop.iter
    text, shape = source[over], kind(scope.shape(over))
    if shape == "int":
        yield f"range({text})", "positions", 1
        return
    shrinks = any(map(_removes, ast.walk(loop)))
    match over:
        case ast.Call(ast.Name("range"), [*_, stop]):
            yield f"reversed({text})", "shrinking" if shrinks else "direction", 1.7
            if isinstance(stop, ast.Call) and source[stop].startswith("len(") and stop.args:
                yield source[stop.args[0]], "positions", 1.5
            elif kind(scope.shape(stop)) in ("list", "tuple", "str"):
                yield text.replace(source[stop], f"len({source[stop]})"), "positions", 1
            return
    yield f"list({text})", "copy", 1.2 if shrinks else 1.9
    backwards = f"{source.atom(over)}[::-1]" if shape in ("list", "tuple", "str") else ""
    yield backwards or f"reversed(list({text}))", "direction", 1.7
    if isinstance(loop.target, ast.Name):
        yield f"range(len({text}))", "positions", 1.5
    elif scope.crashed_with("unpack"):
        yield f"enumerate({text})", "positions", 1.1
    if shape == "dict":
        yield from ((f"{text}.{view}()", "part", 1.2) for view in ("items", "values"))


def _removes(node: ast.AST) -> bool:
    return isinstance(node, ast.Delete) or getattr(node, "attr", "") in ("remove", "pop")
