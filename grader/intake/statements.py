"""Compile a stretch of lines into top-level statements, each with its own text."""

import __future__

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType

from grader.intake.notebooks import as_python

_WIDEST = 1000
_LITERAL = r"""[a-zA-Z]{0,2}(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_IN_CODE = re.compile(rf"""\b(?i:f|fr|rf)(?P<opens>["'])|{_LITERAL}|#.*|\w+|.""")
_IN_TEXT = re.compile(r"\{\{|\\[^{]|.")
_IN_A_FIELD = re.compile(rf"(?P<literal>{_LITERAL})|\w+|.")
_STATEMENTS = {
    r"^(\s*)type +(\w+)(?:\[[^=]*\])? *=(?!=)": r"\1\2 = lambda:",  # an alias is lazy too
    r"^(\s*(?:async +)?def +\w+)\[[^()]*\](?=\()": r"\1",
    r"^(\s*except) +([\w.]+(?: *, *[\w.]*[A-Z]\w+)+) *:": r"\1 (\2):",
}


def for_older_python(line: str) -> str | None:
    """None if it has nothing of the kind."""
    if len(line) > _WIDEST:
        return None
    older = _with_plain_f_strings(line)
    for pattern, replacement in _STATEMENTS.items():
        older = re.sub(pattern, replacement, older)
    return None if older == line else older


def _with_plain_f_strings(line: str) -> str:
    """Before 3.12, a field could hold neither its f-string's own quote nor a backslash."""
    parts, quote, depth, at = [], "", 0, 0
    while token := (_IN_A_FIELD if depth else _IN_TEXT if quote else _IN_CODE).match(line, at):
        text, at = token[0], token.end()
        if token.lastgroup == "opens":
            quote = token["opens"]
        elif token.lastgroup == "literal":
            text = _without(quote, text)
        elif quote and text == "{":
            depth += 1
        elif depth and text == "}":
            depth -= 1
        elif text == quote and not depth:
            quote = ""
        parts.append(text)
    return line if quote else "".join(parts)


def _without(quote: str, literal: str) -> str:
    other = "'" if quote == '"' else '"'
    if "\\" not in literal and (quote not in literal or other not in literal):
        return literal.replace(quote, other)
    with suppress(SyntaxError, ValueError):
        if isinstance(text := ast.literal_eval(literal), str):
            return f"bytes({[*text.encode()]}).decode()"
    return literal


_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_COMMENT_OR_END = re.compile(rb"\s*(?:#|$)")
_MOST_IMPORTS_SPLIT = 50


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    code: CodeType
    file: str
    source: str  # compiles alone, to just this statement
    line: int  # of the student's file or cell, on which `source` begins
    cell: int = 0  # grows from cell to cell of a notebook or its export; 0 in a plain file


@dataclass(frozen=True)
class ParseFailure:
    """What Python says against a stretch of lines."""

    row: int  # in the file, from 0
    problem: str
    misplaced: bool  # the line is Python, but not at this indent or outside a function


class Compiler:
    def __init__(self, file: str, size: int) -> None:
        self._file = file
        self._spare_effort = 8 * size + 20_000  # characters that may be parsed in vain

    @property
    def exhausted(self) -> bool:
        """Whether second tries must stop, so that no file stalls."""
        return self._spare_effort < 0

    def compile(self, lines: list[str], offset: int = 0) -> list[Statement] | ParseFailure:
        """`offset` is the number of the file's lines that come before `lines`."""
        try:
            return self._statements(list(lines), offset)
        except _UNPARSABLE as error:
            problem = getattr(error, "msg", None) or str(error) or "too deeply nested"
            row = (getattr(error, "lineno", None) or 1) - 1
            # What is found after parsing has the file's name and line numbers already.
            parsed = getattr(error, "filename", None) == self._file
            if not parsed:
                row += offset
                problem = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + offset), problem)
            row = max(offset, min(row, offset + len(lines) - 1))
            return ParseFailure(row, problem, parsed or isinstance(error, IndentationError))

    def accepts(self, lines: list[str]) -> bool:
        return not isinstance(self.compile(lines), ParseFailure)

    def _statements(self, lines: list[str], offset: int) -> list[Statement]:
        tree = ast.increment_lineno(self._parse(lines), offset)
        encoded = [line.encode() for line in lines]  # the parser counts columns in bytes
        statements = []
        for node in tree.body:
            if imports := _split_import(node):
                statements += [self._one(part, ast.unparse(part), node.lineno) for part in imports]
            else:
                statements.append(self._one(node, *_source(node, encoded, offset)))
        return statements

    def _one(self, node: ast.stmt, source: str, line: int) -> Statement:
        # Annotations stay unevaluated: a deleted type alias should not cost a function.
        lazy = __future__.annotations.compiler_flag
        code = compile(ast.Module([node], []), self._file, "exec", lazy, dont_inherit=True)
        return Statement(node, code, self._file, source, line)

    def _parse(self, lines: list[str]) -> ast.Module:
        """Replaces in `lines` those that Python stumbles over: IPython's, and a newer one's."""
        while True:
            source = "\n".join(lines) + "\n"
            try:
                return ast.parse(source)
            except SyntaxError as error:
                self._spare_effort -= len(source)
                row = (error.lineno or 0) - 1
                if self.exhausted or not (0 <= row < len(lines) and _reword(lines, row)):
                    raise


def _reword(lines: list[str], row: int) -> bool:
    if (python := as_python(lines[row])) is not None:
        lines[row] = python
        return True
    for near in range(max(row - 2, 0), row + 1):  # a bad f-string is blamed on what follows it
        if older := for_older_python(lines[near]):
            lines[near] = older
            return True
    return False


def _source(node: ast.stmt, lines: list[bytes], offset: int) -> tuple[str, int]:
    """The statement's text, from its first decorator to its last comment, and its first line."""
    first, last = node.lineno - 1 - offset, (node.end_lineno or 0) - 1 - offset
    if decorators := getattr(node, "decorator_list", None):
        first = decorators[0].lineno - 1 - offset
        while not lines[first].lstrip().startswith(b"@"):
            first -= 1
    end = node.end_col_offset or 0
    if _COMMENT_OR_END.match(lines[last], end):
        end = len(lines[last])
    if first == last:
        rows = [lines[first][node.col_offset : end]]
    else:
        begin = 0 if decorators else node.col_offset
        rows = [lines[first][begin:], *lines[first + 1 : last], lines[last][:end]]
    return b"\n".join(rows).decode(), first + 1 + offset


def _split_import(node: ast.stmt) -> list[ast.stmt]:
    """One statement for each name, so that `import numpy, math` still brings math."""
    parts: list[ast.stmt] = []
    match node:
        case ast.Import(names) if len(names) > 1:
            parts += [ast.Import([name]) for name in names]
        case ast.ImportFrom(module, names, level) if 1 < len(names) <= _MOST_IMPORTS_SPLIT:
            parts += [ast.ImportFrom(module, [name], level) for name in names]
    return [ast.copy_location(part, node) for part in parts]
