"""Find small edits of a student's own code after which every case passes, or the first of them."""

import ast
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from grader.engine.readings import TestRun
from grader.engine.repair.bench import Workbench
from grader.engine.repair.evidence import would_give
from grader.engine.repair.first_step import Failure, first_step
from grader.engine.repair.patch import as_repair, as_saved, is_as_saved
from grader.engine.repair.search import Search
from grader.intake.module import IMPORTS
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.result import ExerciseResult
from grader.model.trial import Case
from grader.spec.general_mistakes import with_general

_MOST_EDITS_TOLD = 2
_FAILURES_RERUN = 40
_DEFINITIONS = ast.FunctionDef | ast.ClassDef


def with_repair(
    result: ExerciseResult,
    run: TestRun,
    cases: Sequence[Case],
    passes: Callable[[str], bool],
    given: Sequence[Statement],
) -> ExerciseResult:
    """Return the result with what the search found. `given` is the code that the stubs provide."""
    harness, program = run.harness, run.harness.program
    if run.trials[0].seen.stuck_at or run.trials[0].ended_by("undefined"):
        return result
    faulty = _faulty_import(run)
    statements = _with_import(run, faulty) if faulty else harness.statements()
    running = [statement for each in statements.values() for statement in each]
    usable = program.needed_by([result.id, *harness.exercise.needs])
    loaded = {
        statement
        for statement in running
        if harness.whole_file
        or not isinstance(statement.node, _DEFINITIONS)
        or usable & program.effects[statement].changes
    }
    untouched = {statement.source for statement in given}
    suspects = [
        statement
        for statement in (*filter(None, [faulty]), *_suspects(run, running, passes))
        if statement in loaded
        and statement.source not in untouched
        and is_as_saved(statement, program)
    ]
    editable = {*_within_limits(suspects, result.id)}
    bench = Workbench(harness, statements, loaded)
    failure = _failure(result, run)
    search = Search(bench, [s for s in running if s in editable], run.trials, cases, failure.first)
    with warnings.catch_warnings(action="ignore"):
        if found := search.repairs():
            result = replace(
                result,
                edits_needed=len(found[0].distinct_changes()),
                is_attempt=result.is_attempt or _reads_its_input(running, result.id),
            )
            if result.edits_needed <= _MOST_EDITS_TOLD:
                return replace(result, repair=as_repair(found, program))
        result = replace(result, search_ended="clock" if bench.out_of_time else "budget")
        step = first_step(search, found[0] if found else None, failure, bench)
    if step is None:
        return result
    return replace(result, first_step=replace(as_repair([step[0]], program), effect=step[1]))


def _faulty_import(run: TestRun) -> Statement | None:
    """Return the import, as it was typed, that may have been meant to give a missing name."""
    first, program = next(t for t in run.trials if not t.passed), run.harness.program
    imports = (s for s in program.effects if isinstance(s.node, IMPORTS))
    return next((as_saved(s, program) for s in imports if would_give(s, first)), None)


def _with_import(run: TestRun, whole: Statement) -> dict[str, list[Statement]]:
    """Return each module's statements, with this import first and in place of its parts."""
    statements = run.harness.statements()
    for name, written in run.harness.program.statements.items():
        if parts := [s for s in written if (s.file, s.line) == (whole.file, whole.line)]:
            statements[name] = [whole, *(s for s in statements[name] if s not in parts)]
    return statements


def _suspects(
    run: TestRun, running: Sequence[Statement], passes: Callable[[str], bool]
) -> Iterator[Statement]:
    """Yield the statements that the exercise rests on, and that may hold the mistake."""
    program, exercise = run.harness.program, run.harness.exercise
    code = [statement for statement in running if not isinstance(statement.node, IMPORTS)]
    last = {getattr(s.node, "name", s): s for s in code}
    replaced = {s for s in code if isinstance(s.node, ast.FunctionDef)} - {*last.values()}
    # The mistake is not in an exercise that passes, or is stood in for.
    called = program.needed_by([exercise.id], without=replaced) & program.exercises.keys()
    settled = {*exercise.needs, *filter(passes, called - {exercise.id})}
    helpers = {s for s in code if program.effects[s].binds & settled}
    needed = program.needed_by([exercise.id], without=replaced | helpers)
    yield from (s for s in code if s not in helpers and needed & program.effects[s].changes)


def _reads_its_input(running: Sequence[Statement], function: str) -> bool:
    """If not, its repair has written the answer, and has not corrected a slip."""
    for node in [s.node for s in running if getattr(s.node, "name", "") == function][-1:]:
        inputs = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)} - {"steps"}
        return any(isinstance(part, ast.Name) and part.id in inputs for part in ast.walk(node))
    return False


def _within_limits(statements: Sequence[Statement], function: str) -> Iterator[Statement]:
    """Yield the function itself, and then the shortest of the others while there is room."""
    lines = 0
    for statement in sorted(
        statements, key=lambda s: (getattr(s.node, "name", "") != function, len(s.source))
    ):
        is_code = isinstance(statement.node, _DEFINITIONS)
        longest = limits.REPAIR_CODE_LETTERS if is_code else limits.REPAIR_TABLE_LETTERS
        more = lines + statement.source.count("\n") + 1
        if len(statement.source) <= longest and more <= limits.REPAIR_SOURCE_LINES:
            lines = more
            yield statement


def _failure(result: ExerciseResult, run: TestRun) -> Failure:
    failing = sorted((t for t in run.trials if not t.passed), key=lambda t: t.right_answer)
    example = next((t for t in failing if t.arguments == result.details.arguments), None)
    first = example or failing[0]
    spread = {trial.case for trial in failing[:: len(failing) // _FAILURES_RERUN + 1]}
    trials = [
        t for t in run.trials if t is first or (not t.case.heavy and (t.passed or t.case in spread))
    ]
    mistakes = with_general(run.harness.exercise.mistakes)
    mistake = next((m for m in mistakes if m.name == result.mistake), None)
    return Failure(trials, first, example is not None, mistake)
