"""Run a student's search on one input of their choosing, to replay it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from grader.engine.faults import describe_fault
from grader.engine.noted_replay import noted_run, replay_of
from grader.engine.recording import MOST_STEPS
from grader.engine.scoring import Grading
from grader.errors import GraderError
from grader.model.result import ExerciseResult, Result, Search
from grader.model.trial import Arguments, Case
from grader.spec.exercise import Exercise, ShowRequest

_MOST_EXAMPLE_STEPS = 3000


@dataclass(frozen=True)
class Showing:
    title: str
    searches: tuple[Search, ...] = ()
    remarks: tuple[str, ...] = ()


def show(grading: Grading, exercise: Exercise, request: ShowRequest) -> Showing:
    """With nothing asked for, the input is the one that the check fails on, or an example."""
    arguments = exercise.input_to_show(request)
    result, harness = grading.verdict(exercise.id), grading.harness(exercise.id)
    if harness is None:
        return Showing(exercise.id, remarks=(f"There is nothing to replay yet. {result.summary}",))
    remarks = [f"The reference's {name} stands in for yours." for name in result.stand_ins]
    budget = MOST_STEPS
    failing = not request and result.details.arguments
    if failing:
        arguments = result.details.arguments
        remarks.append(f"This is the input that the check fails on. {result.summary}")
    trial = noted_run(harness, _unjudged(arguments, budget), budget)
    if trial.ended_by("runaway") and not failing:
        remarks.append(
            f"A replay stops at {budget} steps. A search that tries every path multiplies its "
            "work with each row and column, so a large input would not finish in any reasonable "
            "time. Try a smaller one."
        )
    elif trial.fault and not failing:
        remarks.append(describe_fault(trial.seen, harness.program, exercise.id)[0])
    found = replay_of(harness, trial, budget, known_right=result.status == "passed" and not request)
    if failing and not (found and found[0].wrong):
        remarks += filter(None, [result.details.first_wrong_step])
        if found and not trial.fault and not result.details.first_wrong_step:
            remarks.append("No wrong step was found, so look at how the answer is worked out.")
    if len(found) == 1:
        remarks.append(
            "There is no right search to show for an input of your own. The examples and the "
            "check's inputs have one."
        )
    if not found and not trial.fault and exercise.step_points:
        remarks.append("There is nothing to replay: pass each cell to `steps.count(cell)`.")
    return Showing(exercise.id, found, tuple(remarks))


def with_passing_replays(grading: Grading, result: Result) -> Result:
    """The same result, with a replay of each passing search on its example. One short run each."""
    return replace(result, exercises=tuple(_with_replay(grading, e) for e in result.exercises))


def _with_replay(grading: Grading, result: ExerciseResult) -> ExerciseResult:
    harness = grading.harness(result.id)
    if result.status != "passed" or harness is None or not harness.exercise.replayable:
        return result
    case = _unjudged(harness.exercise.input_to_show({}), _MOST_EXAMPLE_STEPS)
    with suppress(GraderError, OSError):  # the score is settled already
        trial = noted_run(harness, case, case.budget)
        theirs = replay_of(harness, trial, case.budget, known_right=True)[:1]
        return replace(result, details=replace(result.details, searches=theirs))
    return result


def _unjudged(arguments: Arguments, most_steps: int) -> Case:
    return Case(arguments, None, (0, most_steps), most_steps)
