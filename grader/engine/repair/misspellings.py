"""Edits that respell the name, attribute or module that an error could not find."""

import ast
import builtins
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from importlib import import_module
from queue import Queue

from grader.engine.repair.scope import Seen
from grader.engine.repair.source import Edit, Source
from grader.intake.module import IMPORTS

# Only these are imported to learn their names, since the module's name is the student's text.
_MODULES = ("bisect", "collections", "copy", "functools", "heapq", "itertools", "math", "queue")
_TYPES = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict, str, deque, Queue)}
_KEYWORDS = ("key", "reverse", "default", "start", "maxlen")
_COST = 0.3  # below every other edit's, so that no edit merely avoids the misspelt line
_CLOSE = 0.72
_WORD = re.compile(r'''#.*|"""[\s\S]*?"""|"[^"\n]*"|'[^'\n]*'|([^\W\d]\w*)''')


def edits(source: Source, seen: Seen) -> Iterator[Edit]:
    if not (seen.error and seen.error.name):
        return
    missing, places = seen.error.name, _places(source)
    if missing not in places and isinstance(source.tree.body[0], IMPORTS):
        for other in close_to(missing, places):
            yield _respelt(source, places[other], other, missing, _COST)
    meant = close_to(missing, _known(seen, source)) if missing in places else []
    for rank, other in enumerate(meant):
        # Where a name is set once and never used, that spelling is the odd one out.
        is_odd = len(places.get(other, ())) == 1 < len(places[missing]) and other in _set_in(source)
        old, new = (other, missing) if is_odd else (missing, other)
        yield _respelt(source, places[old], old, new, _COST + 0.1 * rank)


def close_to(name: str, known: Iterable[str]) -> list[str]:
    others = sorted({other for other in known if other != name and not other.startswith("__")})
    close = get_close_matches(name.lower(), {other.lower() for other in others}, 3, _CLOSE)
    return [other for lowered in close for other in others if other.lower() == lowered]


def _known(seen: Seen, source: Source) -> list[str]:
    """Return the names that could have been meant where the error arose."""
    assert seen.error
    error, name = seen.error.text, seen.error.name
    if "No module named" in error:
        return [*sys.stdlib_module_names]
    if module := re.search(r"(?:module|from) '(\w+)'", error):
        return dir(import_module(module[1])) if module[1] in _MODULES else []
    if "keyword argument" in error:
        return [*_KEYWORDS]
    if owner := re.search(r"'([\w.]+)' (?:object )?has no attribute", error):
        if any(hasattr(kind, name) for kind in _TYPES.values()):
            return []  # it is spelt right, and the value is of the wrong type
        kind = _TYPES.get(owner[1].rpartition(".")[2])
        return dir(kind) if kind else [*_set_in(source), *dir(Queue), "count"]
    if name in _MODULES:
        return []
    return [*_set_in(source), *seen.globals, *dir(builtins)]


def _set_in(source: Source) -> Iterator[str]:
    for node in source.nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()) | ast.arg(name):
                yield name
            case ast.FunctionDef(name=name):
                yield name


def _places(source: Source) -> dict[str, list[int]]:
    """Return where each identifier starts in the text, outside strings and comments."""
    places: dict[str, list[int]] = {}
    for found in _WORD.finditer(source.text):
        if found[1]:
            places.setdefault(found[1], []).append(found.start())
    return places


def _respelt(source: Source, starts: list[int], old: str, new: str, cost: float) -> Edit:
    text = source.text
    for start in reversed(starts):
        text = text[:start] + new + text[start + len(old) :]
    return Edit(cost, "misspelling", text, source.text.count("\n", 0, starts[0]) + 1, old)
