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

from grader.intake import slips
from grader.intake.ipython import is_cell_mark, is_from_colab
from grader.intake.statements import Compiler, Refusal, Statement
from grader.intake.try_it import try_it_start

__all__ = ["Broken", "Statement", "salvage"]

MOST_BROKEN = 1000
_MOST_JOINS = 200
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
_STARTS_DEFINITION = re.compile(r"@|(?:async\s+)?def\s|class\s")
_ONLY_IN_A_FUNCTION = re.compile(
    r"[\s\d.>|:]*(?:(?:if|elif|else|for|while)\b.*:\s*)?(?:return|yield|nonlocal)\b"
)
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


def salvage(text: str, file: str, cell: int = 0) -> list[Statement | Broken]:
    """Every top-level statement that compiles, and what is wrong with the rest, in order.

    `cell` numbers a notebook's cell. Without it, an export's own marks number the cells.
    """
    lines = text.replace("\0", "\1").split("\n")  # Python gives no line for a NUL
    marks = [number for number, line in enumerate(lines, 1) if is_cell_mark(line)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pieces = _Reader(lines, file).pieces()
    if is_from_colab(text):
        marks = [piece.line for piece in pieces]
    return [
        replace(p, cell=cell or bisect(marks, p.line)) if isinstance(p, Statement) else p
        for p in pieces
    ]


class _Block(NamedTuple):
    """Rows that were read together, and what came of it."""

    begin: int
    end: int
    read: list[Statement] | Refusal


class _Reader:
    def __init__(self, lines: list[str], file: str) -> None:
        self._lines, self._file = lines, file
        self._size = sum(map(len, lines)) + len(lines)
        self._compiler = Compiler(file, self._size)

    def pieces(self) -> list[Statement | Broken]:
        pieces: list[Statement | Broken] = [*self._take_out_try_it()]
        whole = Compiler(self._file, self._size).compile(self._lines)
        pieces += self._piecemeal() if isinstance(whole, Refusal) else whole
        return sorted(pieces, key=lambda piece: piece.line)

    def _take_out_try_it(self) -> Iterator[Broken]:
        lines = self._lines
        functions = {slips.function_name([line]) or "" for line in lines if line.startswith("def")}
        for begin, end in pairwise(_block_starts(lines)):
            block = lines[begin:end]
            start = try_it_start(block, functions) if _STARTS_DEFINITION.match(block[0]) else None
            if start is None or not self._compiler.accepts(block[:start]):
                continue
            parses = self._compiler.accepts(block)
            if parses and re.match(r"def \w+\(\)", block[0]):
                continue  # the student's own main() or test
            lines[begin + start : end] = [""] * (end - begin - start)
            left_out = range(begin + start + 1, end + 1)
            kind: Literal["try-it", "syntax"] = "try-it" if parses else "syntax"
            yield Broken(self._file, left_out.start, _TRY_IT, lines=left_out, kind=kind)

    def _piecemeal(self) -> Iterator[Statement | Broken]:
        blocks = list(self._blocks())
        global_names = {
            name
            for block in blocks
            if not isinstance(block.read, Refusal)
            for name in slips.assigned_names(self._lines[block.begin][:200].partition("(")[0])
        }
        for first, *below in self._by_definition(blocks):
            if rest := self._rest_of_definition(first, below, global_names):
                yield self._cut_short(first, below[rest - 1].end)
                below = below[rest:]
            else:
                below.insert(0, first)
            for begin, end, read in below:
                yield from [self._broken(begin, end, read)] if isinstance(read, Refusal) else read
        if (end := blocks[-1].end) < len(self._lines):
            problem = f"there are {MOST_BROKEN} syntax errors above it"
            unread = range(end + 1, len(self._lines) + 1)
            yield Broken(self._file, unread.start, problem, lines=unread, kind="limit")

    def _blocks(self) -> Iterator[_Block]:
        starts = _block_starts(self._lines)
        at = broken = 0
        while at < len(starts) - 1 and broken < MOST_BROKEN:
            blocks = self._read_block(starts[at : at + _MOST_JOINS])
            yield from blocks
            broken += isinstance(blocks[-1].read, Refusal)
            at = bisect(starts, blocks[-1].end) - 1

    def _read_block(self, starts: list[int]) -> list[_Block]:
        """Read from starts[0]. A string or bracket may run on over what looked like new blocks."""
        begin, lines = starts[0], self._lines
        refused = []
        for end in starts[1:]:
            read = self._compiler.compile(lines[begin:end], begin)
            if not isinstance(read, Refusal):
                return [_Block(begin, end, read)]
            refused.append(_Block(begin, end, read))
            if self._compiler.exhausted:
                break
            if sound := self._above_stray_lines(begin, read.row, end):
                return [_Block(begin, read.row, sound), _Block(read.row, end, read)]
            at_definition = end < len(lines) and _STARTS_DEFINITION.match(lines[end])
            open_bracket = "never closed" in read.problem and not at_definition
            if not open_bracket and "triple-quoted" not in read.problem:
                break
        return refused[:1]

    def _above_stray_lines(self, begin: int, row: int, end: int) -> list[Statement]:
        """The statement at `begin`, if it is whole and the trouble from `row` on is apart."""
        sound = self._compiler.compile(self._lines[begin:row], begin)
        if isinstance(sound, Refusal):
            return []
        if not sound or not hasattr(sound[-1].node, "body"):
            return sound
        stray = [line for line in self._lines[row:end] if line.strip()]
        if all(line[0] in ")]}" or slips.FENCE.match(line[:200]) for line in stray):
            return sound
        if not _has_returned(sound[-1].node) or any(map(_only_in_a_function, stray)):
            return []
        demo = textwrap.dedent("\n".join(stray))
        is_demo = demo[:1].isalpha() and self._compiler.accepts(demo.split("\n"))
        return sound if is_demo or not self._lines[row - 1].strip() else []

    def _by_definition(self, blocks: list[_Block]) -> list[list[_Block]]:
        """Each definition with the blocks that follow it, as far as they could be a part of it."""
        groups: list[list[_Block]] = []
        for block in blocks:
            opens = self._defines(block) or self._lines[block.begin].startswith("if __name__")
            if opens or not groups or any(map(is_cell_mark, self._text(groups[-1][-1]))):
                groups.append([])
            groups[-1].append(block)
        return groups

    def _defines(self, block: _Block) -> bool:
        header = self._lines[block.begin]
        return bool(_STARTS_DEFINITION.match(header) or slips.function_name([header]))

    def _rest_of_definition(self, first: _Block, below: list[_Block], known: set[str]) -> int:
        """How many of the blocks below a definition were meant to be inside it.

        They are if they cannot stand alone: they return, or use its variables.
        """
        if not self._defines(first):
            return 0
        variables = {"self"}
        if not isinstance(first.read, Refusal):
            if _has_returned(node := first.read[-1].node):
                return 0
            if isinstance(node, ast.FunctionDef):
                variables = _variables(node)
        rest = 0
        for number, block in enumerate(below, 1):
            if isinstance(block.read, Refusal):
                code = [line for line in self._text(block) if not slips.is_prose(line)]
                if _goes_on_with(code, variables, known):
                    rest = number
        return rest

    def _cut_short(self, definition: _Block, end: int) -> Broken:
        """Blames the first line at the margin, unless Python objects to an earlier one."""
        begin, margin = definition.begin, definition.end
        read = self._compiler.compile(self._lines[begin:end], begin)
        if not isinstance(read, Refusal) or (read.row >= margin and read.misplaced):
            read = Refusal(margin, slips.LOST_INDENT, misplaced=True)
        return self._broken(begin, end, read)

    def _broken(self, begin: int, end: int, refusal: Refusal) -> Broken:
        lines, culprit = self._lines[begin:end], self._lines[refusal.row]
        return Broken(
            self._file,
            refusal.row + 1,
            slips.cause(culprit, lines) or refusal.problem,
            slips.function_name(lines),
            slips.meant_names(lines),
            range(begin + 1, end + 1),
            "fence" if slips.FENCE.match(culprit[:200]) else "syntax",
        )

    def _text(self, block: _Block) -> list[str]:
        return self._lines[block.begin : block.end]


def _has_returned(node: ast.stmt) -> bool:
    """Whether this is a function that ends in `return`, so that no later line can be missed."""
    return isinstance(node, ast.FunctionDef) and isinstance(node.body[-1], ast.Return)


def _only_in_a_function(line: str) -> bool:
    return bool(_ONLY_IN_A_FUNCTION.match(line[:200]))


def _variables(function: ast.FunctionDef) -> set[str]:
    parts = list(ast.walk(function))
    stored = {p.id for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    return stored | {part.arg for part in parts if isinstance(part, ast.arg)}


def _goes_on_with(lines: list[str], variables: set[str], global_names: set[str]) -> bool:
    """Whether broken lines need a function around them, such as the one with these variables."""
    if any(map(_only_in_a_function, lines)) or lines[:1] in (["break"], ["continue"]):
        return True
    indented = " ".join(line.partition("#")[0] for line in lines if line[:1].isspace())
    used = variables.intersection(re.findall(r"(?<![\w.])\w+", indented)) - global_names
    return bool(used.difference(*map(slips.assigned_names, lines)))


def _block_starts(lines: list[str]) -> list[int]:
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
