"""Work out which of a student's statements an exercise's result depends on.

A statement is left out only if running it cannot fail or change anything, and no statement that
is kept uses its name. Where code can get past that reasoning, every statement is kept.
"""

import ast
import collections
import dataclasses
import functools
import hashlib
import heapq
import itertools
import math
import queue
import re
import sys
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.intake.module import DEFINITIONS, IMPORTS, dependencies
from grader.intake.program import Program
from grader.intake.scratch_code import unneeded
from grader.intake.statements import Statement
from grader.spec.exercise import Exercise

# An import from one of these can be seen to succeed without running it.
_AT_HAND = {
    module.__name__: module
    for module in (collections, dataclasses, functools, heapq, itertools, math, queue, typing)
}
# These give the same answers on every run, and do not look at the code that calls them.
_PURE_MODULES = {
    *_AT_HAND,
    *("__future__", "abc", "array", "bisect", "cmath", "contextlib", "copy", "decimal", "enum"),
    *("fractions", "json", "numbers", "operator", "pprint", "re", "statistics", "string"),
    "textwrap",
}
_PURE_IN_SYS = {"setrecursionlimit", "getrecursionlimit", "maxsize", "stdout", "stderr"}
_UNSURE_BUILTINS = {
    *("globals", "locals", "vars", "dir", "eval", "exec", "compile", "open", "input", "id", "help"),
    *("getattr", "setattr", "delattr", "hasattr", "__import__", "__builtins__", "__loader__"),
    "__spec__",
}
_UNSURE_ATTRIBUTES = re.compile(
    r"__(?!(?:init|name|class|lt|eq|hash|len|iter|next|contains|getitem|repr|str)__)\w+__"
    r"|(?:gi|cr|ag|tb)_frame|_?(?:sys|os|time|inspect|builtins)"
    r"|attrgetter|methodcaller|get_type_hints"
)
_QUOTED_NAME = re.compile(r"""["'](\w+)["']""")
_COMPUTED_LOOKUP = re.compile(r"""\bnamespace\b(?!(?:\[|\.get\()["'])|__globals__|\bsys\.mod""")


class Fingerprint(NamedTuple):
    """Digests of what an exercise depends on. Each covers more than the one before."""

    own: str  # of its function and helpers, without the other exercises: what was worked on
    code: str  # of all the statements that it uses, wherever they stand
    scratch: str  # also of top-level calls and loops, which only some readings run
    lines: str  # also of where they all stand, which messages and replays quote


class Used(NamedTuple):
    """The statements that a call depends on, by module and in the order in which they run."""

    statements: Mapping[str, Sequence[Statement]]
    is_sure: bool  # whether the same statements are known to give the same result again

    def digest(self, with_lines: bool = False) -> str:
        return digest(
            (module, s.source, (s.file, s.line) if with_lines else ())
            for module, each in self.statements.items()
            for s in each
        )


class _Facts(NamedTuple):
    is_inert: bool  # running it gives something a name, and can neither fail nor do more
    binds: frozenset[str]
    reads: frozenset[str]
    is_unsure: bool


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr([*parts]).encode(errors="backslashreplace")).hexdigest()[:32]


def fingerprint_of(
    exercise: Exercise, program: Program, helpers: Sequence[Fingerprint]
) -> Fingerprint:
    """`helpers` are of the exercises that it needs, which may be graded from another file."""
    own = program.statements_of(exercise.id, program.exercises.keys() - {exercise.id})
    scratch = unneeded(program, [exercise.id, *exercise.needs])
    first = {m: [s for s in each if s not in scratch] for m, each in program.statements.items()}
    in_any_reading = used_by(exercise, program, program.statements)
    return Fingerprint(
        digest(statement.source for statement in own),
        digest([used_by(exercise, program, first).digest(), *(h.code for h in helpers)]),
        digest([in_any_reading.digest(), *(h.scratch for h in helpers)]),
        digest([in_any_reading.digest(with_lines=True), *(h.scratch for h in helpers)]),
    )


def used_by(
    exercise: Exercise, program: Program, running: Mapping[str, Sequence[Statement]]
) -> Used:
    """Return those of the `running` statements on which a call of the exercise depends."""
    facts, driver = _facts_of(program), exercise.driver.source
    every = [facts[s] for statements in running.values() for s in statements]
    roots = [exercise.id, *exercise.needs, *_QUOTED_NAME.findall(driver)]
    roots += (name for each in every if not each.is_inert for name in each.binds | each.reads)
    needed = dependencies(roots, ((each.binds, each.reads) for each in every))
    everything = bool(_COMPUTED_LOOKUP.search(driver))
    used = {
        module: [s for s in each if everything or not facts[s].is_inert or facts[s].binds & needed]
        for module, each in running.items()
    }
    if any(facts[s].is_unsure for statements in used.values() for s in statements):
        return Used(running, is_sure=False)
    return Used(used, is_sure=True)


@functools.lru_cache(8)
def _facts_of(program: Program) -> dict[Statement, _Facts]:
    own = {written for _, written in program.imports.meanings}
    nodes = {statement: [*ast.walk(statement.node)] for statement in program.effects}
    imports = [pair for each in nodes.values() for pair in _imported(each)]
    imported, impure = dict(imports), {name for name, source in imports if _is_impure(source)}

    def facts(statement: Statement) -> _Facts:
        node, effects, parts = statement.node, program.effects[statement], nodes[statement]
        reads = {*effects.reads}
        for part in parts:
            if isinstance(part, ast.Global):
                reads.update(part.names)
            elif own and isinstance(part, ast.Attribute | ast.alias):
                reads.add(part.attr if isinstance(part, ast.Attribute) else part.name)
            elif isinstance(part, ast.ClassDef) or getattr(part, "decorator_list", None):
                # A dataclass or a decorator may evaluate the annotations.
                reads.update(name.id for name in ast.walk(part) if isinstance(name, ast.Name))
        is_special = any(name.startswith("__") for name in effects.binds) or (
            not isinstance(node, DEFINITIONS) and not effects.binds.isdisjoint(program.exercises)
        )
        is_unsure = (
            not effects.reads.isdisjoint(_UNSURE_BUILTINS)
            or not effects.binds.isdisjoint({"*", "__name__", "__builtins__"})
            or _reaches_out(parts, imported, impure, bool(own))
        )
        is_inert = _is_inert(node, own) and not is_special
        return _Facts(is_inert, effects.binds, frozenset(reads), is_unsure)

    return {statement: facts(statement) for statement in nodes}


def _imported(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """Yield each name that these nodes import, with the dotted name of what it stands for."""
    for node in nodes:
        if isinstance(node, IMPORTS):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield (alias.asname or alias.name).partition(".")[0], prefix + alias.name


def _is_impure(dotted: str) -> bool:
    module, _, name = dotted.partition(".")
    if module in _PURE_MODULES:
        return bool(_UNSURE_ATTRIBUTES.fullmatch(name))
    return module in sys.stdlib_module_names and not (module == "sys" and name in _PURE_IN_SYS)


def _reaches_out(
    nodes: Sequence[ast.AST], imported: Mapping[str, str], impure: set[str], has_own: bool
) -> bool:
    """Whether the code may use the clock, chance or files, look into code, or patch a module."""
    harmless = set[ast.AST]()
    for node in nodes:  # a node comes before its parts
        match node:
            case ast.Attribute(ast.Name(name), attr, ast.Load()) if (
                imported.get(name) == "sys" and attr in _PURE_IN_SYS
            ):
                harmless.add(node.value)
            case ast.Attribute(ast.Name(name), ctx=ast.Store() | ast.Del()) if name in imported:
                return True
            case ast.Attribute(attr=attr):
                if _UNSURE_ATTRIBUTES.fullmatch(attr) or (has_own and attr in impure):
                    return True
            case ast.Name(name) if name in impure and node not in harmless:
                return True
            case ast.alias(name, str()) if has_own and name in impure:
                return True
    return False


def _is_inert(node: ast.stmt, own_modules: set[str]) -> bool:
    match node:
        case ast.FunctionDef(args=given, decorator_list=[]):
            return all(map(_is_literal, filter(None, [*given.defaults, *given.kw_defaults])))
        case ast.ClassDef(bases=[], keywords=[], decorator_list=[], body=body):
            return all(isinstance(s, ast.FunctionDef | ast.Expr) for s in body) and all(
                _is_inert(s, own_modules) for s in body
            )
        case ast.Assign([ast.Name()], value) | ast.Expr(value):
            return _is_literal(value)
        case ast.AnnAssign(ast.Name(), value=ast.expr() as value):
            return _is_literal(value)
        case ast.Import([ast.alias(module)]):
            return module in _AT_HAND and module not in own_modules
        case ast.ImportFrom(str(module), [ast.alias(name)], 0) if module not in own_modules:
            return module in _AT_HAND and hasattr(_AT_HAND[module], name)
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), orelse=[]
        ):
            return True
    return False


def _is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError, MemoryError, RecursionError, OverflowError):
        return False
    return not any(isinstance(part, ast.Call) for part in ast.walk(node))  # `set` may be rebound
