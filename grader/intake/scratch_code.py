"""Find top-level code that may be no part of an exercise, such as a demo or an experiment.

Each public function is one guess. The engine tests it by grading without those statements.
"""

import ast
import builtins
from collections.abc import Collection, Iterator, Sequence

from grader.intake.module import DEFINITIONS, IMPORTS, bound_names
from grader.intake.program import Program
from grader.intake.statements import Statement


def unneeded(program: Program, names: Collection[str]) -> set[Statement]:
    """Return the calls and loops that change nothing that `names` rely on."""
    if not program.acting:
        return set()
    needed = program.needed_by([*names, "*"])  # a star import may bring any name
    return {s for s in program.acting if needed.isdisjoint(program.effects[s].changes)}


def touching_data(program: Program, exercise: str) -> set[Statement]:
    """Return the calls and loops that are passed data that the exercise uses, and may fill it."""
    effects = program.effects
    code = (s for s in effects if isinstance(s.node, DEFINITIONS + IMPORTS))
    data = program.needed_by([exercise]) & {name for s in effects for name in effects[s].binds}
    data.difference_update(*(effects[s].binds for s in code))
    return {
        statement
        for statement in program.acting
        if effects[statement].reads_now & data
        and effects[statement].reads_now.isdisjoint(program.exercises)
    }


def hanging(program: Program, stuck_at: tuple[str, int]) -> Iterator[Statement]:
    """Yield the statement that hung, and the calls and loops that only change names already set.

    One that did finish, above every function that uses those names, is setting them up and is kept.
    """
    for statements in program.statements.values():
        known, in_use, is_past = set[str](), set[str](), False
        for statement in statements:
            effects = program.effects[statement]
            is_stuck = (statement.file, statement.line) == stuck_at
            is_past |= is_stuck
            repeats = statement in program.acting and effects.binds <= known
            if is_stuck or (repeats and (is_past or effects.changes & in_use)):
                yield statement
            known |= effects.binds
            if isinstance(statement.node, DEFINITIONS):
                in_use |= effects.reads


def names_taken(program: Program, exercise: str) -> set[Statement]:
    """Return the statements that put a name to another use, as `min = search(...)` does."""
    return _relevant(
        program, exercise, {*_same_named_helpers(program, exercise), *_reused_names(program)}
    )


def cells_below(program: Program, exercise: str) -> set[Statement]:
    """Return the statements that change a name in a cell below the exercise's own."""
    home = max(_cells_with(program, exercise, {exercise}), default=0)
    found = {
        statement for statement, _ in _later_changes(program, exercise) if statement.cell > home
    }
    return _relevant(program, exercise, found)


def cells_between(program: Program, exercise: str) -> set[Statement]:
    """Return the statements that change a name in a cell below a function that uses it."""
    first_used: dict[str, int] = {}
    for statement in reversed(program.module.statements):
        if isinstance(statement.node, DEFINITIONS):
            first_used |= dict.fromkeys(program.effects[statement].reads, statement.cell)
    found = {
        statement
        for statement, names in _later_changes(program, exercise)
        if any(first_used.get(name, statement.cell) < statement.cell for name in names)
    }
    return _relevant(program, exercise, found)


def in_working_order(program: Program, statements: Sequence[Statement]) -> list[Statement]:
    """Reorder statements from cells that are out of order, so each follows the names it reads."""
    effects = program.effects
    unset = {name for s in statements for name in effects[s].binds} - vars(builtins).keys()
    last_binder = {name: s for s in statements for name in effects[s].binds}
    ordered: list[Statement] = []
    waiting: dict[str, list[Statement]] = {}
    for first in statements:
        ready = [first]
        for statement in ready:
            binds = effects[statement].binds
            lacking = (effects[statement].reads_now & unset) - binds
            # A definition that is written again below must not overtake its replacement.
            replaced = bool(binds) and all(last_binder[name] is not statement for name in binds)
            if lacking and not replaced:
                waiting.setdefault(min(lacking), []).append(statement)
                continue
            ordered.append(statement)
            unset -= binds
            ready += (waiter for name in sorted(binds) for waiter in waiting.pop(name, ()))
    in_a_circle = {statement for waiters in waiting.values() for statement in waiters}
    return ordered + [statement for statement in statements if statement in in_a_circle]


def _relevant(program: Program, exercise: str, found: set[Statement]) -> set[Statement]:
    """Keep those of `found` that change a name on which the exercise depends."""
    needed = program.needed_by([exercise], without=found) if found else set()
    return {statement for statement in found if needed & program.effects[statement].changes}


def _later_changes(program: Program, exercise: str) -> Iterator[tuple[Statement, frozenset[str]]]:
    """Yield each statement that changes names that were set above it, with those names.

    Cells that define this exercise, or one that it calls, are answers and are left as they are.
    """
    called = program.needed_by([exercise], without=_same_named_helpers(program, exercise))
    answers = _cells_with(program, exercise, called & program.exercises.keys())
    known: set[str] = set()
    for statement in program.statements[program.imports.main]:
        effects = program.effects[statement]
        if effects.changes & known and statement.cell not in answers:
            yield statement, effects.changes & known
        known |= effects.binds


def _cells_with(program: Program, exercise: str, functions: set[str]) -> set[int]:
    statements = {*program.module.statements}.difference(_same_named_helpers(program, exercise))
    return {s.cell for s in statements if functions & program.effects[s].binds}


def _same_named_helpers(program: Program, exercise: str) -> Iterator[Statement]:
    """Yield the helpers for another file's exercises that are named like one of this file's."""
    files, statements = program.exercises, program.module.statements
    others = [name for name in files if files[name] != files[exercise]]
    in_force = {getattr(s.node, "name", s): s for s in statements}.values()
    used = program.needed_by(others, without={*statements}.difference(in_force))
    for name in (used & files.keys()).difference(others):
        yield from program.module.versions(name)[1:][-1:]


def _reused_names(program: Program) -> Iterator[Statement]:
    """Yield the statements that overwrite a function or module, or store a result over a global."""
    code, data = _called_builtins(program), set[str]()
    for statement in program.module.statements:
        names = {*bound_names(statement.node)}.difference(program.exercises)
        is_a_result = program.exercises.keys() & program.effects[statement].reads
        if _defines_code(statement.node, names):
            code |= names
        elif names & code or (names & data and is_a_result):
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


def _called_builtins(program: Program) -> set[str]:
    """Return the built-ins that are called. The other names are free for data, as in `dir = 1`."""
    return vars(builtins).keys() & {
        call.func.id
        for statement in program.module.statements
        for call in ast.walk(statement.node)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
    }
