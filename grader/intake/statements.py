"""Compile a range of lines into top-level statements, each with its own text."""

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
_NEWER_STATEMENTS = {
    r"^(\s*)type +(\w+)(?:\[[^=]*\])? *=(?!=)": r"\1\2 = lambda:",  # an alias is lazy too
    r"^(\s*(?:async +)?def +\w+)\[[^()]*\](?=\()": r"\1",
    r"^(\s*except) +([\w.]+(?: *, *[\w.]*[A-Z]\w+)+) *:": r"\1 (\2):",
}

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_COMMENT_OR_END = re.compile(rb"\s*(?:#|$)")
_MOST_IMPORTS_SPLIT = 50


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement of a student's file, parsed and compiled."""

    node: ast.stmt
    code: CodeType
    file: str
    source: str  # compiles alone, to just this statement
    line: int  # of the student's file or cell, on which `source` begins
    cell: int = 0  # grows from cell to cell of a notebook or its export; 0 in a plain file


@dataclass(frozen=True)
class ParseFailure:
    """Python's objection to a range of lines."""

    row: int  # in the file, from 0
    problem: str
    misplaced: bool  # the line is Python, but not at this indent or outside a function


class Compiler:
    """Compiles parts of one file, and limits the time spent on parts that do not parse."""

    def __init__(self, file: str, size: int) -> None:
        self._file = file
        self._retry_characters = 8 * size + 20_000  # characters that may be parsed in vain

    @property
    def exhausted(self) -> bool:
        """Whether retries must stop, so that no file can stall the grader."""
        return self._retry_characters < 0

    def compile(self, lines: list[str], offset: int = 0) -> list[Statement] | ParseFailure:
        """Compile `lines`, which come after the first `offset` lines of the file."""
        try:
            return self._statements(list(lines), offset)
        except _UNPARSABLE as error:
            problem = getattr(error, "msg", None) or str(error) or "too deeply nested"
            row = (getattr(error, "lineno", None) or 1) - 1
            # An error raised after parsing already has the file's name and line numbers.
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
                statements += [
                    self._compile_one(part, ast.unparse(part), node.lineno) for part in imports
                ]
            else:
                statements.append(self._compile_one(node, *_source(node, encoded, offset)))
        return statements

    def _compile_one(self, node: ast.stmt, source: str, line: int) -> Statement:
        # Annotations stay unevaluated: a deleted type alias should not cost a function.
        lazy = __future__.annotations.compiler_flag
        code = compile(ast.Module([node], []), self._file, "exec", lazy, dont_inherit=True)
        return Statement(node, code, self._file, source, line)

    def _parse(self, lines: list[str]) -> ast.Module:
        """Parse `lines`, first rewriting in place any that need IPython or a newer Python."""
        while True:
            source = "\n".join(lines) + "\n"
            try:
                return ast.parse(source)
            except SyntaxError as error:
                self._retry_characters -= len(source)
                row = (error.lineno or 0) - 1
                if self.exhausted or not (0 <= row < len(lines) and _rewrite_line(lines, row)):
                    raise


def _rewrite_line(lines: list[str], row: int) -> bool:
    if (python := as_python(lines[row])) is not None:
        lines[row] = python
        return True
    for near in range(max(row - 2, 0), row + 1):  # a bad f-string is blamed on what follows it
        if older := for_older_python(lines[near]):
            lines[near] = older
            return True
    return False


def _source(node: ast.stmt, lines: list[bytes], offset: int) -> tuple[str, int]:
    """Return a statement's text, with decorators and a closing comment, and its line number."""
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
    """Return one import for each name, so that `import numpy, math` still brings in math."""
    parts: list[ast.stmt] = []
    match node:
        case ast.Import(names) if len(names) > 1:
            parts += [ast.Import([name]) for name in names]
        case ast.ImportFrom(module, names, level) if 1 < len(names) <= _MOST_IMPORTS_SPLIT:
            parts += [ast.ImportFrom(module, [name], level) for name in names]
    return [ast.copy_location(part, node) for part in parts]


def for_older_python(line: str) -> str | None:
    """Rewrite a line of newer syntax for Python 3.11, or return None if it has none.

    The site runs the newest Python, so work that passed there may use such syntax.
    """
    if len(line) > _WIDEST:
        return None
    older = _with_plain_f_strings(line)
    for pattern, replacement in _NEWER_STATEMENTS.items():
        older = re.sub(pattern, replacement, older)
    return None if older == line else older


def _with_plain_f_strings(line: str) -> str:
    """Rewrite f-strings whose fields hold their own quote or a backslash, as 3.12 allows."""
    parts, quote, depth, at = [], "", 0, 0
    while token := (_IN_A_FIELD if depth else _IN_TEXT if quote else _IN_CODE).match(line, at):
        text, at = token[0], token.end()
        if token.lastgroup == "opens":
            quote = token["opens"]
        elif token.lastgroup == "literal":
            text = _without_quote(quote, text)
        elif quote and text == "{":
            depth += 1
        elif depth and text == "}":
            depth -= 1
        elif text == quote and not depth:
            quote = ""
        parts.append(text)
    return line if quote else "".join(parts)


def _without_quote(quote: str, literal: str) -> str:
    other = "'" if quote == '"' else '"'
    if "\\" not in literal and (quote not in literal or other not in literal):
        return literal.replace(quote, other)
    with suppress(SyntaxError, ValueError):
        if isinstance(text := ast.literal_eval(literal), str):
            return f"bytes({[*text.encode()]}).decode()"
    return literal
