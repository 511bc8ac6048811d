"""A student's file with the files that it imports, and what each statement does to their names."""

import ast
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.intake.imports import imports_of
from grader.intake.module import (
    DEFINITIONS,
    IMPORTS,
    Module,
    bound_names,
    dependencies,
    globals_used,
    reach,
)
from grader.intake.statements import Statement
from grader.intake.submission import Wanted

_CHANGE_THEIR_ARGUMENT = {"shuffle", "heapify", "heappush", "heappop", "insort", "setattr"}
_DOCSTRING = re.compile(r"""^ *("{3}|'{3}).*?\1\n""", re.MULTILINE | re.DOTALL)
_MAY_BE_COSTLY = (ast.Call, ast.comprehension, ast.Mult, ast.Pow, ast.LShift)


@dataclass(frozen=True)
class Effects:
    """What a top-level statement seems to do. The engine tests this guess by running the code."""

    binds: frozenset[str]
    changes: frozenset[str]  # bound, or changed in place
    reads: frozenset[str]  # now, or when a function that it defines is called
    reads_now: frozenset[str]


class Program:
    def __init__(
        self,
        main: Module,
        others: Sequence[Module],
        exercises: Wanted,
        given: Sequence[Statement] = (),
    ) -> None:
        """`given` runs first. It replaces the given code if a notebook has lost that cell."""
        self.module, self.exercises = main, exercises
        self.imports = imports_of(main, others)
        modules = self.imports.modules
        self.statements = {name: module.statements for name, module in modules.items()}
        self.statements[self.imports.main] = (*given, *main.statements)
        self.texts = {file: text for m in modules.values() for file, text in m.texts.items()}
        # These are the statements that do something when they run, such as calls and loops.
        self.acting = {s for each in self.statements.values() for s in each if _may_act(s.node)}

    @cached_property
    def effects(self) -> dict[Statement, Effects]:
        each = (_effects_of(statements, self.exercises) for statements in self.statements.values())
        return {statement: effects for found in each for statement, effects in found.items()}

    def needed_by(self, names: Iterable[str], without: Iterable[Statement] = ()) -> set[str]:
        """Return the top-level names that `names` rely on, treating all files as one namespace."""
        skipped = set(without)
        sets_and_reads = (
            (effects.changes, [*effects.reads, *self._names_from_other_files(statement)])
            for statement, effects in self.effects.items()
            if statement not in skipped
        )
        return dependencies(names, sets_and_reads)

    def code_of(self, name: str, apart_from: Collection[str] = ()) -> str:
        """Return the code that `name` relies on, in one layout, without comments or docstrings."""
        used = self.statements_of(name, apart_from)
        return _DOCSTRING.sub("", "".join(f"{ast.unparse(s.node)}\n" for s in used))

    def statements_of(self, name: str, apart_from: Collection[str] = ()) -> list[Statement]:
        """Return the definitions and imports that `name` relies on."""
        every = [statement for each in self.statements.values() for statement in each]
        last = {s.node.name: s for s in every if isinstance(s.node, DEFINITIONS)}
        in_force = [s for defined, s in last.items() if defined not in apart_from]
        unused = {s for s in every if isinstance(s.node, DEFINITIONS) and s not in in_force}
        needed = self.needed_by([name], unused)
        return [s for s in every if s not in unused and self.effects[s].binds & needed]

    def _names_from_other_files(self, statement: Statement) -> Iterable[str]:
        for node in ast.walk(statement.node) if len(self.statements) > 1 else ():
            if isinstance(node, ast.Attribute):
                yield node.attr
            elif isinstance(node, ast.alias):
                yield node.name


def _effects_of(
    statements: Sequence[Statement], exercises: Collection[str]
) -> dict[Statement, Effects]:
    reads = {statement: {*globals_used(statement.code)} for statement in statements}
    imported = {name for s in statements if _is_standard_import(s.node) for name in _bound(s)}
    aliases: dict[str, set[str]] = {}
    uses: dict[str, set[str]] = {}
    changed_globals: dict[str, set[str]] = {}
    changes_an_argument = set(_CHANGE_THEIR_ARGUMENT)
    for statement, used in reads.items():
        if isinstance(node := statement.node, DEFINITIONS):
            uses.setdefault(node.name, set()).update(used)
            if node.name not in exercises:
                changed = {*_changed_in_place(node, imported, _CHANGE_THEIR_ARGUMENT)}
                changed_globals.setdefault(node.name, set()).update(changed & used)
                if changed & {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}:
                    changes_an_argument.add(node.name)

    def effects(statement: Statement) -> Effects:
        binds, now = _bound(statement), {*_read_now(statement.node)} & reads[statement]
        changes = set(binds)
        aliases.update(_aliases(statement.node))
        if _may_act(statement.node):
            now = reach(now, uses)
            in_place = _changed_in_place(statement.node, imported, changes_an_argument)
            changes.update(reach(in_place, aliases))
            changes.update(*(changed_globals.get(name, ()) for name in now))
        return Effects(binds, frozenset(changes), frozenset(reads[statement]), frozenset(now))

    return {statement: effects(statement) for statement in statements}


def _may_act(node: ast.stmt) -> bool:
    """Whether running the statement may take time, or do more than give something a name."""
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()]), orelse=[]):
            return False
        case ast.Pass():
            return False
        case ast.ClassDef(body=body):
            return any(map(_may_act, body))
        case ast.Assign() | ast.AnnAssign() | ast.Expr():
            costly = (isinstance(part, _MAY_BE_COSTLY) for part in ast.walk(node))
            return any(costly) or any(_changed_in_place(node, (), ()))
    return not isinstance(node, DEFINITIONS + IMPORTS)


def _is_standard_import(node: ast.stmt) -> bool:
    """Whether it imports a standard module. A call such as `time.sleep(1)` changes no name."""
    match node:
        case ast.Import([ast.alias(name), *_]) | ast.ImportFrom(str(name), level=0):
            return name.partition(".")[0] in sys.stdlib_module_names
    return False


def _aliases(statement: ast.stmt) -> Iterator[tuple[str, set[str]]]:
    """Yield each name that the statement sets, with the names whose value it may now share."""
    for node in () if isinstance(statement, DEFINITIONS) else ast.walk(statement):
        match node:
            case ast.Assign([target, *_], value) | ast.For(target, value):
                yield from ((name, {*_roots([value])}) for name in bound_names(target))


def _bound(statement: Statement) -> frozenset[str]:
    return frozenset(bound_names(statement.node))


def _read_now(statement: ast.stmt) -> Iterator[str]:
    """Yield the names that are read as the statement runs, and not later in a function's body."""
    unread: list[ast.AST] = [statement]
    while unread:
        match node := unread.pop():
            case ast.Name(name, ast.Load()):
                yield name
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                unread += getattr(node, "decorator_list", ())
                unread += filter(None, [*node.args.defaults, *node.args.kw_defaults])
            case _:
                unread += ast.iter_child_nodes(node)


def _changed_in_place(
    statement: ast.stmt, modules: Collection[str], changes_an_argument: Collection[str]
) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                yield from _roots([node.value])
            case ast.Global(names):
                yield from names
            case ast.Call(ast.Name(called) | ast.Attribute(attr=called)):
                if called in changes_an_argument:
                    yield from _roots([*node.args, *(keyword.value for keyword in node.keywords)])
                if isinstance(node.func, ast.Attribute):
                    yield from (name for name in _roots([node.func]) if name not in modules)


def _roots(expressions: Iterable[ast.expr]) -> Iterator[str]:
    """Yield the variable that each expression starts from, such as `table` in `table[0].size`."""
    for expression in expressions:
        while isinstance(expression, ast.Subscript | ast.Attribute):
            expression = expression.value
        if isinstance(expression, ast.Name):
            yield expression.id
