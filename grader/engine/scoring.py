"""Grade a submission: the one engine behind every front."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from grader.engine import readings, verdict
from grader.engine.absence import absence
from grader.engine.answer_key import Key
from grader.engine.cache import Cache, CachingRunner
from grader.engine.fingerprint import Fingerprint, digest, fingerprint_of
from grader.engine.harness import Harness
from grader.engine.readings import FIRST, USUAL_TYPES, Helper, TestRun, best_reading
from grader.errors import GraderError, authors_error
from grader.intake.module import read_module, reading_notes
from grader.intake.program import Program
from grader.intake.statements import Statement
from grader.intake.submission import Submission, other_assignments, read_files
from grader.model import limits
from grader.model.result import ExerciseResult, Result
from grader.model.trial import Case
from grader.sandbox.runner import Runner, StandIn, TimeBudget
from grader.spec.course import Course
from grader.spec.exercise import Exercise
from grader.spec.reference import excerpt

_T = TypeVar("_T")


class Grading:
    """One submission. Each exercise is graded once, when it or one that needs it is asked for."""

    def __init__(
        self,
        course: Course,
        submission: Submission,
        key: Key,
        runner: Runner,
        cache: Cache | None = None,
    ) -> None:
        """Only a student's own checks are given a `cache`. No grade may rest on one."""
        self._cache = cache
        self.course, self.submission, self._runner = course, submission, runner
        key = {id: key.get(id, ()) for id in course.known}
        self._scored = {id: [c for c in key[id] if c.origin != "spare"] for id in key}
        self._spare = {id: [c for c in key[id] if c.origin == "spare"] for id in key}
        self._verdicts: dict[str, ExerciseResult] = {}
        self._runs: dict[str, TestRun] = {}
        self._notes: dict[str, tuple[str, ...]] = {}
        self._programs: dict[str, Program] = {}
        self._fingerprints: dict[str, Fingerprint] = {}
        self._locks = {name: threading.Lock() for name in (*course.known, "")}
        self._work = {id: sum(case.steps[1] for case in self._scored[id]) for id in key}

    def result(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        """Grade the exercises that count, or `only` these, in the course's points."""
        ids = self.course.points if only is None else only
        result = self.course.weigh(self.unweighed(ids, threads))
        return replace(result, marked=self.course.settings.marked)

    def unweighed(self, only: Iterable[str] | None = None, threads: int = 1) -> Result:
        """Grade in the exercises' own points, so that a stored result outlives the config."""
        wanted = {*(self.course.exercises if only is None else only)}
        ids = [id for id in self.course.exercises if id in wanted]
        # The longest first, so that the cores finish together.
        self._each(self.verdict, sorted(ids, key=lambda id: -self._work[id]), threads)
        notes = [*self.file_notes(), *(note for id in ids for note in self._notes.get(id, ()))]
        return Result(tuple(map(self.verdict, ids)), tuple(dict.fromkeys(notes)))

    def with_repairs(
        self, result: Result, only: Collection[str] | None = None, threads: int = 1
    ) -> Result:
        """Return the result with a repair for each failure that has one. This takes time."""
        ids = [e.id for e in result.exercises if e.status == "failed" and e.id in (only or [e.id])]
        searched = self._each(lambda id: self._with_repair(result[id]), ids, threads)
        exercises = {e.id: e for e in (*result.exercises, *searched)}.values()
        return replace(result, exercises=tuple(exercises))

    def with_names_corrected(self, result: Result) -> Result:
        """Return the result with one edit noted for each misspelt function that is right."""
        return replace(result, exercises=tuple(map(self._with_name_corrected, result.exercises)))

    def _with_name_corrected(self, result: ExerciseResult) -> ExerciseResult:
        why = absence(result.id, self.submission, self.course.files) if result.absence else None
        if not (why and why.written):
            return result
        misspelt = re.compile(rb"\b%s\b" % re.escape(why.written.encode()))
        files = {m.path: misspelt.sub(result.id.encode(), m.saved) for m in self.submission.modules}
        key = {id: tuple(cases) for id, cases in self._scored.items()}
        corrected = Grading(self.course, read_files(files, self.course.files), key, self._runner)
        is_right = corrected._passes(result.id)
        return replace(result, edits_needed=1, is_attempt=True) if is_right else result

    def _each(self, work: Callable[[str], _T], ids: Sequence[str], threads: int) -> list[_T]:
        if threads == 1 or not self._runner.takes_threads:
            return [*map(work, ids)]
        pool = ThreadPoolExecutor(threads)
        try:
            return [*pool.map(work, ids)]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _with_repair(self, result: ExerciseResult) -> ExerciseResult:
        run = self.test_run(result.id)
        if run is None or all(trial.passed for trial in run.trials):
            return result
        cases = [*self._scored[result.id], *self._spare[result.id]]
        runner, program = run.harness.runner, run.harness.program
        if not (self._cache and isinstance(runner, CachingRunner) and runner.is_repeatable):
            return self._searched(result, run, cases)
        # An edit may use any name, and its diff quotes the file, so the whole files count here.
        files = [(module.saved, module.texts) for module in program.imports.modules.values()]
        called = sorted(program.needed_by([result.id]) & self.course.known.keys())
        key = digest([result, run.harness.job([]), cases, files, *map(self._passes, called)])
        searched: ExerciseResult = self._cache.get(key)
        if not searched:
            searched = self._searched(result, run, cases)
            if runner.is_repeatable and searched.search_ended != "clock":
                self._cache.put(key, searched)
        return searched

    def _searched(self, result: ExerciseResult, run: TestRun, cases: list[Case]) -> ExerciseResult:
        from grader.engine.repair import with_repair  # a passing check does without it

        try:
            result = with_repair(result, run, cases, self._passes, _given_statements(self.course))
        except (GraderError, OSError):  # the score is settled already
            return replace(result, search_ended="clock")
        for proven in self.course.exercises[result.id].mistakes:
            if (
                result.repair
                and proven.is_shown_by(result.repair)
                and result.mistake in proven.instead_of
            ):
                details = replace(result.details, cause=proven.explanation)
                result = replace(result, mistake=proven.name, details=details)
        return result

    def _passes(self, id: str) -> bool:
        return self.verdict(id).status == "passed"

    def cases(self, id: str) -> list[Case]:
        """Return the cases that an exercise is scored on."""
        return self._scored[id]

    def verdict(self, id: str) -> ExerciseResult:
        """Grade one exercise, in its own points, unless that has been done already."""
        with self._locks[id]:
            if id not in self._verdicts:
                exercise = self.course.known[id]
                try:
                    self._verdicts[id] = self._grade(exercise)
                except (GraderError, OSError) as error:
                    self._verdicts[id] = verdict.graders_fault(exercise, str(error))
                except Exception as error:  # a slip in one exercise must not lose the others
                    self._verdicts[id] = verdict.graders_fault(exercise, authors_error(error))
            return self._verdicts[id]

    def fingerprint(self, id: str) -> Fingerprint:
        """Return digests of the code that an exercise's verdict depends on. Nothing is run."""
        if id not in self._fingerprints:
            exercise = self.course.known[id]
            if why := absence(id, self.submission, self.course.files):
                kind = digest([why.kind, why.mistake])
                self._fingerprints[id] = Fingerprint(kind, kind, kind, digest(why))
            else:
                helpers = [*map(self.fingerprint, exercise.needs)]
                self._fingerprints[id] = fingerprint_of(exercise, self.program(id), helpers)
        return self._fingerprints[id]

    def test_run(self, id: str) -> TestRun | None:
        """Return the run that the verdict rests on, or None if there was nothing to run."""
        self.verdict(id)
        return self._runs.get(id)

    def harness(self, id: str) -> Harness | None:
        """Return a way to run a finished function again as it was graded, with its time afresh."""
        run = self.test_run(id)
        return run.harness.afresh() if run and not self.verdict(id).absence else None

    def file_notes(self) -> Iterator[str]:
        """Yield what there is to say about the files, whichever exercise is checked."""
        yield from other_assignments(self.submission, self.course.assignment)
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

    def _grade(self, exercise: Exercise) -> ExerciseResult:
        if nothing := absence(exercise.id, self.submission, self.course.files):
            return verdict.absent(exercise, nothing)
        if not self._scored[exercise.id] and exercise.id in self.course.earlier:
            return verdict.taken_on_trust(exercise)
        program = self.program(exercise.id)
        helpers = {name: self._helper(name, program) for name in exercise.needs}
        runner = self._runner
        if self._cache:
            runner = CachingRunner(runner, self._cache, exercise, program)
        bare = Harness(exercise, program, runner, self._budget(exercise.id))
        run = best_reading(bare, helpers, self._scored[exercise.id])
        result = verdict.judged(run)
        skipped = tuple(readings.worth_a_note(run))
        result = replace(
            result,
            reading="+".join(run.readings[1:]) or FIRST,
            left_out=(*skipped, *readings.routine(run)),
        )
        if result.status == "blocked":  # it can still be watched, with the student's own helpers
            run = replace(run, harness=replace(run.harness, stand_ins={}))
            lacking = (n for n, helper in helpers.items() if not helper.passed)
            bring = [self.course.to_bring(n) for n in lacking if n in self.course.earlier]
            result = replace(result, summary=" ".join([result.summary, *bring]))
        self._runs[exercise.id] = run
        self._notes[exercise.id] = skipped
        with suppress(Exception):  # they earn nothing, so a slip in them must cost nothing
            self._notes[exercise.id] += tuple(exercise.notes(run.trials))
        return result

    def _helper(self, name: str, program: Program) -> Helper:
        result, run = self.verdict(name), self.test_run(name)
        if result.status == "error":
            raise GraderError(f"{name} could not be checked")
        passed = result.status == "passed"
        moved = run and (run.harness.program is not program or run.harness.in_the_way)
        # A helper that passes as it stands needs none, and a passing check reads no recording.
        source = None if passed and not moved else self._stand_in(name)
        types = run.types if run else USUAL_TYPES
        return Helper(StandIn(source, types), passed, passed and not (moved and source))

    def _stand_in(self, name: str) -> str | None:
        """Where the solutions are at hand, they serve for a helper of this week that has none."""
        solution = name in self.course.exercises and self.course.solutions.get(
            self.course.files[name]
        )
        return self.course.known[name].stand_in() or (excerpt(solution, name) if solution else None)

    def _budget(self, id: str) -> TimeBudget:
        """Half the time is shared evenly and half by steps, so no exercise can starve another."""
        shares = 1 / len(self._work), self._work[id] / max(sum(self._work.values()), 1)
        return TimeBudget(limits.SUBMISSION_SECONDS * sum(shares) / 2)


@lru_cache(4)
def _given_statements(course: Course) -> list[Statement]:
    """Return the code that the stubs provide besides the functions to write."""
    modules = [read_module("<given>", text.encode()) for text in course.stubs.values()]
    statements = [statement for module in modules for statement in module.statements]
    return [s for s in statements if getattr(s.node, "name", "") not in course.files]
