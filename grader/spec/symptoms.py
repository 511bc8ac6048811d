"""How an answer differs from the right one, in words that suit any exercise.

Each symptom completes "it ...".
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from math import comb
from typing import Any

from grader.model.trial import Trial

_BY_CHANCE = 0.002  # a feature is told only if chance would divide the inputs so more rarely
_COLLECTIONS = (tuple, list, set, frozenset, dict, str)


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


def in_common(shown: Trial, trials: Sequence[Trial], names: Sequence[str]) -> str:
    """Say which feature of the shown input sets the failing inputs apart, if one does."""
    # The items of a pair such as a cell are no collection to speak of.
    lengths = [
        {len(a) if isinstance(a, _COLLECTIONS) else -1 for a in column}
        for column in zip(*(trial.arguments for trial in trials), strict=False)
    ]
    varied = {name for name, seen in zip(names, lengths, strict=False) if len(seen) > 1}
    features = [{*_features(trial, names, varied)} for trial in trials]
    failing = {number for number, trial in enumerate(trials) if not trial.passed}
    best, sentence = _BY_CHANCE, ""
    for feature in _features(shown, names, varied):
        having = {number for number, each in enumerate(features) if feature in each}
        fewer, more = sorted((having, failing), key=len)
        chance = comb(len(more), len(fewer)) / comb(len(trials), len(fewer))
        # Where one set is far larger than the other, the feature is not what divides them.
        if fewer <= more and 2 * len(fewer) > len(more) and chance < best:
            when = "just when" if fewer == more else "whenever" if fewer is having else "only when"
            best, sentence = chance, f"among the inputs tried, it fails {when} {feature}."
    return sentence


def _features(trial: Trial, names: Sequence[str], varied: set[str]) -> Iterator[str]:
    given = dict(zip(names, trial.arguments, strict=False))
    numbers = {name: value for name, value in given.items() if type(value) in (int, float)}
    collections = {n: v for n, v in given.items() if n in varied and isinstance(v, _COLLECTIONS)}
    yield from (f"`{name}` is empty" for name, value in collections.items() if not value)
    for one, other in combinations(given, 2):
        if given[one] == given[other]:
            yield f"`{one}` equals `{other}`"
    for one, other in permutations(given, 2):
        if one in numbers and other in collections:
            yield from _of_number(one, given[one], other, [*given[other]])
    for name, number in numbers.items():
        if number <= 0:
            yield f"`{name}` is {'negative' if number else '0'}"
    for name, items in collections.items():
        yield f"`{name}` is a {type(items).__name__}"
        yield f"`{name}` has {'repeats' if len({*map(repr, items)}) < len(items) else 'no repeats'}"
        if any(isinstance(item, int | float) and item < 0 for item in items):
            yield f"`{name}` holds a negative number"
        if len(items) == 1:
            yield f"`{name}` has one item"
        for most in range(min(len(items), 10)):
            yield f"`{name}` is longer than {most}" if most else f"`{name}` is not empty"
    right = trial.case.returned
    if right is None or type(right) is bool or right == 0:
        yield f"the right answer is {right}"
    elif isinstance(right, _COLLECTIONS) and not right:
        yield "the right answer is empty"
    if right is not None:
        yield "the right answer is not None"


def _of_number(name: str, number: float, collection: str, items: list[Any]) -> Iterator[str]:
    yield f"`{name}` is {'in' if number in items else 'not in'} `{collection}`"
    if all(type(item) in (int, float) for item in items):
        if all(number > item for item in items):
            yield f"`{collection}` has no item as large as `{name}`"
        if all(number < item for item in items):
            yield f"`{collection}` has no item as small as `{name}`"
