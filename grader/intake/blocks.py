"""Divide source that does not parse into blocks, each of which compiles or is refused."""

import ast
import re
import textwrap
from bisect import bisect
from dataclasses import replace
from typing import NamedTuple

from grader.intake import slips
from grader.intake.statements import Compiler, Refusal, Statement

MOST_BROKEN = 1000
STARTS_DEFINITION = re.compile(r"@|(?:async\s+)?def\s|class\s")

_MOST_JOINS = 200
_NEARBY = 10  # lines
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")


class Block(NamedTuple):
    begin: int  # the row of its first line, from 0
    lines: list[str]
    read: list[Statement] | Refusal

    @property
    def end(self) -> int:
        return self.begin + len(self.lines)

    @property
    def refused(self) -> bool:
        return isinstance(self.read, Refusal)

    @property
    def function(self) -> ast.FunctionDef | None:
        """The function that it holds, if it compiles."""
        match self.read:
            case [*_, Statement(ast.FunctionDef() as function)]:
                return function
        return None

    @property
    def has_returned(self) -> bool:
        """Whether it is a function that ends in `return`, so that no later line can be missed."""
        return self.function is not None and isinstance(self.function.body[-1], ast.Return)


def read_blocks(lines: list[str], compiler: Compiler) -> list[Block]:
    """In order. They stop short of the end once MOST_BROKEN have been refused."""
    starts = block_starts(lines)
    blocks: list[Block] = []
    at = refused = 0
    while at < len(starts) - 1 and refused < MOST_BROKEN:
        blocks += _read_from(starts[at : at + _MOST_JOINS], lines, compiler)
        if blocks[-1].refused:
            refused += 1
        at = bisect(starts, blocks[-1].end) - 1
    return blocks


def _read_from(starts: list[int], lines: list[str], compiler: Compiler) -> list[Block]:
    """Read from starts[0]. A string or bracket may run on over what looked like new blocks."""
    begin = starts[0]
    tries = []
    for end in starts[1:]:
        read = compiler.compile(lines[begin:end], begin)
        tries.append(block := Block(begin, lines[begin:end], read))
        if not isinstance(read, Refusal):
            return [block]
        if compiler.exhausted:
            break
        above = Block(
            begin, lines[begin : read.row], compiler.compile(lines[begin : read.row], begin)
        )
        stray = Block(read.row, lines[read.row : end], read)
        if _stand_apart(above, stray, compiler):
            return [above, stray]
        in_brackets = "never closed" in read.problem
        if in_brackets and end < len(lines) and STARTS_DEFINITION.match(lines[end]):
            break
        if not in_brackets and "triple-quoted" not in read.problem:
            break
    return [_blaming_a_paste(tries[-1], compiler) or tries[0]]


def _blaming_a_paste(block: Block, compiler: Compiler) -> Block | None:
    """Inside brackets, Python objects to an earlier line than the one that was pasted."""
    if not isinstance(block.read, Refusal) or compiler.exhausted:
        return None
    lines, first = block.lines, block.read.row - block.begin
    nearby = range(len(lines))[first : first + _NEARBY]
    row = next((row for row in nearby if slips.cause(lines[row], ())), None)
    if row is None or not compiler.accepts(lines[:row] + lines[row + 1 :]):
        return None
    return block._replace(read=replace(block.read, row=block.begin + row))


def _stand_apart(above: Block, stray: Block, compiler: Compiler) -> bool:
    """Whether the statement above some trouble is whole without the lines from there on."""
    if isinstance(above.read, Refusal) or not above.read:
        return False
    if not hasattr(above.read[-1].node, "body"):
        return True
    lines = [line for line in stray.lines if line.strip()]
    if all(line[0] in ")]}" or slips.is_fence(line) for line in lines):
        return True
    if not above.has_returned or any(map(slips.needs_a_function, lines)):
        return False
    after_a_gap = not above.lines[-1].strip()
    demo = textwrap.dedent("\n".join(lines))
    return after_a_gap or (demo[:1].isalpha() and compiler.accepts(demo.split("\n")))


def block_starts(lines: list[str]) -> list[int]:
    starts, decorated = [0], False
    for row, line in enumerate(lines):
        if _STARTS_STATEMENT.match(line) or _is_nudged_definition(lines, row):
            if row and not decorated:
                starts.append(row)
            decorated = line.startswith("@")
    return [*starts, len(lines)]


def _is_nudged_definition(lines: list[str], row: int) -> bool:
    """An indented `def` that is a slip, not nesting: one space in, or level with its own body."""
    indented = re.match(r"(\s+)def\s.*:\s*$", lines[row][:500])
    if indented is None or row + 1 == len(lines):
        return False
    level_with_body = re.match(indented[1] + r"\S", lines[row + 1])
    after_a_gap = row > 1 and not "".join(lines[row - 2 : row]).strip()
    return indented[1] == " " or bool(level_with_body and after_a_gap)
