"""A lesson: its text, exercises and written questions, and the tables that it publishes."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Protocol

from grader.errors import UserError
from grader.model.result import ExerciseResult, Headline
from grader.model.trial import Arguments, Trial
from grader.spec.exercise import Exercise
from grader.spec.reference import Solution

Measures = Mapping[str, Mapping[str, int]]  # by exercise, then by name
Published = int | str | range | None  # a range of right values, or None if the lesson gives none

_QUESTION = re.compile(r"(\w[\w-]*) *\( *(\d+(?:\.\d+)?) *(?:points?|pts?) *\)", re.I)
_ANSWER = re.compile(r"^[*_]*Answer[*_]* *:[*_]*", re.M | re.I)


@dataclass(frozen=True)
class Figure:
    value: int | str | None  # None when it could not be computed
    published: Published
    obstacle: str = ""

    @property
    def agrees(self) -> bool:
        known = self.published
        return self.value in known if isinstance(known, range) else self.value == known

    @property
    def published_text(self) -> str:
        known = self.published
        return f"{known[0]} to {known[-1]}" if isinstance(known, range) else str(known)

    @classmethod
    def of(
        cls, compute: Callable[..., int | str], published: Published, *inputs: object
    ) -> "Figure":
        """Return the figure that `compute(*inputs)` gives, or the Obstacle that it raises."""
        try:
            return cls(compute(*inputs), published)
        except Obstacle as obstacle:
            return cls(None, published, str(obstacle))


@dataclass(frozen=True)
class Table:
    """A student's own figures beside the published ones."""

    name: str
    title: str
    columns: tuple[str, ...]
    rows: dict[str, tuple[Figure, ...]]
    moral: str


class Obstacle(Exception):
    """Why a figure cannot be computed, in a few words."""


class Lab(Protocol):
    """A student's work, as a lesson's tables see it. `require` and `run` raise Obstacle."""

    def result(self, id: str) -> ExerciseResult: ...

    def require(self, id: str) -> None: ...

    def run(self, id: str, arguments: Arguments, most_steps: int) -> Trial: ...


@dataclass(frozen=True)
class Question:
    """A question that is answered in words, and marked by a person."""

    id: str
    points: float
    text: str
    answer: str  # a model answer, which a handout lacks

    def without_answer(self) -> str:
        """Return the question as `read_questions` reads it."""
        return f"## {self.id} ({self.points:g} points)\n\n{self.text}\n\nAnswer:\n\n"


def read_questions(markdown: str, path: str) -> list[Question]:
    """Read sections that each have a heading with an id and points, a question and an answer."""
    questions: dict[str, Question] = {}
    before, *sections = re.split(r"^## +", markdown, flags=re.M)
    if _ANSWER.search(before) or (before.strip() and not sections):
        raise UserError(f"{path}: each question needs a heading such as `## cost (5 points)`.")
    for section in sections:
        heading, _, body = section.partition("\n")
        named, parts = _QUESTION.fullmatch(heading.strip()), _ANSWER.split(body, 1)
        # Without that line, a model answer could not be told from its question, and would ship.
        if not named or named[1] in questions or len(parts) < 2:
            raise UserError(
                f"{path}: the section {heading.strip()!r} needs a heading such as `## cost (5 "
                "points)`, with an id of its own, then the question, and then a line that begins "
                "with `Answer:`."
            )
        questions[named[1]] = Question(named[1], float(named[2]), *map(str.strip, parts))
    return list(questions.values())


@dataclass(frozen=True, eq=False)
class Lesson:
    number: int  # 0 for own exercises that come without a text
    module: ModuleType  # may define `tables`, `headlines`, `plot` and `USES`
    exercises: Sequence[Exercise]
    stubs: Mapping[str, str]  # by the name of their file
    solutions: Sequence[Solution]  # a handout has none
    text: str = ""
    questions: Sequence[Question] = ()
    pictures: Mapping[str, bytes] = field(default_factory=dict)  # by path in its folder
    cases: str = ""  # its public key, if that is stored
    source: str = ""  # of the module, for an own lesson
    path: str = ""  # of the text, for an error's message

    @property
    def uses(self) -> Sequence[str]:
        """Exercises of earlier lessons that its tables run."""
        return getattr(self.module, "USES", ())

    @property
    def tables(self) -> Callable[[Lab], Sequence[Table]] | None:
        return getattr(self.module, "tables", None)

    @property
    def plot(self) -> Callable[[Sequence[Table], str], bytes] | None:
        """Draws its tables as an image of the given format."""
        return getattr(self.module, "plot", None)

    def headlines(self, measures: Measures) -> list[Headline]:
        with suppress(Exception):  # they are a nicety, and an author's slip must not lose a grade
            return list(self.module.headlines(measures))
        return []
