"""An edited version of a program, and the versions that hold only some of its edits."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from grader.engine.repair.bench import Texts
from grader.engine.repair.source import Edit
from grader.intake.statements import Statement

_TOKEN = re.compile(r"\w+| +|\W")


class Change(NamedTuple):
    statement: Statement
    before: str  # the statement's text that the edit was made of
    edit: Edit

    @property
    def only_adds(self) -> bool:
        return all(start == end for start, end, _ in _hunks(self.before, self.edit.text))


@dataclass(frozen=True, eq=False)
class Candidate:
    texts: Texts
    changes: tuple[Change, ...] = ()
    cost: float = 0  # of all its edits, less for those that an error points to

    def text_of(self, statement: Statement) -> str:
        return self.texts.get(statement, statement.source)

    def then(self, change: Change, cost: float) -> "Candidate":
        texts = {**self.texts, change.statement: change.edit.text}
        return Candidate(texts, (*self.changes, change), self.cost + cost)

    def distinct_changes(self) -> list[Change]:
        """Return no more changes than the diff has: an edit of an edit is not a second one."""
        hunks = sum(len(_hunks(s.source, text)) for s, text in self.texts.items())
        return sorted(self.changes, key=lambda change: with_only([change]) is None)[:hunks]


def with_only(changes: Iterable[Change]) -> Candidate | None:
    """Return the program with just these changes, or None if one rests on another."""
    candidate = Candidate({})
    for change in changes:
        statement, before, edit = change
        hunks = sorted({*_hunks(before, candidate.text_of(statement)), *_hunks(before, edit.text)})
        if any(b[0] < a[1] or b[0] == a[0] for a, b in pairwise(hunks)):
            return None
        tokens = _TOKEN.findall(before)
        for start, end, new in reversed(hunks):
            tokens[start:end] = [new]
        texts = {**candidate.texts, statement: "".join(tokens)}
        candidate = Candidate(texts, (*candidate.changes, change), candidate.cost + edit.cost)
    return candidate


def _hunks(before: str, after: str) -> list[tuple[int, int, str]]:
    """Return each run of tokens that is replaced, with the text that takes its place."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    start = _shared(old, new)  # cut off, since matching takes quadratic time
    end = _shared(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        (start + a, start + b, "".join(new[c:d])) for tag, a, b, c, d in blocks if tag != "equal"
    ]


def _shared(one: list[str], other: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
