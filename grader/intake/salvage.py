"""Parse source one top-level statement at a time, so that a typo costs one function."""

import __future__

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import CodeType

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_STARTS_STATEMENT = re.compile(r"(?!(?:else|elif|except|finally)\b|[<=>]{7})[^\s#)\]}]")
_STARTS_STRAY_LINE = re.compile(r"(?!(?:else|elif|except|finally)\b)\S")
_STARTS_DEFINITION = re.compile(r"@|(?:async\s+)?def\s|class\s")
_DEFINED_NAME = re.compile(r"(?:@.*\n)*\s*(?:(?:async\s+)?def\s+(\w+)|(?:\w+ +)?(\w+)\(.*\).*:)")
_IPYTHON_LINE = re.compile(r"(\s*)(?:[!%?]|[\w, ]+=\s*[!%]|[\w.]+\?\??\s*$)")
_MOST_JOINS = 200
_MOST_BROKEN = 1000


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    code: CodeType

    @property
    def file(self) -> str:
        return self.code.co_filename


@dataclass(frozen=True)
class Broken:
    """Lines that are not Python, and the function that they were meant to define, if any."""

    file: str
    line: int
    problem: str
    function: str | None


def salvage(text: str, file: str) -> list[Statement | Broken]:
    """Every top-level statement that compiles, and what is wrong with the rest, in order."""
    lines = text.replace("\0", "\1").split("\n")  # Python gives no line for a NUL
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        effort = 8 * len(text) + 20_000
        try:
            return [*_Reader(file, effort).compile(lines, 0)]
        except _UNPARSABLE:
            return list(_Reader(file, effort).blocks(lines))


class _Reader:
    def __init__(self, file: str, spare_effort: int) -> None:
        """`spare_effort` is how many characters may be parsed in vain, so that no file stalls."""
        self._file, self._spare_effort = file, spare_effort

    def compile(self, lines: list[str], offset: int) -> list[Statement]:
        tree = ast.increment_lineno(self._parse(lines), offset)
        # Annotations stay unevaluated: a deleted type alias should not cost a function.
        lazy = __future__.annotations.compiler_flag
        return [
            Statement(
                node, compile(ast.Module([node], []), self._file, "exec", lazy, dont_inherit=True)
            )
            for whole in tree.body
            for node in _split_import(whole)
        ]

    def _parse(self, lines: list[str]) -> ast.Module:
        """Parse, passing over the `!` and `%` lines of a notebook."""
        lines = list(lines)
        while True:
            source = "\n".join(lines) + "\n"
            try:
                return ast.parse(source)
            except SyntaxError as error:
                self._spare_effort -= len(source)
                row = (error.lineno or 0) - 1
                magic = _IPYTHON_LINE.match(lines[row][:200]) if 0 <= row < len(lines) else None
                if magic is None or self._spare_effort < 0:
                    raise
                lines[row] = magic[1] + "pass"

    def blocks(self, lines: list[str]) -> Iterator[Statement | Broken]:
        starts = _block_starts(lines)
        block = broken = 0
        while block < len(starts) - 1 and broken < _MOST_BROKEN:
            begin = starts[block]
            taken, pieces = self._read_block(lines, starts[block : block + _MOST_JOINS])
            block += taken
            if block < len(starts) - 1 and not isinstance(pieces, Broken):
                rest = lines[starts[block] : starts[block + 1]]
                if self._lost_its_indent(lines[begin : starts[block]], rest):
                    name = _function_name(lines[begin : starts[block]])
                    pieces = Broken(
                        self._file, starts[block] + 1, "this line has lost its indent", name
                    )
                    block += 1
            for piece in [pieces] if isinstance(pieces, Broken) else pieces:
                broken += isinstance(piece, Broken)
                yield piece

    def _read_block(
        self, lines: list[str], starts: list[int]
    ) -> tuple[int, list[Statement | Broken] | Broken]:
        """Read from starts[0]. A string or bracket may run on over what looked like new blocks."""
        begin = starts[0]
        problems = []
        for taken, end in enumerate(starts[1:], 1):
            try:
                return taken, [*self.compile(lines[begin:end], begin)]
            except _UNPARSABLE as error:
                problem = getattr(error, "msg", None) or str(error) or "too deeply nested"
                line = getattr(error, "lineno", None) or 1
                # The compiler's own errors come after the lines were renumbered.
                if getattr(error, "filename", None) != self._file:
                    line += begin
                    problem = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + begin), problem)
                problems.append(
                    Broken(self._file, min(line, end), problem, _function_name(lines[begin:end]))
                )
            if self._spare_effort < 0:
                break
            if sound := self._above_stray_lines(lines, begin, problems[-1].line - 1, end):
                return taken, [*sound, replace(problems[-1], function=None)]
            at_definition = end < len(lines) and _STARTS_DEFINITION.match(lines[end])
            if "triple-quoted" not in problem and (at_definition or "never closed" not in problem):
                break
        return 1, problems[0]

    def _above_stray_lines(
        self, lines: list[str], begin: int, row: int, end: int
    ) -> list[Statement]:
        """The statement at `begin`, if it is complete and the trouble from `row` on is apart."""
        try:
            sound = self.compile(lines[begin:row], begin) if row > begin else []
        except _UNPARSABLE:
            return []
        body = getattr(sound[-1].node, "body", None) if sound else None
        if body is None:
            return sound
        stray = [line for line in lines[row:end] if line.strip()]
        at_the_margin = all(_STARTS_STRAY_LINE.match(line) for line in stray)
        # Such as the lines under "Try it", with the indent that they had in the terminal.
        pasted = isinstance(body[-1], ast.Return) and not lines[row - 1].strip()
        pasted = pasted and self._compiles(textwrap.dedent("\n".join(stray)).split("\n"))
        return sound if at_the_margin or pasted else []

    def _lost_its_indent(self, function: list[str], rest: list[str]) -> bool:
        """Whether `rest` is not Python where it stands, but would be as the end of `function`."""
        if not _STARTS_DEFINITION.match(function[0]) or _STARTS_DEFINITION.match(rest[0].lstrip()):
            return False
        if self._spare_effort < 0 or self._compiles(rest):
            return False
        indents = {line[: len(line) - len(line.lstrip())] for line in function[-50:] + rest[:50]}
        return any(
            self._compiles([*function, indent + rest[0], *rest[1:]]) for indent in indents - {""}
        )

    def _compiles(self, lines: list[str]) -> bool:
        try:
            self.compile(lines, 0)
        except _UNPARSABLE:
            return False
        return True


def _split_import(node: ast.stmt) -> list[ast.stmt]:
    """`import numpy, math` still brings math."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([name]), node) for name in node.names]
    return [node]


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


def _function_name(lines: list[str]) -> str | None:
    named = _DEFINED_NAME.match("\n".join(line[:200] for line in lines[:20]))
    return (named[1] or named[2]) if named else None
