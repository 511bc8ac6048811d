"""Make cases: draw inputs with Hypothesis, run the solutions on them, and shrink a failing one."""

import faulthandler
import hashlib
import io
import json
import pickle
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from random import Random

import hypothesis
from hypothesis import Phase, configuration, errors, strategies

from grader.engine.answer_key import EXERCISE_AT_FAULT, NOW, Key, dump_key, load_key, stored_key
from grader.errors import LessonError, UserError, authors_error, defined_at
from grader.model import limits
from grader.model.answers import WrongType, literal, written
from grader.model.trial import HEAVY_STEPS, Arguments, Case, Origin, Trial, from_json, to_json
from grader.sandbox.inside.plain import EndlessAnswer, fresh
from grader.spec.course import Course
from grader.spec.exercise import Exercise, TooCostly

_PUBLIC_SEED = "public"  # not a number, so that no --seed draws the same cases
_SPARE_SEED = "spare"
_MOST_LESSON_STEPS = 200_000
_MOST_ROUNDS = 200
_MOST_BARREN_ROUNDS = 8  # in a row with no new input, after which `draw` is taken to have no more
_DRAWS_PER_ROUND = 20
_MOST_RUNS = 80  # of the student's function, while a failure is shrunk
_STANDARD_ERROR = 2
_MOST_MEMORY = 4 * limits.MEMORY_BYTES

_QUIET = hypothesis.settings(
    database=None,
    deadline=None,
    derandomize=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)
# Hypothesis caches what it learns of local modules, by default in the student's folder.
_SCRATCH = tempfile.TemporaryDirectory()
configuration.set_hypothesis_home_dir(_SCRATCH.name)


def serve() -> None:
    """Draw a key in a process of its own. This is the other end of `answer_key.draw_key`."""
    output, sys.stdout = sys.stdout, io.StringIO()  # an exercise's own code may print
    sys.stderr = io.TextIOWrapper(sys.stderr.buffer, "utf-8", "replace", line_buffering=True)
    sys.setrecursionlimit(limits.RECURSION_DEPTH)
    course, seed, public, earlier, limits.SOLUTION_SECONDS = pickle.load(sys.stdin.buffer)
    own = [(e, lesson) for lesson in course.lessons if lesson.source for e in lesson.exercises]
    drawn_by = {e.id: hashlib.sha256(each.source.encode()).hexdigest()[:16] for e, each in own}
    try:
        with _memory_limited():
            if seed is None:
                stored = stored_key(course)
                new = (exercise for id, exercise in course.exercises.items() if id not in stored)
                key: Key = {**stored, **{exercise.id: draw_public(exercise) for exercise in new}}
            else:
                key = _draw_private(course, seed, load_key(public), _kept(earlier, drawn_by))
        text = dump_key(key, drawn_by)
        _require_passing_solutions(course, load_key(text), list(drawn_by))
    except UserError as error:
        print(f"{NOW}\n{error}", file=sys.stderr)
        sys.exit(EXERCISE_AT_FAULT)
    output.write(text)


@contextmanager
def _memory_limited() -> Iterator[None]:
    """A solution that fills a list for ever then gets a MemoryError, which names its line."""
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with suppress(ValueError):  # the limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, hard))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _kept(earlier: str, drawn_by: dict[str, str]) -> Key:
    """Return the cases of an earlier key, less those of exercises whose code has changed since."""
    if not earlier:
        return {}
    before = json.loads(earlier).get("drawn_by", {})
    return {id: c for id, c in load_key(earlier).items() if before.get(id) == drawn_by.get(id)}


def draw_public(exercise: Exercise, earlier: Sequence[Case] = ()) -> list[Case]:
    """Return the public cases. The inputs that `earlier` drew are kept."""
    with _running(exercise, "fixed_inputs"):
        fixed = list(exercise.fixed_inputs(Random(1)))
    with _running(exercise, "lesson_inputs"):
        published = list(exercise.lesson_inputs())
    given = [*_cases(exercise, fixed, "fixed"), *_cases(exercise, published, "lesson")]
    scored = list({case.id: case for case in given}.values())
    scored += _redone(exercise, earlier, "drawn") or _draw(exercise, _PUBLIC_SEED, scored)
    if not scored:
        raise UserError(
            f"{_refusal(exercise)} {_place_of(exercise, 'draw')}: it has no input. Write "
            "`fixed_inputs` or `draw`. An input on which the solution counts more than "
            f"{HEAVY_STEPS} steps is passed over."
        )
    # The draws of a second seed go along as data, so that a handout can confirm a repair too.
    spare = _redone(exercise, earlier, "spare") or _draw(exercise, _SPARE_SEED, scored, "spare")
    return [*_in_order(exercise, scored), *_in_order(exercise, spare)]


def _draw_private(course: Course, seed: int, public: Key, earlier: Key) -> Key:
    """Return the public key, with its drawn cases replaced by others that are not in it."""
    key: dict[str, list[Case]] = {}
    for id, cases in public.items():
        exercise = course.known[id]
        scored = [case for case in cases if case.origin != "spare"]
        drawn = _redone(exercise, earlier.get(id, ()), "drawn") or _draw(exercise, seed, scored)
        # Where `draw` has few inputs to give, the public ones make up the number.
        drawn += [case for case in scored if case.origin == "drawn"][len(drawn) :]
        kept = [case for case in scored if case.origin != "drawn"]
        key[id] = _in_order(exercise, list({case.id: case for case in kept + drawn}.values()))
        key[id] += cases[len(scored) :]
    return key


def _redone(exercise: Exercise, earlier: Sequence[Case], origin: Origin) -> list[Case]:
    return _cases(exercise, [case.arguments for case in earlier if case.origin == origin], origin)


def _cases(exercise: Exercise, inputs: Iterable[Arguments], origin: Origin) -> list[Case]:
    hook = {"fixed": "fixed_inputs", "lesson": "lesson_inputs"}.get(origin, "draw")
    most_steps = _MOST_LESSON_STEPS if origin == "lesson" else HEAVY_STEPS
    cases = []
    for given in inputs:
        with _running(exercise, hook):
            arguments = _stored(given)
        with _running(exercise, "solve", arguments), suppress(TooCostly):
            cases.append(replace(_case(exercise, arguments, most_steps), origin=origin))
    return cases


def _stored(arguments: object) -> Arguments:
    """Return the arguments as they come back from a key, which is how students get them."""
    if not isinstance(arguments, tuple):
        raise UserError(
            f"an input must be a tuple of arguments, and {arguments!r:.100} is not. A single "
            "argument needs a comma, as in `(n,)`"
        )
    try:
        return tuple(from_json(to_json(arguments)))
    except TypeError as error:
        raise UserError(f"an input cannot be stored, because {error}") from None


def _case(exercise: Exercise, arguments: Arguments, most_steps: int) -> Case:
    began = time.process_time()
    try:
        case = exercise.case(arguments, most_steps)
    except EndlessAnswer:
        raise UserError("its answer is longer than a student's may be") from None
    except WrongType as error:
        refusal = UserError(
            "`read` refuses the solution's own answer for its type. An answer must be plain data, "
            f"nested up to {limits.ANSWER_DEPTH} deep, with numbers up to {limits.ANSWER_BITS} bits"
        )
        raise refusal.with_traceback(error.__traceback__) from None
    if time.process_time() - began > limits.CPU_SECONDS + limits.CPU_SECONDS_PER_STEP * most_steps:
        raise UserError("it takes longer than a student's function may")
    try:
        case = replace(case, answer=from_json(to_json(case.answer)))
    except TypeError as error:
        place = _place_of(exercise, "read")
        raise LessonError(f"{place}: what `read` returns cannot be stored: {error}") from None
    _require_accepted(exercise, case)
    return case


def _require_accepted(exercise: Exercise, case: Case) -> None:
    """Ask an author's `accepts` about the solution's answer as a handout does, with no solution."""
    if place := defined_at(type(exercise).accepts):
        solutions, exercise.solutions = exercise.solutions, None
        try:
            if not exercise.accepts(fresh(case.arguments), case.answer, case.answer):
                answer = written(case.returned)
                raise LessonError(f"{place}: `accepts` refuses the solution's own answer, {answer}")
        finally:
            exercise.solutions = solutions


def _draw(
    exercise: Exercise, seed: int | str, known: Sequence[Case], origin: Origin = "drawn"
) -> list[Case]:
    """Draw as many new cases as `draws` asks for, or as many as `draw` can give."""
    if type(exercise).draw is Exercise.draw:
        return []
    drawn: list[Case] = []
    wanted, barren = Counter(dict(exercise.draws)), 0
    old, met = {case.id for case in known}, set[str]()
    for round_number in range(_MOST_ROUNDS):
        barren += 1
        for arguments in _inputs(exercise, f"{seed} {exercise.id} {round_number}"):
            name = Case(arguments, None).id
            if name not in met:
                barren = 0
                met.add(name)
                is_wanted = wanted.total() and name not in old
                for case in _cases(exercise, [arguments] if is_wanted else [], origin):
                    with _running(exercise, "kind_of", arguments):
                        kind = exercise.kind_of(case)
                    if wanted[kind]:
                        wanted[kind] -= 1
                        drawn.append(case)
        if not wanted.total() or barren == _MOST_BARREN_ROUNDS:
            break
    if len(met) < 2 and wanted.total():
        problem = (
            "the same input every time. Make its choices with `rng`, and not with `random`."
            if met
            else "None every time. Does it lack a `return`?"
        )
        place = _place_of(exercise, "draw")
        raise UserError(f"{_refusal(exercise)} {place}: `draw` gives {problem}")
    return drawn


def _inputs(exercise: Exercise, seed: str) -> list[Arguments]:
    """Return one round of draws. It is short, since Hypothesis keeps varying the same examples."""
    drawn: list[Arguments | None] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(_QUIET, max_examples=_DRAWS_PER_ROUND, phases=[Phase.generate])
    @hypothesis.given(strategies.randoms(use_true_random=False))
    def draw_some(rng: Random) -> None:
        drawn.append(exercise.draw(rng))

    with _running(exercise, "draw"):
        with suppress(errors.Unsatisfiable):
            draw_some()
        # Hypothesis gives up on an input that takes thousands of choices.
        drawn = drawn or [exercise.draw(Random(f"{seed} {n}")) for n in range(_DRAWS_PER_ROUND)]
        return [_stored(arguments) for arguments in drawn if arguments is not None]


def _in_order(exercise: Exercise, cases: list[Case]) -> list[Case]:
    with _running(exercise, "size"):
        return sorted(cases, key=lambda c: (c.heavy, exercise.size(c.arguments), c.steps))


@contextmanager
def _running(exercise: Exercise, hook: str, arguments: Arguments | None = None) -> Iterator[None]:
    """Run a lesson's own code. If it fails or hangs, the author learns the line and the input."""
    given = "" if arguments is None else _input(arguments)
    # Unlike a thread or a signal, this stops a loop inside C too.
    faulthandler.dump_traceback_later(limits.SOLUTION_SECONDS, exit=True, file=_STANDARD_ERROR)
    print(f"{NOW}{_refusal(exercise)}\t\t{given}", file=sys.stderr)
    place = _place_of(exercise, hook)  # this may load the solution, which may hang too
    print(f"{NOW}{_refusal(exercise)}\t{place}\t{given}", file=sys.stderr)
    try:
        yield
    except (Exception, SystemExit) as error:
        problem = authors_error(error, otherwise=place).rstrip(".")
        raise UserError(f"{_refusal(exercise)} {problem}.{given}") from error
    finally:
        faulthandler.cancel_dump_traceback_later()


def _refusal(exercise: Exercise) -> str:
    return f"The cases of {exercise.id} cannot be made."


def _input(arguments: Arguments) -> str:
    text = ", ".join(map(literal, arguments))
    return f" The input was ({text if len(text) < 300 else text[:300] + '...'})."


def _place_of(exercise: Exercise, hook: str) -> str:
    """Return where the author defines this method, or else the solution."""
    place = defined_at(getattr(type(exercise), hook))
    with suppress(Exception, SystemExit):  # the solution may be what does not load
        return place or defined_at(getattr(exercise.reference, exercise.id))
    return place


def _require_passing_solutions(course: Course, key: Key, ids: Sequence[str]) -> None:
    """Grade the own solutions as a student's work. If they fail, so would the whole class."""
    if not ids:
        return
    from grader.engine.scoring import Grading  # it imports this module, to shrink a failure
    from grader.intake.submission import read_files
    from grader.sandbox.launch import Sandbox

    files = {file: text.encode() for file, text in course.solutions.items()}
    with Sandbox() as sandbox:
        grading = Grading(course, read_files(files, course.files), key, sandbox)
        for result in map(grading.verdict, ids):
            if result.status != "passed":
                place, details = _place_of(course.exercises[result.id], "solve"), result.details
                given = _input(details.arguments) if details.arguments else ""
                raise UserError(
                    f"{result.id} cannot be graded, because its solution ({place}) fails as a "
                    f"student's work: {' '.join([result.summary, *details.notes])}{given}"
                )


def shrink(exercise: Exercise, trial: Trial, fails: Callable[[Case], Trial | None]) -> Trial:
    """Return the smallest failure found by leaving pieces of the input out."""
    known: dict[str, Trial | None] = {repr(trial.arguments): trial}

    @strategies.composite
    def parts_of_it(draw: strategies.DrawFn) -> Arguments | None:
        # Random draws keep nearly every piece. Shrinking takes a draw to 0, which drops one.
        return exercise.simplify(trial.arguments, lambda: draw(strategies.integers(0, 127)) > 0)

    def still_fails(arguments: Arguments | None) -> bool:
        name = repr(arguments)
        if arguments is not None and name not in known and len(known) < _MOST_RUNS:
            known[name] = None
            with suppress(TooCostly):
                known[name] = fails(exercise.case(arguments, HEAVY_STEPS))
        return known.get(name) is not None

    with suppress(errors.NoSuchExample):
        settings = hypothesis.settings(
            _QUIET, max_examples=40, phases=[Phase.generate, Phase.shrink]
        )
        hypothesis.find(parts_of_it(), still_fails, settings=settings, random=Random(0))
    return min(filter(None, known.values()), key=lambda found: exercise.size(found.arguments))
