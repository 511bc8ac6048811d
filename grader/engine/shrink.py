"""Shrink a large failing input with Hypothesis, asking the reference about each smaller one."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from random import Random

import hypothesis
from hypothesis import Phase, configuration, errors, strategies

from grader.engine.drawing import QUIET
from grader.model.trial import HEAVY_STEPS, Arguments, Case, Trial
from grader.spec.exercise import Exercise, TooCostly

_MOST_RUNS = 80

# Hypothesis caches what it learns of local modules, by default in the student's folder.
_SCRATCH = tempfile.TemporaryDirectory()
configuration.set_hypothesis_home_dir(_SCRATCH.name)


def shrink(exercise: Exercise, trial: Trial, fails: Callable[[Case], Trial | None]) -> Trial:
    known: dict[Arguments, Trial | None] = {trial.arguments: trial}

    @strategies.composite
    def parts_of_it(draw: strategies.DrawFn) -> Arguments | None:
        # Random draws keep nearly every piece. Shrinking takes a draw to 0, which drops one.
        return exercise.simplify(trial.arguments, lambda: draw(strategies.integers(0, 127)) > 0)

    def still_fails(arguments: Arguments | None) -> bool:
        if arguments is not None and arguments not in known and len(known) < _MOST_RUNS:
            known[arguments] = None
            with suppress(TooCostly):
                known[arguments] = fails(exercise.case(arguments, HEAVY_STEPS))
        return arguments is not None and known.get(arguments) is not None

    with suppress(errors.NoSuchExample):
        settings = hypothesis.settings(
            QUIET, max_examples=40, phases=[Phase.generate, Phase.shrink]
        )
        hypothesis.find(parts_of_it(), still_fails, settings=settings, random=Random(0))
    return min(filter(None, known.values()), key=lambda found: exercise.size(found.arguments))
