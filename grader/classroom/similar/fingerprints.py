"""Turns code into fingerprints that survive the usual disguises, and finds alike sets of them.

Comments, layout, docstrings, annotations, prints and dead code leave no token. A variable is known
by how it gets its value, not by its name.
"""

import ast
import re
import textwrap
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.intake.module import DEFINITIONS, IMPORTS, Module, bound_names, is_filler, is_stub
from grader.intake.recovery import parse_statements
from grader.intake.statements import Statement
from grader.intake.submission import read_files
from grader.spec.course import Course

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


RUN = 8  # tokens in a fingerprint
MOST_TOKENS = 10_000  # of one file's exercises: a solution has about 500
_LEAST_EXERCISES = 3  # honest answers to one or two are often the same
_CODE_BLOCK = re.compile(r"(?s:^```[^\n]*\n(.*?)^```)|((?:^    .*\n)+)", re.MULTILINE)


@dataclass(frozen=True)
class Definition:
    """A top-level statement, under the first exercise that needs it."""

    exercise: str
    statement: Statement
    text: str  # of the file or cell that it stands in
    tokens: Sequence[Token]
    places: Mapping[int, Sequence[int]]  # each fingerprint, and the tokens at which it starts


def definitions_of(files: Mapping[str, bytes], course: Course) -> dict[str, list[Definition]]:
    """Return the code to compare, by the file that each exercise belongs in. Raises UserError."""
    submission = read_files(files, course.files)
    texts = {name: text for m in submission.modules for name, text in m.texts.items()}
    outer = _outer_names([s for m in submission.modules for s in m.statements], course)
    own = {module.path: _statements_by_name(module) for module in submission.modules}
    anywhere = {name: found for each in own.values() for name, found in each.items()}
    definitions: dict[str, list[Definition]] = {file: [] for file in course.files.values()}
    room = dict.fromkeys(definitions, MOST_TOKENS)
    taken: set[int] = set()
    for exercise, file in course.files.items():
        if exercise not in submission.homes:
            continue
        statements = anywhere | own[submission.homes[exercise].path]
        for statement in _needed(exercise, statements, course, taken):
            tokens = tokens_of(statement.node, outer)[: room[file]]
            room[file] -= len(tokens)
            if tokens:
                text = texts[statement.file]
                definitions[file].append(
                    Definition(exercise, statement, text, tokens, _places(tokens))
                )
    return definitions


def given_fingerprints(course: Course) -> set[int]:
    """Return the fingerprints of the stubs and of the code in the lessons."""
    lessons = "\n".join(course.lesson_texts.values())
    blocks = [textwrap.dedent("".join(block)) for block in _CODE_BLOCK.findall(lessons)]
    read = [
        definition
        for text in [*course.stubs.values(), *blocks]
        for definition in parse_statements(text, "given")
    ]
    statements = [definition for definition in read if isinstance(definition, Statement)]
    outer = _outer_names(statements, course)
    return {found for s in statements for found in _places(tokens_of(s.node, outer))}


def fingerprints(definitions: Iterable[Definition], given: set[int]) -> set[int]:
    return {found for definition in definitions for found in definition.places} - given


def comparable(
    definitions: Mapping[str, Sequence[Definition]], given: set[int], course: Course
) -> dict[str, set[int]]:
    """Each file's fingerprints. One that is barely started has none."""
    found = {}
    for file, each in definitions.items():
        begun = {definition.exercise for definition in each if definition.places.keys() - given}
        least = min(_LEAST_EXERCISES, [*course.files.values()].count(file))
        found[file] = fingerprints(each, given) if len(begun) >= least else set()
    return found


def _places(tokens: Sequence[Token]) -> dict[int, list[int]]:
    # Imported here because it loads matplotlib, which a rerun has no need to wait for.
    from copydetect.utils import get_document_fingerprints

    # A window of 1 keeps every fingerprint: these programs have too few to thin out.
    _, places = get_document_fingerprints(tuple(token.code for token in tokens), RUN, 1)
    return {int(found): starts for found, starts in places.items()}


def _statements_by_name(module: Module) -> dict[str, Statement]:
    return {
        name: statement
        for statement in module.statements
        if not isinstance(statement.node, IMPORTS)
        for name in bound_names(statement.node)
    }


def _needed(
    exercise: str, statements: Mapping[str, Statement], course: Course, taken: set[int]
) -> Iterator[Statement]:
    waiting = [exercise]
    while waiting:
        statement = statements.get(waiting.pop())
        if statement is None or id(statement) in taken or is_stub(statement.node):
            continue
        taken.add(id(statement))
        yield statement
        waiting += sorted(_names_used(statement.node) - course.files.keys())


def _names_used(statement: ast.stmt) -> set[str]:
    """Return the names that it uses and does not bind, such as `walk` in `helpers.walk`."""
    used: set[str] = set()
    bound: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.Attribute):
            used.add(node.attr)
    return used - bound


def _outer_names(statements: Sequence[Statement], course: Course) -> dict[str, str]:
    """An import goes by its real name, and whatever the student named by one word for all."""
    names: dict[str, str] = {}
    for node in (statement.node for statement in statements):
        if isinstance(node, IMPORTS):
            names |= {alias.asname: alias.name for alias in node.names if alias.asname}
        else:
            names |= dict.fromkeys(set(bound_names(node)) - course.files.keys(), "helper")
    return names


Fingerprints = NDArray[np.int64]  # each once

LEAST_SHARED = 150  # about half of what a solved file has
LEAST_SHARE = 0.7
_MOST_HOLDERS = 100  # that the index keeps for a fingerprint
_MOST_CANDIDATES = 100


def share_of(shared: int, one: int, other: int) -> float:
    """Return how much of the smaller set is shared, or 0 if it is too little to judge."""
    return shared / min(one, other) if shared >= LEAST_SHARED else 0.0


def matches(
    sets: Sequence[Fingerprints], first: int, related: Callable[[int, int], bool]
) -> Iterator[dict[int, float]]:
    """For each set from `first` on, the unrelated ones before it that are alike, with the share.

    The index only proposes candidates. Whether two are alike depends on those two alone, so the
    size of the class changes nothing, and a source that many share is not taken for common.
    """
    index = _Index(sets)
    for later in range(first, len(sets)):
        found = {}
        for earlier, shared in index.candidates(later):
            share = share_of(shared, len(sets[earlier]), len(sets[later]))
            if share >= LEAST_SHARE and not related(earlier, later):
                found[earlier] = share
        yield found


class _Index:
    def __init__(self, sets: Sequence[Fingerprints]) -> None:
        sizes = [len(each) for each in sets]
        _, numbers, self._counts = np.unique(
            np.concatenate(sets), return_inverse=True, return_counts=True
        )
        self._numbers = np.split(numbers, np.cumsum(sizes)[:-1])
        self._holders = np.repeat(np.arange(len(sets)), sizes)[np.argsort(numbers, kind="stable")]
        self._starts = np.cumsum(self._counts) - self._counts
        self._held = np.zeros(len(self._counts), dtype=bool)

    def candidates(self, later: int) -> list[tuple[int, int]]:
        """The sets before this one that share its rarest fingerprints, and how many in all."""
        own = self._numbers[later]
        if len(own) < LEAST_SHARED:
            return []
        kept = np.minimum(self._counts[own], _MOST_HOLDERS)
        offsets = np.arange(kept.sum()) - np.repeat(np.cumsum(kept) - kept, kept)
        holders = self._holders[np.repeat(self._starts[own], kept) + offsets]
        votes = np.bincount(holders, np.repeat(1 / self._counts[own], kept))[:later]
        voted = np.flatnonzero(votes)
        best = voted[np.argsort(-votes[voted], kind="stable")[:_MOST_CANDIDATES]].tolist()
        self._held[own] = True
        found = [(n, int(np.count_nonzero(self._held[self._numbers[n]]))) for n in best]
        self._held[own] = False
        return found
