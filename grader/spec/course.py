"""A course: the one value that every front hands to the engine."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, Protocol

from grader.errors import UserError
from grader.model.result import ExerciseResult, Headline, Result
from grader.model.table import Table
from grader.model.trial import Arguments, Trial
from grader.spec.exercise import Exercise

Measures = Mapping[str, Mapping[str, int]]  # by exercise, then by name


class Lab(Protocol):
    """A student's work, as a lesson's tables see it. `require` and `run` raise Obstacle."""

    def result(self, id: str) -> ExerciseResult: ...

    def require(self, id: str) -> None: ...

    def run(self, id: str, arguments: Arguments, most_steps: int) -> Trial: ...


@dataclass(frozen=True, eq=False)
class Course:
    exercises: Mapping[str, Exercise]  # in order, with those that a config leaves out
    points: Mapping[str, float]  # of each exercise that counts
    stubs: Mapping[str, str]  # these four are texts, by the name of their file
    solutions: Mapping[str, str]  # empty in a handout
    lessons: Mapping[str, str]
    public_keys: Mapping[str, str]  # an exercise that is in none has its cases drawn
    recipe: Callable[[], "Course"]  # can be pickled, and makes this course in another process
    tables: Callable[[Lab], list[Table]]
    plot: Callable[[Sequence[Table], str], bytes]  # the tables as an image of the given format
    headlines: Callable[[Measures], Iterable[Headline]]
    questions: str = ""  # for a person to grade, in the notebook, with their answers
    add_bonus: bool = False
    reveal_edits: bool = True  # whether a student who asks is shown the edit that mends their code
    digest: str = ""  # of whatever a result depends on that is not in the installed kit

    def __reduce__(self) -> tuple[Any, ...]:
        return self.recipe, ()

    @cached_property
    def files(self) -> dict[str, str]:
        """The file that each exercise belongs in."""
        return {id: exercise.file for id, exercise in self.exercises.items()}

    @property
    def maximum(self) -> float:
        return sum(points for id, points in self.points.items() if not self.exercises[id].bonus)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """An exercise with no number of its own gets the next after the highest."""
        free = count(max(exercise.number for exercise in self.exercises.values()) + 1)
        return {id: exercise.number or next(free) for id, exercise in self.exercises.items()}

    def id_for(self, name: str) -> str | None:
        """The exercise that is meant by an id, in any letter case, or by a number."""
        if name in self.exercises:
            return name
        typed = name.strip().lower().replace("-", "_").lstrip("0")
        return next((id for id, n in self.numbers.items() if typed in (id.lower(), str(n))), None)

    def exercise_named(self, name: str) -> Exercise:
        if id := self.id_for(name):
            if id not in self.points:
                raise UserError(f"{id} is left out of this course by its config.")
            return self.exercises[id]
        from difflib import get_close_matches

        guess = "".join(f" Did you mean {id}?" for id in get_close_matches(name, self.points, 1))
        known = ", ".join(f"{id} ({self.numbers[id]})" for id in self.points)
        raise UserError(f"There is no exercise {name!r}.{guess} They are: {known}.")

    def require_reference(self, purpose: str) -> None:
        if not self.solutions:
            raise UserError(
                f"{purpose} needs the reference solutions, to work out the answers to new cases, "
                "and this is the student release, which does not have them."
            )

    def weigh(self, result: Result) -> Result:
        """A result in the exercises' own points, which is how it is stored, in this course's."""
        counted = tuple(self._weighed(e) for e in result.exercises if e.id in self.points)
        headlines = tuple(self.headlines({e.id: e.measures for e in counted}))
        return Result(counted, result.notes, headlines, self.add_bonus)

    def _weighed(self, result: ExerciseResult) -> ExerciseResult:
        def scaled(score: float) -> float:
            points = round(score * self.points[result.id] / result.max_score, 2)
            return int(points) if points.is_integer() else points

        parts = tuple(
            replace(part, score=scaled(part.score), max_score=scaled(part.max_score))
            for part in result.parts
        )
        return replace(
            result, score=scaled(result.score), max_score=scaled(result.max_score), parts=parts
        )
