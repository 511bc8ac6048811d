"""Make answer keys by running the solutions.

`python -m grader.engine.draw` writes the public key again, after a change to the course.
"""

import sys
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from random import Random

import hypothesis
from hypothesis import strategies

from grader.course import EXERCISES
from grader.course.exercise import Exercise, TooCostly
from grader.course.trial import HEAVY_STEPS, Arguments, Case, Origin
from grader.engine.key import PUBLIC_KEY, Key, dump_key, load_key, public_key
from grader.errors import GraderError

_PUBLIC_SEED = "public"  # not a number, so that no --seed draws the same cases
_MOST_LESSON_STEPS = 200_000
_MOST_ROUNDS = 200
_DRAWS_PER_ROUND = 20

QUIET = hypothesis.settings(
    database=None,
    deadline=None,
    derandomize=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


def make_public_key() -> Key:
    key = {}
    for exercise in EXERCISES.values():
        cases = {
            **_cases(exercise, exercise.fixed_inputs(Random(1)), "fixed", HEAVY_STEPS),
            **_cases(exercise, exercise.lesson_inputs(), "lesson", _MOST_LESSON_STEPS),
        }
        key[exercise.id] = _in_order(
            exercise, [*cases.values(), *_draw(exercise, _PUBLIC_SEED, cases)]
        )
    return key


def private_key(seed: int, earlier: Key) -> str:
    """The public key, with its drawn cases replaced by others that are not in it.

    Inputs that an `earlier` key of this seed drew are kept, and only their answers renewed.
    """
    key = {}
    for id, cases in public_key().items():
        exercise = EXERCISES[id]
        kept = (case.arguments for case in earlier.get(id, ()) if case.origin == "drawn")
        drawn = [*_cases(exercise, kept, "drawn", HEAVY_STEPS).values()]
        drawn = drawn or _draw(exercise, seed, {case.arguments for case in cases})
        key[id] = _in_order(exercise, [case for case in cases if case.origin != "drawn"] + drawn)
    return dump_key(key)


def serve() -> None:
    """The other end of `key.draw_key`."""
    seed, _, earlier = sys.stdin.read().partition("\n")
    sys.stdout.write(private_key(int(seed), load_key(earlier) if earlier else {}))


def _cases(
    exercise: Exercise, inputs: Iterable[Arguments], origin: Origin, most_steps: int
) -> dict[Arguments, Case]:
    cases = {}
    for arguments in inputs:
        with suppress(*[TooCostly] * (origin != "lesson")):
            case = exercise.case(arguments, most_steps)
            cases[arguments] = Case(arguments, case.answer, case.steps, case.budget, origin)
    return cases


def _draw(exercise: Exercise, seed: int | str, known: Collection[Arguments]) -> list[Case]:
    drawn: list[Case] = []
    tried = set(known)
    wanted = Counter(dict(exercise.draws))

    def consider(rng: Random) -> None:
        arguments = exercise.draw(rng)
        if wanted.total() and arguments is not None and arguments not in tried:
            tried.add(arguments)
            for case in _cases(exercise, [arguments], "drawn", HEAVY_STEPS).values():
                if wanted[kind := exercise.kind_of(case)]:
                    wanted[kind] -= 1
                    drawn.append(case)

    # Within one run Hypothesis keeps varying the same few examples, so the runs are short.
    settings = hypothesis.settings(
        QUIET, max_examples=_DRAWS_PER_ROUND, phases=[hypothesis.Phase.generate]
    )
    for attempt in range(_MOST_ROUNDS):
        run = settings(hypothesis.given(strategies.randoms(use_true_random=False))(consider))
        hypothesis.seed(f"{seed} {exercise.id} {attempt}")(run)()
        if not wanted.total():
            return drawn
    raise GraderError(f"too few cases could be drawn for {exercise.id}")


def _in_order(exercise: Exercise, cases: list[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: (case.heavy, exercise.size(case.arguments), case.steps))


if __name__ == "__main__":
    PUBLIC_KEY.write_text(dump_key(make_public_key()), "utf-8")
