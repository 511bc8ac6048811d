"""Find where a module takes a name that an exercise relies on, and uses it for something else.

The student saw the exercise work before that line ran, so one that fails is tried without it.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence

from grader.intake.module import DEFINITIONS, IMPORTS, Module, bound_names
from grader.intake.salvage import Statement
from grader.intake.submission import Wanted
from grader.intake.uses import globals_used, needed_by


def reuses_of_names(module: Module, exercise: str, files: Wanted) -> set[Statement]:
    reuses = {*_namesakes(module.statements, exercise, files), *_leftovers(module, files)}
    if module.is_notebook:
        rest = [statement for statement in module.statements if statement not in reuses]
        reuses.update(_in_later_cells(rest, exercise, files))
    needed = needed_by([exercise], (s for s in module.statements if s not in reuses))
    return {statement for statement in reuses if needed.intersection(bound_names(statement.node))}


def _namesakes(
    statements: Sequence[Statement], exercise: str, files: Wanted
) -> Iterator[Statement]:
    """Helpers of the other lesson that are named like an exercise: a `bfs` for the knight."""
    others = [name for name in files if files[name] != files[exercise]]
    in_force = {getattr(statement.node, "name", statement): statement for statement in statements}
    for name in (needed_by(others, in_force.values()) & files.keys()).difference(others):
        definitions = [s for s in statements if getattr(s.node, "name", None) == name]
        yield from definitions[1:][-1:]


def _leftovers(module: Module, files: Wanted) -> Iterator[Statement]:
    """Demo lines that assign to a function's or a module's name, or put a result in a global."""
    code, data = _called_builtins(module.statements), set[str]()
    for statement in module.statements:
        names = {*bound_names(statement.node)}.difference(files)
        if _defines_code(statement.node, names):
            code |= names
        elif names & code or (names & data and files.keys() & globals_used(statement.code)):
            yield statement
        else:
            data |= names


def _defines_code(node: ast.stmt, names: set[str]) -> bool:
    match node:
        case ast.Assign(value=ast.Lambda()):
            return True
        case ast.Assign(value=ast.Call(args=[ast.Name(id=wrapped), *_])):  # step = cache(step)
            return wrapped in names
    return isinstance(node, DEFINITIONS + IMPORTS)


def _called_builtins(statements: Iterable[Statement]) -> set[str]:
    """Any other is free for data, as in `dir = [(0, 1), ...]`."""
    return vars(builtins).keys() & {
        call.func.id
        for statement in statements
        for call in ast.walk(statement.node)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
    }


def _in_later_cells(
    statements: Sequence[Statement], exercise: str, files: Wanted
) -> Iterator[Statement]:
    """Whatever is defined again below the exercise's own cell, such as a second `dfs`."""
    homes = [n for n, s in enumerate(statements) if exercise in bound_names(s.node)]
    if not homes:
        return
    home, below = statements[homes[-1]], statements[homes[-1] + 1 :]
    later_answers = files.keys() & (name for s in below for name in bound_names(s.node))
    needed_later = needed_by(later_answers, below)
    first: dict[str, Statement] = {}
    for number, statement in enumerate(statements):
        names = {*bound_names(statement.node)}
        earlier = [first[name] for name in names if name in first]
        first |= dict.fromkeys(names.difference(first), statement)
        if earlier and number > homes[-1] and statement.file != home.file:
            # An exercise or its helper that is written again is a new answer: the last one counts.
            rewritten = _same_parameters(earlier[0], statement) and names.isdisjoint(needed_later)
            if names.isdisjoint(files) and not rewritten:
                yield statement


def _same_parameters(*statements: Statement) -> bool:
    match [statement.node for statement in statements]:
        case [ast.FunctionDef(args=one), ast.FunctionDef(args=other)]:
            return [a.arg for a in one.args] == [a.arg for a in other.args]
    return False
