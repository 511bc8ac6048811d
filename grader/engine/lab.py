"""Run a student's own code for a lesson's tables. No figure comes from this week's stand-ins."""

from collections.abc import Sequence
from dataclasses import replace

from grader.engine.harness import Harness
from grader.engine.scoring import Grading
from grader.errors import UserError, authors_error
from grader.model.answers import listed
from grader.model.result import ExerciseResult
from grader.model.trial import Arguments, Case, Trial
from grader.spec.lesson import Obstacle, Table


def tables(grading: Grading) -> list[Table]:
    lab = _Lab(grading)
    try:
        return [t for lesson in grading.course.lessons if lesson.tables for t in lesson.tables(lab)]
    except Exception as error:
        raise UserError(f"The lesson's tables cannot be made. {authors_error(error)}.") from error


class _Lab:
    def __init__(self, grading: Grading) -> None:
        self._grading = grading
        self._outcomes: dict[tuple[str, str], Trial | Obstacle] = {}
        self._harnesses: dict[str, tuple[Harness, Harness]] = {}
        self._hung: set[tuple[str, ...]] = set()  # each a function, and the helpers to blame

    def result(self, id: str) -> ExerciseResult:
        return self._grading.verdict(id)

    def require(self, id: str) -> None:
        graded = self._grading.harness(id)
        if graded is None:
            raise self._lacking(id)
        earlier = self._grading.course.earlier
        kept = {name: each for name, each in graded.stand_ins.items() if name in earlier}
        self._harnesses.setdefault(id, (graded, replace(graded.afresh(), stand_ins=kept)))

    def _lacking(self, id: str) -> Obstacle:
        course = self._grading.course
        if id in course.earlier:
            return Obstacle(f"needs {id}: bring yours from an earlier assignment")
        return Obstacle(f"needs {id}")

    def run(self, id: str, arguments: Arguments, most_steps: int) -> Trial:
        self.require(id)
        key = id, repr(arguments)
        if key not in self._outcomes:
            case = Case(arguments, None, (most_steps, most_steps), budget=10 * most_steps)
            try:
                self._outcomes[key] = self._run(id, case)
            except Obstacle as obstacle:
                self._outcomes[key] = obstacle
        if isinstance(outcome := self._outcomes[key], Obstacle):
            raise outcome
        return outcome

    def _run(self, id: str, case: Case) -> Trial:
        """Run it as it was graded, and blame a helper only if the student's own changes that."""
        graded, own = self._harnesses[id]
        with_stand_ins = self._trial(graded, case)
        helpers = [n for n in with_stand_ins.seen.stand_ins if n not in own.stand_ins]
        if not helpers:
            return with_stand_ins
        theirs = self._trial(own, replace(case, budget=with_stand_ins.steps + 1), helpers)
        if (theirs.answer, theirs.steps) != (with_stand_ins.answer, with_stand_ins.steps):
            raise self._blaming(helpers)
        return theirs

    def _trial(self, harness: Harness, case: Case, helpers: Sequence[str] = ()) -> Trial:
        id = harness.exercise.id
        if (id, *helpers) not in self._hung:
            (trial,) = harness.trials([case])
            if trial.usable:
                return trial
            if trial.fault and trial.raised("NotImplementedError") and trial.fault.frames:
                raise self._lacking(trial.fault.frames[-1].function)
            is_runaway = trial.ended_by("runaway") and not helpers
            if is_runaway or trial.ended_by("timeout", "asleep", "overtime", "memory"):
                self._hung.add((id, *helpers))
        if not helpers and self.result(id).status == "blocked":  # no stand-in can tell them apart
            helpers = [n for n in harness.exercise.needs if self.result(n).status != "passed"]
        raise self._blaming(helpers) if helpers else Obstacle(f"{id} fails")

    def _blaming(self, helpers: Sequence[str]) -> Obstacle:
        return Obstacle(f"needs your {listed(helpers)} to pass first")
