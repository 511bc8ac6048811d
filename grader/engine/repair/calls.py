"""Edits of a call: another function or method, or an argument more or less."""

import ast
from collections.abc import Iterator

from grader.engine.repair.expressions import without
from grader.engine.repair.scope import Scope
from grader.engine.repair.source import Edit, Positioned

IN_PLACE = ("append", "extend", "insert", "remove", "sort", "reverse", "add", "update")
_MISTAKEN_FOR = {
    **{"append": ("extend", "add", "appendleft"), "appendleft": ("append",), "push": ("append",)},
    **{"add": ("append", "update"), "extend": ("append",), "update": ("add",), "put": ("append",)},
    **{"remove": ("pop", "discard", "add"), "discard": ("add",), "union": ("update",)},
    **{"keys": ("values", "items"), "values": ("keys", "items"), "items": ("keys", "values")},
    **{"min": ("max",), "max": ("min",), "any": ("all",), "all": ("any",), "len": ("sum",)},
    **{"sum": ("len", "min"), "set": ("list", "tuple"), "list": ("set", "tuple", "deque")},
    **{"tuple": ("list", "set"), "sorted": ("list",), "LifoQueue": ("Queue",), "deque": ("list",)},
    **{"PriorityQueue": ("Queue",), "dict": ("Counter",), "index": ("count",)},
}


def edits(node: ast.Call, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    owner = source[node.func].removesuffix(name)
    for rank, other in enumerate(_MISTAKEN_FOR.get(name, ())):
        yield source.replace(node.func, owner + other, "method", 1.2 + 0.3 * rank, about=node)
    for text, kind, cost in _rewrites(name, owner, node, scope):
        yield source.replace(node, text, kind, cost)
    given: list[Positioned] = [*node.args, *node.keywords]
    for part in given:
        yield without(part, given, source, "argument", 1.2 if part in node.keywords else 2.6)
    lacks_one = scope.crashed_at(node) and scope.crashed_with("required positional")
    if lacks_one or scope.shape(node.func) == "function" or not given:
        for piece in (piece for piece in scope.pieces if piece.text in scope.locals):
            is_named = scope.crashed_with(f"'{piece.text}'")
            yield _with(node, piece.text, scope, 3 if not lacks_one else 1 if is_named else 1.5)


def _with(node: ast.Call, argument: str, scope: Scope, cost: float) -> Edit:
    opening = scope.source[node][:-1].rstrip().rstrip(",")
    comma = ", " if node.args or node.keywords else ""
    return scope.source.replace(node, f"{opening}{comma}{argument})", "argument", cost)


def _rewrites(
    name: str, owner: str, node: ast.Call, scope: Scope
) -> Iterator[tuple[str, str, float]]:
    arguments = [scope.source[argument] for argument in node.args]
    keywords = [scope.source[keyword] for keyword in node.keywords]

    is_a_statement = isinstance(scope.source.parent[node], ast.Expr)

    def extended(more: str) -> str:
        return f"{owner}{name}({', '.join([*arguments, *keywords, more])})"

    match node.func:
        case ast.Attribute(ast.Subscript(table, key), "append" | "add"):
            empty = "[]" if name == "append" else "set()"
            made = f"{scope.source[table]}.setdefault({scope.source[key]}, {empty})"
            yield f"{made}.{name}({', '.join(arguments)})", "empty", 1.3
        case ast.Attribute(whole, "len" | "length" | "size" | "max" | "min" | "sum" | "sorted"):
            function = "len" if name in ("length", "size") else name
            yield f"{function}({', '.join([scope.source[whole], *keywords])})", "method", 1
        case ast.Name("sort") if not scope.is_defined(name):
            yield scope.source[node].replace("sort", "sorted", 1), "method", 1
        case ast.Name() if hasattr(list, name) and not scope.is_defined(name) and arguments:
            yield f"{arguments[0]}.{name}({', '.join(arguments[1:])})", "whose-method", 1
            for held in scope.sequences:
                yield f"{held}.{scope.source[node]}", "whose-method", 1.1
        case ast.Attribute(whole, "reverse") if not is_a_statement:
            yield f"{scope.source.atom(whole)}[::-1]", "in-place", 1.15
    if len(arguments) == 1 and scope.crashed_with("not callable"):
        yield f"{owner}{name}[{arguments[0]}]", "call-or-index", 1
    match name, arguments:
        case "pop" | "popleft", _:
            yield from ((f"{owner}remove({one})", "positions", 1.2) for one in arguments)
            yield from ((owner + end, "end", 1) for end in ("popleft()", "pop(0)", "pop()"))
        case "insert", [_, added]:
            yield f"{owner}append({added})", "end", 1
        case "append", [added]:
            yield f"{owner}insert(0, {added})", "end", 2.2
        case "append" | "add" | "put" | "count", [_, _, *_]:
            yield f"{owner}{name}(({', '.join(arguments)}))", "wrapping", 1
        case "map" | "filter" | "zip" | "reversed", _ if scope.seen.error:
            yield f"list({scope.source[node]})", "type", 1.1
        case "set", [one]:
            yield f"{{{one}}}", "wrapping", 1
            yield f"dict.fromkeys({one})", "unordered", 1.5
        case "sort", [order] if owner:
            yield f"{owner}sort({', '.join([f'key={order}', *keywords])})", "argument", 1
        case "sorted" | "min" | "max", [items, order] if scope.crashed_at(node):
            yield f"{name}({', '.join([items, f'key={order}', *keywords])})", "argument", 1
        case "list", [one]:
            yield f"[{one}]", "wrapping", 1
        case "set" | "deque", []:
            for piece in scope.pairs():
                yield f"{owner}{name}([{piece.text}])", "left-out", 1.4 + piece.cost
        case "min" | "max", [_]:
            yield from ((extended(f"default={none}"), "empty", 1.2) for none in ("None", "0"))
        case "min" | "max", [best, new]:
            yield f"{new} if {best} is None else {scope.source[node]}", "empty", 1.5
        case "range", [stop]:
            yield f"range(1, {stop})", "one-off", 1.6
        case "range", [_, stop]:
            yield f"range({stop})", "one-off", 0.9
            yield extended("-1"), "direction", 1.5
        case "get", [_]:
            yield extended("0"), "empty", 1.2
    named = {keyword.arg for keyword in node.keywords}
    if name in ("sort", "sorted") and "reverse" not in named:
        yield extended("reverse=True"), "direction", 1.1
    if name in ("sort", "sorted", "min", "max") and "key" not in named:
        yield extended("key=len"), "sort-key", 1.3
        for at in (0, 1):
            yield extended(f"key=lambda pair: pair[{at}]"), "sort-key", 1.3
            if name in ("sort", "sorted") and "reverse" not in named:
                yield extended(f"key=lambda pair: pair[{at}], reverse=True"), "sort-key", 2
        for function in (n for n in scope.names if scope.seen.shapes.get(n) == "function"):
            yield extended(f"key={function}"), "sort-key", 3
    if name == "sort" and not is_a_statement:
        yield f"sorted({', '.join([owner[:-1], *keywords])})", "in-place", 1
    if name in ("append", "add") and not is_a_statement:
        added = "".join(arguments[:1])
        joined = f"+ [{added}]" if name == "append" else f"| {{{added}}}"
        yield f"{owner[:-1]} {joined}", "in-place", 1.2
