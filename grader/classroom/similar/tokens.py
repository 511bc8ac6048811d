"""A statement as tokens that stay the same under the usual disguises.

Comments, layout, docstrings, annotations, prints and dead code leave no token. A variable is known
by how it gets its value, not by its name.
"""

import ast
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from grader.intake.module import DEFINITIONS, is_filler

_UNSEEN_FIELDS = {"annotation", "returns", "ctx", "type_params"}
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_MIRRORED: dict[type[ast.cmpop], ast.cmpop] = {ast.Gt: ast.Lt(), ast.GtE: ast.LtE()}


class Token(NamedTuple):
    code: int  # not a string, whose hash would differ from run to run
    line: int


def tokens_of(statement: ast.stmt, outer: Mapping[str, str]) -> list[Token]:
    """`outer` says what each of the program's top-level names is to be called."""
    return _Reader(statement, outer).read(statement, statement.lineno)


def _token(word: str, line: int) -> Token:
    return Token(zlib.crc32(word.encode(errors="replace")), line)


class _Reader:
    def __init__(self, top: ast.stmt, outer: Mapping[str, str]) -> None:
        nodes = list(ast.walk(top))
        self._top = top
        self._used = {
            n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)
        }
        self._used.update(name for n in nodes if isinstance(n, ast.Global) for name in n.names)
        origins: dict[str, set[str]] = {}
        for node in nodes:
            for name, origin in _bindings(node):
                origins.setdefault(name, set()).add(origin)
        self._names = {**outer, **{name: min(ways) for name, ways in origins.items()}}
        self._own_attributes = {n.name for n in nodes if isinstance(n, DEFINITIONS)} | {
            n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)
        }

    def read(self, node: ast.AST, line: int) -> list[Token]:
        line = getattr(node, "lineno", line)
        node = _usual_form(node)
        tokens = [_token(self._word(node), line)]
        for field, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            if field in _UNSEEN_FIELDS or not children:
                continue
            if isinstance(children[0], ast.stmt):
                tokens += self._block(children)
                continue
            for child in children:
                if isinstance(child, ast.AST):
                    tokens += self.read(child, line)
        return tokens

    def _word(self, node: ast.AST) -> str:
        match node:
            case ast.Name(id=name):
                return self._names.get(name, name)
            case ast.Attribute(attr=name) if name not in self._own_attributes:
                return self._names.get(f".{name}", f".{name}")
            case ast.Constant(value=None | int() as value) if abs(value or 0) < 1000:
                return repr(value)
        return type(node).__name__

    def _block(self, block: Sequence[ast.stmt]) -> list[Token]:
        """Each run of simple statements is sorted, so that their order is no disguise."""
        tokens: list[Token] = []
        for simple, run in groupby(self._live(block), key=_is_simple):
            each = [self.read(statement, statement.lineno) for statement in run]
            if simple:
                each.sort(key=lambda found: [token.code for token in found])
            tokens += (token for found in each for token in found)
        return [*tokens, _token("end", tokens[-1].line)] if tokens else []

    def _live(self, block: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
        for statement in block:
            if not self._is_idle(statement):
                yield statement
            if isinstance(statement, _JUMPS):
                return

    def _is_idle(self, statement: ast.stmt) -> bool:
        match _usual_form(statement):
            case ast.Assert() | ast.Delete() | ast.AnnAssign() | ast.Import() | ast.ImportFrom():
                return True
            case ast.Expr(ast.Call(func=ast.Name(id="print"))):
                return True
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
                return name not in self._used
            case ast.FunctionDef(name=name) if not isinstance(self._top, ast.ClassDef):
                return name not in self._used
            case ast.If(test=ast.Constant(value), orelse=[]) | ast.While(test=ast.Constant(value)):
                return not value
            case ast.If(body=body, orelse=rest) | ast.For(body=body, orelse=rest):
                return all(map(self._is_idle, [*body, *rest]))
        return is_filler(statement)


def _is_simple(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr)


def _usual_form(node: ast.AST) -> ast.AST:
    """One spelling for what can be respelt without thought."""
    match node:
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            return _usual_form(ast.Assign([target], value))
        case ast.Assign([ast.Name() as target], ast.BinOp(ast.Name(id=name), operator, value)):
            return ast.AugAssign(target, operator, value) if name == target.id else node
        case ast.Compare(left, [comparison], [right]) if type(comparison) in _MIRRORED:
            return ast.Compare(right, [_MIRRORED[type(comparison)]], [left])
    return node


def _bindings(node: ast.AST) -> Iterator[tuple[str, str]]:
    """The names that a node binds, each with a word for how."""
    match _usual_form(node):
        case ast.arguments(args=parameters):
            yield from ((p.arg, f"argument {place}") for place, p in enumerate(parameters))
        case ast.arg(arg=name):
            yield name, "parameter"
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            yield name, f"assigned {type(value).__name__}"
        case ast.Tuple(elts=parts, ctx=ast.Store()):
            yield from ((p.id, f"part {n}") for n, p in enumerate(parts) if isinstance(p, ast.Name))
        case ast.Name(id=name, ctx=ast.Store()):
            yield name, "variable"
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, "helper"
        case ast.alias(name=name, asname=alias):
            yield alias or name, name
