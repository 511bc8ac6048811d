"""What the report and `similar.csv` say about alike code. Needs no extra."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.lms import Handin
from grader.model.answers import counted

MOST_PARTNERS = 50  # that a student is paired with, among those listed earlier
MOST_VIEWS = 200


@dataclass(frozen=True, eq=False)
class Author:
    handin: Handin
    source: str  # the name of its --compare source; empty in this class
    people: frozenset[tuple[int, str]]  # whose own work this is: the student's, and their team's

    @property
    def label(self) -> str:
        name, student = self.handin.name, self.handin.student
        label = name if name == student else f"{name} ({student})"
        return f"{label} [{self.source}]" if self.source else label


@dataclass(slots=True, eq=False)
class Pair:
    a: Author  # always of this class
    b: Author
    shares: Mapping[str, float]  # by file, for those that are alike
    group: int = 0
    view: str = ""  # the path of its page in the results folder, if it has one

    @property
    def share(self) -> float:
        return max(self.shares.values())


@dataclass(frozen=True)
class Findings:
    pairs: Sequence[Pair]
    notes: Sequence[str]

    @property
    def headline(self) -> list[str]:
        found = f"Alike code: {counted(len(self.pairs), 'pair')}, for a person to read."
        return [f"{found} See similar.csv and the report."] if self.pairs else []
