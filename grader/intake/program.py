"""One file of a student's, with those that it imports, as statements that could be run."""

import ast
from collections.abc import Iterable, Sequence
from functools import cached_property

from grader.intake.effects import Effects, acts, effects_of
from grader.intake.imports import imports_of
from grader.intake.module import Module
from grader.intake.salvage import Statement
from grader.intake.submission import Wanted
from grader.intake.uses import reach


class Program:
    def __init__(
        self,
        main: Module,
        others: Sequence[Module],
        exercises: Wanted,
        given: Sequence[Statement] = (),
    ) -> None:
        """`given` runs first, for a notebook that has lost the cell with the given names."""
        self.module, self.exercises = main, exercises
        self.imports = imports_of(main, others)
        modules = self.imports.modules
        self.statements = {name: module.statements for name, module in modules.items()}
        self.statements[self.imports.main] = (*given, *main.statements)
        self.texts = {file: text for m in modules.values() for file, text in m.texts.items()}
        self.acting = {s for each in self.statements.values() for s in each if acts(s.node)}

    @cached_property
    def effects(self) -> dict[Statement, Effects]:
        each = (effects_of(statements, self.exercises) for statements in self.statements.values())
        return {statement: effects for found in each for statement, effects in found.items()}

    def needed_by(self, names: Iterable[str], without: Iterable[Statement] = ()) -> set[str]:
        """The top-level names that these rely on. The names of all the files count as one lot."""
        skipped = set(without)
        uses: dict[str, set[str]] = {}
        for number, (statement, effects) in enumerate(self.effects.items()):
            if statement not in skipped:
                # Through a node of its own, so that a statement with many names is not quadratic.
                uses[f"<{number}>"] = {*effects.reads, *self._taken_from_others(statement)}
                for name in effects.changes:
                    uses.setdefault(name, set()).add(f"<{number}>")
        return reach(names, uses)

    def _taken_from_others(self, statement: Statement) -> Iterable[str]:
        for node in ast.walk(statement.node) if len(self.statements) > 1 else ():
            if isinstance(node, ast.Attribute):
                yield node.attr
            elif isinstance(node, ast.alias):
                yield node.name
