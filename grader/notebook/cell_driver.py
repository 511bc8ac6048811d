"""Runs a piece of a notebook inside the student's process, and tells what a kernel would show."""

import ast
import io
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.sandbox.inside.steps import Bench

_MOST_LINES = 20


class _Start(io.StringIO):
    """Keeps the start of what is printed."""

    def write(self, text: str) -> int:
        super().write(text[: max(4000 - self.tell(), 0)])
        return len(text)

    def lines(self) -> list[str]:
        return self.getvalue().splitlines()[:_MOST_LINES]


def drive(evaluate: Callable[..., Any], bench: "Bench", source: str, file: str) -> Any:
    """Return the lines of each stream, the error and its line, and the last value."""
    printed, complained = _Start(), _Start()
    error, line, shown = "", 0, ""
    try:
        with redirect_stdout(printed), redirect_stderr(complained):
            body = ast.parse(source, file).body
            last = body[-1] if body and not source.rstrip().endswith(";") else None
            ending = ast.Expression(ast.Constant(None, lineno=1, col_offset=0))
            if isinstance(last, ast.Expr):
                body, ending = body[:-1], ast.Expression(last.value)
            evaluate(compile(ast.Module(body, []), file, "exec"), bench.namespace)
            value = evaluate(compile(ending, file, "eval"), bench.namespace)
            shown = "" if value is None else repr(value)
    except BaseException as raised:
        error, entry = f"{type(raised).__name__}: {raised}".removesuffix(": "), raised.__traceback__
        while entry:
            if entry.tb_frame.f_code.co_filename == file:
                line = line or entry.tb_lineno
            entry = entry.tb_next
    return printed.lines(), complained.lines(), error, line, shown
