"""Verdicts that need no run: the function is missing, a stub, or not Python."""

import ast
import re
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from grader.intake.module import DEFINITIONS, IMPORTS, Module, bound_names, is_empty, is_filler
from grader.intake.recovery import Broken
from grader.intake.statements import Statement
from grader.intake.submission import Submission
from grader.model.result import Place, Status

Kind = Literal[
    "no-file",
    "unreadable",
    "not-started",
    "unfinished",
    "undefined",
    "misplaced",
    "replaced",
    "broken",
]


class Absence(NamedTuple):
    kind: Kind
    status: Status
    summary: str
    mistake: str | None = None
    places: tuple[Place, ...] = ()
    written: str = ""  # the function's name, as the student misspelt it


MISTAKES = (
    "misspelt-name",
    "defined-inside-another",
    "replaced-by-stub",
    "syntax-error",
    "markdown-fence",
)
NOT_STARTED = Absence("not-started", "todo", "Not started.")


def absence(name: str, submission: Submission, wanted: Mapping[str, str]) -> Absence | None:
    """Return why there is nothing to run, or None if there is something."""
    module = submission.homes.get(name)
    if name in submission.unreadable:
        return Absence("unreadable", "failed", submission.unreadable[name])
    if module is None:
        return Absence("no-file", "todo", no_file(wanted[name]))
    if module.answers(name):
        return _inside_itself(name, module) or _emptied_below(name, module)
    for broken in reversed(module.broken):
        if broken.function == name:
            return _not_python(module, broken)
    if name in module.imported or ("*" in module.imported and name not in module.stubs):
        return None
    elsewhere = (
        _misspelt(name, module, wanted)
        or _inside_another(name, module)
        or _among_broken_lines(name, module)
    )
    if elsewhere or name in module.written:
        return elsewhere
    return NOT_STARTED if name in module.stubs else missing(name, module)


def no_file(file: str) -> str:
    return f"There is no {file}."


def missing(name: str, module: Module) -> Absence:
    return Absence("undefined", "todo", f"{module.path} does not define {name}.")


def syntax_error(broken: Broken) -> str:
    return f"Syntax error at {broken.file}, line {broken.line}: {broken.problem.rstrip('.?')}."


def _not_python(module: Module, broken: Broken) -> Absence:
    source = module.texts[broken.file].split("\n")[broken.line - 1]
    place = Place(broken.file, broken.line, broken.function or "", source.strip()[:200])
    mistake = "markdown-fence" if broken.kind == "fence" else "syntax-error"
    return Absence("broken", "failed", syntax_error(broken), mistake, (place,))


def _among_broken_lines(name: str, module: Module) -> Absence | None:
    header = re.compile(rf"\bdef +{re.escape(name)} *\(")
    lines = {file: text.split("\n") for file, text in module.texts.items()}
    for broken in module.broken:
        left_out = lines[broken.file][broken.lines.start - 1 : broken.lines.stop - 1]
        if any(header.search(line.partition("#")[0]) for line in left_out):
            return _not_python(module, broken)
    return None


def _givers(name: str, module: Module) -> list[Statement]:
    return [statement for statement in module.statements if name in bound_names(statement.node)]


def _emptied_below(name: str, module: Module) -> Absence | None:
    """A stub that has lost its `raise` replaces the work above it, as it does in Python."""
    *above, last = _givers(name, module)
    if not is_empty(last.node):
        return None
    work = next(statement for statement in reversed(above) if not is_empty(statement.node))
    summary = (
        f"{last.file}, line {last.node.lineno} defines {name} again with an empty body, which "
        f"replaces your work at {module.place(work)}. Delete the empty one."
    )
    return Absence("replaced", "failed", summary, "replaced-by-stub")


def _inside_itself(name: str, module: Module) -> Absence | None:
    """Find a whole function that was pasted into its stub, which is left with nothing to do."""
    last = _givers(name, module)[-1]
    if not isinstance(last.node, ast.FunctionDef):
        return None
    idle = (*DEFINITIONS, *IMPORTS, ast.Raise)
    if all(isinstance(node, idle) or is_filler(node) for node in last.node.body):
        for node in last.node.body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                advice = (
                    f"Delete the outer `def` at line {last.node.lineno}, and remove the indent."
                )
                return _nested(last, node, advice)
    return None


def _inside_another(name: str, module: Module) -> Absence | None:
    beside_stub = bool(module.versions(name))
    for statement in module.statements:
        parts = list(ast.walk(statement.node))
        # Beside an untouched stub, one that is called where it stands is a helper of that name.
        is_used = any(isinstance(part, ast.Name) and part.id == name for part in parts)
        if beside_stub and is_used:
            continue
        for node in parts[1:]:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return _nested(statement, node, "Remove its indent.")
    return None


def _nested(outer: Statement, inner: ast.FunctionDef, advice: str) -> Absence:
    around = getattr(outer.node, "name", "something else")
    summary = f"{outer.file}, line {inner.lineno} defines {inner.name} inside {around}. {advice}"
    return Absence("misplaced", "todo", summary, "defined-inside-another")


def _misspelt(name: str, module: Module, exercises: Collection[str]) -> Absence | None:
    beside_stub = bool(module.versions(name))
    for statement in module.statements:
        node = statement.node
        if not isinstance(node, DEFINITIONS) or node.name in exercises or node.name in module.stubs:
            continue
        if _misspells(node.name, name, exercises, beside_stub):
            where = f"{statement.file}, line {node.lineno}"
            summary = f"{where} defines {node.name}, but the exercise is spelt {name}."
            return Absence("misplaced", "todo", summary, "misspelt-name", written=node.name)
    return None


def _misspells(written: str, name: str, exercises: Collection[str], beside_stub: bool) -> bool:
    from difflib import SequenceMatcher

    def likeness(exercise: str) -> float:
        theirs, ours = (text.lower().replace("_", "") for text in (written, exercise))
        return SequenceMatcher(None, theirs, ours).ratio()

    # Beside an untouched stub, a like name is more often a helper than a slip.
    close_enough = likeness(name) >= (0.9 if beside_stub else 0.8)
    return close_enough and name == max(exercises, key=likeness)
