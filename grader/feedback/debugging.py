"""Choose the case that a student runs to debug it, and word what is said around that run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.engine.explain import earlier_calls, tell
from grader.engine.harness import Harness
from grader.feedback.text import Line, broken_up, drawn, wrapped
from grader.intake.program import Program
from grader.intake.submission import work_folder
from grader.model.answers import counted, listed, written
from grader.model.observation import Observation
from grader.model.result import ExerciseResult
from grader.model.trial import Arguments, Case, Trial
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


_MOST_STEPS = 200_000


def cases_to_debug(harness: Harness, trials: Sequence[Trial], shown: Arguments) -> list[Case]:
    """Return the case that `check` shows, after any calls that make it fail, or an example."""
    exercise = harness.exercise
    failing = [trial for trial in trials if not trial.passed]
    if not failing:
        # The very smallest inputs, such as a single cell, show nothing of a search.
        cases = sorted((t.case for t in trials), key=lambda case: exercise.size(case.arguments))
        return [cases[len(cases) // 4]]
    trial = next((t for t in failing if t.arguments == shown), None) if shown else failing[0]
    if trial is None:  # it was shrunk, which takes the reference
        return [exercise.case(shown, _MOST_STEPS)]
    return [each.case for each in (*earlier_calls(harness, trials, trial), trial)]


def real_paths(program: Program, path: Path) -> dict[str, str]:
    """Return where on disk each script lies. Those in an archive are left out."""
    folders = [path.parent] if path.is_file() else [path, work_folder(path, program.exercises)]
    return {
        module.path: str(file.resolve())
        for module in program.imports.modules.values()
        for file in (folder / module.path for folder in folders)
        if not module.is_notebook and file.is_file() and file.read_bytes() == module.saved
    }
