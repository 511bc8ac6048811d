"""Right code with one classic slip put in, for an audit or a quiz."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from grader.engine.repair.catalogue import edits_of
from grader.engine.repair.scope import Seen
from grader.intake.statements import Statement

# The kinds of edit that are classic slips, each with the highest cost at which it still is one.
_SLIPS = {
    **{"comparison": 1, "logic": 1, "arithmetic": 1, "constant": 1.2, "one-off": 1.6},
    **{"extra": 1, "condition": 1.5, "needless": 1.4, "end": 1, "exit": 1, "method": 1.2},
}


@dataclass(frozen=True)
class Mutant:
    """The solution with one edit."""

    statement: Statement
    text: str

    def change(self) -> tuple[int, str, str]:
        """Return the first changed line's number in the statement, from 0, and both its texts."""
        old, new = self.statement.source.split("\n"), self.text.split("\n")
        opcodes = SequenceMatcher(None, old, new).get_opcodes()
        _, at, end, new_at, new_end = next(code for code in opcodes if code[0] != "equal")
        return at, _one_line(old[at:end]), _one_line(new[new_at:new_end])


def _one_line(lines: Sequence[str]) -> str:
    return " ".join(map(str.strip, lines))


def mutants_of(statement: Statement, seen: Seen, adding_code: bool = True) -> Iterator[Mutant]:
    met = {_tree(statement.source), None}
    for edit in edits_of(statement.source, seen, adding_code):
        if edit.cost <= _SLIPS.get(edit.kind, 0) and (tree := _tree(edit.text)) not in met:
            met.add(tree)
            yield Mutant(statement, edit.text)


def _tree(text: str) -> str | None:
    """Return what two spellings of one statement share, or None if the text is not Python."""
    with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
        return ast.dump(ast.parse(text))
    return None
