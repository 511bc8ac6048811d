"""Grade a submission: the one engine behind every front."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from grader.engine import left_out, verdict
from grader.engine.absence import absence
from grader.engine.answer_key import Key
from grader.engine.attempt import Attempt
from grader.engine.readings import FIRST, USUAL_TYPES, Helper, Tried, best_reading
from grader.errors import GraderError
from grader.intake.module import read_module, reading_notes
from grader.intake.program import Program
from grader.intake.statements import Statement
from grader.intake.submission import Submission
from grader.model import limits
from grader.model.result import ExerciseResult, Mend, Result
from grader.sandbox.runner import Runner, StandIn, TimeBudget
from grader.spec.course import Course
from grader.spec.excerpt import excerpt
from grader.spec.exercise import Exercise

_T = TypeVar("_T")


@dataclass(frozen=True)
class Graded:
    result: ExerciseResult
    tried: Tried | None = None  # the reading that counted, if anything was run
    notes: tuple[str, ...] = ()
    unfinished: Tried | None = None  # what was run of a function that counts as absent

    @property
    def types(self) -> tuple[str, str]:
        """That the function answers in: the collection's, and an item's."""
        trials = self.tried.trials if self.tried else ()
        return next((t.seen.types for t in trials if all(t.seen.types)), USUAL_TYPES)

    @property
    def attempt(self) -> Attempt | None:
        """To run it again as it was graded, with its time afresh."""
        if self.tried is None:
            return None
        return replace(self.tried.attempt, budget=TimeBudget(self.tried.attempt.budget.seconds))


class Grading:
    """One submission. Each exercise is graded once, when it or one that needs it is asked for."""

    def __init__(self, course: Course, submission: Submission, key: Key, runner: Runner) -> None:
        self.course, self.submission, self._runner = course, submission, runner
        self._scored = {id: [c for c in key[id] if c.origin != "spare"] for id in key}
        self._spare = {id: [c for c in key[id] if c.origin == "spare"] for id in key}
        self._graded: dict[str, Graded] = {}
        self._programs: dict[str, Program] = {}
        self._locks = {name: threading.Lock() for name in (*course.exercises, "")}
        self._work = {id: sum(case.steps[1] for case in self._scored[id]) for id in key}

    def result(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        """In the course's points."""
        ids = self.course.points if only is None else only
        return self.course.weigh(self.unweighed(ids, threads))

    def unweighed(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        """In the exercises' own points, whatever the config, and so fit to be stored."""
        wanted = {*(self.course.exercises if only is None else only)}
        ids = [id for id in self.course.exercises if id in wanted]
        # The longest first, so that the cores finish together.
        self._each(self.outcome, sorted(ids, key=lambda id: -self._work[id]), threads)
        graded = [self.outcome(id) for id in ids]
        notes = [*self._file_notes(), *(note for each in graded for note in each.notes)]
        return Result(tuple(each.result for each in graded), tuple(dict.fromkeys(notes)))

    def with_mends(
        self, result: Result, only: Collection[str] | None = None, threads: int = 1
    ) -> Result:
        """The same result, with a mend for each failing exercise that has one. This takes time."""
        ids = [e.id for e in result.exercises if e.status == "failed" and e.id in (only or [e.id])]
        mends = dict(zip(ids, self._each(self._mend, ids, threads), strict=True))
        exercises = (self._with_mend(e, mends.get(e.id)) for e in result.exercises)
        return replace(result, exercises=tuple(exercises))

    def _each(self, work: Callable[[str], _T], ids: Sequence[str], threads: int) -> list[_T]:
        if threads == 1 or not self._runner.takes_threads:
            return [*map(work, ids)]
        pool = ThreadPoolExecutor(threads)
        try:
            return [*pool.map(work, ids)]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _with_mend(self, result: ExerciseResult, mend: Mend | None) -> ExerciseResult:
        if mend is None:
            return result
        if proven := self.course.exercises[result.id].proven_mistake(result.mistake, mend.kinds):
            details = replace(result.details, cause=proven.explanation)
            result = replace(result, mistake=proven.name, details=details)
        return replace(result, mend=mend)

    def _mend(self, id: str) -> Mend | None:
        from grader.engine.mending import find_mend  # a passing check does without it

        tried = self.outcome(id).tried
        if tried is None or all(trial.passed for trial in tried.trials):
            return None
        with suppress(GraderError, OSError):  # the score is settled already
            return find_mend(tried, self._scored[id], self._spare[id], self._passes)
        return None

    def _passes(self, id: str) -> bool:
        return self.outcome(id).result.status == "passed"

    def outcome(self, id: str) -> Graded:
        with self._locks[id]:
            if id not in self._graded:
                exercise = self.course.exercises[id]
                try:
                    self._graded[id] = self._grade(exercise)
                except (GraderError, OSError) as error:
                    self._graded[id] = Graded(verdict.graders_fault(exercise, error))
            return self._graded[id]

    def _file_notes(self) -> Iterator[str]:
        yield from self.submission.notes
        programs = [self.program(id) for id in self.submission.homes]
        for program in dict.fromkeys(programs):
            yield from program.imports.notes
            for module in program.imports.modules.values():
                yield from reading_notes(module, self.course.files)

    def program(self, id: str) -> Program:
        module = self.submission.homes[id]
        with self._locks[""]:
            if module.path not in self._programs:
                given = _given_statements(self.course) if module.is_notebook else ()
                others = self.submission.modules
                self._programs[module.path] = Program(module, others, self.course.files, given)
            return self._programs[module.path]

    def _grade(self, exercise: Exercise) -> Graded:
        if nothing := absence(exercise.id, self.submission, self.course.files):
            return Graded(verdict.absent(exercise, nothing))
        program = self.program(exercise.id)
        helpers = {name: self._helper(name, program) for name in exercise.needs}
        bare = Attempt(exercise, program, self._runner, self._budget(exercise.id))
        tried = best_reading(bare, helpers, self._scored[exercise.id])
        result = verdict.judged(tried)
        skipped = tuple(left_out.worth_a_note(tried))
        result = replace(
            result,
            reading="+".join(tried.readings[1:]) or FIRST,
            left_out=(*skipped, *left_out.routine(tried)),
        )
        if result.status == "blocked":  # it can still be watched, with the student's own helpers
            tried = replace(tried, attempt=replace(tried.attempt, stand_ins={}))
        notes = (*skipped, *exercise.notes(tried.trials))
        if result.absence:
            return Graded(result, None, notes, unfinished=tried)
        return Graded(result, tried, notes)

    def _helper(self, name: str, program: Program) -> Helper:
        graded = self.outcome(name)
        if graded.result.status == "error":
            raise GraderError(f"{name} could not be checked")
        passed = graded.result.status == "passed"
        moved = graded.tried and (
            graded.tried.attempt.program is not program or graded.tried.attempt.in_the_way
        )
        # A helper that passes as it stands needs none, and a passing check reads no recording.
        source = None if passed and not moved else self._stand_in(name)
        return Helper(StandIn(source, graded.types), passed, passed and not (moved and source))

    def _stand_in(self, name: str) -> str | None:
        """Only an own exercise can need a helper that has none recorded."""
        solution = self.course.solutions.get(self.course.files[name])
        return self.course.exercises[name].stand_in() or (solution and excerpt(solution, name))

    def _budget(self, id: str) -> TimeBudget:
        """Half the time is shared evenly and half by steps, so no exercise can starve another."""
        shares = 1 / len(self._work), self._work[id] / max(sum(self._work.values()), 1)
        return TimeBudget(limits.SUBMISSION_SECONDS * sum(shares) / 2)


@lru_cache(4)
def _given_statements(course: Course) -> list[Statement]:
    """What the stubs provide besides the functions to write."""
    modules = [read_module("<given>", text.encode()) for text in course.stubs.values()]
    statements = [statement for module in modules for statement in module.statements]
    return [s for s in statements if getattr(s.node, "name", "") not in course.files]
