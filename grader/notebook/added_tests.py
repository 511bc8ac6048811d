"""Run the test cells that an instructor has added, in the sandbox and with no kernel.

The notebook is run from the top, as nbgrader runs it, and each test gets the outputs that a kernel
would have given it. nbgrader then scores them by its own rules.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode, v4

from grader.feedback.text import harmless
from grader.intake.collect import read_sources
from grader.intake.module import assemble
from grader.intake.notebooks import cell_python
from grader.intake.program import Program
from grader.intake.recovery import parse_statements
from grader.intake.submission import imported_by
from grader.model import limits
from grader.model.observation import Observation
from grader.notebook import cell_driver
from grader.notebook.cells import grade_id_of
from grader.sandbox.runner import Call, Job, Runner, StatementSource, TimeBudget
from grader.spec.course import Course
from grader.spec.driver import Driver

Outputs = list[NotebookNode]

_DRIVER = Driver.of(cell_driver)
_EVALUATE = "_gridwalk_evaluate"  # a job has to name a function
_ENDINGS = {
    "timeout": "it took too long",
    "overtime": "the notebook took too long",
    "asleep": "it waited too long",
    "memory": "it used too much memory",
}


class _Piece(NamedTuple):
    """A whole test cell, or one statement of any other cell."""

    source: str
    file: str
    test: str = ""  # its id


def run_tests(
    course: Course,
    notebook: NotebookNode,
    folder: Path,
    tests: Collection[str],
    runner: Runner,
    seconds: float,
) -> dict[str, Outputs]:
    """Return each test's outputs. It gets `seconds` of CPU time, and imports from `folder`."""
    cells = {f"cell {n}": c for n, c in enumerate(notebook.cells, 1) if c.cell_type == "code"}
    program = _program(course, cells, folder)
    pieces = list(_pieces(program, cells, tests))
    test_files = {piece.file for piece in pieces if piece.test}
    job, budget = _job(program, test_files), TimeBudget(limits.SUBMISSION_SECONDS)
    waiting = {piece.test: piece for piece in pieces if piece.test}
    outputs: dict[str, Outputs] = {}
    # What ends the process is left out of the next one, as a kernel goes on after an interrupt.
    while waiting and not budget.is_spent:
        while pieces[-1].test not in waiting:
            pieces.pop()
        calls = [_call(p, seconds if p.test else limits.LOADING_SECONDS) for p in pieces]
        with closing(runner.run(replace(job, calls=calls), budget)) as observations:
            seen = list(observations)
        if stuck_at := seen[0].stuck_at:
            job = _without(job, stuck_at)
            continue
        for piece, observation in zip(pieces, seen, strict=False):
            if waiting.pop(piece.test, None):
                outputs[piece.test] = _outputs(observation, piece.source)
        del pieces[len(seen) - 1]
    return outputs | {id: [_stopped("overtime")] for id in waiting}


def failure(outputs: Outputs) -> str:
    """Return why nbgrader would give these outputs 0, or nothing if it would not."""
    for output in outputs:
        if output.output_type == "error":
            return str(output.traceback[-1])
    return "it wrote to stderr" if any(o.get("name") == "stderr" for o in outputs) else ""


def overshoots(outputs: Outputs, points: float) -> bool:
    """For a value above a cell's points, nbgrader would throw out the whole submission."""
    with suppress(ValueError):
        return any(float(o.data["text/plain"]) > points for o in outputs if "data" in o)
    return False


def _program(course: Course, cells: dict[str, NotebookNode], folder: Path) -> Program:
    texts = {label: cell_python(cell.source) for label, cell in cells.items()}
    read = (p for n, label in enumerate(texts, 1) for p in parse_statements(texts[label], label, n))
    module = assemble("The notebook", texts, read, is_notebook=True)
    return Program(module, (module, *imported_by(module, read_sources(folder))), course.files)


def _pieces(
    program: Program, cells: dict[str, NotebookNode], tests: Collection[str]
) -> Iterator[_Piece]:
    statements: dict[str, list[str]] = {label: [] for label in cells}
    for statement in program.module.statements:
        statements[statement.file].append(statement.source)
    for label, cell in cells.items():
        if (id := grade_id_of(cell) or "") in tests:
            yield _Piece(cell.source, label, id)
        else:
            yield from (_Piece(source, label) for source in statements[label])


def _job(program: Program, test_files: Collection[str]) -> Job:
    """Definitions are loaded first, so that an answer counts even if it stands below its test."""
    main = program.imports.main
    kept = {name: [*each] for name, each in program.statements.items()}
    kept[main] = [s for s in kept[main] if s not in program.acting and s.file not in test_files]
    modules = {
        name: [StatementSource(s.file, s.line, s.source) for s in kept[name]] for name in kept
    }
    modules[main].append(
        StatementSource("<gridwalk>", 1, f"from builtins import eval as {_EVALUATE}")
    )
    return Job(modules, main, _EVALUATE, _DRIVER.source, (), imports=program.imports.meanings)


def _without(job: Job, statement: tuple[str, int]) -> Job:
    modules = {name: [s for s in each if s[:2] != statement] for name, each in job.modules.items()}
    return replace(job, modules=modules)


def _call(piece: _Piece, seconds: float) -> Call:
    """A call's time goes by the steps that it is expected to take."""
    steps = max(seconds - limits.CPU_SECONDS, 0) / limits.SILENT_CPU_SECONDS_PER_STEP
    return Call((piece.source, piece.file), 0, int(steps))


def _outputs(seen: Observation, source: str) -> Outputs:
    match seen.answer:
        case (tuple(printed), tuple(complained), str(error), int(line), str(shown)):
            streams = {"stdout": printed, "stderr": complained}
            outputs = [_stream(name, lines) for name, lines in streams.items() if lines]
        case _:
            return [_stopped(seen.fault.kind if seen.fault else "")]
    if error:
        place = [f"Line {line}: {row.strip()}" for row in source.split("\n")[line - 1 : line]]
        outputs.append(_error([*place, error]))
    elif shown:
        data = {"text/plain": harmless(shown)}
        outputs.append(v4.new_output("execute_result", data, execution_count=None))
    return outputs


def _stream(name: str, lines: Sequence[object]) -> NotebookNode:
    text = harmless("".join(f"{line}\n" for line in lines))
    output: NotebookNode = v4.new_output("stream", name=name, text=text)
    return output


def _stopped(kind: str) -> NotebookNode:
    return _error([f"Stopped: {_ENDINGS.get(kind, 'it ended Python')}."])


def _error(lines: Sequence[str]) -> NotebookNode:
    name, _, value = harmless(lines[-1]).partition(": ")
    told = [*map(harmless, lines)]
    output: NotebookNode = v4.new_output("error", ename=name, evalue=value, traceback=told)
    return output
