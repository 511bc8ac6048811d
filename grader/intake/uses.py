"""Which module-level names a piece of code uses, directly or through others."""

import dis
from collections.abc import Iterable, Iterator
from types import CodeType

from grader.intake.module import bound_names
from grader.intake.salvage import Statement


def needed_by(names: Iterable[str], statements: Iterable[Statement]) -> set[str]:
    uses: dict[str, set[str]] = {}
    for statement in statements:
        # Through a node of its own, so that a statement with many names is not quadratic.
        node = f"<{id(statement)}>"
        uses[node] = {*globals_used(statement.code)}
        for name in bound_names(statement.node):
            uses.setdefault(name, set()).add(node)
    return reach(names, uses)


def globals_used(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_used(constant)


def reach(roots: Iterable[str], edges: dict[str, set[str]]) -> set[str]:
    reached = set(roots)
    unread = list(reached)
    while unread:
        new = edges.get(unread.pop(), set()) - reached
        reached |= new
        unread += new
    return reached
