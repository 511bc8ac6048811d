"""Run a student's own code for a lesson's tables, read as it was graded, with no stand-in."""

from dataclasses import replace

from grader.engine.attempt import Attempt
from grader.engine.scoring import Grading
from grader.model.result import ExerciseResult
from grader.model.table import Obstacle, Table
from grader.model.trial import Arguments, Case, Trial


def tables(grading: Grading) -> list[Table]:
    return grading.course.tables(_Lab(grading))


class _Lab:
    def __init__(self, grading: Grading) -> None:
        self._grading = grading
        self._trials: dict[tuple[str, Arguments], Trial] = {}
        self._attempts: dict[str, Attempt] = {}
        self._hung: set[str] = set()

    def result(self, id: str) -> ExerciseResult:
        return self._grading.outcome(id).result

    def require(self, id: str) -> None:
        attempt = self._grading.outcome(id).attempt
        if attempt is None:
            raise Obstacle(f"needs {id}")
        self._attempts.setdefault(id, replace(attempt, stand_ins={}))

    def run(self, id: str, arguments: Arguments, most_steps: int) -> Trial:
        self.require(id)
        if (id, arguments) not in self._trials and id not in self._hung:
            case = Case(arguments, None, (most_steps, most_steps), budget=10 * most_steps)
            (self._trials[id, arguments],) = self._attempts[id].trials([case])
        trial = self._trials.get((id, arguments))
        if trial and trial.usable:
            return trial
        if trial and trial.fault and trial.raised("NotImplementedError") and trial.fault.frames:
            raise Obstacle(f"needs {trial.fault.frames[-1].function}")
        if trial and trial.ended_by("timeout", "asleep", "overtime", "memory", "runaway"):
            self._hung.add(id)
        raise Obstacle(f"{id} fails")
