"""Which calls `gridwalk debug` makes, and where the code for them lies on disk."""

from collections.abc import Sequence
from pathlib import Path

from grader.engine.explain import earlier_calls
from grader.engine.harness import Harness
from grader.intake.program import Program
from grader.intake.submission import work_folder
from grader.model.trial import Arguments, Case, Trial

_MOST_STEPS = 200_000


def cases_to_debug(harness: Harness, trials: Sequence[Trial], shown: Arguments) -> list[Case]:
    """The case that `check` shows, after any calls that it needs to fail. Or else an example."""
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
    """Of the scripts that were read from `path`. Those in an archive have none."""
    folders = [path.parent] if path.is_file() else [path, work_folder(path, program.exercises)]
    return {
        module.path: str(file.resolve())
        for module in program.imports.modules.values()
        for file in (folder / module.path for folder in folders)
        if not module.is_notebook and file.is_file() and file.read_bytes() == module.saved
    }
