"""What is said before and after the one case that a student runs to debug it."""

from collections.abc import Iterator

from grader.engine.explain import tell
from grader.engine.harness import Harness
from grader.feedback.text import Line, broken_up, drawn, wrapped
from grader.model.answers import counted, listed, written
from grader.model.observation import Observation
from grader.model.result import ExerciseResult
from grader.model.trial import Case, Trial
from grader.spec.exercise import Exercise


def introduction(result: ExerciseResult, fails: bool, calls: int) -> Iterator[Line]:
    what = "the case that fails" if fails else "no case fails, so this is an example"
    after = f", after {counted(calls - 1, 'earlier call')}" if calls > 1 else ""
    yield from wrapped(f"{result.id}: {what}{after}.", style="bold")
    if result.stand_ins:
        yield from wrapped(f"A stand-in answers for your {listed(result.stand_ins)}.", style="dim")


def call_lines(exercise: Exercise, case: Case) -> list[Line]:
    call = exercise.call(exercise.judge(case, Observation()))
    return [Line(f"    {row}", "cyan") for source in call for row in broken_up(source)]


def outcome(harness: Harness, trial: Trial, fails: bool) -> Iterator[Line]:
    yield Line()
    if trial.ended_by("stopped"):
        yield Line("You stopped it.", "bold")
    elif trial.passed and fails:
        yield from wrapped(
            "This run is right, though the check's was not. Does your code depend on files, "
            "on time, or on the order of a set of strings?",
            style="yellow",
        )
    elif trial.passed:
        yield Line("That is right.", "green")
    else:
        summary, details = tell(harness, trial)
        yield from (*wrapped(summary, style="bold"), Line(), *drawn(details.pictures))
        yield from wrapped(details.first_wrong_step)
    yield from _comparison(harness.exercise, trial)


def _comparison(exercise: Exercise, trial: Trial) -> Iterator[Line]:
    if type(exercise).parts is not Exercise.parts:  # it is scored on a scale of its own
        return
    fewest, most = trial.case.steps
    right = f"{fewest} to {most} steps" if fewest < most else counted(most, "step")
    rows = [("Expected: ", trial.case.returned, right)]
    if not trial.fault:
        rows.insert(0, ("Returned: ", trial.seen.returned, counted(trial.steps, "step")))
    for label, value, steps in rows:
        text = f"{written(value)}, in {steps}" if exercise.step_points else written(value)
        yield from wrapped(text, " " * len(label), first=label)
