"""The driver behind a lesson's `>>>` examples: it runs code as Python's prompt would."""

import ast
import builtins
import io
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from typing import Any


def drive(function: Any, bench: Any, source: str, earlier: Sequence[str]) -> None:
    names: dict[str, Any] = {"__name__": "__main__"}
    with redirect_stdout(io.StringIO()):
        for text in reversed([*_needed(source, earlier)]):
            _type_in(text, names)
    try:
        _type_in(source, names)
    finally:
        sys.stdout.flush()


def _needed(source: str, earlier: Sequence[str]) -> Iterator[str]:
    """Yield the examples that may define what this one uses, latest first. Others could be slow."""
    wanted = {*re.findall(r"\w+", source)}
    for text in reversed(earlier):
        try:
            code = compile(text, "<example>", "exec", dont_inherit=True)
        except SyntaxError:
            continue
        if wanted & ({*code.co_names} - {*vars(builtins)}) or "import *" in text:
            wanted.update(re.findall(r"\w+", text))
            yield text


def _type_in(source: str, names: dict[str, Any]) -> None:
    lines, done = source.split("\n"), 0
    try:
        statements = ast.parse(source, "<example>").body
    except SyntaxError as error:
        print(*traceback.format_exception_only(error), sep="", end="")
        return
    for statement in statements:
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        for index in range(done, statement.end_lineno or 0):
            if lines[index].strip():
                print(">>>" if index < first else "...", lines[index])
        done = statement.end_lineno or 0
        try:
            typed = ast.Interactive([statement])
            exec(compile(typed, "<example>", "single", dont_inherit=True), names)
        except MemoryError:
            raise
        except SystemExit:
            return
        except Exception as error:
            print(*traceback.format_exception_only(error), sep="", end="")
