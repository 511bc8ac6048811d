"""Read source one top-level statement at a time, so that a typo costs one function."""

import re
import warnings
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from grader.intake import slips
from grader.intake.blocks import MOST_BROKEN, STARTS_DEFINITION, block_starts, read_blocks
from grader.intake.cut_short import rejoined
from grader.intake.ipython import is_cell_mark, is_from_colab
from grader.intake.statements import Compiler, Refusal, Statement
from grader.intake.try_it import try_it_start

__all__ = ["Broken", "Statement", "salvage"]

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
        pasted = list(_take_out_try_it(lines, file, Compiler(file, len(text))))
        whole = Compiler(file, len(text)).compile(lines)
        rest = (
            _piecemeal(lines, file, Compiler(file, len(text)))
            if isinstance(whole, Refusal)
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
    functions = {slips.function_name([line]) or "" for line in lines if line.startswith("def")}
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
        if not isinstance(read, Refusal):
            yield from read
            continue
        culprit = lines[read.row]
        yield Broken(
            file,
            read.row + 1,
            slips.cause(culprit, text) or read.problem,
            slips.function_name(text),
            slips.meant_names(text),
            range(begin + 1, begin + len(text) + 1),
            "fence" if slips.is_fence(culprit) else "syntax",
        )
    if unread := range(blocks[-1].end + 1, len(lines) + 1):
        problem = f"there are {MOST_BROKEN} syntax errors above it"
        yield Broken(file, unread.start, problem, lines=unread, kind="limit")
