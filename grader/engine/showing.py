"""Run a student's search on one input of their choosing, to replay it."""

from dataclasses import dataclass

from grader.engine.faults import describe_fault
from grader.engine.recording import MOST_STEPS
from grader.engine.replay import searches
from grader.engine.scoring import Grading
from grader.model.result import Search
from grader.model.trial import Case
from grader.spec.exercise import Exercise, ShowRequest


@dataclass(frozen=True)
class Showing:
    title: str
    searches: tuple[Search, ...] = ()
    remarks: tuple[str, ...] = ()


def show(grading: Grading, exercise: Exercise, request: ShowRequest) -> Showing:
    """With nothing asked for, the input is the one that the check fails on, or an example."""
    arguments = exercise.input_to_show(request)
    graded = grading.outcome(exercise.id)
    result, attempt = graded.result, graded.attempt
    if attempt is None:
        return Showing(exercise.id, remarks=(f"There is nothing to replay yet. {result.summary}",))
    remarks = [f"The reference's {name} stands in for yours." for name in result.stand_ins]
    budget = MOST_STEPS
    failing = not request and result.details.arguments
    if failing:
        arguments = result.details.arguments
        remarks.append(f"This is the input that `gridwalk check` fails on. {result.summary}")
        remarks += filter(None, [result.details.first_wrong_step])
    (trial,) = attempt.trials([Case(arguments, None, (0, budget), budget)], trace_size=budget)
    if trial.ended_by("runaway") and not failing:
        remarks.append(
            f"A replay stops at {budget} steps. A search that tries every path multiplies its "
            "work with each row and column, so a large input would not finish in any reasonable "
            "time. Try a smaller one."
        )
    elif trial.fault and not failing:
        remarks.append(describe_fault(trial.seen, attempt.program, exercise.id)[0])
    found = searches(exercise, trial, budget)
    if len(found) == 1:
        remarks.append(
            "There is no right search to show for an input of your own: the handout has them "
            "for its examples and for the inputs of `check`."
        )
    if not found and not trial.fault and exercise.step_points:
        remarks.append("There is nothing to replay: pass each cell to `steps.count(cell)`.")
    return Showing(exercise.id, found, tuple(remarks))
