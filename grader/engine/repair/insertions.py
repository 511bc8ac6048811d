"""Edits that add a statement which was left out."""

import ast
import importlib
from collections.abc import Iterator
from itertools import pairwise

from grader.engine.repair.scope import Scope, item, kind, own_nodes
from grader.engine.repair.source import Edit, Function, Gap, is_docstring

_USUAL_MODULES = ("collections", "heapq", "itertools", "functools", "math", "queue", "copy", "sys")

New = tuple[str, str, float, str]  # the statement, the kind of edit, its cost, what it is about


def edits(gap: Gap, scope: Scope) -> Iterator[Edit]:
    if scope.function is None:
        return
    above = gap.above
    at_the_top = gap.owner is scope.function and (
        above is None or is_docstring(above) or isinstance(above, ast.Global)
    )
    found = [*_declarations(scope.function, scope)] if at_the_top else []
    if gap.below is None and isinstance(gap.owner, ast.If):
        found += [(word, "goes-on", 1.5, "") for word in ("return", "continue", "break")]
    found += [*_first_values(gap, scope), *_undoing(gap, scope), *_updates(gap, scope)]
    for new, name, cost, about in found:
        # What is left for the next round belongs at the end of this one.
        early = name == "not-advanced" and gap.below is not None
        yield scope.source.insert(gap, new, name, cost + 0.6 if early else cost, about)


def _declarations(function: Function, scope: Scope) -> Iterator[New]:
    names = [node for node in own_nodes(function) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)} - {*scope.parameters}
    outer = Scope(scope.source, scope.source.function_of(function), scope.seen)
    for word, known in (("nonlocal", outer.locals), ("global", scope.seen.globals)):
        shared = sorted(stored.intersection(known))
        for declared in dict.fromkeys([*shared, ", ".join(shared)] if shared else []):
            yield f"{word} {declared}", "scope", 1.1, declared
    mentioned = dict.fromkeys(n.id for n in ast.walk(function) if isinstance(n, ast.Name))
    set_up = {name: line for name, line in scope.seen.set_up.items() if name in scope.seen.globals}
    changing = [name for name in set_up if not name.isupper() or name in mentioned]
    for chosen in [*([name] for name in changing), *([changing] if changing[1:] else [])]:
        lines = dict.fromkeys(set_up[name] for name in chosen)
        yield "\n".join([f"global {', '.join(chosen)}", *lines]), "reset", 1.7, chosen[0]
    for name in (name for name in mentioned if not scope.is_defined(name)):
        for module in _USUAL_MODULES:
            if name == module:
                yield f"import {name}", "import", 0.9, name
            elif hasattr(importlib.import_module(module), name):
                yield f"from {module} import {name}", "import", 0.9, name


def _first_values(gap: Gap, scope: Scope) -> Iterator[New]:
    """For a variable that a loop was to set or to add to."""
    error, loop = scope.seen.error, gap.below
    if not error or not error.line or not isinstance(loop, ast.For | ast.While):
        return
    head = [loop.target, loop.iter] if isinstance(loop, ast.For) else []
    given = {n.id for part in head for n in ast.walk(part) if isinstance(n, ast.Name)}
    used = {n.id for n in ast.walk(loop) if isinstance(n, ast.Name)} - given
    if error.name in used and scope.crashed_with("UnboundLocalError", "NameError"):
        sizes = [f"len({name})" for name in scope.sequences]
        for value in ("0", "[]", "()", "None", *sizes):
            yield f"{error.name} = {value}", "first-value", 1.65, error.name
        if scope.seen.shapes.get(error.name) == "bool":
            yield from (
                (f"{error.name} = {v}", "first-value", 1.6, error.name) for v in (True, False)
            )


def _undoing(gap: Gap, scope: Scope) -> Iterator[New]:
    """The inverse of what was done further up, alone or with that of its neighbour."""
    assert scope.function
    source, inverses = scope.source, []
    for node in own_nodes(scope.function):
        if not isinstance(node, ast.stmt) or node.lineno >= gap.after:
            continue
        match node:
            case ast.Expr(ast.Call(ast.Attribute(held, "add"), [added])):
                inverses.append((f"{source[held]}.remove({source[added]})", source[held]))
            case ast.Expr(ast.Call(ast.Attribute(held, "append"))):
                inverses.append((f"{source[held]}.pop()", source[held]))
            case ast.Expr(ast.Call(ast.Attribute(held, "remove" | "discard"), [taken])):
                inverses.append((f"{source[held]}.add({source[taken]})", source[held]))
            case ast.Assign([ast.Subscript() as marked], ast.Constant(value)) if value:
                inverses.append((f"{source[marked]} = False", source[marked.value]))
            case ast.AugAssign(counter, ast.Add(), value):
                inverses.append((f"{source[counter]} -= {source[value]}", source[counter]))
    leaves = gap.below is None or isinstance(gap.below, ast.Return | ast.Continue)
    cost = 1.35 if leaves else 2.3
    yield from ((new, "undo", cost, about) for new, about in inverses)
    for (one, about), (other, _) in pairwise(inverses):
        yield f"{other}\n{one}", "undo", cost + 0.6, about


def _updates(gap: Gap, scope: Scope) -> Iterator[New]:
    """Of a value with another that is at hand."""
    source = scope.source
    near = [node for node in (gap.above, gap.below, getattr(gap.owner, "test", None)) if node]
    heads = [getattr(node, "test", getattr(node, "iter", node)) for node in near]
    used = {n.id for node in heads for n in ast.walk(node) if isinstance(n, ast.Name)}
    at_hand = used | {*scope.parameters} if gap.owner is scope.function else used
    values = [p for p in scope.pairs() if at_hand.issuperset(p.text.strip("()").split(", "))]
    tested = ast.walk(gap.owner.test) if isinstance(gap.owner, ast.While) else ()
    counters = {node.id for node in tested if isinstance(node, ast.Name)}
    for held in scope.collections():
        verb = {"set": "add", "list": "append", "deque": "append"}.get(kind(held.shape))
        for value in values if verb and item(held.shape) in ("", "tuple of int") else ():
            yield f"{held.text}.{verb}({value.text})", "not-recorded", 2.1, held.text
        for name in sorted(at_hand.intersection(scope.locals)) if verb and not gap.below else ():
            if item(held.shape) in ("", scope.seen.shapes.get(name)) and name != held.text:
                yield f"{held.text}.{verb}({name})", "not-recorded", 2.4, held.text
        if kind(held.shape) == "list" and gap.below is None and not values:
            yield from _removals(held.text, gap, scope)
        if isinstance(gap.owner, ast.While | ast.For) and (gap.above is None or gap.below is None):
            yield f"{held.text} = {'set()' if verb == 'add' else '[]'}", "reset", 2.7, held.text
            for other in scope.collections():
                if other != held:
                    yield f"{held.text} = {other.text}", "not-advanced", 2.2, held.text
                    yield f"{held.text}.{verb}({other.text})", "not-recorded", 3, held.text
                    yield f"{held.text}.update({other.text})", "not-recorded", 3, held.text
    if isinstance(gap.owner, ast.For) and gap.below is None:
        current = source[gap.owner.target]
        for earlier in scope.like(scope.shape(gap.owner.target)):
            if earlier.text in scope.locals and earlier.text not in scope.parameters:
                yield f"{earlier.text} = {current}", "not-advanced", 2.1, earlier.text
    for name in scope.locals:
        shape = scope.seen.shapes.get(name)
        if shape == "Steps":
            # Any value scores the same, but the one at work is the one to replay.
            counted = min((v.text for v in values), key=scope.parameters.__contains__, default="")
            has_one = f"{name}.count(" in source.text  # which is better moved than made up for
            yield (
                f"{name}.count({counted})",
                "not-counted",
                2.3 if has_one or not values else 1.9,
                name,
            )
        elif shape == "int" and gap.below is None and isinstance(gap.owner, ast.While | ast.If):
            yield f"{name} += 1", "not-advanced", 1.3 if name in counters else 2.6, name
            if name in counters:
                yield f"{name} -= 1", "not-advanced", 1.4, name
    if isinstance(gap.owner, ast.While | ast.For) and gap.above is None:
        assert scope.function
        for node in scope.function.body:
            if isinstance(node, ast.Assign) and node.lineno < gap.owner.lineno:
                cost = 2 if isinstance(node.value, ast.Constant) else 2.6
                yield source[node], "reset", cost, source[node.targets[0]]


def _removals(held: str, gap: Gap, scope: Scope) -> Iterator[New]:
    """Of the item that this round has just kept, so that the next round finds another."""
    if isinstance(gap.owner, ast.While | ast.For):
        match gap.above:
            case ast.Expr(ast.Call(ast.Attribute(_, "append"), [kept])):
                yield f"{held}.remove({scope.source[kept]})", "undo", 2, held
