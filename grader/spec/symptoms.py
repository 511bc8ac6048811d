"""How an answer differs from the right one, in words that suit any exercise.

Each symptom completes "it ...", and names no particular value, so that trials can share it.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from grader.model.trial import Trial


def of_answer(theirs: Any, right: Any, what: str = "an answer") -> Iterator[str]:
    if theirs == right:
        return
    if theirs is None:
        yield f"gives None where there is {what}"
    elif right is None:
        yield f"gives {what} where there is none"
    elif isinstance(right, bool):
        yield f"says {theirs} where {right} is right"
    elif isinstance(theirs, int | float) and isinstance(right, int | float):
        yield f"gives {what} that is too {'high' if theirs > right else 'low'}"
    elif isinstance(theirs, tuple | list) and isinstance(right, tuple | list):
        yield from _of_items(Counter(map(repr, theirs)), Counter(map(repr, right)))


def _of_items(theirs: Counter[str], right: Counter[str]) -> Iterator[str]:
    if theirs == right:
        yield "gives the right items in another order"
    if theirs.keys() - right.keys():
        yield "gives items that do not belong"
    if right.keys() - theirs.keys():
        yield "leaves items out"
    if any(theirs[item] > right[item] for item in right):
        yield "gives an item too often"


def of_steps(trial: Trial) -> Iterator[str]:
    if trial.right_steps:
        return
    if not trial.steps:
        yield "counts no steps"
    else:
        yield f"counts too {'few' if trial.steps < trial.case.steps[0] else 'many'} steps"
