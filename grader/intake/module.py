"""One script or notebook of a student's: its statements, their names, and notes on reading it."""

import ast
import builtins
import dis
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from types import CodeType
from weakref import WeakKeyDictionary

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.notebooks import (
    as_python,
    cell_python,
    code_cells,
    exported_cell,
    looks_like_notebook,
    undo_export,
)
from grader.intake.recovery import Broken, parse_statements
from grader.intake.statements import Statement

MAX_CODE_BYTES = 1 << 20
MAX_NOTEBOOK_BYTES = 20 << 20

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_BOUND: WeakKeyDictionary[ast.AST, tuple[str, ...]] = WeakKeyDictionary()
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# The lines by which the course's notebook calls the grader are no part of a student's work.
_CALLS_THE_GRADER = re.compile(r"(?:import |from )?grader\.notebook\b|sys\.path\.sort\(")
_NOT_TEXT = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Word file", b"{\\rtf": "rich text (RTF)"}

_MOST_OF_A_KIND = 3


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
    restored: tuple[str, ...] = ()  # notes on code that an export to `.py` had hidden
    saved: bytes = b""  # the file's bytes, which a patch must apply to

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name.split(".")[0]

    @property
    def original_name(self) -> str:
        """The name before a browser or an LMS turned `work` into `work (1)` or `work-1`."""
        return re.sub(r"(?: ?\(\d+\)|-\d+)$", "", self.name)

    @property
    def attempted(self) -> frozenset[str]:
        """The names that the student wrote code for, whether or not it parses."""
        return self.written | {piece.function for piece in self.broken if piece.function}

    def place(self, statement: Statement) -> str:
        """Describe where a statement is, as "line 3" or "cell 2, line 3"."""
        cell = statement.file.removeprefix(self.path)
        return f"{cell}, line {statement.node.lineno}".removeprefix(", ")

    def versions(self, function: str) -> list[Statement]:
        """Return each top-level definition of the function in order, stubs included."""
        return [s for s in self.definitions if getattr(s.node, "name", None) == function]

    def answers(self, function: str) -> bool:
        """Whether the module binds this name to more than a stub or an empty function."""
        mentions = (s.node for s in self.statements if function in s.source)
        givers = (node for node in mentions if function in bound_names(node))
        return function in self.written and not all(map(is_empty, givers))


def read_module(path: str, data: bytes) -> Module:
    """Parse a script or notebook. Raise UserError if the file holds no source at all."""
    name = PurePosixPath(path).name
    for mark, kind in _NOT_TEXT.items():
        if data.startswith(mark):
            raise UserError(f"{name} is {kind}, not plain text.")
    _check_size(name, len(data), MAX_NOTEBOOK_BYTES)
    text = decode(data)
    if looks_like_notebook(text) or ".ipynb" in name.lower():
        return replace(_read_notebook(path, text), saved=data)
    _check_size(name, len(text), MAX_CODE_BYTES)
    if text.count("\0") > 1:
        raise UserError(f"{name} is a binary file, not Python source.")
    return replace(_read_script(path, text), saved=data)


def _read_script(path: str, text: str) -> Module:
    python, done = undo_export(text)
    lines, texts = python.split("\n"), {path: text}
    pieces: list[Statement | Broken] = []
    for piece in parse_statements(python, path):
        if isinstance(piece, Statement) and as_python(lines[piece.line - 1]):
            done.setdefault(piece.line, "is an IPython command. Only its Python, if any, was read")
        if isinstance(piece, Broken) or not (packed := exported_cell(piece.node)):
            pieces.append(piece)
            continue
        # The whole cell is on one line of the file, so it gets line numbers of its own.
        magic, body = packed
        label = f"{path}, cell at line {piece.line}"
        source = cell_python(f"{magic}\n{body}") and cell_python(body)
        fate = "Its code was read" if source else "It was skipped"
        done[piece.line] = f"is an exported {magic[:20]} cell. {fate}"
        texts[label] = source
        inside = parse_statements(source, label)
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
    # Text cells that hold code come first, so that a code cell's definition replaces theirs.
    for place, cell in enumerate(sorted(cells, key=lambda cell: not cell.retyped), 1):
        label = f"{path}, cell {cell.number}"
        texts[label] = cell.source
        pieces += parse_statements(cell.source, label, place)
    return assemble(path, texts, pieces, is_notebook=True)


def assemble(
    path: str, texts: Mapping[str, str], pieces: Iterable[Statement | Broken], is_notebook: bool
) -> Module:
    """Make a Module of statements that are already parsed."""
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


def bound_names(statement: ast.AST) -> tuple[str, ...]:
    """Return the module-level names that a statement assigns."""
    if statement not in _BOUND:  # a long table is slow to walk
        _BOUND[statement] = tuple(_assigned(statement))
    return _BOUND[statement]


def _assigned(statement: ast.AST) -> Iterator[str]:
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


def needed_by(names: Iterable[str], statements: Iterable[Statement]) -> set[str]:
    """Return `names` and all the module-level names that they use, directly or through others."""
    return dependencies(names, ((bound_names(s.node), globals_used(s.code)) for s in statements))


def dependencies(
    names: Iterable[str], statements: Iterable[tuple[Iterable[str], Iterable[str]]]
) -> set[str]:
    """Return all that `names` depend on, given the names that each statement sets and reads."""
    edges: dict[str, set[str]] = {}
    for number, (sets, reads) in enumerate(statements):
        # Each statement is a node of the graph, so that one with many names is not quadratic.
        edges[f"<{number}>"] = {*reads}
        for name in sets:
            edges.setdefault(name, set()).add(f"<{number}>")
    return reach(names, edges)


def globals_used(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_used(constant)


def reach(roots: Iterable[str], edges: dict[str, set[str]]) -> set[str]:
    """Return all that can be reached from `roots` along `edges`, including the roots."""
    reached = set(roots)
    unread = list(reached)
    while unread:
        new = edges.get(unread.pop(), set()) - reached
        reached |= new
        unread += new
    return reached


def reading_notes(module: Module, exercises: Collection[str]) -> list[str]:
    """Return notes on what was skipped, restored or chosen, beyond what the verdicts say."""
    in_verdicts = {name for name in exercises if not module.answers(name)}
    told = [broken for broken in module.broken if broken.function not in in_verdicts]
    return [
        *_first_few([_skipped_note(b) for b in told if b.kind != "limit"], module),
        *(_skipped_note(b) for b in told if b.kind == "limit"),
        *_first_few([*module.restored], module),
        *_first_few([*_files_not_run(module)], module),
        *_first_few([*_slashed_comments(module)], module),
        *(note for name in exercises for note in _duplicate_definitions(module, name)),
    ]


def _first_few(notes: list[str], module: Module) -> list[str]:
    if len(notes) <= _MOST_OF_A_KIND + 1:
        return notes
    more = len(notes) - _MOST_OF_A_KIND
    return [*notes[:_MOST_OF_A_KIND], f"{module.path} has {more} more such places."]


def _skipped_note(broken: Broken) -> str:
    where, problem = f"{broken.file}, line {broken.line}", broken.problem.rstrip(".?")
    match broken.kind:
        case "limit":
            return f"Nothing was read from {where} on: {problem}."
        case "try-it":
            return f"{where} and the rest of its paste were skipped: {problem}."
        case "fence" if broken.function is None:
            return f"{where} is a Markdown fence (```) and was skipped."
    lost = f", with that version of `{broken.function}`" if broken.function else ""
    return f"Syntax error: {where} does not parse and was skipped{lost}: {problem}."


def _files_not_run(module: Module) -> Iterator[str]:
    """Yield a note for each `%run`, the one skipped IPython line that would define names."""
    for cell, text in module.texts.items() if module.is_notebook else ():
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith("%run "):
                yield f"{cell}, line {number} was skipped: %run is not followed. Use `import`."


def _slashed_comments(module: Module) -> Iterator[str]:
    """Yield a note for a line like `found = [] // result`, which Python reads as a division."""
    if "*" in module.imported:
        return
    for statement in module.statements:
        parts = list(ast.walk(statement.node)) if "//" in statement.source else []
        own = {name for part in parts for name in _names_bound_by(part)}
        for part in parts:
            match part:
                case ast.BinOp(op=ast.FloorDiv(), right=ast.Name(word, lineno=line)):
                    known = (own, module.written, module.imported, vars(builtins))
                    if not any(word in names for names in known):
                        yield (
                            f"{statement.file}, line {line} divides by `{word}`, which is not "
                            "defined. If that is a comment, begin it with # and not with //."
                        )


def _names_bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.alias(name):
            return [name]
    return []


def _duplicate_definitions(module: Module, name: str) -> Iterator[str]:
    """Yield notes that say which of several definitions of an exercise was graded."""
    versions = module.versions(name)
    filled = [statement for statement in versions if not is_stub(statement.node)]
    if not filled or is_empty(filled[-1].node):
        return
    real = [statement for statement in filled if not is_empty(statement.node)]
    graded = f"the one at {module.place(real[-1])} was graded"
    if len(real) > 1:
        times = "twice" if len(real) == 2 else f"{len(real)} times"
        other = module.place(real[-2])
        yield f"{module.path}: `{name}` is defined {times}; {graded}, not the one at {other}."
    if versions[-1] is not real[-1]:
        yield (
            f"{module.path}: `{name}` is still a stub at {module.place(versions[-1])}; {graded}. "
            "Delete the stub: in Python itself the last definition counts."
        )
