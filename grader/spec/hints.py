"""Hints that are left out once a check has shown their subject to be right."""

from collections.abc import Sequence

from grader.spec.mistakes import Evidence, Rule


class Hint(str):
    """A hint's text, with a test of the evidence: where `unless` holds, it is not offered."""

    unless: Rule

    def __new__(cls, text: str, unless: Rule = lambda _: False) -> "Hint":
        hint = super().__new__(cls, text)
        hint.unless = unless
        return hint


def needless(hints: Sequence[str], evidence: Evidence) -> tuple[int, ...]:
    """Return the numbers, from 1, of the hints about what the evidence shows to be right."""
    numbered = enumerate(hints, 1)
    return tuple(n for n, hint in numbered if isinstance(hint, Hint) and hint.unless(evidence))


def offered(hints: Sequence[str], skipped: Sequence[int]) -> dict[int, str]:
    """Return the other hints by their numbers, which is how a student's progress is stored."""
    return {number: hint for number, hint in enumerate(hints, 1) if number not in skipped}
