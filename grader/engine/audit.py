"""Test an exercise's cases: which wrong versions of its solution do they let pass?"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from random import Random

from grader.engine.harness import Harness
from grader.engine.repair.bench import Workbench
from grader.engine.repair.evidence import what_was_seen
from grader.engine.repair.mutants import Mutant, mutants_of
from grader.intake.module import IMPORTS
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.answers import literal
from grader.model.trial import HEAVY_STEPS, Arguments, Case, Trial
from grader.spec.exercise import Exercise, TooCostly

_ROOM = 10  # times the lines that the solution runs, after which a mutant is taken never to end
_FIRST_CASES = 8


def passed_over(exercise: Exercise, cases: Sequence[Case]) -> Iterator[Arguments]:
    """Yield the fixed inputs that are not among the cases because they take too many steps."""
    known = {case.id for case in cases}
    for arguments in exercise.fixed_inputs(Random(1)):
        if Case(arguments, None).id not in known:
            try:
                exercise.solve(arguments, HEAVY_STEPS)
            except TooCostly:
                yield arguments


def compares_floats(exercise: Exercise, cases: Sequence[Case]) -> bool:
    """Return whether a right program could fail for rounding in another way."""

    def has_fraction(value: object) -> bool:
        if isinstance(value, tuple):
            return any(map(has_fraction, value))
        return isinstance(value, float) and value % 1 > 0

    kind = type(exercise)
    is_exact = kind.accepts is Exercise.accepts and kind.read is Exercise.read
    return is_exact and any(has_fraction(case.answer) for case in cases)


def constant_trials(harness: Harness, cases: Sequence[Case], answer: object) -> list[Trial]:
    """Try a function that does nothing but return `answer`."""
    id = harness.exercise.id
    home = [s for s in _statements(harness) if getattr(s.node, "name", "") == id][-1]
    text = f"def {id}(*arguments, **named): return {literal(answer)}"
    return next(_workbench(harness).screen([{home: text}], cases, limits.REPAIR_LINES))


def passing_constant(harness: Harness, cases: Sequence[Case]) -> str | None:
    """Return an answer of the solution's that is right in every case and earns points."""
    exercise = harness.exercise
    for case in cases:
        with suppress(Exception):  # `accepts` may raise on the answer to another input
            if all(exercise.accepts(c.arguments, case.answer, c.answer) for c in cases):
                answer = exercise.solve(case.arguments, case.budget).returned
                trials = constant_trials(harness, cases, answer)
                earns = any(part.score for part in exercise.parts(trials))
                if earns and all(trial.right_answer for trial in trials):
                    return literal(answer)
    return None


class Mutation:
    """The mutants of a solution that passes, and of the helpers that it calls."""

    def __init__(self, harness: Harness, cases: Sequence[Case], spared: Collection[str]) -> None:
        """The `spared` helpers are not edited."""
        self._harness, self._spared = harness, spared
        light = [case for case in cases if not case.heavy]
        survey = next(_workbench(harness).screen([{}], light, limits.REPAIR_LINES, survey=True))
        # A case on which the solution itself runs out of lines can only be tried in full.
        self._fuel = {t.case: _ROOM * t.seen.lines_run for t in survey if t.passed}
        self.mutants = list(self._mutants(survey))

    def _mutants(self, survey: Sequence[Trial]) -> Iterator[Mutant]:
        program = self._harness.program
        statements = _statements(self._harness)
        spared = {s for s in statements if getattr(s.node, "name", "") in self._spared}
        needed = program.needed_by([self._harness.exercise.id], without=spared)
        editable = [
            statement
            for statement in statements
            if needed & program.effects[statement].changes
            and statement not in spared
            and not isinstance(statement.node, IMPORTS)
        ]
        seen = what_was_seen(self._harness.exercise.id, survey, editable)
        for statement in editable:
            yield from mutants_of(statement, seen)

    def survivors(self, mutants: Sequence[Mutant], cases: Sequence[Case]) -> list[Mutant]:
        """Return the mutants that earn all the points on these cases."""
        quick = [case for case in cases if case in self._fuel]
        for some in (quick[:_FIRST_CASES], quick[_FIRST_CASES:]):
            mutants = list(self._screened(mutants, some)) if some else mutants
        return [mutant for mutant in mutants if not cases or self._passes(mutant, cases)]

    def _screened(self, mutants: Sequence[Mutant], cases: Sequence[Case]) -> Iterator[Mutant]:
        while mutants:  # a workbench gives up after a few mutants have killed its process
            bench = _workbench(self._harness)
            bench.fuel = self._fuel
            versions = [{mutant.statement: mutant.text} for mutant in mutants]
            results = list(bench.screen(versions, cases, limits.REPAIR_LINES))
            for mutant, trials in zip(mutants, results, strict=False):
                if all(trial.passed for trial in trials):
                    yield mutant
            mutants = mutants[len(results) :]

    def _passes(self, mutant: Mutant, cases: Sequence[Case]) -> bool:
        trials = _workbench(self._harness).confirm({mutant.statement: mutant.text}, cases)
        parts = self._harness.exercise.parts
        return trials[-1].passed and all(part.score == part.max_score for part in parts(trials))


def _statements(harness: Harness) -> list[Statement]:
    return [statement for each in harness.statements().values() for statement in each]


def _workbench(harness: Harness) -> Workbench:
    return Workbench(harness, harness.statements(), set(_statements(harness)))
