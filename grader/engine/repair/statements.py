"""Edits of a whole statement: what kind it is, whether it is there, and where it stands."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from grader.engine.repair.calls import IN_PLACE
from grader.engine.repair.expressions import MISTAKEN_FOR, SIGNS
from grader.engine.repair.scope import Scope, kind
from grader.engine.repair.source import Edit, Function, Gap, Source, is_docstring

_FURTHEST_MOVE = 14  # lines


def edits(node: ast.stmt, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    if is_docstring(node) or isinstance(node, ast.ClassDef):
        return
    if isinstance(node, Function):
        yield from _fresh_defaults(node, source)
        return
    for text, name, cost in _rewrites(node, scope):
        yield source.replace(node, text.replace("\t", source.step), name, cost)
    if isinstance(node, ast.If):
        yield from _branches(node, source)
    if isinstance(node, ast.Assign):
        yield from _swap(node, source)
    if isinstance(node, ast.Import | ast.ImportFrom | ast.Pass):
        return
    if source.starts_its_line(node) and (removal := source.removal(node)):
        simple = not isinstance(node, ast.For | ast.While)
        cost = 1.4 if simple and len(source.block_of(node)) > 1 else 2
        if not _is_the_only_count(node, scope):
            yield _as_lines(node, source, "needless", cost if simple else 2.4, removal)
        yield from _moves(node, removal, scope)


def _swap(node: ast.Assign, source: Source) -> Iterator[Edit]:
    """After `a = b`, a `b = a` finds the old value gone."""
    one, other = source[node.targets[0]], source[node.value]
    following = "".join(source.lines[node.lineno : node.lineno + 1])
    if following.replace(" ", "").strip() == f"{other}={one}".replace(" ", ""):
        row = f"{source.indent(node)}{one}, {other} = {other}, {one}"
        yield _as_lines(node, source, "swap", 1, (node.lineno - 1, node.lineno + 1, [row]))


def _is_the_only_count(node: ast.stmt, scope: Scope) -> bool:
    """Without it, a search could pass on steps that something else has counted."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(counter) as count)) if scope.shape(counter) == "Steps":
            return scope.source.text.count(scope.source[count]) == 1
    return False


def _as_lines(
    node: ast.stmt, source: Source, name: str, cost: float, *changes: tuple[int, int, list[str]]
) -> Edit:
    first_line = source[node].split("\n")[0]
    return Edit(cost, name, source.rewritten(*changes), node.lineno, first_line, (node.lineno,))


def _rewrites(node: ast.stmt, scope: Scope) -> Iterator[tuple[str, str, float]]:
    """A form feed is a new line at the same indent, and a tab one level more."""
    source = scope.source
    match node:
        case ast.Break() | ast.Continue() | ast.Pass():
            yield from ((other, "exit", 1) for other in ("continue", "break", "return"))
        case ast.Return(ast.Call() as call) if scope.shape(call.func) == "function":
            yield source[call], "exit", 1.3
            yield f"result = {source[call]}\fif result:\f\treturn result", "exit", 1.4
        case ast.Expr(ast.Call(ast.Name("print"), [*_, value])):
            yield f"return {source[value]}", "unused", 1
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield f"{source[left]} = {source[right]}", "unused", 1
        case ast.Expr(
            ast.BinOp(left)
            | ast.Subscript(left, ast.Slice())
            | ast.Call(ast.Name("sorted" | "list" | "tuple" | "int" | "str"), [left, *_])
            | ast.Call(ast.Attribute(left, "strip" | "lower" | "upper" | "replace")) as value
        ):
            yield f"{source[left]} = {source[value]}", "unused", 1
            yield f"return {source[value]}", "unused", 1.1
        case ast.Expr(
            ast.Name()
            | ast.Subscript()
            | ast.Compare()
            | ast.Call(ast.Attribute(_, "index"))
            | ast.Call(ast.Name("len" | "min" | "max" | "sum")) as value
        ):
            yield f"return {source[value]}", "unused", 1
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "sort")) as call):
            arguments = ", ".join([name, *(source[keyword] for keyword in call.keywords)])
            yield f"{name} = sorted({arguments})", "type" if scope.crashed_at(node) else "copy", 1.4
        case ast.Return(ast.Call(ast.Attribute(ast.Name(name), verb)) as call) if verb in IN_PLACE:
            yield f"{source[call]}\freturn {name}", "in-place", 1.1
        case ast.Expr(ast.Call(keep, [ast.Call(ast.Attribute(_, "remove"), [taken]) as removal])):
            yield f"{source[keep]}({source[taken]})\f{source[removal]}", "in-place", 1.1
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "add" as verb), [added])):
            joined = f"+ [{source[added]}]" if verb == "append" else f"| {{{source[added]}}}"
            yield f"{name} = {name} {joined}", "copy", 2
            if scope.crashed_with("'tuple' object has no"):
                yield f"{name} += ({source[added]},)", "type", 1.6
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "clear"))):
            yield from ((f"{name} = {empty}", "copy", 1.3) for empty in ("[]", "set()"))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "update"), [other])):
            summed = f"{name}[key] = {name}.get(key, 0) + value"
            yield f"for key, value in {source[other]}.items():\f\t{summed}", "assignment", 1.6
        case ast.AugAssign(target, operator, value):
            yield from _other_assignment(target, SIGNS.get(type(operator), ""), value, scope)
        case ast.Assign([target], value):
            yield from _plain_assignment(target, value, scope)
    match node:
        case ast.Assign([ast.Tuple([ast.Subscript(_, ast.Constant(int(at))), _])]):
            yield source[node].replace(f"[{at}]", ""), "part", 1.5
        case ast.Return(ast.Call() as pair) if (
            source.function_of(source.function_of(node) or node) is None
        ):
            unset = 'None if part == float("inf") else part'
            yield f"return tuple({unset} for part in {source[pair]})", "empty", 2.5
        case ast.Expr(ast.Call(called) as call):
            if scope.shape(called) == "function" or source[called].startswith("self."):
                yield from _uses_of_a_result(source[call], scope)
    if isinstance(node, ast.Return):
        yield from ((other, "exit", 1.7) for other in ("continue", "break"))


def _uses_of_a_result(call: str, scope: Scope) -> Iterator[tuple[str, str, float]]:
    yield f"return {call}", "unused", 1
    yield f"if {call}:\f\treturn True", "unused", 1.2
    yield f"result = {call}\fif result:\f\treturn result", "unused", 1.3
    for piece in scope.pieces:
        if piece.text in scope.locals and kind(piece.shape) in ("int", "list", "dict"):
            yield from ((f"{piece.text} {sign} {call}", "unused", 2) for sign in ("+=", "="))


def _other_assignment(
    target: ast.expr, sign: str, value: ast.expr, scope: Scope
) -> Iterator[tuple[str, str, float]]:
    source = scope.source
    name, added = source[target], source[value]
    yield f"{name} = {added}", "assignment", 2 if isinstance(value, ast.Constant) else 1.2
    yield f"{name} = {name} {sign} {source.atom(value)}", "copy", 1.5
    if sign == "+" and kind(scope.shape(target)) in ("list", "deque", ""):
        yield f"{name}.append({added})", "wrapping", 1.1 if scope.crashed_at(target) else 1.5
    yield from (
        (f"{name} {other}= {added}", "arithmetic", 1.3) for other in MISTAKEN_FOR.get(sign, ())
    )
    if isinstance(target, ast.Subscript):
        so_far = f"{source[target.value]}.get({source[target.slice]}, 0)"
        yield f"{name} = {so_far} {sign} {added}", "empty", 1.1


def _plain_assignment(
    target: ast.expr, value: ast.expr, scope: Scope
) -> Iterator[tuple[str, str, float]]:
    source = scope.source
    name, given = source[target], source[value]
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
        yield given, "in-place", 1.1 if source[value.func.value] == name else 3
    if isinstance(target, ast.Tuple):
        return
    yield f"{name} += {given}", "assignment", 1.2
    if scope.shape(target) == "bool":
        yield from (
            (f"{name} = {name} {word} ({given})", "assignment", 1.2) for word in ("and", "or")
        )
    if isinstance(target, ast.Subscript):
        so_far = f"{source[target.value]}.get({source[target.slice]}, 0)"
        yield f"{name} = {so_far} + {given}", "assignment", 1.3
    elif kind(scope.shape(target)) in ("list", "set"):
        yield f"{name} |= {given}", "assignment", 1.5
        yield f"{name}.append({given})", "assignment", 2.2
    if scope.shape(value) in ("int", "") and not isinstance(value, ast.Constant | ast.List):
        for sign in "<>":
            test = f"{name} is None or {given} {sign} {name}"
            yield f"if {test}:\f\t{name} = {given}", "best", 2.3


def _branches(node: ast.If, source: Source) -> Iterator[Edit]:
    at, line = node.lineno, source.lines[node.lineno - 1]

    def reworded(old: str, new: str, name: str, cost: float) -> Edit:
        return _as_lines(node, source, name, cost, (at - 1, at, [line.replace(old, new, 1)]))

    if line.lstrip().startswith("elif"):
        yield reworded("elif", "if", "branch", 1.1)
        chain = [node]
        while len(chain[-1].orelse) == 1 and isinstance(following := chain[-1].orelse[0], ast.If):
            chain.append(following)
        rows = [(n.lineno, source.lines[n.lineno - 1].replace("elif", "if", 1)) for n in chain]
        everywhere = source.text.replace("elif ", "if ")
        yield replace(reworded("elif", "if", "branch", 1.4), text=everywhere)
        yield _as_lines(node, source, "branch", 1.2, *((n - 1, n, [row]) for n, row in rows))
        yield _as_lines(node, source, "needless", 1.9, (at - 1, node.body[-1].end_lineno or 0, []))
        if not node.orelse:
            yield reworded(f"elif {source[node.test]}", "else", "condition", 1.8)
        return
    yield reworded("if", "elif", "branch", 2)
    if node.orelse and source.lines[(below := node.orelse[0].lineno) - 1].lstrip()[:4] == "elif":
        promoted = source.lines[below - 1].replace("elif", "if", 1)
        yield _as_lines(node, source, "needless", 1.9, (at - 1, below, [promoted]))
    if node.orelse or not source.starts_its_line(node):
        return
    yield reworded("if", "while", "branch", 2.4)
    if source.starts_its_line(node.body[0]):
        rows_inside = [
            row for inner in node.body for row in source.rows(inner, source.indent(node))
        ]
        yield _as_lines(node, source, "needless", 1.9, (at - 1, node.end_lineno or 0, rows_inside))


def _moves(node: ast.stmt, removal: tuple[int, int, list[str]], scope: Scope) -> Iterator[Edit]:
    """Into every gap nearby. A gap at the same line is another indent."""
    source, first, last = scope.source, removal[0] + 1, removal[1]
    block = source.block_of(node)
    for gap in source.gaps:
        inside = gap.owner is node or node in source.ancestors(gap.owner)
        distance = _lines_between(gap, first, last, source)
        if inside or node in (gap.above, gap.below) or distance > _FURTHEST_MOVE:
            continue
        name, cost = ("place", 1.8 + 0.12 * distance) if distance else ("indent", 1.1)
        if gap.above in block or gap.below in block:
            cost -= 0.3
        if isinstance(node, ast.For | ast.While) or (isinstance(node, ast.Return) and distance):
            cost += 1
        elif isinstance(node, ast.If):
            cost += 0.2
        moved = (gap.after, gap.after, source.rows(node, gap.indent))
        edit = _as_lines(node, source, name, cost, removal, moved)
        yield replace(edit, reaches=())
        for rows in _without_the_loop(node, gap, scope):
            moved = (gap.after, gap.after, rows)
            yield replace(edit, cost=2, text=source.rewritten(removal, moved), reaches=())


def _without_the_loop(node: ast.stmt, gap: Gap, scope: Scope) -> Iterator[list[str]]:
    """Its lines for a gap just above its loop: about another value, and one round earlier."""
    source = scope.source
    loop = next((a for a in source.ancestors(node) if isinstance(a, ast.For)), None)
    if loop is None or gap.below not in source.block_of(loop) or gap.after >= loop.lineno:
        return
    text, variable = "\n".join(source.rows(node, gap.indent)), source[loop.target].strip("()")
    for piece in scope.like(scope.shape(loop.target)):
        if piece.cost <= 0.5 and piece.text.strip("()") != variable:
            other = piece.text.strip("()") if "," in variable else piece.text
            renamed = re.sub(rf"\b{re.escape(variable)}\b", other.replace("\\", ""), text)
            yield from (version.split("\n") for version in (renamed, renamed.replace(" + 1", "")))


def _lines_between(gap: Gap, first: int, last: int, source: Source) -> int:
    between = (
        source.lines[last : gap.after] if gap.after >= last else source.lines[gap.after : first - 1]
    )
    return sum(bool(row.strip()) and not row.lstrip().startswith("#") for row in between)


def _fresh_defaults(node: Function, source: Source) -> Iterator[Edit]:
    """Python makes a default once, so a collection there is shared by all calls."""
    named = zip(node.args.args[::-1], node.args.defaults[::-1], strict=False)
    shared = [
        (a.arg, d) for a, d in named if isinstance(d, ast.List | ast.Dict | ast.Set | ast.Call)
    ]
    start = next((gap for gap in source.gaps if gap.owner is node), None)
    if shared and start:
        made = "\n".join(
            f"if {name} is None:\n\t{name} = {source[value]}" for name, value in shared
        )
        text = source.insert(start, made, "", 0).text
        for _, value in shared:  # from the last, and above the new lines, so no position has moved
            begin, end = source.span(value)
            text = f"{text[:begin]}None{text[end:]}"
        yield Edit(1, "default", text, node.lineno, f"{shared[0][0]}={source[shared[0][1]]}")
