"""Run a student's own code for a lesson's tables. Only earlier weeks' functions get stand-ins."""

from dataclasses import replace

from grader.engine.harness import Harness
from grader.engine.scoring import Grading
from grader.errors import UserError, authors_error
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
        self._trials: dict[tuple[str, str], Trial] = {}
        self._harnesses: dict[str, Harness] = {}
        self._hung: set[str] = set()

    def result(self, id: str) -> ExerciseResult:
        return self._grading.verdict(id)

    def require(self, id: str) -> None:
        harness = self._grading.harness(id)
        if harness is None:
            raise self._lacking(id)
        earlier = self._grading.course.earlier
        stand_ins = {name: each for name, each in harness.stand_ins.items() if name in earlier}
        self._harnesses.setdefault(id, replace(harness, stand_ins=stand_ins))

    def _lacking(self, id: str) -> Obstacle:
        course = self._grading.course
        if id in course.earlier:
            return Obstacle(f"needs {id}: bring yours from an earlier assignment")
        return Obstacle(f"needs {id}")

    def run(self, id: str, arguments: Arguments, most_steps: int) -> Trial:
        self.require(id)
        if (id, repr(arguments)) not in self._trials and id not in self._hung:
            case = Case(arguments, None, (most_steps, most_steps), budget=10 * most_steps)
            (self._trials[id, repr(arguments)],) = self._harnesses[id].trials([case])
        trial = self._trials.get((id, repr(arguments)))
        if trial and trial.usable:
            return trial
        if trial and trial.fault and trial.raised("NotImplementedError") and trial.fault.frames:
            raise self._lacking(trial.fault.frames[-1].function)
        if trial and trial.ended_by("timeout", "asleep", "overtime", "memory", "runaway"):
            self._hung.add(id)
        raise Obstacle(f"{id} fails")
