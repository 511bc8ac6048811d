"""Which module-level names a piece of code uses, directly or through others."""

import dis
from collections.abc import Iterable, Iterator
from types import CodeType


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
