"""One file or notebook of a student's, parsed: its statements and what they define."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.ipython import as_python, exported_cell, undo_export
from grader.intake.notebooks import cell_python, code_cells
from grader.intake.salvage import Broken, Statement, salvage

MAX_CODE_BYTES = 1 << 20
MAX_NOTEBOOK_BYTES = 20 << 20

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# The lines by which the course's notebook calls the grader are no part of a student's work.
_CALLS_THE_GRADER = re.compile(r"(?:import |from )?grader\.notebook\b|sys\.path\.sort\(")
_NOT_TEXT = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Word file", b"{\\rtf": "rich text (RTF)"}


@dataclass(frozen=True)
class Module:
    path: str
    is_notebook: bool
    texts: Mapping[str, str]  # by the name that tracebacks use: the file's, or a cell's
    statements: tuple[Statement, ...]
    broken: tuple[Broken, ...]
    written: frozenset[str]  # names that it defines, stubs and imports aside
    stubs: frozenset[str]
    imported: frozenset[str]
    definitions: tuple[Statement, ...] = ()  # of functions, with the stubs that were passed over
    restored: tuple[str, ...] = ()  # sentences on what an export to `.py` had hidden
    saved: bytes = b""  # the file itself, which a diff has to fit

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name.split(".")[0]

    @property
    def original_name(self) -> str:
        """Before a browser or an LMS made `maze` into `maze (1)` or `maze-1`."""
        return re.sub(r"(?: ?\(\d+\)|-\d+)$", "", self.name)

    @property
    def attempted(self) -> frozenset[str]:
        return self.written | {piece.function for piece in self.broken if piece.function}

    def place(self, statement: Statement) -> str:
        """Its line, and its cell if it has one."""
        cell = statement.file.removeprefix(self.path)
        return f"{cell}, line {statement.node.lineno}".removeprefix(", ")

    def versions(self, function: str) -> list[Statement]:
        """Each top-level definition of it, stubs included, in order."""
        return [s for s in self.definitions if getattr(s.node, "name", None) == function]

    def answers(self, function: str) -> bool:
        """Whether it gives the name to anything more than a stub or an empty function."""
        mentions = (s.node for s in self.statements if function in s.source)
        givers = (node for node in mentions if function in bound_names(node))
        return function in self.written and not all(map(is_empty, givers))


def read_module(path: str, data: bytes) -> Module:
    """Raises UserError for a file that holds no source at all."""
    name = PurePosixPath(path).name
    for mark, kind in _NOT_TEXT.items():
        if data.startswith(mark):
            raise UserError(f"{name} is {kind}, not plain text.")
    _check_size(name, len(data), MAX_NOTEBOOK_BYTES)
    text = decode(data)
    looks_like_notebook = text.lstrip().startswith("{") and '"cell_type"' in text
    if looks_like_notebook or ".ipynb" in name.lower():
        return replace(_read_notebook(path, text), saved=data)
    _check_size(name, len(text), MAX_CODE_BYTES)
    if text.count("\0") > 1:
        raise UserError(f"{name} is a binary file, not Python source.")
    return replace(_read_script(path, text), saved=data)


def _read_script(path: str, text: str) -> Module:
    python, done = undo_export(text)
    lines, texts = python.split("\n"), {path: text}
    pieces: list[Statement | Broken] = []
    for piece in salvage(python, path):
        if isinstance(piece, Statement) and as_python(lines[piece.line - 1]):
            done.setdefault(piece.line, "is an IPython command. Only its Python, if any, was read")
        if isinstance(piece, Broken) or not (packed := exported_cell(piece.node)):
            pieces.append(piece)
            continue
        # All its lines are on one line of the file, so it is counted as a text of its own.
        magic, body = packed
        label = f"{path}, cell at line {piece.line}"
        source = cell_python(f"{magic}\n{body}") and cell_python(body)
        fate = "Its code was read" if source else "It was skipped"
        done[piece.line] = f"is an exported {magic[:20]} cell. {fate}"
        texts[label] = source
        inside = salvage(source, label)
        pieces += (replace(p, cell=piece.cell) if isinstance(p, Statement) else p for p in inside)
    restored = tuple(f"{path}, line {line} {done[line]}." for line in sorted(done))
    return replace(assemble(path, texts, pieces, is_notebook=False), restored=restored)


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{name} is too large: the limit is {limit >> 20} MB.")


def _read_notebook(path: str, text: str) -> Module:
    cells = code_cells(text, path)
    _check_size(f"The code in {path}", sum(len(cell.source) for cell in cells), MAX_CODE_BYTES)
    texts: dict[str, str] = {}
    pieces: list[Statement | Broken] = []
    # Retyped cells come first, so that a code cell's definition replaces theirs.
    for place, cell in enumerate(sorted(cells, key=lambda cell: not cell.retyped), 1):
        label = f"{path}, cell {cell.number}"
        texts[label] = cell.source
        pieces += salvage(cell.source, label, place)
    return assemble(path, texts, pieces, is_notebook=True)


def assemble(
    path: str, texts: Mapping[str, str], pieces: Iterable[Statement | Broken], is_notebook: bool
) -> Module:
    pieces = list(pieces)
    statements = [
        piece
        for piece in pieces
        if isinstance(piece, Statement) and not _CALLS_THE_GRADER.match(piece.source)
    ]
    broken = tuple(piece for piece in pieces if isinstance(piece, Broken))
    stubs = _bound(s for s in statements if is_stub(s.node))
    imported = _bound(s for s in statements if isinstance(s.node, IMPORTS))
    written = _bound(s for s in statements if not (is_stub(s.node) or isinstance(s.node, IMPORTS)))
    # A stub that is left standing beside the answer never replaces it.
    kept = tuple(s for s in statements if not (is_stub(s.node) and _bound([s]) <= written))
    functions = tuple(s for s in statements if isinstance(s.node, ast.FunctionDef))
    return Module(
        path, is_notebook, texts, kept, broken, written, stubs - written, imported, functions
    )


def _bound(statements: Iterable[Statement]) -> frozenset[str]:
    return frozenset(name for statement in statements for name in bound_names(statement.node))


def is_empty(node: ast.stmt) -> bool:
    """Whether this is a function with only a docstring, `pass` or `...`."""
    return isinstance(node, ast.FunctionDef) and all(map(is_filler, node.body))


def is_filler(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return False


def is_stub(node: ast.stmt) -> bool:
    """Whether this is a function with a docstring at most, and `raise NotImplementedError`."""
    if not isinstance(node, ast.FunctionDef):
        return False
    match node.body[1:] if ast.get_docstring(node, clean=False) is not None else node.body:
        case [ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name)))]:
            return name == "NotImplementedError"
    return False


def bound_names(statement: ast.AST) -> Iterator[str]:
    """The module-level names that a statement assigns."""
    unread = [statement]
    while unread:
        node = unread.pop()
        if isinstance(node, DEFINITIONS):
            yield node.name
        elif isinstance(node, ast.alias):
            yield (node.asname or node.name).split(".")[0]
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif not isinstance(node, _OWN_SCOPE):
            unread.extend(ast.iter_child_nodes(node))
