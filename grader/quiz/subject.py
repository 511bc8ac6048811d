"""The function that a quiz asks about: its code, and what it and its mutants do on small inputs."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import NamedTuple

from grader.engine.harness import Harness
from grader.engine.repair.bench import Texts, Workbench
from grader.engine.repair.evidence import what_was_seen
from grader.engine.repair.mutants import Mutant, mutants_of
from grader.engine.repair.source import Function, is_docstring
from grader.intake.module import IMPORTS
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.trial import Arguments, Case, Trial
from grader.quiz.set_order import reordered
from grader.sandbox.runner import StatementSource

# What can be worked by hand in about a minute.
LAST_STEP = 6  # that a question names
_MOST_STEPS = 10
_MOST_LINES = 400  # that are run, of which a search spends most in a helper
_MOST_LINES_WITHOUT_STEPS = 160
_LONGEST_INPUT = 75  # letters

_FEWEST_STEPS = 3  # a shorter search shows nothing of the code

_BUDGET = 40  # steps
_DRAWS = 200
_INPUTS = 36
_TRACED_INPUTS = 14
_MUTANTS = 14
_MUTANTS_WITHOUT_STEPS = 28  # which are cheaper to run, and are all that can be asked about


class CodeLine(NamedTuple):
    file: str
    number: int
    text: str


class Subject:
    def __init__(self, harness: Harness, cases: Sequence[Case], rng: Random) -> None:
        """The function must pass. `cases` serve as inputs where too few can be drawn."""
        self.harness, self.exercise, self._cases, self._rng = harness, harness.exercise, cases, rng
        self.most_lines = _MOST_LINES if self.exercise.step_points else _MOST_LINES_WITHOUT_STEPS
        running = [statement for each in harness.statements().values() for statement in each]
        used = harness.program.statements_of(self.exercise.id)
        self._code = [s for s in used if s in running and not _is_for_type_checkers(s.node)]
        self._bench = Workbench(harness, harness.statements(), set(running))

    @cached_property
    def lines(self) -> list[CodeLine]:
        return [line for statement in self._code for line in _lines_of(statement)]

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.harness.program.code_of(self.exercise.id)))

    @cached_property
    def trials(self) -> list[Trial]:
        """Its runs on small inputs, with steps and variables, that no set's order decides."""
        cases = [Case(each, None, (0, _MOST_STEPS), _BUDGET) for each in self._inputs()]
        self._survey = next(self._screen([{}], cases, survey=True), [])
        fewest = _FEWEST_STEPS if self.exercise.step_points else 0
        fit = [trial for trial in self._survey if not trial.fault and trial.steps >= fewest]
        fit.sort(key=lambda trial: not self.is_quick(trial))
        lines_run = {trial.case: trial.seen.lines_run for trial in fit[:_TRACED_INPUTS]}
        cases = [*lines_run]
        runs = [self._traced(texts, cases) for texts in ({}, *self._other_orders({}))]
        found = []
        for trial, *others in zip(*runs, strict=False):
            if not trial.fault and all(_told(other) == _told(trial) for other in others):
                seen = replace(trial.seen, lines_run=lines_run[trial.case])
                case = replace(trial.case, answer=self.exercise.read(seen.answer))
                found.append(self.exercise.judge(case, seen))
        return found

    def is_quick(self, trial: Trial) -> bool:
        """Return whether the whole call can be followed by hand."""
        is_short = trial.steps <= _MOST_STEPS and trial.seen.lines_run <= self.most_lines
        return is_short and not trial.fault

    @cached_property
    def mutant_runs(self) -> list[tuple[Mutant, list[tuple[Trial, Trial]]]]:
        """Some one-line mutants, each with its quick runs beside those of the unchanged code."""
        before = [trial for trial in self.trials if self.is_quick(trial)]
        others = {*self.harness.program.exercises} - {self.exercise.id}
        # A change in a table of constants would be a test of eyesight.
        named = [s for s in self._code if isinstance(s.node, Function | ast.ClassDef)]
        own = [s for s in named if getattr(s.node, "name", "") not in others]
        seen = what_was_seen(self.exercise.id, self._survey, own)
        slips = (mutant for s in own for mutant in mutants_of(s, seen, adding_code=False))
        mutants = [*filter(_changes_one_line, slips)]
        most = _MUTANTS if self.exercise.step_points else _MUTANTS_WITHOUT_STEPS
        mutants = self._rng.sample(mutants, min(len(mutants), most)) if before else []
        runs = self._screen([{m.statement: m.text} for m in mutants], [t.case for t in before])
        return [
            (mutant, [pair for pair in zip(before, after, strict=False) if self.is_quick(pair[1])])
            for mutant, after in zip(mutants, runs, strict=False)
        ]

    def holds_in_any_order(self, mutant: Mutant, trials: Sequence[Trial]) -> bool:
        versions = self._other_orders({mutant.statement: mutant.text})
        runs = [*self._screen(versions, [trial.case for trial in trials], survey=True)]
        answers = [[(t.seen.returned, t.fault) for t in run] for run in (trials, *runs)]
        return len(runs) == len(versions) and all(each == answers[0] for each in answers)

    def _inputs(self) -> list[Arguments]:
        drawn: list[Arguments | None] = []
        with suppress(ImportError):  # a handout lacks the code that makes some inputs
            drawn += (self.exercise.draw(self._rng) for _ in range(_DRAWS))
        stored = [case.arguments for case in self._cases if case.origin != "drawn"]
        self._rng.shuffle(stored)
        small = [each for each in (*drawn, *stored) if each and len(repr(each)) <= _LONGEST_INPUT]
        if replay := self.exercise.replay:
            small = [each for each in small if replay.suits_a_quiz(each)]
        return [*{Case(each, None).id: each for each in small}.values()][:_INPUTS]

    def _other_orders(self, texts: Texts) -> list[Texts]:
        sources = {statement: texts.get(statement, statement.source) for statement in self._code}
        return [{s: reordered(text, flip) for s, text in sources.items()} for flip in (False, True)]

    def _screen(
        self, versions: Sequence[Texts], cases: Sequence[Case], survey: bool = False
    ) -> Iterator[list[Trial]]:
        until = self._bench.work + limits.REPAIR_LINES
        return self._bench.screen(versions if cases else [], cases, until, survey)

    def _traced(self, texts: Texts, cases: Sequence[Case]) -> list[Trial]:
        modules = {
            name: [StatementSource(s.file, s.line, texts.get(s, s.source)) for s in statements]
            for name, statements in self.harness.statements().items()
        }
        job = self.harness.job(cases, _BUDGET)
        job = replace(job, modules=modules, noted_steps=range(1, LAST_STEP + 1))
        with closing(self.harness.runner.run(job, self.harness.afresh().budget)) as observations:
            return [*map(self.exercise.judge, cases, observations)]


def _told(trial: Trial) -> object:
    lists = [[pair for pair in m.values if pair[1][0] == "["] for m in trial.seen.moments]
    return trial.seen.returned, trial.seen.trace, trial.fault, lists


def _is_for_type_checkers(node: ast.stmt) -> bool:
    match node:
        case ast.ClassDef(bases=[ast.Name("Protocol")]):
            return True
        case ast.Assign(value=ast.Subscript(ast.Name("tuple" | "list" | "set" | "Callable"))):
            return True
    return isinstance(node, IMPORTS)


def _lines_of(statement: Statement) -> Iterator[CodeLine]:
    """Yield its lines, less the docstrings, comments and empty ones."""
    functions = (node for node in ast.walk(statement.node) if isinstance(node, Function))
    docstrings = (f.body[0] for f in functions if is_docstring(f.body[0]))
    hidden = {n for each in docstrings for n in range(each.lineno, (each.end_lineno or 0) + 1)}
    for number, text in enumerate(statement.source.split("\n"), statement.line):
        if number not in hidden and text.strip()[:1] not in ("", "#"):
            yield CodeLine(statement.file, number, text.expandtabs(4).rstrip())


def _changes_one_line(mutant: Mutant) -> bool:
    old, new = mutant.statement.source.split("\n"), mutant.text.split("\n")
    at = mutant.change()[0]
    is_one = old[:at] == new[:at] and old[at + 1 :] in (new[at + 1 :], new[at:])
    keeps_its_indent = mutant.change()[1] != mutant.change()[2]
    return at < len(old) and is_one and keeps_its_indent and ".count(" not in old[at]
