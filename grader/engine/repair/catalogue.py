"""Every small edit of a statement. They are general to Python, and know of no exercise."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from grader.engine.repair import (
    calls,
    conditions,
    conversions,
    expressions,
    insertions,
    loops,
    misspellings,
    returns,
    statements,
)
from grader.engine.repair.scope import Scope, Seen
from grader.engine.repair.source import Edit, Function, Source, is_docstring

_LONGEST_TABLE = 16


def edits_of(text: str, seen: Seen, adding_code: bool = True) -> Iterator[Edit]:
    """Most edits add code. A caller who wants slips, and not repairs, may do without those."""
    source = Source(text)
    yield from misspellings.edits(source, seen)
    functions = [node for node in source.nodes if isinstance(node, Function)]
    scopes = {function: Scope(source, function, seen) for function in (None, *functions)}
    for node in _code(source.tree):
        scope = scopes[source.function_of(node)]
        yield from conditions.edits(node, scope)
        if isinstance(node, ast.stmt):
            yield from statements.edits(node, scope)
        if isinstance(node, ast.expr):
            yield from expressions.edits(node, scope)
            yield from conversions.edits(node, scope) if adding_code else ()
        if isinstance(node, ast.Call):
            yield from calls.edits(node, scope)
        if isinstance(node, ast.Return):
            yield from returns.edits(node, scope)
        if isinstance(node, loops.Loop):
            yield from loops.edits(node, scope)
    for gap in source.gaps if adding_code else ():
        owner = gap.owner if isinstance(gap.owner, Function) else source.function_of(gap.owner)
        yield from conditions.guards(gap, scopes[owner])
        yield from returns.missing(gap, scopes[owner])
        yield from insertions.edits(gap, scopes[owner])
    for function in functions:
        yield from _undecorated(function, source)


def _code(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that can change an answer: no annotation, docstring, or text that is printed."""
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if not isinstance(child, ast.AST) or field in ("annotation", "returns", "ctx"):
                continue
            yield child
            match child:
                case ast.JoinedStr() | ast.Call(ast.Name("print")):
                    pass
                case (
                    ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(values=items)
                ) if len(items) > _LONGEST_TABLE:
                    pass  # its edits would use up the budget
                case ast.stmt() if is_docstring(child):
                    pass
                case _:
                    yield from _code(child)


def _undecorated(function: Function, source: Source) -> Iterator[Edit]:
    for decorator in function.decorator_list:
        text = source.rewritten((decorator.lineno - 1, decorator.end_lineno or 0, []))
        yield replace(source.replace(decorator, "", "needless", 1.5), text=text, reaches=())
