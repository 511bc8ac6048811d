"""Put a function together again that a line at the margin has cut in two.

Its first part often compiles, and would be graded as if that were all of it.
"""

import ast
import re
from collections.abc import Iterator

from grader.intake import slips
from grader.intake.blocks import STARTS_DEFINITION, Block
from grader.intake.ipython import is_cell_mark
from grader.intake.statements import Compiler, Refusal

_LOST_INDENT = "this line has lost its indent, and so cuts the function above it short"


def rejoined(blocks: list[Block], compiler: Compiler) -> Iterator[Block]:
    """`blocks`, with the parts of each such function as one that is refused."""
    heads = (block.lines[0][:200].partition("(")[0] for block in blocks if not block.refused)
    global_names = set[str]().union(*map(slips.assigned_names, heads))
    for group in _by_definition(blocks, compiler):
        parts = _parts_of_definition(group, global_names)
        yield _as_one(group[:parts], compiler) if parts > 1 else group[0]
        yield from group[parts:]


def _by_definition(blocks: list[Block], compiler: Compiler) -> list[list[Block]]:
    """Each definition with the blocks that follow it, as far as they could be a part of it."""
    groups: list[list[Block]] = []
    unfinished: set[str] = set()  # the variables of the group's function, if it gives no answer
    for block in blocks:
        if not groups or any(map(is_cell_mark, groups[-1][-1].lines)):
            opens = True
        elif _defines(block):
            opens = not (unfinished and _is_inner(block, groups[-1][0], unfinished, compiler))
        else:
            opens = block.lines[0].startswith("if __name__")
        if opens:
            groups.append([])
            function = block.function
            unfinished = _variables(function) if function and not _answers(function) else set()
        groups[-1].append(block)
    return groups


def _defines(block: Block) -> bool:
    return bool(STARTS_DEFINITION.match(block.lines[0]) or slips.function_name(block.lines[:1]))


def _answers(function: ast.FunctionDef) -> bool:
    ends = (ast.Return, ast.Yield, ast.YieldFrom, ast.Raise)
    return any(isinstance(node, ends) for node in ast.walk(function))


def _is_inner(block: Block, outer: Block, variables: set[str], compiler: Compiler) -> bool:
    """Whether a definition was meant to be inside the function `outer`, which has `variables`."""
    if block.function:
        used = {node.id for node in ast.walk(block.function) if isinstance(node, ast.Name)}
        return bool(variables.intersection(used) - _variables(block.function))
    if compiler.exhausted or not block.refused:
        return False
    indent = next((line for line in outer.lines if line.strip() and line[0] in " \t"), "")
    header = indent.removesuffix(indent.lstrip()) + block.lines[0].lstrip()
    return compiler.accepts([*outer.lines, header, *block.lines[1:]])


def _parts_of_definition(group: list[Block], global_names: set[str]) -> int:
    """How many blocks of the group make up its first statement."""
    first = group[0]
    if not _defines(first) or first.has_returned:
        return 1
    if first.function:
        variables = _variables(first.function) - global_names
    else:
        variables = {"self"}.union(*map(slips.assigned_names, first.lines)) - global_names
    needy = (n for n, block in enumerate(group, 1) if _cannot_stand_alone(block, variables))
    return max(needy, default=1)


def _cannot_stand_alone(block: Block, variables: set[str]) -> bool:
    """Whether it is broken, and returns or uses the variables of a function that it is not in."""
    code = [line for line in block.lines if not slips.is_prose(line)] if block.refused else []
    if any(map(slips.needs_a_function, code)) or code[:1] in (["break"], ["continue"]):
        return True
    indented = " ".join(line.partition("#")[0] for line in code if line[:1].isspace())
    used = variables.intersection(re.findall(r"(?<![\w.])\w+", indented))
    return bool(used.difference(*map(slips.assigned_names, code)))


def _variables(function: ast.FunctionDef) -> set[str]:
    parts = list(ast.walk(function))
    stored = {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    return stored | {part.arg for part in parts if isinstance(part, ast.arg)}


def _as_one(parts: list[Block], compiler: Compiler) -> Block:
    """Blames the first line at the margin, unless Python objects to an earlier one."""
    begin, margin = parts[0].begin, parts[0].end
    lines = [line for part in parts for line in part.lines]
    read = compiler.compile(lines, begin)
    if not isinstance(read, Refusal) or (read.row >= margin and read.misplaced):
        read = Refusal(margin, _LOST_INDENT, misplaced=True)
    return Block(begin, lines, read)
