"""Edits within one expression: an operator, a constant, a name, an order."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from grader.engine.repair.scope import Scope, alike
from grader.engine.repair.source import Edit, Positioned, Source

SIGNS: dict[type[ast.AST], str] = {
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"},
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//"},
    **{ast.Pow: "**", ast.BitOr: "|", ast.BitAnd: "&", ast.BitXor: "^", ast.Mod: "%"},
    **{ast.And: "and", ast.Or: "or"},
}
# What each operator is mistaken for, the likeliest first.
MISTAKEN_FOR = {
    **{
        "<": ("<=", ">", ">=", "!=", "=="),
        "<=": ("<", ">=", ">", "=="),
        "==": ("!=", ">=", "<=", "in"),
    },
    **{">": (">=", "<", "<=", "!=", "=="), ">=": (">", "<=", "<", "=="), "!=": ("==", "<", ">")},
    **{
        "in": ("not in", "=="),
        "not in": ("in", "!="),
        "is": ("==", "is not"),
        "is not": ("!=", "is"),
    },
    **{"+": ("-", "*"), "-": ("+",), "*": ("+",), "/": ("//",), "//": ("%", "/"), "%": ("//",)},
    **{
        "**": ("*",),
        "^": ("**",),
        "|": ("&", "-"),
        "&": ("|", "-"),
        "and": ("or",),
        "or": ("and",),
    },
}


def edits(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    if isinstance(getattr(node, "ctx", None), ast.Store):
        yield from _other_order(node, scope.source)
        if isinstance(node, ast.Name):
            yield from (replace(edit, cost=edit.cost + 1) for edit in _other_name(node, scope))
        return
    yield from _other_operator(node, scope.source)
    yield from _other_order(node, scope.source)
    if not (
        isinstance(node, ast.Call) and scope.crashed_with(f"'{scope.source[node.func]}' is not")
    ):
        yield from _less(node, scope.source)  # to drop an unknown function would only hide it
    if isinstance(node, ast.Constant | ast.UnaryOp):
        yield from _other_constant(node, scope)
    else:
        yield from _other_name(node, scope)
        yield from _one_off(node, scope)
        yield from _every_use(node, scope)
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        yield from _other_items(node, scope.source)


def _other_operator(node: ast.expr, source: Source) -> Iterator[Edit]:
    signs: Sequence[ast.AST]
    match node:
        case ast.Compare(left, operators, others):
            name, signs, operands = "comparison", operators, [left, *others]
        case ast.BoolOp(operator, operands):
            name, signs, old = "logic", [operator] * len(operands), SIGNS[type(operator)]
            everywhere = source[node].replace(f" {old} ", f" {MISTAKEN_FOR[old][0]} ")
            yield source.replace(node, everywhere, name, 1)
        case ast.BinOp(left, arithmetic, right):
            name, signs, operands = "arithmetic", [arithmetic], [left, right]
        case _:
            return
    for sign, (left, right) in zip(signs, pairwise(operands), strict=False):
        old = SIGNS.get(type(sign), "")
        for rank, new in enumerate(MISTAKEN_FOR.get(old, ())):
            edit = source.replace(node, "", name, 1 + 0.5 * rank)
            if name == "comparison" and {old, new} not in ({"<", "<="}, {">", ">="}):
                if len(signs) > 1:  # a chain that turns round says nothing that was meant
                    continue
                edit = replace(edit, kind="logic")
            yield replace(edit, text=source.between(left, right, old, new), line=right.lineno)


def _other_order(node: ast.expr, source: Source) -> Iterator[Edit]:
    match node:
        case ast.Tuple(parts) | ast.List(parts) | ast.Call(args=parts) if len(parts) < 9:
            pairs = list(combinations(parts, 2) if len(parts) < 5 else pairwise(parts))
        case ast.Subscript(ast.Subscript(slice=first), second):
            pairs = [(first, second)]
        case ast.ListComp(ast.ListComp(generators=[inner]), [outer]):
            pairs = [(inner.iter, outer.iter)]
        case ast.ListComp(
            ast.BinOp(_, ast.Mult(), times), [ast.comprehension(iter=ast.Call(args=[rows]))]
        ):
            pairs = [(times, rows)]
        case ast.BoolOp(_, values) if not isinstance(source.parent[node], ast.For):
            pairs = list(combinations(values[:5], 2))
        case ast.BinOp(first, ast.Sub() | ast.Add(), second):
            pairs = [(first, second)]
        case _:
            return
    for first, second in pairs:
        (a, b), (c, d), text = source.span(first), source.span(second), source.text
        swapped = text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]
        # Arguments that are swapped may only make up for a swap inside the function.
        cost = 2.2 if isinstance(node, ast.BinOp) else 1.5 if isinstance(node, ast.Call) else 1.2
        yield replace(source.replace(node, "", "order", cost), text=swapped)


def _less(node: ast.expr, source: Source) -> Iterator[Edit]:
    """Something is there that should not be."""
    match node:
        case ast.BinOp(left, _, right):
            yield source.replace(node, source[left], "extra", 0.9 if _number(right) else 1.6)
            yield source.replace(node, source[right], "extra", 1 if _number(left) else 1.8)
        case ast.UnaryOp(_, operand) | ast.Subscript(operand, ast.Slice()):
            yield source.replace(node, source[operand], "extra", 1)
        case ast.Subscript(whole):
            yield source.replace(node, source[whole], "extra", 2)
        case ast.Call(ast.Name("set"), [inner]):
            yield source.replace(node, source[inner], "extra", 1.15)
        case ast.Call(ast.Name(), [inner, *_]) | ast.Call(ast.Attribute(inner, "copy" | "keys")):
            yield source.replace(node, source[inner], "extra", 1.6)
        case ast.List([inner]) | ast.Set([inner]):
            yield source.replace(node, source[inner], "extra", 1.6)
        case ast.Compare(first, [_, _], [middle, last]):
            for one, other in ((first, middle), (middle, last)):
                link = source.text[source.span(one)[0] : source.span(other)[1]]
                yield source.replace(node, link, "condition", 1.9)
        case ast.IfExp(_, one, other):
            yield from (source.replace(node, source[kept], "extra", 2) for kept in (one, other))
        case ast.Lambda(body=ast.Tuple([first, *_])):
            yield source.replace(node.body, source[first], "extra", 1.2)
        case ast.BoolOp(_, values):
            yield from (without(part, values, source, "condition", 1.5) for part in values)
    if isinstance(node, ast.Tuple):
        yield from (source.replace(node, source[kept], "extra", 2.6) for kept in node.elts[:2])


def without(
    part: Positioned, parts: Sequence[Positioned], source: Source, name: str, cost: float
) -> Edit:
    """One of several parts taken out, with the comma or word that joins it to the others."""
    at, (start, end) = parts.index(part), source.span(part)
    if at:
        start = source.span(parts[at - 1])[1]
    elif len(parts) > 1:
        end = source.span(parts[1])[0]
    return replace(
        source.replace(part, "", name, cost), text=source.text[:start] + source.text[end:]
    )


def _number(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(int(number)) if type(number) is int:
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
    return None


def _other_constant(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    source, parent = scope.source, scope.source.parent[node]
    if isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.USub):
        return
    is_an_answer = isinstance(parent, ast.Return | ast.Tuple | ast.IfExp | ast.Assign | ast.keyword)
    options: dict[str, float] = {}
    if (number := _number(node)) is not None:
        options |= {str(other): 1.6 for other in (0, 1, -1)}
        options |= {str(number - 1): 1, str(number + 1): 1, str(-number): 1.1}
        options |= {piece.text: 2.2 + piece.cost for piece in scope.like("int")}
        if abs(number) > 2:
            options = {text: cost - 0.8 for text, cost in options.items()}
        if abs(number) > 9 or (is_an_answer and number < 1):
            options['float("inf")'] = 1.1 if number > 0 else 2
        if isinstance(parent, ast.Assign) and number < 1:  # the largest so far
            options |= {'float("-inf")': 1.9} | {f"{name}[0]": 2 for name in scope.sequences}
        if abs(number) > 9:
            options["None"] = 1.5
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        options |= {f'"{character}"': 1.5 for character in scope.seen.characters}
        options |= {source[node].swapcase(): 1.4} if node.value.isalpha() else {}
        options |= {node.value: 1} if node.value in ("True", "False", "None") else {}
    elif isinstance(node, ast.Constant) and is_an_answer:
        gives_a_number = isinstance(parent, ast.Return) and "int" in scope.returned
        options |= {} if gives_a_number else {"False": 1.2, "True": 1.2}
        options |= {"0": 1.8, "1": 1.8, "[]": 1.8, "{}": 1.8}
        options |= {piece.text: 2.4 for piece in scope.pieces if not piece.cost}
    if isinstance(parent, ast.Compare) and source[parent.left].startswith("len("):
        options.pop("-1", None)  # it would only switch the test off
    if is_an_answer:
        options.setdefault("None", 1.2)
    for text, cost in options.items():
        yield source.replace(node, _fitted(text, parent), "constant", max(cost, 1))


def _fitted(text: str, parent: ast.AST) -> str:
    binds_tighter = isinstance(parent, ast.Subscript | ast.Attribute | ast.UnaryOp) or (
        isinstance(parent, ast.BinOp) and not isinstance(parent.op, ast.Add)
    )
    loose = any(sign in text for sign in (" + ", " - ", " * ")) and text[0] != "("
    return (
        f"({text})" if loose and binds_tighter and not isinstance(parent, ast.Subscript) else text
    )


def _other_name(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    source, parent, shape = scope.source, scope.source.parent[node], scope.shape(node)
    if isinstance(node, ast.Name) and (not shape or not scope.is_defined(node.id)):
        if node.id in scope.locals or not scope.is_defined(node.id):
            if "self" in scope.parameters:
                yield source.replace(node, f"self.{node.id}", "name", 1)
            yield from (source.replace(node, name, "name", 2.5) for name in scope.locals)
        return
    if isinstance(node, ast.Name) and shape in ("function", "method"):
        others = (name for name in scope.names if scope.seen.shapes.get(name) == "function")
        yield from (
            source.replace(node, n, "name", 1.5 if n in scope.locals else 2.6) for n in others
        )
        return
    base = 1.6 if isinstance(node, ast.Name | ast.Attribute) else 1.9
    if isinstance(node, ast.Call) and not shape and not node.args:
        shape = source[node.func]  # an empty `set()`
    if isinstance(node, ast.Dict | ast.List) and not shape:
        shape = "list"
    for piece in scope.like(shape):
        yield source.replace(node, _fitted(piece.text, parent), "name", base + 1.5 * piece.cost)
    if isinstance(node, ast.Name) and scope.crashed_at(node) and not isinstance(parent, ast.For):
        yield from (source.replace(node, name, "name", 2.3) for name in scope.locals)
    if isinstance(parent, ast.Return):
        for piece in scope.pieces:
            if not alike(piece.shape, shape or "?"):
                yield source.replace(node, piece.text, "name", 2.4 + piece.cost)
    if isinstance(node, ast.Name) and shape == "int" and not isinstance(parent, ast.Subscript):
        for whole in _counted_by(node, source):
            yield source.replace(node, f"{whole}[{node.id}]", "positions", 1.7)
            if isinstance(source.statement_of(node), ast.Return):
                yield source.replace(node, f"len({whole})", "name", 2.2)
    if isinstance(parent, ast.Return | ast.Tuple | ast.IfExp):
        yield source.replace(node, "None", "constant", 2.2)


def _counted_by(name: ast.Name, source: Source) -> Iterator[str]:
    """The collections whose positions this variable runs over."""
    for node in source.nodes:
        match node:
            case ast.For(
                ast.Name(name.id), ast.Call(args=[*_, ast.Call(ast.Name("len"), [whole])])
            ) | ast.For(
                ast.Tuple([ast.Name(name.id), _]), ast.Call(ast.Name("enumerate"), [whole])
            ):
                yield source[whole]


def _every_use(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    """A wrong name or field that is used throughout is one mistake."""
    source = scope.source
    match node:
        case ast.Name(name) if name not in scope.locals and not _is_a_function(node, scope):
            shape = scope.shape(node)
            others = [p.text for p in scope.like(shape) if p.text in scope.parameters]
            for new in others if shape else scope.locals:
                edit = source.replace(node, "", "name", 1.7 if shape else 1.4)
                yield replace(edit, text=_renamed(name, new, source))
        case ast.Call(ast.Name(name)) if (
            name in scope.locals and name not in scope.parameters and scope.crashed_at(node)
        ):
            edit = source.replace(node.func, "", "hidden", 1)
            yield replace(edit, text=_renamed(name, f"the_{name}", source))
        case ast.Subscript(_, ast.Constant(0 | 1 as at)) if source.text.count(f"[{at}]") > 1:
            edit = source.replace(node, "", "part", 1.7)
            yield replace(edit, text=source.text.replace(f"[{at}]", f"[{1 - at}]"))


def _renamed(old: str, new: str, source: Source) -> str:
    """Return the text with a variable renamed. A function of the same name keeps its name."""
    called = {node.func for node in source.nodes if isinstance(node, ast.Call)}
    uses = (n for n in source.nodes if isinstance(n, ast.Name) and n.id == old and n not in called)
    text = source.text
    for start, end in sorted(map(source.span, uses), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _is_a_function(name: ast.Name, scope: Scope) -> bool:
    parent = scope.source.parent[name]
    return getattr(parent, "func", None) is name or scope.shape(name) in ("function", "module")


def _one_off(node: ast.expr, scope: Scope) -> Iterator[Edit]:
    source, parent, shape = scope.source, scope.source.parent[node], scope.shape(node)
    unknown_number = not shape and isinstance(node, ast.Subscript | ast.Call)
    if (shape == "int" or unknown_number) and not isinstance(parent, ast.Expr | ast.Attribute):
        cost = 2.6 if isinstance(parent, ast.BinOp) or unknown_number else 1.9
        cost = 1.6 if isinstance(parent, ast.Return) or source[node].startswith("len(") else cost
        match parent, node:
            case ast.Assign(), ast.Call(ast.Name("len")):  # a size by name is right, if not its use
                cost = 2.8
            case ast.BinOp(ast.List(), ast.Mult()), _:
                cost = 1.5
        for sign in "+-":
            yield source.replace(node, _fitted(f"{source[node]} {sign} 1", parent), "one-off", cost)
        if isinstance(node, ast.BinOp | ast.Name) and not isinstance(
            parent, ast.Subscript | ast.Tuple
        ):
            cost = 1.5 if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) else 3
            yield source.replace(node, f"abs({source[node]})", "sign", cost)


def _other_items(node: ast.List | ast.Tuple | ast.Set, source: Source) -> Iterator[Edit]:
    """A table of like items may have one too many, or lack the mirror image of one."""
    items = node.elts
    if not 1 < len(items) < 17 or not all(isinstance(one, ast.Tuple | ast.List) for one in items):
        return
    yield from (without(one, items, source, "table", 1.6) for one in items)
    present = [ast.unparse(one) for one in items]
    mirrored = (image for one in items for image in _mirrored(one))
    for new in dict.fromkeys(image for image in mirrored if image not in present):
        for one, text in zip(items, present, strict=True):
            yield source.replace(one, f"{source[one]}, {new}", "table", 1.8, about=node)
            yield source.replace(one, new, "table", 1.2 if present.count(text) > 1 else 2.5, node)


def _mirrored(row: ast.expr) -> Iterator[str]:
    parts: list[ast.expr] = getattr(row, "elts", [])
    texts = [ast.unparse(part) for part in parts]
    opening, closing = ("[", "]") if isinstance(row, ast.List) else ("(", ")")
    for at, (part, text) in enumerate(zip(parts, texts, strict=True)):
        number = _number(part)
        flipped = text.translate(str.maketrans("+-", "-+")) if number is None else str(-number)
        yield opening + ", ".join([*texts[:at], flipped, *texts[at + 1 :]]) + closing
    if all(_number(part) is not None for part in parts):
        yield opening + ", ".join(texts[::-1]) + closing
