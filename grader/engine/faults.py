"""Put a fault into plain words, with the student's own file and line."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from grader.engine.absence import syntax_error
from grader.intake.imports import ROOT, STANDARD_ONLY
from grader.intake.module import DEFINITIONS, bound_names
from grader.intake.program import Program
from grader.model import limits
from grader.model.observation import Fault, Frame, Observation, Skipped
from grader.model.result import Place
from grader.spec.python_errors import misspelt_import

_MOST_PLACES = 4
_LOOPING = ("timeout", "memory", "runaway")
# An ImportError names our package for the student's files, and a path on the grader's machine.
_GRADERS_PLACES = re.compile(rf"(?<=')(?:{ROOT}\.)|(?<=') \((?:.*\.(?:py|so)|unknown location)\)$")


def describe_fault(seen: Observation, program: Program, name: str) -> tuple[str, tuple[Place, ...]]:
    assert seen.fault
    fault = _at_its_loop(seen, program) if seen.fault.kind in _LOOPING else seen.fault
    places = _places(fault.frames, program) or definition(program, name)
    if seen.stuck_at:
        return f"The file does not load: {unfinished_loading(seen)}", places
    where = f" at {places[-1].file}, line {places[-1].line}" if places else ""
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", fault.text)
    advice = (
        "" if program.module.versions(name) else ". Define it without an indent, outside any `if`"
    )
    words = {
        "crash": f"It crashed{where}: {text}",
        "exit": f"It ended the whole program{where} instead of returning",
        "recursion": f"It recursed too deeply{where}, and does not seem to stop",
        "memory": f"It used more than {limits.MEMORY_BYTES >> 20} MB of memory{where}",
        "endless": f"The answer of the function{where} never ends, or is far too long",
        "runaway": f"The search ran away{where}: it was stopped after {seen.steps - 1} steps",
        "timeout": f"It ran out of time, still busy{where if fault.frames else ''}",
        "asleep": f"It slept or waited for too long{where}",
        "overtime": "Its cases together took longer than this exercise may",
        "died": f"Python itself crashed or was ended{where}",
        "undefined": f"{name} is not a function once the file is loaded{advice}",
    }
    summary = words.get(fault.kind, "It interfered with the grader's own messages")
    return summary.rstrip(".") + ".", places


def clues(seen: Observation, program: Program) -> Iterator[str]:
    """Describe what a traced run saw of the student's own variables."""
    if seen.fault and seen.fault.values:
        values = "; ".join(f"`{name}` is {value}" for name, value in seen.fault.values)
        yield f"On that line, {values}."
    for kind, file, line, words in seen.noticed:
        if kind == "list-and-tuple" and file in program.texts:
            yield (
                f"At {file}, line {line}, {' is compared with '.join(words)}. A list never equals "
                "a tuple, even with the same items."
            )
            return


def unfinished_loading(seen: Observation) -> str:
    assert seen.fault and seen.stuck_at
    file, line = seen.stuck_at
    ends = {
        "memory": f"used more than {limits.MEMORY_BYTES >> 20} MB of memory",
        "exit": "ended the whole program",
        "died": "crashed Python",
        "garbled": "interfered with the grader",
    }
    end = ends.get(seen.fault.kind, "was still running when the time for loading was up")
    return f"{file}, line {line} {end}."


def skipped_statement(skipped: Skipped) -> str:
    why = _GRADERS_PLACES.sub("", skipped.why).rstrip(".")
    said = f"{skipped.file}, line {skipped.line} was skipped: {why}."
    if misspelt := misspelt_import(why):
        return f"{said} {misspelt}"
    if skipped.why.startswith("ModuleNotFoundError"):
        return f"{said} {STANDARD_ONLY}"
    return said


def why_missing(seen: Observation, program: Program, exercise: str) -> Iterator[str]:
    """Describe what went wrong at the top level of a file, where that explains a missing name."""
    assert seen.fault
    lacking = [exercise] if seen.fault.kind == "undefined" else _missing_names(seen.fault.text)
    yield from _guarded_imports(seen.fault, program)
    if not lacking:
        return
    failed = {(skipped.file, skipped.line): skipped for skipped in seen.skipped}
    broken = [b for module in program.imports.modules.values() for b in module.broken]
    for name in lacking:  # which grows: a statement may have failed for lack of another name
        for statement, effects in program.effects.items():
            if _sets_global(statement.node, name):
                where = f"{statement.file}, line {statement.node.lineno}"
                yield f"{name} has no value until the function at {where} has set it."
            if effects.binds.isdisjoint({name, "*"}):
                continue
            if skipped := failed.pop((statement.file, statement.line), None):
                yield skipped_statement(skipped)
                lacking += _missing_names(skipped.why)
            elif isinstance(statement.node, ast.If) and "__name__" in effects.reads:
                yield f'{name} is set under `if __name__ == "__main__":`, which is not run.'
        yield from (syntax_error(b) for b in broken if name in (b.function, *b.names))


def _guarded_imports(fault: Fault, program: Program) -> Iterator[str]:
    """Describe the imports in a `try` that were to give a name on the line that crashed."""
    crashed = _places(fault.frames, program)[-1:] if fault.kind == "crash" else ()
    names = {name for place in crashed for name in re.findall(r"\w+", place.source)}
    for statement, words in program.imports.guarded.items():
        if not isinstance(statement.node, DEFINITIONS) and names & program.effects[statement].binds:
            yield words


def _sets_global(node: ast.stmt, name: str) -> bool:
    return isinstance(node, ast.FunctionDef) and any(
        isinstance(part, ast.Global) and name in part.names for part in node.body
    )


def _missing_names(error: str) -> list[str]:
    return re.findall(r"NameError: name '(\w+)'", error)


def _places(stack: Sequence[Frame], program: Program) -> tuple[Place, ...]:
    frames = [frame for frame in stack if frame.file in program.texts and frame.line > 0]
    places: list[Place] = []
    for frame in list(dict.fromkeys(frames[::-1]))[:_MOST_PLACES][::-1]:
        lines = program.texts[frame.file].split("\n")
        source = lines[frame.line - 1] if 0 < frame.line <= len(lines) else ""
        if not places or places[-1].line != frame.line:
            places.append(Place(*frame, source.strip()[:200]))
    return tuple(places)


def definition(program: Program, name: str) -> tuple[Place, ...]:
    homes = [s for s in program.module.statements if name in bound_names(s.node)]
    return _places([Frame(s.file, s.node.lineno, name) for s in homes[-1:]], program)


def _at_its_loop(seen: Observation, program: Program) -> Fault:
    """Point at the loop: the line on which a busy call happens to be stopped is chance."""
    fault = seen.fault
    assert fault
    for kind, file, line, words in seen.noticed:
        if kind == "loop":
            functions = [frame.function for frame in fault.frames]
            if (name := "".join(words)) in functions:  # or else the call got past that loop
                callers = fault.frames[: functions.index(name)]
                return replace(fault, frames=(*callers, Frame(file, line, name)))
    for kinds in (ast.While, ast.For):
        for depth, frame in reversed(list(enumerate(fault.frames))):
            loops = [
                node.lineno
                for statement in chain(*program.statements.values())
                if statement.file == frame.file and _spans(statement.node, frame)
                for node in ast.walk(statement.node)
                if isinstance(node, kinds) and _spans(node, frame)
            ]
            if loops:
                at_loop = Frame(frame.file, max(loops), _named(fault.frames[: depth + 1]))
                return replace(fault, frames=(*fault.frames[:depth], at_loop))
    return fault


def _spans(node: ast.stmt, frame: Frame) -> bool:
    return node.lineno <= frame.line <= (node.end_lineno or 0)


def _named(frames: Sequence[Frame]) -> str:
    """Return the name of the innermost function that is not a comprehension or a lambda."""
    return next((f.function for f in frames[::-1] if not f.function.startswith("<")), "")
