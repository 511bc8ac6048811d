"""Find the "Try it" lines of our own feedback where they were pasted with their indent.

Under a function they are a syntax error or, worse, a part of it that makes it call itself.
"""

import ast
import builtins
import re
from collections.abc import Collection, Sequence

_OPENS_STATEMENT = re.compile(r"\s+(?:print\(|\w+ = |from unittest\.mock |def \w+\()")
_WORDS_AROUND = re.compile(r"\s*(?:#|$|Try it, at the end|(?:Stuck|Watch): +gridwalk |Score: \d)")
_LONGEST_STATEMENT = 60  # lines


def try_it_start(block: Sequence[str], functions: Collection[str]) -> int | None:
    """The row from which the end of `block` only prints calls, on data of its own.

    Such lines take nothing from the function above them, so they are no part of its work.
    `functions` are those that the file defines at its top level.
    """
    ending = _last_statements(block)
    if not ending:
        return None
    above = set(re.findall(r"\w+", "\n".join(block[: ending[-1][0]]))).difference(functions)
    above -= vars(builtins).keys() | {"Steps", "Mock"}
    above.update(*(_bound(node) for _, node in ending))
    start, unbound, tries_a_call = None, set[str](), False
    for row, node in ending:
        is_a_try = _prints_a_call(node)
        if not isinstance(node, ast.Expr | ast.ImportFrom) and not unbound & _bound(node):
            break
        tries_a_call |= is_a_try
        unbound = (unbound - _bound(node)) | (_free(node) & above)
        if tries_a_call and not unbound and (is_a_try or not isinstance(node, ast.Expr)):
            start = row
    if start is not None and block[start - 1].lstrip().startswith("Try it"):
        return start - 1
    return start


def _last_statements(block: Sequence[str]) -> list[tuple[int, ast.stmt]]:
    """From the end upwards, for as long as they have the forms that we print, at any indent."""
    found: list[tuple[int, ast.stmt]] = []
    pending: list[str] = []
    for row in range(len(block) - 1, 0, -1):
        line = block[row]
        if _WORDS_AROUND.match(line):
            continue
        pending.insert(0, line)
        if len(pending) > _LONGEST_STATEMENT:
            break
        if _OPENS_STATEMENT.match(line) and (node := _one_statement(pending)):
            found.append((row, node))
            pending = []
        elif not found and not line.partition("#")[0].rstrip().endswith(")") and len(pending) == 1:
            break
    return found


def _one_statement(lines: list[str]) -> ast.stmt | None:
    try:
        body = ast.parse("\n".join(lines).lstrip()).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return body[0] if len(body) == 1 else None


def _prints_a_call(node: ast.stmt) -> bool:
    """Whether this prints what a function, not one of Python's, gives for written-out data."""
    return isinstance(node, ast.Expr) and any(
        isinstance(call, ast.Call)
        and isinstance(call.func, ast.Name)
        and call.func.id not in vars(builtins)
        and any(isinstance(given, ast.Tuple | ast.List | ast.Constant) for given in call.args)
        for call in ast.walk(node)
    )


def _bound(node: ast.stmt) -> set[str]:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.FunctionDef(name=name):
            return {name}
    return set()


def _free(node: ast.stmt) -> set[str]:
    parts = list(ast.walk(node.value if isinstance(node, ast.Assign) else node))
    names = [part for part in parts if isinstance(part, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {part.arg for part in parts if isinstance(part, ast.arg)}
    return {name.id for name in names} - own
