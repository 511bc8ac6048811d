"""Work out which of a student's own files each of their `import` lines means."""

import ast
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.intake.files import WORK_NAME
from grader.intake.module import Module, bound_names, globals_used
from grader.intake.statements import Statement

# A student's files are loaded as this package, so that none can hide a standard module.
ROOT = "submission"
STANDARD_ONLY = "The exercises use the standard library only, and your own files."

_MOST_GUARDED = 3
_WRITES_A_FILE = re.compile(r"(?:%%|')(?:write)?file\W+(?:a +)?(\w+)\.py\b")

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Imports:
    main: str
    modules: dict[str, Module]  # by full name: the main one, and all that it reaches
    meanings: dict[tuple[str, str], str]  # (importer, name as written) -> full name
    notes: tuple[str, ...]
    guarded: dict[Statement, str]  # each `try` that hides a failing import, with its note


def imports_of(main: Module, others: Sequence[Module]) -> Imports:
    own = _by_name(main, others)
    places = {name[:length] for name in own for length in range(2, len(name) + 1)}
    by_last_part: dict[str, list[Parts]] = {}
    for place in sorted(places):
        by_last_part.setdefault(place[-1], []).append(place)
    main_name = next(name for name, module in own.items() if module is main)
    reached, meanings, notes = [main_name], {}, []
    for importer in reached:
        # A `%%writefile` cell is read as a part of the notebook, so its file means the notebook.
        saved = {
            (name,) for t in own[importer].texts.values() for name in _WRITES_A_FILE.findall(t)
        }
        known_here = {*by_last_part, *(name for (name,) in saved)}
        for dots, written, wanted in _imported_names(own[importer], known_here):
            standard = not dots and written[0] in sys.stdlib_module_names
            found = _find(importer, written, by_last_part.get(written[-1], []), standard)
            if found is None and not standard and written in saved:
                found = importer
            if found is None:
                continue
            if standard:
                if not _provides(own.get(found), wanted, own[importer]):
                    continue
                notes.append(f"Your own {own[found].path} was used, not Python's {written[0]}.")
            meanings[".".join(importer), dots + ".".join(written)] = ".".join(found)
            packages = (found[:length] for length in range(2, len(found)))
            for name in (*packages, found, *((*found, part) for part in sorted(wanted))):
                if name in own and name not in reached:
                    reached.append(name)
    folder = PurePosixPath(main.path).parent
    apart = [own[n].path for n in reached if PurePosixPath(own[n].path).parent != folder]
    if apart:
        notes.append(f"{main.path} imports {max(apart)}, from another folder. Hand that in too.")
    modules = {".".join(name): own[name] for name in reached}
    known = sys.stdlib_module_names | {written.partition(".")[0] for _, written in meanings}
    guarded = dict(pair for module in modules.values() for pair in _hidden_failures(module, known))
    notes += [*guarded.values()][:_MOST_GUARDED]
    return Imports(".".join(main_name), modules, meanings, tuple(dict.fromkeys(notes)), guarded)


def _hidden_failures(module: Module, known: Collection[str]) -> Iterator[tuple[Statement, str]]:
    """Yield each import that will fail inside a `try`, where the loader cannot see it fail."""
    for statement in _with_imports(module):
        tries = (node for node in ast.walk(statement.node) if isinstance(node, ast.Try))
        for node in (node for attempt in tries for node in attempt.body):
            match node:
                case ast.Import(aliases):
                    names = [alias.name for alias in aliases]
                case ast.ImportFrom(str(name), level=0):
                    names = [name]
                case _:
                    continue
            if lacking := [name for name in names if name.partition(".")[0] not in known]:
                where = f"{statement.file}, line {node.lineno}"
                yield statement, f"{where} cannot import {lacking[0]}. {STANDARD_ONLY}"


def _by_name(main: Module, others: Sequence[Module]) -> dict[Parts, Module]:
    def name_of(module: Module, stem: str) -> Parts:
        folders = (part.replace(".", "_") for part in PurePosixPath(module.path).parent.parts)
        return (ROOT, *folders) if stem == "__init__" else (ROOT, *folders, stem or "_")

    scripts = [m for m in others if not m.is_notebook and WORK_NAME.search(m.path)]
    own = {name_of(module, module.original_name): module for module in scripts}
    own |= {name_of(module, module.name): module for module in scripts}
    own = {name: module for name, module in own.items() if module is not main}
    stems = (main.original_name, main.name, f"{main.name} itself")
    return own | {next(n for stem in stems if (n := name_of(main, stem)) not in own): main}


def _with_imports(module: Module) -> list[Statement]:
    return [statement for statement in module.statements if "import" in statement.source]


def _imported_names(module: Module, own: Collection[str]) -> Iterator[tuple[str, Parts, set[str]]]:
    """Yield each import's leading dots, its module's name, and the names taken from that module."""
    words = {word for s in _with_imports(module) for word in re.findall(r"\w+", s.source)}
    if words.isdisjoint(own):
        return
    nodes = [node for statement in module.statements for node in ast.walk(statement.node)]
    attributes: dict[str, set[str]] = {}
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            attributes.setdefault(node.value.id, set()).add(node.attr)
    for node in nodes:
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    wanted = attributes.get(alias.asname or alias.name, set())
                    yield "", tuple(alias.name.split(".")), wanted
            case ast.Call(
                ast.Name("import_module") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(name))],
            ):
                yield "", tuple(name.split(".")), set()
            case ast.ImportFrom(None, aliases, int(level)):
                yield from (("." * level, (alias.name,), set()) for alias in aliases)
            case ast.ImportFrom(str(name), aliases, int(level)):
                yield "." * level, tuple(name.split(".")), {alias.name for alias in aliases}


def _find(importer: Parts, written: Parts, candidates: list[Parts], standard: bool) -> Parts | None:
    """Return the nearest module that fits. An upload may lose folders, so the last part will do."""
    beside = (*importer[:-1], *written)
    found = [name for name in candidates if name != importer and (name == beside or not standard)]

    def fit(name: Parts) -> tuple[bool, bool, bool, int]:
        whole = name[-len(written) :] == written
        return name == beside, whole, name[:-1] in (importer, importer[:-1]), -len(name)

    return max(found, key=fit, default=None)


def _provides(module: Module | None, wanted: set[str], importer: Module) -> bool:
    """Whether a file named like a standard module, such as `random.py`, has what is imported."""
    if module is None or not wanted:
        return False
    defined = {name for statement in module.statements for name in bound_names(statement.node)}
    if "*" in wanted:
        used = {name for s in importer.statements for name in globals_used(s.code)}
        return not defined.isdisjoint(used - importer.written)
    return bool(module.written) and wanted <= defined
