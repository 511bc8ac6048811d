"""A course is a list of lessons. It is the one value that every front hands to the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from grader.errors import UserError
from grader.intake.files import Assignment
from grader.model.result import ExerciseResult, Result
from grader.spec.exercise import Exercise
from grader.spec.lesson import Lesson, Question
from grader.spec.settings import Settings


@dataclass(frozen=True, eq=False)
class Course:
    settings: Settings
    build: Callable[[Settings], "Course"]  # makes this course again, as in another process
    lessons: Sequence[Lesson]  # the chosen ones, in order
    exercises: Mapping[str, Exercise]  # theirs, with those that the config leaves out
    points: Mapping[str, float]  # of each exercise that counts
    # Functions of other weeks that these lessons call, which students bring. They earn no points.
    earlier: Mapping[str, Exercise]
    stubs: Mapping[str, str]  # the texts that students start from, by the name of their file
    solutions: Mapping[str, str]  # the same, solved. A handout has none.
    stored_cases: Sequence[str]  # public keys. An exercise that is in none has its cases drawn.

    def __reduce__(self) -> tuple[Any, ...]:
        return self.build, (self.settings,)

    @property
    def title(self) -> str:
        has_ours = any(isinstance(each, int) for each in self.settings.lessons)
        return self.settings.title or ("Search on grids" if has_ours else "gridwalk")

    @property
    def due(self) -> datetime | None:
        return datetime.fromisoformat(self.settings.due) if self.settings.due else None

    @property
    def due_in_words(self) -> str:
        """A sentence for students, or nothing if there is no date."""
        due = self.due
        return f"Due {due:%A} {due.day} {due:%B %Y, %H:%M %Z}".strip() + "." if due else ""

    @property
    def heading(self) -> str:
        """The title and the due date, as far as the config gives them."""
        return " - ".join(filter(None, (self.settings.title, self.due_in_words)))

    @property
    def assignment(self) -> Assignment:
        return Assignment(self.settings.title, tuple(self.exercises))

    @cached_property
    def known(self) -> dict[str, Exercise]:
        """Every function that is looked for in a student's work, helpers before their callers."""
        return {**self.earlier, **self.exercises}

    @cached_property
    def files(self) -> dict[str, str]:
        """The file that each of those functions belongs in."""
        return {id: exercise.file for id, exercise in self.known.items()}

    @property
    def maximum(self) -> float:
        return sum(points for id, points in self.points.items() if not self.exercises[id].bonus)

    @property
    def maximum_with_marks(self) -> float:
        return round(self.maximum + sum(self.settings.marked.values()), 2)

    @property
    def numbers(self) -> dict[str, int]:
        return {id: exercise.number for id, exercise in self.exercises.items()}

    @property
    def lesson_texts(self) -> dict[str, str]:
        return {f"lesson-{each.number}.md": each.text for each in self.lessons if each.text}

    @property
    def has_tables(self) -> bool:
        return any(lesson.tables for lesson in self.lessons)

    @property
    def questions(self) -> list[Question]:
        return [question for lesson in self.lessons for question in lesson.questions]

    @property
    def marked_questions(self) -> list[Question]:
        """The questions that students answer in `answers.md`."""
        return [question for question in self.questions if question.id in self.settings.marked]

    def to_bring(self, id: str, place: str = "") -> str:
        """Tell a student to bring this earlier function, and what happens until they do."""
        if not any(id in exercise.needs for exercise in self.known.values()):
            until = "Only the tables use it."
        elif self.earlier[id].stand_in():
            until = "Until it passes, a stand-in answers for it, so this costs no points."
            if "quiz" in self.settings.marked:
                until += " The quiz on your code needs your own function, though."
        else:
            until = "Until it passes, the exercises that call it are blocked."
        paste = f"paste it into {place or self.files[id]}"
        return f"Bring your `{id}` from an earlier assignment, and {paste}. {until}"

    def id_for(self, name: str) -> str | None:
        """Return the exercise that is meant by an id, in any letter case, or by a number."""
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
        """Convert a result from the exercises' own points, as it is stored, to this course's."""
        counted = tuple(self._weighed(e) for e in result.exercises if e.id in self.points)
        measures = {e.id: e.measures for e in counted}
        headlines = tuple(h for lesson in self.lessons for h in lesson.headlines(measures))
        return Result(counted, result.notes, headlines, self.settings.add_bonus)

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
