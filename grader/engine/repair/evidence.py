"""What the search learns from trials: which cases tell most, which lines ran, what names held."""

import ast
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from grader.engine.repair.misspellings import close_to
from grader.engine.repair.scope import Error, Seen
from grader.engine.repair.source import Function
from grader.intake.module import bound_names
from grader.intake.statements import Statement
from grader.model.observation import Skipped
from grader.model.trial import Case, Trial
from grader.sandbox.inside.variants import STOPPED


def outcome(trial: Trial) -> tuple[object, ...]:
    return (
        trial.raw,
        trial.steps,
        trial.fault and (trial.fault.text.partition(":")[0], progress(trial)),
    )


def was_stopped(trial: Trial) -> bool:
    return trial.fault is not None and trial.fault.text == STOPPED


def progress(trial: Trial) -> float:
    """How near it is to passing: up to 1 for running at all, for its answer, and for its steps."""
    if trial.fault:  # a later crash is nearer, and so is an endless loop than a crash at once
        own = trial.seen.facts.get("own lines")  # without those that load the program
        lines = min(abs(own), 200) if type(own) is int and not was_stopped(trial) else 30
        return lines / (lines + 30) / 2
    fewest = trial.case.steps[0]
    steps = 1 if trial.right_steps else _likeness(trial.steps, fewest)
    answer = 1 if trial.right_answer else _likeness(trial.answer, trial.expected) / 2
    return (1 if trial.usable else 0.5) + steps + answer


def _likeness(theirs: object, right: object) -> float:
    """From 0 to 1. Sequences are compared both by what they hold and place by place."""
    if theirs == right:
        return 1
    if type(theirs) is type(right) is int:
        return max(min(theirs, right), 0) / max(theirs, right, 1) / 2
    if not (isinstance(theirs, tuple) and isinstance(right, tuple)):
        return 0
    one, other = Counter(map(repr, theirs)), Counter(map(repr, right))
    in_place = sum(map(_likeness, theirs[:8], right)) / min(max(len(theirs), len(right)), 8)
    return (3 * (one & other).total() / (one | other).total() + in_place) / 4


def gains(before: Sequence[Trial], after: Sequence[Trial]) -> list[float]:
    return [progress(now) - progress(was) for was, now in zip(before, after, strict=False)]


def telling_cases(trials: Sequence[Trial], example: Trial) -> list[Case]:
    """The example if it is small, then a spread of small ones that fail and that pass."""
    small = [trial for trial in trials if trial.case.steps[1] <= 150]
    first = example if example in small else next(t for t in trials if not t.passed)
    others = [t.case for t in small if not t.passed and t is not first]
    passing = [trial.case for trial in small if trial.passed]
    return [first.case, *_spread(others, 6), *_spread(passing, 5)]


def _spread(cases: list[Case], count: int) -> list[Case]:
    """Over the smaller two thirds: the largest are slow to run, and add little."""
    smaller = cases[: max(count, len(cases) * 2 // 3)]
    return smaller[:: math.ceil(len(smaller) / count) or 1]


def lines_run(trial: Trial) -> Collection[tuple[str, int]]:
    return _pairs(trial, "lines", int)


def _pairs(trial: Trial, name: str, second: type) -> list[Any]:
    """The student's process wrote them, so they may be anything."""
    noted = trial.seen.facts.get(name)
    pairs = [p for p in noted if type(p) is tuple] if type(noted) is tuple else []
    return [pair for pair in pairs if [*map(type, pair)] == [str, second]]


def suspicion_of(trials: Sequence[Trial]) -> dict[tuple[str, int], float]:
    """Ochiai's measure: high for a line that failing cases run and passing ones do not."""
    failures = sum(not trial.passed for trial in trials)
    in_any = Counter(line for trial in trials for line in lines_run(trial))
    in_failing = Counter(line for t in trials if not t.passed for line in lines_run(t))
    return {line: in_failing[line] / math.sqrt(failures * count) for line, count in in_any.items()}


def what_was_seen(function: str, trials: Sequence[Trial], statements: Sequence[Statement]) -> Seen:
    answers = Counter(type(t.case.returned).__name__ for t in trials if t.expected is not None)
    shapes = {f"{function}()": name for name, _ in answers.most_common(1)}
    characters = _characters_in(trial.arguments for trial in trials)
    for name, shape in (pair for trial in trials for pair in _pairs(trial, "shapes", str)):
        known = shapes.get(name, "NoneType")
        if known == "NoneType" or (shape != "NoneType" and len(shape) > len(known)):
            shapes[name] = shape
    names = dict(pair for trial in trials for pair in _pairs(trial, "globals", str))
    set_up = {
        name: s.source
        for s in statements
        if isinstance(s.node, ast.Assign) and "\n" not in s.source
        for name in bound_names(s.node)
    }
    return Seen(names | shapes, frozenset(filter(str.isidentifier, names)), characters, set_up)


def error_in(label: str, trial: Trial) -> Error | None:
    """Return the error of a surveyed trial, as the edits of one statement see it."""
    if not trial.fault or was_stopped(trial):
        return None
    lines = [line for file, line, _ in trial.fault.frames[-1:] if file == label]
    return Error(trial.fault.text, lines[0] if lines else 0, _missing(trial.fault.text))


def unloaded(
    statements: Sequence[Statement], skipped: Sequence[Skipped], trial: Trial
) -> dict[Statement, Error]:
    """Return the statements that failed to give the name that the trial misses, and why."""
    return {
        statement: Error(why, 1, _missing(why))
        for statement in statements
        for file, line, why in skipped
        if (file, line) == (statement.file, statement.line) and would_give(statement, trial)
    }


def would_give(statement: Statement, trial: Trial) -> bool:
    """Return whether it binds the name that the trial misses, or one that is spelt nearly so."""
    if not (trial.fault and trial.raised("NameError")):
        return False
    name, names = _missing(trial.fault.text), bound_names(statement.node)
    return name in names or bool(close_to(name, names))


def blamed_lines(label: str, trial: Trial) -> set[int]:
    """Return the lines of a statement that are in the traceback of a surveyed trial."""
    frames = trial.fault.frames if trial.fault and not was_stopped(trial) else ()
    return {line for file, line, _ in frames if file == label}


def _missing(error: str) -> str:
    found = re.search(
        r"(?:name|named|attribute|variable|argument|Error:) '([\w.]+)'(?! object)", error
    )
    return found[1] if found else ""


def dead_lines(text: str, run: Collection[int]) -> Counter[str]:
    """Return the first line of each statement in a function that never ran."""
    rows = text.split("\n")
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, Function)]
    return Counter(
        rows[node.lineno - 1].strip()
        for node in {node for function in functions for node in ast.walk(function)}
        if isinstance(node, ast.stmt)
        and not isinstance(node, Function | ast.Global | ast.Nonlocal)
        and not any(line in run for line in range(node.lineno, (node.end_lineno or 0) + 1))
    )


def idle_parts(text: str) -> int:
    """Count the likes of `a = a`, `a == a` and `a - a`, which only switch a line off."""
    count = 0
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Assign([a], b) | ast.Compare(a, _, [b, *_]) | ast.BinOp(a, ast.Sub(), b):
                count += ast.unparse(a) == ast.unparse(b)
    return count


def _characters_in(values: Iterable[object]) -> list[str]:
    found: Counter[str] = Counter()
    unread = list(values)
    while unread:
        value = unread.pop()
        if isinstance(value, str):
            found.update(value)
        elif isinstance(value, tuple):
            unread += value
    return [c for c, _ in found.most_common(4) if c.isprintable() and c not in '"\\']
