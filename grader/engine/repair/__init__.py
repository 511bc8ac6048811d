"""Find a small edit of a student's own code after which every case passes."""

import ast
import warnings
from collections.abc import Callable, Sequence

from grader.engine.readings import TestRun
from grader.engine.repair.bench import Workbench
from grader.engine.repair.patch import as_repair, is_as_saved
from grader.engine.repair.search import Search
from grader.intake.module import IMPORTS
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.result import Repair
from grader.model.trial import Case


def find_repair(
    run: TestRun, scored: Sequence[Case], spare: Sequence[Case], passes: Callable[[str], bool]
) -> Repair | None:
    harness = run.harness
    program, exercise = harness.program, harness.exercise
    if run.trials[0].seen.stuck_at or run.trials[0].ended_by("undefined"):
        return None
    running = [statement for each in harness.statements().values() for statement in each]
    last = {getattr(s.node, "name", s): s for s in running}
    replaced = {s for s in running if isinstance(s.node, ast.FunctionDef)} - {*last.values()}
    # The mistake is not in an exercise that passes, or is stood in for.
    called = program.needed_by([exercise.id], without=replaced) & program.exercises.keys()
    settled = {*exercise.needs, *filter(passes, called - {exercise.id})}
    helpers = {s for s in running if program.effects[s].binds & settled}
    needed = program.needed_by([exercise.id], without=replaced | helpers)
    failed = {skipped[:2] for skipped in run.trials[0].seen.skipped}
    editable = [
        statement
        for statement in running
        if statement not in helpers
        and needed & program.effects[statement].changes
        and _can_be_edited(statement, (statement.file, statement.line) in failed)
        and is_as_saved(statement, program)
    ]
    if sum(statement.source.count("\n") for statement in editable) > limits.REPAIR_SOURCE_LINES:
        editable = [statement for statement in editable if statement is last.get(exercise.id)]
    usable = program.needed_by([exercise.id, *exercise.needs])
    loaded = {
        statement
        for statement in running
        if harness.whole_file
        or not isinstance(statement.node, ast.FunctionDef | ast.ClassDef)
        or usable & program.effects[statement].changes
    }
    with warnings.catch_warnings(action="ignore"):
        found = Search(Workbench(harness, loaded), editable, run.trials, scored, spare).repairs()
    return as_repair(found, program) if found else None


def _can_be_edited(statement: Statement, failed: bool) -> bool:
    short = (
        statement.source.count("\n") <= limits.REPAIR_SOURCE_LINES
        and len(statement.source) < 30_000
    )
    return short and (failed or not isinstance(statement.node, IMPORTS))
