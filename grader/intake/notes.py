"""Tell the student and the instructor how a file was read."""

import ast
import builtins
from collections.abc import Collection, Iterator

from grader.intake.module import Module, is_empty, is_stub
from grader.intake.salvage import Broken

_MOST_OF_A_KIND = 3


def reading_notes(module: Module, exercises: Collection[str]) -> list[str]:
    """What was skipped, brought back or chosen, beyond what the verdicts on `exercises` say."""
    in_verdicts = {name for name in exercises if not module.answers(name)}
    told = [broken for broken in module.broken if broken.function not in in_verdicts]
    return [
        *_first_few([_skipped(b) for b in told if b.kind != "limit"], module),
        *(_skipped(b) for b in told if b.kind == "limit"),
        *_first_few([*module.restored], module),
        *_first_few([*_files_not_run(module)], module),
        *_first_few([*_slashed_comments(module)], module),
        *(note for name in exercises for note in _choices(module, name)),
    ]


def _first_few(notes: list[str], module: Module) -> list[str]:
    if len(notes) <= _MOST_OF_A_KIND + 1:
        return notes
    more = len(notes) - _MOST_OF_A_KIND
    return [*notes[:_MOST_OF_A_KIND], f"{module.path} has {more} more such places."]


def _skipped(broken: Broken) -> str:
    where, problem = f"{broken.file}, line {broken.line}", broken.problem.rstrip(".?")
    match broken.kind:
        case "limit":
            return f"Nothing was read from {where} on: {problem}."
        case "try-it":
            return f"{where} and the rest of its paste were skipped: {problem}."
        case "fence" if broken.function is None:
            return f"{where} is a Markdown fence (```) and was skipped."
    lost = f", with that version of `{broken.function}`" if broken.function else ""
    return f"Syntax error: {where} does not parse and was skipped{lost}: {problem}."


def _files_not_run(module: Module) -> Iterator[str]:
    """Most IPython lines give a notebook no names, and need no note. `%run` does give some."""
    for cell, text in module.texts.items() if module.is_notebook else ():
        for number, line in enumerate(text.split("\n"), 1):
            if line.startswith("%run "):
                yield f"{cell}, line {number} was skipped: %run is not followed. Use `import`."


def _slashed_comments(module: Module) -> Iterator[str]:
    """`found = [] // result` is Python, and divides by a name that nothing defines."""
    if "*" in module.imported:
        return
    for statement in module.statements:
        parts = list(ast.walk(statement.node)) if "//" in statement.source else []
        own = {name for part in parts for name in _given_by(part)}
        for part in parts:
            match part:
                case ast.BinOp(op=ast.FloorDiv(), right=ast.Name(word, lineno=line)):
                    known = (own, module.written, module.imported, vars(builtins))
                    if not any(word in names for names in known):
                        yield (
                            f"{statement.file}, line {line} divides by `{word}`, which is not "
                            "defined. If that is a comment, begin it with # and not with //."
                        )


def _given_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name) | ast.alias(name):
            return [name]
    return []


def _choices(module: Module, name: str) -> Iterator[str]:
    """Which of several definitions of an exercise counts."""
    versions = module.versions(name)
    filled = [statement for statement in versions if not is_stub(statement.node)]
    if not filled or is_empty(filled[-1].node):
        return
    real = [statement for statement in filled if not is_empty(statement.node)]
    graded = f"the one at {module.place(real[-1])} was graded"
    if len(real) > 1:
        times = "twice" if len(real) == 2 else f"{len(real)} times"
        other = module.place(real[-2])
        yield f"{module.path}: `{name}` is defined {times}; {graded}, not the one at {other}."
    if versions[-1] is not real[-1]:
        yield (
            f"{module.path}: `{name}` is still a stub at {module.place(versions[-1])}; {graded}. "
            "Delete the stub: in Python itself the last definition counts."
        )
