"""Make answer keys by running the solutions."""

import io
import pickle
import sys
import sysconfig
import traceback
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import hypothesis
from hypothesis import strategies

from grader.engine.answer_key import EXERCISE_AT_FAULT, Key, dump_key, load_key, stored_key
from grader.errors import UserError
from grader.model.trial import HEAVY_STEPS, Arguments, Case, Origin
from grader.spec.course import Course
from grader.spec.exercise import Exercise, TooCostly

_PUBLIC_SEED = "public"  # not a number, so that no --seed draws the same cases
_SPARE_SEED = "spare"
_MOST_LESSON_STEPS = 200_000
_MOST_ROUNDS = 200
_DRAWS_PER_ROUND = 20
_NOT_THEIRS = (str(Path(__file__).parents[1]), *map(sysconfig.get_path, ("stdlib", "purelib")), "<")

QUIET = hypothesis.settings(
    database=None,
    deadline=None,
    derandomize=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


def serve() -> None:
    """The other end of `answer_key.draw_key`."""
    output, sys.stdout = sys.stdout, io.StringIO()  # an exercise's own code may print
    course, seed, public, earlier = pickle.load(sys.stdin.buffer)
    try:
        if seed is None:
            stored = stored_key(course)
            new = [exercise for id, exercise in course.exercises.items() if id not in stored]
            key: Key = {**stored, **draw_public(new)}
        else:
            key = _draw_private(
                course, seed, load_key(public), load_key(earlier) if earlier else {}
            )
    except UserError as error:
        sys.stderr.buffer.write(str(error).encode())
        sys.exit(EXERCISE_AT_FAULT)
    output.write(dump_key(key))


def draw_public(exercises: Iterable[Exercise]) -> Key:
    key = {}
    for exercise in exercises:
        with _blaming(exercise):
            cases = _cases(exercise, exercise.fixed_inputs(Random(1)), "fixed")
            for arguments in exercise.lesson_inputs():
                case = exercise.case(arguments, _MOST_LESSON_STEPS)
                cases[arguments] = replace(case, origin="lesson")
            drawn = _draw(exercise, _PUBLIC_SEED, cases)
            scored = _in_order(exercise, [*cases.values(), *drawn])
            key[exercise.id] = [*scored, *_spare(exercise, scored)]
        _require_storable(exercise.id, key[exercise.id])
    return key


def _draw_private(course: Course, seed: int, public: Key, earlier: Key) -> Key:
    """The public key, with its drawn cases replaced by others that are not in it."""
    key = {}
    for id, cases in public.items():
        exercise = course.exercises[id]
        with _blaming(exercise):
            scored = [case for case in cases if case.origin != "spare"]
            kept = (case.arguments for case in earlier.get(id, ()) if case.origin == "drawn")
            drawn = [*_cases(exercise, kept, "drawn").values()]
            drawn = drawn or _draw(exercise, seed, {case.arguments for case in scored})
            key[id] = _in_order(exercise, [c for c in scored if c.origin != "drawn"] + drawn)
            key[id] += cases[len(scored) :]
    return key


@contextmanager
def _blaming(exercise: Exercise) -> Iterator[None]:
    """An instructor's own exercise may have any mistake, and they need to find it."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith(_NOT_THEIRS)]
        place = (theirs or frames)[-1]
        raise UserError(
            f"The cases of {exercise.id} cannot be made. {place.filename}, line {place.lineno}: "
            f"{type(error).__name__}: {error}"
        ) from error


def _require_storable(id: str, cases: list[Case]) -> None:
    """A list would come back as a tuple, and then equal no student's answer."""
    with suppress(TypeError):
        if load_key(dump_key({id: cases}))[id] == cases:
            return
    raise UserError(
        f"The cases of {id} cannot be stored. Its inputs, and what its `read` returns, may hold "
        "only numbers, text, None, booleans and tuples."
    )


def _cases(
    exercise: Exercise, inputs: Iterable[Arguments], origin: Origin
) -> dict[Arguments, Case]:
    cases = {}
    for arguments in inputs:
        with suppress(TooCostly):
            cases[arguments] = replace(exercise.case(arguments, HEAVY_STEPS), origin=origin)
    return cases


def _draw(
    exercise: Exercise, seed: int | str, known: Collection[Arguments], must_fill: bool = True
) -> list[Case]:
    drawn: list[Case] = []
    tried = set(known)
    wanted = Counter(dict(exercise.draws))

    def consider(rng: Random) -> None:
        arguments = exercise.draw(rng)
        if wanted.total() and arguments is not None and arguments not in tried:
            tried.add(arguments)
            for case in _cases(exercise, [arguments], "drawn").values():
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
    if must_fill:
        raise ValueError("`draw` gives too few different inputs for what `draws` asks")
    return drawn


def _spare(exercise: Exercise, scored: list[Case]) -> list[Case]:
    """The draws of a second seed, as data, so that a handout can confirm a mend too."""
    drawn = _draw(exercise, _SPARE_SEED, {case.arguments for case in scored}, must_fill=False)
    return _in_order(exercise, [replace(case, origin="spare") for case in drawn])


def _in_order(exercise: Exercise, cases: list[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: (case.heavy, exercise.size(case.arguments), case.steps))
