"""Edits that add a test, or change what one tests."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

from grader.engine.repair.expressions import MISTAKEN_FOR, SIGNS
from grader.engine.repair.scope import Scope, item, kind
from grader.engine.repair.source import Edit, Gap, is_docstring

_EMPTY = ("[]", "()", "list()", "tuple()", '""', "''", "None")

Test = tuple[str, str, float]  # when to go on, when not to, and the cost


def edits(node: ast.AST, scope: Scope) -> Iterator[Edit]:
    match node:
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()]), *others]):
            yield from _bare_alternatives(node, left, others, scope)
        case ast.Compare():
            yield from _comparison(node, scope)
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.comprehension(ifs=[*_, test]):
            yield from _condition(test, scope, isinstance(node, ast.While))
        case ast.comprehension(target, over):
            for wanted, _, cost in _tests_of(scope, target):
                yield scope.source.replace(over, f"{scope.source[over]} if {wanted}", "test", cost)
        case ast.Return(ast.Compare() | ast.BoolOp() | ast.Call(ast.Name("all")) as test):
            yield from _condition(test, scope, False)


def _bare_alternatives(
    node: ast.BoolOp, left: ast.expr, others: list[ast.expr], scope: Scope
) -> Iterator[Edit]:
    """In `x == 1 or 2`, the 2 is compared with nothing."""
    source = scope.source
    for bare in (n for n in others if isinstance(n, ast.Constant | ast.List | ast.Tuple)):
        space = "" if source.text[source.span(bare)[0] - 1] in " (" else " "
        yield source.replace(bare, f"{space}{source[left]} == {source[bare]}", "logic", 1, node)


def _comparison(node: ast.Compare, scope: Scope) -> Iterator[Edit]:
    source, text = scope.source, scope.source[node]
    left, right = node.left, node.comparators[-1]
    below_zero = ast.Constant(0), ast.Constant(-1)
    yield from _everywhere(node, scope)
    match node:
        case ast.Compare(_, [ast.Eq() | ast.Is()]) if source[right] in _EMPTY:
            yield source.replace(node, f"not {source.atom(left)}", "emptiness", 1.1)
        case ast.Compare(_, [ast.NotEq()]) if source[right] in _EMPTY:
            yield source.replace(node, f"len({source[left]}) > 0", "emptiness", 1.1)
        case ast.Compare(ast.BinOp(a, ast.Add(), b), [sign], [ast.Constant(int(total))]):
            for product in (total - 1, total):
                new = f"{source.atom(a)} * {source.atom(b)} {SIGNS[type(sign)]} {product}"
                yield source.replace(node, new, "arithmetic", 2)
        case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]) if (
            scope.shape(right) == "tuple of int"
        ):
            signs = ["", *(SIGNS[type(sign)] for sign in node.ops)]
            each = [
                " ".join(
                    f"{sign} {_part(n, at, scope)}"
                    for sign, n in zip(signs, [left, *node.comparators], strict=True)
                ).strip()
                for at in (0, 1)
            ]
            yield source.replace(node, " and ".join(each), "pairwise", 1.3)
        case ast.Compare(_, [ast.Eq() | ast.NotEq() as sign], [ast.Constant(str())]):
            for one, other in permutations(scope.pairs(), 2):
                if other.text in scope.parameters:
                    new = f"{one.text} {SIGNS[type(sign)]} {other.text}"
                    yield source.replace(node, new, "comparison", 2 + one.cost / 2)
    if len(node.ops) == 1 and kind(scope.shape(left)) == "tuple" == kind(scope.shape(right)):
        for at in (0, 1):
            parts = (_part(left, at, scope), SIGNS[type(node.ops[0])], _part(right, at, scope))
            yield source.replace(node, " ".join(parts), "part", 1.8)
    if scope.shape(left) == "str" or scope.shape(right) == "str":
        for equality in ("!=", "=="):
            for character in scope.seen.characters:
                yield source.replace(node, f'{source[left]} {equality} "{character}"', "logic", 1.7)
    elif len(node.ops) == 1 and not any(ast.dump(right) == ast.dump(n) for n in below_zero):
        if isinstance(node.ops[0], ast.Lt | ast.LtE):
            yield source.replace(node, f"0 <= {text}", "bound", 1.5)
            yield source.replace(node, f"({source[right]} is None or {text})", "empty", 2)
        if isinstance(node.ops[0], ast.Gt | ast.GtE):
            yield source.replace(node, f"{source[left]} < 0 or {text}", "bound", 1.6)
            yield source.replace(node, f"({source[left]} is None or {text})", "empty", 2.4)
    elif len(node.ops) == 1:
        joined = "{} and {} < {}" if isinstance(node.ops[0], ast.Gt | ast.GtE) else "{} or {} >= {}"
        for piece in scope.like("int"):
            new = joined.format(text, source[left], piece.text)
            yield source.replace(node, new, "bound", 2.2 + piece.cost)


def _part(node: ast.expr, at: int, scope: Scope) -> str:
    if isinstance(node, ast.Tuple) and len(node.elts) == 2:
        return scope.source[node.elts[at]]
    return f"{scope.source.atom(node)}[{at}]"


def _everywhere(node: ast.Compare, scope: Scope) -> Iterator[Edit]:
    """A slip that was copied into each of several like tests is one mistake."""
    source, sign, right = scope.source, SIGNS[type(node.ops[-1])], node.comparators[-1]
    old = f" {sign} {source[right]}"
    endings = [f" {other} {source[right]}" for other in MISTAKEN_FOR[sign][:1]]
    if scope.shape(node.left) == "str" or scope.shape(right) == "str":
        endings += [f' {s} "{c}"' for s in ("!=", "==") for c in scope.seen.characters]
    if source.text.count(old) > 1:
        for new in endings:
            yield replace(
                source.replace(node, "", "comparison", 1.8), text=source.text.replace(old, new)
            )


def _condition(test: ast.expr, scope: Scope, loops: bool) -> Iterator[Edit]:
    source, text = scope.source, scope.source[test]
    yield source.replace(test, f"not {source.atom(test)}", "logic", 1.8)
    if isinstance(test, ast.Name | ast.Call):
        yield source.replace(test, f"{text} is not None", "logic", 2)
    if isinstance(test, ast.Name) and "Queue" in scope.shape(test):
        yield source.replace(test, f"not {text}.empty()", "logic", 1)
    if loops:
        yield from (source.replace(test, p.text, "logic", 2) for p in scope.collections())
        return
    yield from _like_bounds_together(test, scope)
    grouped = f"({text})" if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or) else text
    statement = source.statement_of(test)
    for node in ast.walk(test):
        if isinstance(node, ast.BinOp) and source[node].endswith("- 1"):  # an index that wraps
            yield source.replace(test, f"{source[node.left]} > 0 and {grouped}", "test", 2.2)
        if isinstance(node, ast.Subscript) and source[node.slice].endswith("+ 1"):
            inside = f"{source[node.slice]} < len({source[node.value]})"
            yield source.replace(test, f"{inside} and {grouped}", "test", 1.8)
    for wanted, unwanted, cost in _tests_of(scope, source.parent[test], statement):
        yield source.replace(test, f"{grouped} and {wanted}", "test", cost)
        yield source.replace(test, f"{text} or {unwanted}", "test", cost + 0.2)
    returns = any(isinstance(n, ast.Return) for n in (statement, *getattr(statement, "body", ())))
    if returns and source.parent[statement] is scope.function:  # once, and not in a loop
        for wanted, unwanted, cost in _tests_of_parameters(scope):
            yield source.replace(test, f"{unwanted} or {text}", "test", cost)
            yield source.replace(test, f"{wanted} and {grouped}", "test", cost + 0.2)


def _like_bounds_together(test: ast.expr, scope: Scope) -> Iterator[Edit]:
    """A slip in one bound is usually made in its twin too, and is one mistake."""
    source = scope.source
    bounds = [
        n
        for n in ast.walk(test)
        if isinstance(n, ast.Compare) and scope.shape(n.left) == "int" and source[n][-4:] != "None"
    ]
    if len(bounds) < 2:
        return
    text, parts = source[test], list(dict.fromkeys(source[bound] for bound in bounds))
    for old, new in (("<=", "<"), ("<", "<="), (">", ">="), (">=", ">")):
        for at in (0, 1):  # in a chain, only the first link or only the last
            changed = text
            for part in parts:
                links = part.rpartition(f" {old} ") if at else part.partition(f" {old} ")
                if links[1] and links[0].strip() and (at or part.count("<") < 2 or "<" in links[2]):
                    changed = changed.replace(part, f"{links[0]} {new} {links[2]}")
            yield source.replace(test, changed, "comparison", 1.3)
    for sign, template in ((" < ", "0 <= {part}"), (" >= ", "{left} < 0 or {part}")):
        changed = text
        for part in (part for part in parts if sign in part):
            changed = changed.replace(part, template.format(part=part, left=part.split(sign)[0]))
        yield source.replace(test, changed, "bound", 1.6)
    limits = list(dict.fromkeys(source[bound.comparators[-1]] for bound in bounds))
    limits = [limit for limit in limits if limit not in ("0", "-1")]
    if len(limits) == 2:
        changed = text
        for bound in sorted(bounds, key=source.span, reverse=True):
            start, end = (at - source.span(test)[0] for at in source.span(bound.comparators[-1]))
            if text[start:end] in limits:
                changed = changed[:start] + limits[text[start:end] == limits[0]] + changed[end:]
        yield source.replace(test, changed, "order", 1.3)


def _tests_of(scope: Scope, *near: ast.AST) -> Iterator[Test]:
    """Of the values that are in use nearby."""
    used = {n.id for node in near for n in ast.walk(node) if isinstance(n, ast.Name)}
    for name in scope.unused_parameters:
        for piece in scope.like(scope.seen.shapes.get(name, "")):
            if piece.text.partition("[")[0] in used:
                yield f"{piece.text} == {name}", f"{piece.text} != {name}", 1.9
    for piece in scope.pieces:
        pair = piece.text.strip("()").split(", ")
        if piece.cost > 0.5 or not used.issuperset(pair) or piece.text in scope.sequences:
            continue
        if piece.shape != "tuple of int":
            for held in (held for held in scope.collections() if item(held.shape) == piece.shape):
                yield f"{piece.text} not in {held.text}", f"{piece.text} in {held.text}", 2.3
            continue
        for held in scope.collections():
            if item(held.shape) in ("", piece.shape):
                yield f"{piece.text} not in {held.text}", f"{piece.text} in {held.text}", 2
        index = "".join(f"[{at}]" for at in pair) if pair[1:] else f"[{pair[0]}[0]][{pair[0]}[1]]"
        for table in (p.text for p in scope.pieces if item(p.shape) == "str" and not p.cost):
            for character in scope.seen.characters:
                looked_up = table + index
                yield f'{looked_up} != "{character}"', f'{looked_up} == "{character}"', 2.6
        row, column = pair if pair[1:] else (f"{piece.text}[0]", f"{piece.text}[1]")
        yield f"{row} >= 0 and {column} >= 0", f"{row} < 0 or {column} < 0", 2.4
        for rows, columns in scope.limits():
            inside = f"0 <= {row} < {rows} and 0 <= {column} < {columns}"
            yield inside, f"not ({inside})", 2.5
        for other in scope.like(piece.shape):
            if not other.cost and other != piece:
                yield f"{piece.text} != {other.text}", f"{piece.text} == {other.text}", 3


def _tests_of_parameters(scope: Scope) -> Iterator[Test]:
    sizes = [piece.text for piece in scope.like("int") if " * " in piece.text]
    for name in scope.parameters:
        shape = scope.seen.shapes.get(name, "")
        if name in scope.sequences or shape == "NoneType":
            yield name, f"not {name}", 1.9
        if kind(shape) in ("list", "NoneType"):
            yield f"{name} is not None", f"{name} is None", 1.8
            for size in (*sizes, f"len(set({name}))"):
                yield f"len({name}) == {size}", f"len({name}) != {size}", 2.3
            for rows, columns in scope.limits():
                inside = f"all(0 <= a < {rows} and 0 <= b < {columns} for a, b in {name})"
                yield inside, f"not {inside}", 2.5


def _is_a_first_value(node: ast.Assign, scope: Scope) -> bool:
    """Under an `if`, such a line would leave its variable without a value."""
    target = node.targets[0]
    names = (n for n in scope.source.nodes if isinstance(n, ast.Name) and n.lineno < node.lineno)
    return isinstance(target, ast.Name) and target.id not in {
        *scope.parameters,
        *(n.id for n in names),
    }


def guards(gap: Gap, scope: Scope) -> Iterator[Edit]:
    """A missing `if`, around a statement or in front of it."""
    source, below = scope.source, gap.below
    if below is None or is_docstring(below):
        return
    about = source[below].split("\n")[0]
    if gap.owner is scope.function:
        early = (
            gap.above is None
            or is_docstring(gap.above)
            or isinstance(gap.above, ast.Assign | ast.If)
        )
        decides = "bool" in scope.returned
        for _, unwanted, cost in _tests_of_parameters(scope) if early and decides else ():
            yield source.insert(gap, f"if {unwanted}:\n\treturn False", "guard", cost + 0.1, about)
        for held in scope.collections() if isinstance(below, ast.Return) else ():
            for answer in ("None", "0, None"):
                yield source.insert(gap, f"if not {held.text}:\n\treturn {answer}", "empty", 2.6)
    if isinstance(below, ast.Assign) and isinstance(gap.owner, ast.For):
        for node in ast.walk(below):
            if isinstance(node, ast.Subscript) and source[node.slice].endswith("+ 1"):
                past = f"{source[node.slice]} == len({source[node.value]})"
                yield source.insert(gap, f"if {past}:\n\tbreak", "guard", 2, about)
    sets_up = isinstance(below, ast.Assign) and _is_a_first_value(below, scope)
    if isinstance(below, ast.Expr | ast.Assign | ast.AugAssign) and not sets_up:
        rest = [node for node in source.block_of(below) if node.lineno >= below.lineno]
        tests = [*_tests_of(scope, below)]
        used = {n.id for n in ast.walk(below) if isinstance(n, ast.Name)}
        tests += [(p.text, f"not {p.text}", 2.1) for p in scope.collections() if p.text in used]
        for wanted, unwanted, cost in tests:
            rows = [f"{gap.indent}if {wanted}:", *source.rows(below, gap.indent + source.step)]
            edit = source.replace(below, "", "guard", cost + 0.3)
            yield replace(
                edit, text=source.rewritten((below.lineno - 1, below.end_lineno or 0, rows))
            )
            if len(rest) > 1 and isinstance(gap.owner, ast.For | ast.While):
                leave = "break" if unwanted.startswith("not") else "continue"
                yield source.insert(gap, f"if {unwanted}:\n\t{leave}", "guard", cost + 0.4, about)
