"""Read source one top-level statement at a time, so that a typo costs one function."""

import ast
import re
import textwrap
import warnings
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from grader.intake import bad_lines
from grader.intake.bad_lines import try_it_start
from grader.intake.notebooks import is_cell_mark, is_from_colab
from grader.intake.statements import Compiler, ParseFailure, Statement

MOST_BROKEN = 1000
STARTS_DEFINITION = re.compile(r"@|(?:async\s+)?def\s|class\s")

_MOST_JOINS = 200
_NEARBY = 10  # lines
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")


class Segment(NamedTuple):
    begin: int  # the row of its first line, from 0
    lines: list[str]
    read: list[Statement] | ParseFailure

    @property
    def end(self) -> int:
        return self.begin + len(self.lines)

    @property
    def refused(self) -> bool:
        return isinstance(self.read, ParseFailure)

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


def read_blocks(lines: list[str], compiler: Compiler) -> list[Segment]:
    """In order. They stop short of the end once MOST_BROKEN have been refused."""
    starts = block_starts(lines)
    blocks: list[Segment] = []
    at = refused = 0
    while at < len(starts) - 1 and refused < MOST_BROKEN:
        blocks += _read_from(starts[at : at + _MOST_JOINS], lines, compiler)
        if blocks[-1].refused:
            refused += 1
        at = bisect(starts, blocks[-1].end) - 1
    return blocks


def _read_from(starts: list[int], lines: list[str], compiler: Compiler) -> list[Segment]:
    """Read from starts[0]. A string or bracket may run on over what looked like new blocks."""
    begin = starts[0]
    tries = []
    for end in starts[1:]:
        read = compiler.compile(lines[begin:end], begin)
        tries.append(block := Segment(begin, lines[begin:end], read))
        if not isinstance(read, ParseFailure):
            return [block]
        if compiler.exhausted:
            break
        above = Segment(
            begin, lines[begin : read.row], compiler.compile(lines[begin : read.row], begin)
        )
        stray = Segment(read.row, lines[read.row : end], read)
        if _stand_apart(above, stray, compiler):
            return [above, stray]
        in_brackets = "never closed" in read.problem
        if in_brackets and end < len(lines) and STARTS_DEFINITION.match(lines[end]):
            break
        if not in_brackets and "triple-quoted" not in read.problem:
            break
    return [_blaming_a_paste(tries[-1], compiler) or tries[0]]


def _blaming_a_paste(block: Segment, compiler: Compiler) -> Segment | None:
    """Inside brackets, Python objects to an earlier line than the one that was pasted."""
    if not isinstance(block.read, ParseFailure) or compiler.exhausted:
        return None
    lines, first = block.lines, block.read.row - block.begin
    nearby = range(len(lines))[first : first + _NEARBY]
    row = next((row for row in nearby if bad_lines.cause(lines[row], ())), None)
    if row is None or not compiler.accepts(lines[:row] + lines[row + 1 :]):
        return None
    return block._replace(read=replace(block.read, row=block.begin + row))


def _stand_apart(above: Segment, stray: Segment, compiler: Compiler) -> bool:
    """Whether the statement above some trouble is whole without the lines from there on."""
    if isinstance(above.read, ParseFailure) or not above.read:
        return False
    if not hasattr(above.read[-1].node, "body"):
        return True
    lines = [line for line in stray.lines if line.strip()]
    if all(line[0] in ")]}" or bad_lines.is_fence(line) for line in lines):
        return True
    if not above.has_returned or any(map(bad_lines.needs_a_function, lines)):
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


_LOST_INDENT = "this line has lost its indent, and so cuts the function above it short"


def rejoined(blocks: list[Segment], compiler: Compiler) -> Iterator[Segment]:
    """`blocks`, with the parts of each such function as one that is refused."""
    heads = (block.lines[0][:200].partition("(")[0] for block in blocks if not block.refused)
    global_names = set[str]().union(*map(bad_lines.assigned_names, heads))
    for group in _by_definition(blocks, compiler):
        parts = _parts_of_definition(group, global_names)
        yield _as_one(group[:parts], compiler) if parts > 1 else group[0]
        yield from group[parts:]


def _by_definition(blocks: list[Segment], compiler: Compiler) -> list[list[Segment]]:
    """Each definition with the blocks that follow it, as far as they could be a part of it."""
    groups: list[list[Segment]] = []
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


def _defines(block: Segment) -> bool:
    return bool(STARTS_DEFINITION.match(block.lines[0]) or bad_lines.function_name(block.lines[:1]))


def _answers(function: ast.FunctionDef) -> bool:
    ends = (ast.Return, ast.Yield, ast.YieldFrom, ast.Raise)
    return any(isinstance(node, ends) for node in ast.walk(function))


def _is_inner(block: Segment, outer: Segment, variables: set[str], compiler: Compiler) -> bool:
    """Whether a definition was meant to be inside the function `outer`, which has `variables`."""
    if block.function:
        used = {node.id for node in ast.walk(block.function) if isinstance(node, ast.Name)}
        return bool(variables.intersection(used) - _variables(block.function))
    if compiler.exhausted or not block.refused:
        return False
    indent = next((line for line in outer.lines if line.strip() and line[0] in " \t"), "")
    header = indent.removesuffix(indent.lstrip()) + block.lines[0].lstrip()
    return compiler.accepts([*outer.lines, header, *block.lines[1:]])


def _parts_of_definition(group: list[Segment], global_names: set[str]) -> int:
    """How many blocks of the group make up its first statement."""
    first = group[0]
    if not _defines(first) or first.has_returned:
        return 1
    if first.function:
        variables = _variables(first.function) - global_names
    else:
        variables = {"self"}.union(*map(bad_lines.assigned_names, first.lines)) - global_names
    needy = (n for n, block in enumerate(group, 1) if _cannot_stand_alone(block, variables))
    return max(needy, default=1)


def _cannot_stand_alone(block: Segment, variables: set[str]) -> bool:
    """Whether it is broken, and returns or uses the variables of a function that it is not in."""
    code = [line for line in block.lines if not bad_lines.is_prose(line)] if block.refused else []
    if any(map(bad_lines.needs_a_function, code)) or code[:1] in (["break"], ["continue"]):
        return True
    indented = " ".join(line.partition("#")[0] for line in code if line[:1].isspace())
    used = variables.intersection(re.findall(r"(?<![\w.])\w+", indented))
    return bool(used.difference(*map(bad_lines.assigned_names, code)))


def _variables(function: ast.FunctionDef) -> set[str]:
    parts = list(ast.walk(function))
    stored = {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    return stored | {part.arg for part in parts if isinstance(part, ast.arg)}


def _as_one(parts: list[Segment], compiler: Compiler) -> Segment:
    """Blames the first line at the margin, unless Python objects to an earlier one."""
    begin, margin = parts[0].begin, parts[0].end
    lines = [line for part in parts for line in part.lines]
    read = compiler.compile(lines, begin)
    if not isinstance(read, ParseFailure) or (read.row >= margin and read.misplaced):
        read = ParseFailure(margin, _LOST_INDENT, misplaced=True)
    return Segment(begin, lines, read)


_TRY_IT = 'these "Try it" lines have the indent of the terminal. They belong at the margin'


@dataclass(frozen=True)
class Broken:
    """Lines that were not read, and the function that they were meant to define, if any."""

    file: str
    line: int  # where the trouble is
    problem: str
    function: str | None = None
    names: frozenset[str] = frozenset()  # all that the lines were meant to bind
    lines: range = range(0)  # all that were left out
    kind: Literal["syntax", "fence", "try-it", "limit"] = "syntax"


def parse_statements(text: str, file: str, cell: int = 0) -> list[Statement | Broken]:
    """Every top-level statement that compiles, and what is wrong with the rest, in order.

    `cell` numbers a notebook's cell. Without it, an export's own marks number the cells.
    """
    lines = text.replace("\0", "\1").split("\n")  # Python gives no line for a NUL
    marks = [number for number, line in enumerate(lines, 1) if is_cell_mark(line)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pasted = list(_take_out_try_it(lines, file, Compiler(file, len(text))))
        whole = Compiler(file, len(text)).compile(lines)
        rest = (
            _piecemeal(lines, file, Compiler(file, len(text)))
            if isinstance(whole, ParseFailure)
            else whole
        )
        pieces: list[Statement | Broken] = [*pasted, *rest]
    pieces.sort(key=lambda piece: piece.line)
    if is_from_colab(text):
        marks = [piece.line for piece in pieces]
    return [
        replace(p, cell=cell or bisect(marks, p.line)) if isinstance(p, Statement) else p
        for p in pieces
    ]


def _take_out_try_it(lines: list[str], file: str, compiler: Compiler) -> Iterator[Broken]:
    """Leaves blank lines in their place."""
    functions = {bad_lines.function_name([line]) or "" for line in lines if line.startswith("def")}
    for begin, end in pairwise(block_starts(lines)):
        block = lines[begin:end]
        start = try_it_start(block, functions) if STARTS_DEFINITION.match(block[0]) else None
        if start is None or not compiler.accepts(block[:start]):
            continue
        parses = compiler.accepts(block)
        if parses and re.match(r"def \w+\(\)", block[0]):
            continue  # the student's own main() or test
        lines[begin + start : end] = [""] * (len(block) - start)
        pasted = range(begin + start + 1, end + 1)
        yield Broken(
            file, pasted.start, _TRY_IT, lines=pasted, kind="try-it" if parses else "syntax"
        )


def _piecemeal(lines: list[str], file: str, compiler: Compiler) -> Iterator[Statement | Broken]:
    blocks = read_blocks(lines, compiler)
    for begin, text, read in rejoined(blocks, compiler):
        if not isinstance(read, ParseFailure):
            yield from read
            continue
        culprit = lines[read.row]
        yield Broken(
            file,
            read.row + 1,
            bad_lines.cause(culprit, text) or read.problem,
            bad_lines.function_name(text),
            bad_lines.meant_names(text),
            range(begin + 1, begin + len(text) + 1),
            "fence" if bad_lines.is_fence(culprit) else "syntax",
        )
    if unread := range(blocks[-1].end + 1, len(lines) + 1):
        problem = f"there are {MOST_BROKEN} syntax errors above it"
        yield Broken(file, unread.start, problem, lines=unread, kind="limit")
