"""The text of one top-level statement, and edits of it that leave the rest as it was typed."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

Function = ast.FunctionDef | ast.AsyncFunctionDef
Positioned = ast.expr | ast.stmt | ast.keyword


@dataclass(frozen=True)
class Edit:
    cost: float  # how far-fetched it is: 1 for a classic slip, up to 5
    kind: str
    text: str  # the whole statement afterwards
    line: int  # the one to look at, from 1 within the statement
    about: str = ""  # the piece of code that a question can quote
    reaches: tuple[int, ...] = ()  # it can matter only to a call that runs one of these lines


@dataclass(frozen=True)
class Gap:
    """A place for a statement."""

    after: int  # a line
    indent: str
    owner: ast.stmt  # whose block it is in
    above: ast.stmt | None
    below: ast.stmt | None


class Source:
    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.split("\n")
        self.tree = ast.parse(text)
        self.nodes = list(ast.walk(self.tree))
        self.parent = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def span(self, node: Positioned) -> tuple[int, int]:
        end = self._offset(node.end_lineno or 0, node.end_col_offset or 0)
        return self._offset(node.lineno, node.col_offset), end

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        # The parser counts columns in bytes.
        return self._starts[line - 1] + len(text.encode()[:column].decode(errors="ignore"))

    def __getitem__(self, node: Positioned) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def atom(self, node: ast.expr) -> str:
        """Its text, fit to stand before a dot or beside an operator."""
        simple = ast.Name | ast.Call | ast.Subscript | ast.Attribute | ast.Constant | ast.List
        return self[node] if isinstance(node, simple) else f"({self[node]})"

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def function_of(self, node: ast.AST) -> Function | None:
        return next((a for a in self.ancestors(node) if isinstance(a, Function)), None)

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(a for a in (node, *self.ancestors(node)) if isinstance(a, ast.stmt))

    def replace(
        self, node: Positioned, new: str, kind: str, cost: float, about: Positioned | None = None
    ) -> Edit:
        """Later lines of `new` are indented as the node's own line is."""
        start, end = self.span(node)
        new = new.replace("\f", f"\n{self.indent(node)}")
        reaches = (node.lineno, self.statement_of(node).lineno)
        text = self.text[:start] + new + self.text[end:]
        return Edit(cost, kind, text, node.lineno, self[about or node], reaches)

    def between(self, left: ast.expr, right: ast.expr, old: str, new: str) -> str:
        """The whole text, with the operator between two operands replaced."""
        start, end = self.span(left)[1], self.span(right)[0]
        return self.text[:start] + self.text[start:end].replace(old, new, 1) + self.text[end:]

    def indent(self, node: Positioned) -> str:
        line = self.lines[node.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    @cached_property
    def step(self) -> str:
        """One level of indentation."""
        return next((gap.indent for gap in self.gaps), "    ")

    def starts_its_line(self, node: ast.stmt) -> bool:
        is_elif = self.lines[node.lineno - 1].lstrip().startswith("elif")
        return node.col_offset == len(self.indent(node)) and not is_elif

    @cached_property
    def gaps(self) -> list[Gap]:
        gaps: list[Gap] = []
        for owner in self.nodes:
            if isinstance(owner, ast.stmt) and not isinstance(owner, ast.ClassDef):
                for block in (getattr(owner, "body", ()), getattr(owner, "orelse", ())):
                    if block and self.starts_its_line(block[0]):
                        gaps += self._gaps_in(owner, block)
        return gaps

    def _gaps_in(self, owner: ast.stmt, block: list[ast.stmt]) -> Iterator[Gap]:
        indent = self.indent(block[0])
        if not is_docstring(block[0]):
            yield Gap(first_line(block[0]) - 1, indent, owner, None, block[0])
        for above, below in zip(block, [*block[1:], None], strict=True):
            if not isinstance(above, ast.Return | ast.Continue | ast.Break | ast.Raise):
                yield Gap(above.end_lineno or 0, indent, owner, above, below)

    def block_of(self, node: ast.stmt) -> list[ast.stmt]:
        parent = self.parent[node]
        blocks = (getattr(parent, name, ()) for name in ("body", "orelse", "finalbody"))
        return next(list(block) for block in blocks if node in block)

    def rows(self, node: ast.stmt, indent: str) -> list[str]:
        """Its lines, at another indent."""
        own = self.indent(node)
        rows = self.lines[node.lineno - 1 : node.end_lineno]
        return [indent + row.removeprefix(own) if row.strip() else row for row in rows]

    def rewritten(self, *changes: tuple[int, int, list[str]]) -> str:
        """Each change is the lines after one and up to another, and what takes their place."""
        lines = list(self.lines)
        for after, last, rows in sorted(changes, reverse=True):
            lines[after:last] = rows
        return "\n".join(lines)

    def removal(self, node: ast.stmt) -> tuple[int, int, list[str]] | None:
        """An `else` goes with its only statement. No other block may be left empty."""
        if len(self.block_of(node)) > 1:
            return node.lineno - 1, node.end_lineno or 0, []
        if node not in getattr(self.parent[node], "orelse", ()):
            return None
        above = range(node.lineno - 1, -1, -1)
        word = next(at for at in above if self.lines[at].lstrip().startswith(("else", "elif")))
        return word, node.end_lineno or 0, []

    def insert(self, gap: Gap, new: str, kind: str, cost: float, about: str = "") -> Edit:
        rows = [gap.indent + row.replace("\t", self.step) for row in new.split("\n")]
        beside = [node.lineno for node in (gap.above, gap.below) if node]
        text = self.rewritten((gap.after, gap.after, rows))
        if (
            gap.above
            and not is_docstring(gap.above)
            and not (gap.below and hasattr(gap.above, "body"))
        ):
            line = gap.above.end_lineno or 0
        else:
            line = gap.below.lineno if gap.below else gap.owner.lineno
        return Edit(cost, kind, text, line, about, (*beside, gap.owner.lineno))


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def first_line(node: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return decorators[0].lineno if decorators else node.lineno
