"""Grade a submission: the one engine behind every front."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from grader.engine.absence import Absence, absence, missing
from grader.engine.answer_key import Key
from grader.engine.attempt import Attempt
from grader.engine.explain import explain
from grader.errors import GraderError
from grader.intake.module import read_module
from grader.intake.notes import reading_notes
from grader.intake.reuse import reuses_of_names
from grader.intake.salvage import Statement
from grader.intake.submission import Submission
from grader.model.answers import listed
from grader.model.result import Details, ExerciseResult, Result, Status
from grader.model.trial import Case, Trial
from grader.sandbox.launch import Sandbox
from grader.sandbox.program import Program, StandIn
from grader.spec.course import Course
from grader.spec.excerpt import excerpt
from grader.spec.exercise import Exercise

_SUSPECT_FAULTS = ("timeout", "memory", "died", "garbled")
_USUAL_TYPES = ("list", "tuple")


class Outcome(NamedTuple):
    result: ExerciseResult
    attempt: Attempt | None = None  # the one that counted
    types: tuple[str, str] = _USUAL_TYPES  # that the function answers in


class _Tried(NamedTuple):
    attempt: Attempt
    trials: list[Trial]

    @classmethod
    def of(cls, attempt: Attempt, cases: Sequence[Case]) -> "_Tried":
        return cls(attempt, attempt.graded(cases))

    @property
    def score(self) -> float:
        return _score(self.attempt.exercise, self.trials)

    @property
    def full(self) -> bool:
        return self.score == self.attempt.exercise.points

    def merit(self) -> tuple[float, int]:
        return self.score, sum(trial.passed for trial in self.trials)


class Grading:
    """One submission. Each exercise is graded once, when it or one that needs it is asked for."""

    def __init__(self, course: Course, submission: Submission, key: Key, sandbox: Sandbox) -> None:
        self.course, self.submission, self._key, self._sandbox = course, submission, key, sandbox
        self._outcomes: dict[str, Outcome] = {}
        self._programs: dict[str, Program] = {}
        self._locks = {name: threading.Lock() for name in (*course.exercises, "")}

    def result(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        """In the course's points."""
        ids = self.course.points if only is None else only
        return self.course.weigh(self.unweighed(ids, threads))

    def unweighed(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        """In the exercises' own points, whatever the config, and so fit to be stored."""
        wanted = {*(self.course.exercises if only is None else only)}
        ids = [id for id in self.course.exercises if id in wanted]
        if threads > 1:
            pool = ThreadPoolExecutor(threads)
            try:
                # The longest first, so that the cores finish together.
                by_work = sorted(ids, key=lambda id: -sum(c.steps[1] for c in self._key[id]))
                list(pool.map(self.outcome, by_work))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        return Result(tuple(self.outcome(id).result for id in ids), tuple(self._notes()))

    def outcome(self, id: str) -> Outcome:
        with self._locks[id]:
            if id not in self._outcomes:
                exercise = self.course.exercises[id]
                try:
                    self._outcomes[id] = self._grade(exercise)
                except (GraderError, OSError) as error:
                    summary = f"The grader failed, through no fault of yours: {error}."
                    self._outcomes[id] = Outcome(_result(exercise, "error", summary))
            return self._outcomes[id]

    def _notes(self) -> Iterator[str]:
        yield from self.submission.notes
        for module in {m.path: m for m in self.submission.homes.values()}.values():
            yield from reading_notes(module, self.course.files)

    def program(self, id: str) -> Program:
        module = self.submission.homes[id]
        with self._locks[""]:
            if module.path not in self._programs:
                given = _given_statements(self.course) if module.is_notebook else ()
                program = Program(
                    self._sandbox, module, self.submission.modules, self.course.files, given
                )
                self._programs[module.path] = program
            return self._programs[module.path]

    def _grade(self, exercise: Exercise) -> Outcome:
        if nothing := absence(exercise.id, self.submission, self.course.files):
            return _absent(exercise, nothing)
        program, cases = self.program(exercise.id), self._key[exercise.id]
        helpers = {name: self.outcome(name) for name in exercise.needs}
        unfit = {name: got for name, got in helpers.items() if got.result.status != "passed"}
        if any(helper.result.status == "error" for helper in unfit.values()):
            raise GraderError(f"{listed(unfit)} could not be checked")

        # The stand-ins go first, because a helper that hangs would hang again.
        first, *others = _attempts(self.course, exercise, program, unfit)
        best = _best_loading(first, cases, self.course)
        needed = _stood_in(best.trials)
        retries = others if needed or best.trials[0].ended_by("crash") else []
        # A helper that passes in another file may be a stub in this one, or fail to be imported.
        apart = [name for name in helpers if self.submission.homes.get(name) is not program.module]
        if {*apart} - unfit.keys() and exercise.solutions:
            standing_in = unfit | {name: helpers[name] for name in apart}
            retries = [*retries, next(_attempts(self.course, exercise, program, standing_in))]
        for attempt in retries:
            if not best.full:
                retried = _Tried.of(replace(best.attempt, stand_ins=attempt.stand_ins), cases)
                best = retried if retried.score > best.score else best
        if needed and not best.full and not exercise.solutions:
            summary = f"It uses {listed(needed)}, which has to pass first."
            return Outcome(_result(exercise, "blocked", summary), others[-1])
        return _judged(*best)


def _best_loading(attempt: Attempt, cases: Sequence[Case], course: Course) -> _Tried:
    """Which top-level statements belong to the work is a guess, so a failure tries the others."""
    best, program = _Tried.of(attempt, cases), attempt.program
    if not best.full and (
        reuses := reuses_of_names(program.module, attempt.exercise.id, course.files)
    ):
        best = max(best, _Tried.of(replace(attempt, without=reuses), cases), key=_Tried.merit)
    if not best.full and program.has_demos:
        best = max(best, _Tried.of(replace(best.attempt, with_demos=True), cases), key=_Tried.merit)
    return best


def _attempts(
    course: Course, exercise: Exercise, program: Program, unfit: dict[str, Outcome]
) -> Iterator[Attempt]:
    """With the reference's helpers, with those in the student's own types, and with theirs."""

    def stand_in(name: str, types: tuple[str, str]) -> StandIn:
        if not exercise.solutions:
            return StandIn(None, types)
        return StandIn(excerpt(exercise.solutions[course.files[name]], name), types)

    if unfit:
        yield Attempt(exercise, program, {name: stand_in(name, _USUAL_TYPES) for name in unfit})
    if any(helper.types != _USUAL_TYPES for helper in unfit.values()):
        yield Attempt(exercise, program, {n: stand_in(n, got.types) for n, got in unfit.items()})
    yield Attempt(exercise, program)


def _judged(attempt: Attempt, trials: Sequence[Trial]) -> Outcome:
    exercise = attempt.exercise
    if all(_reaches_own_stub(trial, exercise) for trial in trials):
        file, line, _ = trials[0].fault.frames[-1]  # type: ignore[union-attr]
        summary = f"Not finished: {file}, line {line} still raises NotImplementedError."
        return _absent(exercise, Absence("unfinished", "todo", summary))
    if trials[0].ended_by("undefined") and exercise.id not in attempt.program.module.written:
        return _absent(exercise, missing(exercise.id, attempt.program.module))
    if all(trial.passed for trial in trials):
        summary, mistake, details = exercise.remark(trials), None, Details()
    else:
        try:
            summary, mistake, details = explain(attempt, trials)
        except (GraderError, OSError):
            raise
        except (
            Exception
        ) as error:  # the score is settled, and a slip in the telling must not lose it
            summary = f"Some cases fail, and the grader could not explain how ({error!r})."
            mistake, details = None, Details()
    score = _score(exercise, trials)
    result = _result(
        exercise,
        "passed" if score == exercise.points else "failed",
        summary,
        score,
        mistake=mistake,
        parts=tuple(exercise.parts(trials)),
        stand_ins=tuple(name for name in _stood_in(trials) if name in attempt.stand_ins),
        measures=exercise.measures(trials),
        suspect=any(t.ended_by(*_SUSPECT_FAULTS) or t.raised("PermissionError") for t in trials),
        details=details,
    )
    types = next((trial.seen.types for trial in trials if all(trial.seen.types)), _USUAL_TYPES)
    return Outcome(result, attempt, types)


def _result(
    exercise: Exercise, status: Status, summary: str, score: float = 0, **more: Any
) -> ExerciseResult:
    return ExerciseResult(
        exercise.id, status, score, exercise.points, summary, exercise.bonus, **more
    )


def _absent(exercise: Exercise, why: Absence) -> Outcome:
    details = Details(places=why.places)
    return Outcome(_result(exercise, why.status, why.summary, mistake=why.mistake, details=details))


def _score(exercise: Exercise, trials: Sequence[Trial]) -> float:
    return sum(part.score for part in exercise.parts(trials))


def _stood_in(trials: Sequence[Trial]) -> list[str]:
    return sorted({id for trial in trials[-2:] for id in trial.seen.stand_ins})


def _reaches_own_stub(trial: Trial, exercise: Exercise) -> bool:
    frames = trial.fault.frames if trial.fault else ()
    own = bool(frames) and frames[-1].function == exercise.id and not trial.seen.stand_ins
    searched = trial.steps and exercise.step_points
    return own and trial.raised("NotImplementedError") and not searched


@cache
def _given_statements(course: Course) -> list[Statement]:
    """What the stubs provide besides the functions to write, such as MOVES."""
    modules = [read_module("<given>", text.encode()) for text in course.stubs.values()]
    statements = [statement for module in modules for statement in module.statements]
    return [s for s in statements if getattr(s.node, "name", "") not in course.files]
