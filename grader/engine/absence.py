"""Verdicts that need no run: the function is missing, a stub, or not Python."""

import ast
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from grader.intake.module import DEFINITIONS, Module
from grader.intake.salvage import Broken
from grader.intake.submission import Submission
from grader.model.result import Place, Status

Kind = Literal[
    "no-file", "unreadable", "not-started", "unfinished", "undefined", "misplaced", "broken"
]


class Absence(NamedTuple):
    kind: Kind
    status: Status
    summary: str
    mistake: str | None = None
    places: tuple[Place, ...] = ()


NOT_STARTED = Absence("not-started", "todo", "Not started.")


def absence(name: str, submission: Submission, wanted: Mapping[str, str]) -> Absence | None:
    """Why there is nothing to run, or None if there is something."""
    module = submission.homes.get(name)
    if name in submission.unreadable:
        return Absence("unreadable", "failed", submission.unreadable[name])
    if module is None:
        return Absence("no-file", "todo", no_file(wanted[name]))
    if name in module.written:
        return None
    for broken in module.broken:
        if broken.function == name:
            place = (place_in(module, broken),)
            return Absence("broken", "failed", syntax_error(broken), "syntax-error", place)
    if name in module.imported or ("*" in module.imported and name not in module.stubs):
        return None
    return _misplaced(name, module, wanted) or (
        NOT_STARTED if name in module.stubs else missing(name, module)
    )


def no_file(file: str) -> str:
    return f"There is no {file}."


def missing(name: str, module: Module) -> Absence:
    return Absence("undefined", "todo", f"{module.path} does not define {name}.")


def syntax_error(broken: Broken) -> str:
    return f"Syntax error at {broken.file}, line {broken.line}: {broken.problem.rstrip('.?')}."


def place_in(module: Module, broken: Broken) -> Place:
    source = module.texts[broken.file].split("\n")[max(broken.line, 1) - 1]
    return Place(broken.file, broken.line, broken.function or "", source.strip()[:200])


def _misplaced(name: str, module: Module, exercises: Collection[str]) -> Absence | None:
    """The student has written it, but not where or as it is looked for."""
    functions = [s for s in module.statements if isinstance(s.node, DEFINITIONS)]
    own = {s.node.name: s for s in functions if s.node.name not in exercises}  # type: ignore[attr-defined]
    for written, statement in own.items():
        if written not in module.stubs and _misspells(
            written, name, exercises, beside_stub=name in module.stubs
        ):
            where = f"{statement.file}, line {statement.node.lineno}"
            summary = f"{where} defines {written}, but the exercise is spelt {name}."
            return Absence("misplaced", "todo", summary, "misspelt-name")
    for statement in functions if name not in module.stubs else ():
        for node in ast.walk(statement.node):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                where = f"{statement.file}, line {node.lineno}"
                summary = f"{where} defines {name} inside something else. Remove its indent."
                return Absence("misplaced", "todo", summary, "defined-inside-another")
    mentioned_in = {file for file, text in module.texts.items() if f"def {name}" in text}
    for broken in module.broken:
        if name not in module.stubs and broken.file in mentioned_in:
            place = (place_in(module, broken),)
            return Absence("broken", "failed", syntax_error(broken), "syntax-error", place)
    return None


def _misspells(written: str, name: str, exercises: Collection[str], beside_stub: bool) -> bool:
    from difflib import SequenceMatcher

    def likeness(exercise: str) -> float:
        theirs, ours = (text.lower().replace("_", "") for text in (written, exercise))
        return SequenceMatcher(None, theirs, ours).ratio()

    # Beside an untouched stub, a like name is more often a helper than a slip.
    close_enough = likeness(name) >= (0.9 if beside_stub else 0.8)
    return close_enough and name == max(exercises, key=likeness)
