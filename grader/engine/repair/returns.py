"""Edits of what a function gives back: a `return` that is missing, or has the wrong value."""

import ast
from collections.abc import Iterator

from grader.engine.repair.scope import Scope, kind, own_nodes
from grader.engine.repair.source import Edit, Gap, is_docstring

_NOTHING = {"int": "0", "float": "0", "list": "[]", "tuple": "()", "str": '""', "dict": "{}"}
_EMPTY_INPUT_ERRORS = ("IndexError", "empty", "UnboundLocalError", "ZeroDivisionError")


def edits(node: ast.Return, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    in_a_loop = any(isinstance(a, ast.For | ast.While) for a in source.ancestors(node))
    if in_a_loop and "bool" in scope.returned and isinstance(node.value, ast.Compare | ast.Call):
        test = source[node.value]
        for new in (f"if {test}:\f\treturn True", f"if not {test}:\f\treturn False"):
            yield source.replace(node, new.replace("\t", source.step), "exit", 1.3)
    if node.value is None or source[node.value] == "None":
        for value, cost in _answers(scope).items():
            first = 1.2 if value in _NOTHING.values() else 1.3
            yield source.replace(node, f"return {value}", "unused", first + cost)
    elif isinstance(node.value, ast.Call) and source[node.value.func] == "print":
        for printed in node.value.args[-1:]:
            yield source.replace(node.value, source[printed], "unused", 1)
    elif isinstance(node.value, ast.Constant | ast.UnaryOp | ast.List | ast.Tuple):
        for value, cost in _answers(scope).items():
            is_plain = value in _NOTHING.values()
            yield source.replace(node.value, value, "constant", (1.3 if is_plain else 1.7) + cost)


def missing(gap: Gap, scope: Scope) -> Iterator[Edit]:
    source = scope.source
    if gap.below is None and (gap.owner is scope.function or isinstance(gap.owner, ast.If)):
        base = 1.2 if gap.owner is scope.function else 2.2
        for value, cost in _answers(scope).items():
            yield source.insert(gap, f"return {value}", "no-return", base + cost)
    at_the_top = gap.above is None or is_docstring(gap.above)
    if gap.owner is scope.function and gap.below and at_the_top:
        base = 1.7 if scope.crashed_with(*_EMPTY_INPUT_ERRORS) else 2.4
        for name in (name for name in scope.sequences if name in scope.parameters):
            for value, cost in {**_plain_answers(scope), "None": 0.2}.items():
                guard = f"if not {name}:\n\treturn {value}"
                yield source.insert(gap, guard, "empty-input", base + cost, name)


def _plain_answers(scope: Scope) -> dict[str, float]:
    """Return the constants of the types that the function gives back, each with its cost."""
    kinds = scope.returned or {"int", "list", "tuple", "bool"}
    found = {_NOTHING[each]: 0.1 for each in sorted(kinds) if each in _NOTHING}
    if not kinds.isdisjoint(("list", "tuple")):
        found = {"[]": 0.2, "()": 0.2} | found
    return found | ({"False": 0.15, "True": 0.15} if "bool" in kinds else {})


def _answers(scope: Scope) -> dict[str, float]:
    found = _plain_answers(scope)
    if "0" in found:
        found |= {"-1": 0.5, "1": 0.5} | {f"len({name})": 0.08 for name in scope.sequences}
    for node in own_nodes(scope.function) if scope.function else ():
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found[node.id] = 0
    for name in scope.locals:
        fits = not scope.returned or kind(scope.seen.shapes.get(name, "")) in scope.returned
        found[name] = found.get(name, 0.2) + (0 if fits else 0.4)
    return found
