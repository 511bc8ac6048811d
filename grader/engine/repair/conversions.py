"""Edits that turn a value into another type or form, or copy it."""

import ast
from collections.abc import Iterator

from grader.engine.repair.calls import IN_PLACE
from grader.engine.repair.expressions import SIGNS
from grader.engine.repair.scope import COLLECTIONS, Scope, item, kind
from grader.engine.repair.source import Edit


def edits(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return
    yield from (scope.source.replace(node, *each) for each in _for_its_use(node, scope))
    if isinstance(node, ast.Constant | ast.UnaryOp):
        return
    source, parent, shape = scope.source, scope.source.parent[node], scope.shape(node)
    text, atom = source[node], source.atom(node)
    if isinstance(parent, ast.Attribute | ast.Expr) or getattr(parent, "func", None) is node:
        return
    options: list[tuple[str, str, float]] = []
    is_a_collection = kind(shape) in COLLECTIONS
    if isinstance(node, ast.Name | ast.Attribute) and kind(shape) in COLLECTIONS[:-1]:
        options += [(f"{atom}.copy()", "copy", 1.4)]
    if isinstance(node, ast.Name) and is_a_collection:
        if isinstance(parent, ast.Call | ast.BinOp | ast.AugAssign | ast.Assign | ast.List):
            options += [(f"[{text}]", "wrapping", 1.5 if kind(shape) == "tuple" else 2.7)]
        if item(shape) != "int" or not isinstance(parent, ast.Subscript):
            options += [(f"{atom}[{at}]", "part", 2.3) for at in (0, -1)]
    if kind(shape) == "tuple" and isinstance(node, ast.Name | ast.Subscript):
        is_compared = isinstance(parent, ast.Compare | ast.Lambda)
        options += [(f"{atom}[{at}]", "part", 1.7) for at in (0, 1) if is_compared]
    if isinstance(node, ast.Name) and isinstance(parent, ast.Return | ast.Compare | ast.Call):
        for other in scope.pieces if is_a_collection and shape != "tuple of int" else ():
            if not other.cost and other.shape == item(shape):
                added = (
                    f"{text} | {{{other.text}}}"
                    if "set" in kind(shape)
                    else f"{text} + [{other.text}]"
                )
                options += [(added, "left-out", 2.8)]
    unknown = not shape and isinstance(node, ast.Name | ast.Call | ast.Subscript)
    if (is_a_collection or unknown) and not isinstance(parent, ast.Subscript):
        decides = isinstance(parent, ast.Return) or scope.crashed_at(node)
        options += [(f"len({text})", "type", 2 if decides else 3)]
        options += [
            (f"{made}({text})", "type", 3 if made == "set" else 1.6 if decides else 2.4)
            for made in ("list", "tuple", "set")
            if made != kind(shape)
        ]
    if isinstance(parent, ast.Call | ast.For | ast.Return) and (unknown or kind(shape) == "list"):
        options += [(f"sorted({text})", "direction", 2.5)]
    if isinstance(parent, ast.Return):
        options += [(f"{atom}[::-1]", "direction", 2), (f"{atom}[:-1]", "one-off", 2.7)]
        options += [(f"[item[{at}] for item in {text}]", "part", 2) for at in (0, -1)]
        options += [(f"[item for item in {text} if item]", "empty-item", 2.4)]
        options += [(f"{atom} or None", "type", 3), (f"bool({text})", "type", 2.8)]
        limits = (name for name in scope.parameters if scope.seen.shapes.get(name) == "int")
        if shape != "int" and not isinstance(node, ast.Subscript):
            options += [(f"{atom}[:{limit}]", "how-many", 2.2) for limit in limits]
    if isinstance(source.statement_of(node), ast.Return) and shape in ("int", "float"):
        options += [(f'(None if {text} == float("inf") else {text})', "empty", 2)]
    yield from (source.replace(node, *each) for each in (*options, *_rebuilt(node, scope)))


def _for_its_use(node: ast.expr, scope: Scope) -> Iterator[tuple[str, str, float]]:
    """Where a value is not of the form that the code around it needs."""
    source, parent, text = scope.source, scope.source.parent[node], scope.source[node]
    match parent:
        case ast.AugAssign(beside, ast.Add()) | ast.BinOp(beside, ast.Add()) if beside is not node:
            yield from _as_an_item(node, beside, scope)
        case ast.Attribute(_, "count" | "index") | ast.Compare(_, [ast.In() | ast.NotIn()]) if (
            kind(item(scope.shape(node))) == "tuple"
        ):
            yield from ((f"[item[{at}] for item in {text}]", "part", 2.1) for at in (0, 1))
        case ast.BinOp(_, ast.Add(), beside):
            yield from _as_an_item(node, beside, scope)
    match node:
        case ast.Attribute() if getattr(parent, "func", None) is not node:
            yield f"{text}()", "call", 1 if isinstance(parent, ast.Expr) else 1.3
        case ast.Name() if scope.shape(node) == "function" and _is_a_value(node, parent):
            yield from ((f"{text}({given})", "call", 1.5) for given in _arguments(scope))
        case ast.Subscript(called, argument) if scope.crashed_with("not subscriptable"):
            yield f"{source[called]}({source[argument]})", "call-or-index", 1.1
    if scope.crashed_at(node) and scope.crashed_with("'str'", "str ("):
        other = {"str": "int", "int": "str"}.get(scope.shape(node))
        if other and not isinstance(node, ast.Constant):
            yield f"{other}({text})", "type", 1.6


def _is_a_value(node: ast.expr, parent: ast.AST) -> bool:
    used_as_one = isinstance(
        parent, ast.BoolOp | ast.Compare | ast.UnaryOp | ast.BinOp | ast.Return
    )
    return used_as_one or getattr(parent, "test", None) is node


def _arguments(scope: Scope) -> Iterator[str]:
    """Return what a call may be given: a value at hand, and then perhaps a parameter."""
    yield ""
    for piece in (piece for piece in scope.pieces if piece.cost < 1):
        yield piece.text
        yield from (f"{piece.text}, {name}" for name in scope.parameters if name != piece.text)


def _as_an_item(node: ast.expr, beside: ast.expr, scope: Scope) -> Iterator[tuple[str, str, float]]:
    source, whole = scope.source, kind(scope.shape(beside))
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in IN_PLACE:
        return  # its value is None
    cost = 1.2 if scope.crashed_at(node) else 1.6
    start, end = source.span(node)
    if whole == "list" and not isinstance(node, ast.List):
        yield f"[{source[node]}]", "wrapping", cost
    elif whole == "tuple" and source.text[start - 1] + source.text[end : end + 1] == "()":
        yield f"{source[node]},", "wrapping", 1
    elif whole == "tuple":
        yield f"({source[node]},)", "wrapping", cost


def _rebuilt(node: ast.expr, scope: Scope) -> list[tuple[str, str, float]]:
    """What was meant, where Python reads it another way."""
    source, shape, text = scope.source, scope.shape(node), scope.source[node]
    options: list[tuple[str, str, float]] = []
    match node:
        case ast.BinOp(one, ast.Add() | ast.Sub() as sign, other) if shape == "tuple of int":
            each = (
                f"{source.atom(one)}[{at}] {SIGNS[type(sign)]} {source.atom(other)}[{at}]"
                for at in (0, 1)
            )
            options += [(f"({', '.join(each)})", "pairwise", 1.2)]
        case ast.Tuple([ast.BinOp(op=ast.Sub()) as one, ast.BinOp(op=ast.Sub()) as other]):
            options += [(f"(abs({source[one]}), abs({source[other]}))", "sign", 1.6)]
        case ast.Call(
            ast.Name("list"), [ast.BinOp(ast.Call(ast.Name("set"), [all_]), ast.Sub(), taken)]
        ):
            options += [
                (
                    f"[item for item in {source[all_]} if item not in {source[taken]}]",
                    "direction",
                    1.3,
                )
            ]
        case ast.List([ast.Call(ast.Name("min")) as least]):
            options += [(source[least].replace("min", "sorted", 1), "method", 1.3)]
        case ast.Subscript(table, key) if kind(scope.shape(table)) == "dict":
            options += [(f"{source[table]}.get({source[key]}, 0)", "empty", 1.5)]
        case ast.Subscript(whole, ast.Slice(lower, upper, None)) if bound := lower or upper:
            for part in (f"{source[bound]}:", f":{source[bound].lstrip('-')}"):
                options += [(f"{source.atom(whole)}[{part}]", "how-many", 1.7)]
        case ast.Subscript(whole, ast.Name(at)):
            options += [(at, "positions", 1.3 if scope.crashed_at(node) else 2.2)]
            if isinstance(source.parent[node], ast.Return):
                options += [(f"{source.atom(whole)}[:{at}]", "how-many", 1.7)]
        case ast.List([ast.Subscript()]) | ast.Tuple([ast.Subscript()]) if scope.crashed_at(node):
            options += [("[]" if isinstance(node, ast.List) else "()", "empty", 1.1)]
        case ast.Subscript(_, ast.Constant(0)) if isinstance(source.parent[node], ast.Assign):
            options += [(f"[{text}]", "wrapping", 1.7), ("[]", "type", 1.8)]
        case ast.Tuple([]):
            options += [("[]", "brackets", 1.2)]
        case ast.List([_, *_]) | ast.Set([_, _, *_]):
            options += [(f"({text[1:-1]})", "brackets", 1.2), (f"[{text[1:-1]}]", "brackets", 1.3)]
        case ast.Tuple([_, *_]) if text[0] == "(":
            options += [(f"[{text[1:-1]}]", "brackets", 2.2), (f"[{text}]", "wrapping", 1.8)]
        case ast.List([]) | ast.Dict([]) | ast.Call(ast.Name("set" | "list" | "dict"), []):
            options += [(empty, "brackets", 1.5) for empty in ("[]", "set()", "{}", "()")]
            for piece in (piece for piece in scope.pairs() if piece.text in scope.locals):
                filled = f"[{piece.text}]", f"{{{piece.text}}}", f"[[{piece.text}]]"
                options += [
                    (new, "left-out", 1.4 if isinstance(source.parent[node], ast.Assign) else 2.8)
                    for new in filled
                ]
        case ast.SetComp() | ast.GeneratorExp() if text[0] in "{(":
            options += [(f"[{text[1:-1]}]", "brackets", 1.3)]
        case ast.BinOp(ast.List([ast.BinOp() | ast.List() as row]), ast.Mult(), times):
            options += [(f"[{source[row]} for _ in range({source[times]})]", "shared-row", 1)]
    return options
