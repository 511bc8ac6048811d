"""The code that makes a call to a student's function, inside the student's process."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.model.answers import literal
from grader.model.trial import Arguments
from grader.sandbox.inside.plain import fresh
from grader.sandbox.inside.steps import Bench
from grader.spec.reference import run_module

_PLAIN = """\
def drive(function, bench, *arguments):
    return function(*arguments, bench.steps) if bench.counts_steps else function(*arguments)
"""


@dataclass(frozen=True)
class Driver:
    """The source of a `drive(function, bench, *arguments)`, which returns the answer.

    It is sent whole into the student's process, so it can import the standard library only, and
    must hold nothing that gives an answer away.
    """

    source: str = _PLAIN
    path: str = "<driver>"  # for an error's message

    @classmethod
    def of(cls, module: ModuleType) -> "Driver":
        return cls(Path(module.__file__ or "").read_text("utf-8"))

    @cached_property
    def drive(self) -> Callable[..., Any]:
        drive: Callable[..., Any] = run_module(self.source, self.path).drive
        return drive

    def call(self, name: str, arguments: Arguments, counts_steps: bool) -> list[str]:
        """Return lines of Python that make the graded call. The last is the answer's expression."""
        with suppress(Exception):  # the driver does more than pass plain data on
            return [self._direct_call(name, arguments, counts_steps)]
        steps = "steps" if counts_steps else "Mock(total=0)"
        bench = f"Mock(steps={steps}, facts={{}}, namespace=globals(), tracing=False)"
        return [
            "from unittest.mock import Mock",
            *self.source.strip().split("\n"),
            "",
            f"drive({', '.join([name, bench, *map(literal, arguments)])})",
        ]

    def _direct_call(self, name: str, arguments: Arguments, counts_steps: bool) -> str:
        """Watch the driver call a mock, and write that call down."""
        from unittest.mock import Mock, sentinel

        function = Mock(side_effect=[sentinel.answer])
        bench = Bench(sentinel.steps, {}, {}, False, counts_steps)
        if self.drive(function, bench, *fresh(arguments)) is not sentinel.answer:
            raise ValueError("the answer is not what the function returned")

        def source(value: object) -> str:
            return "steps" if value is sentinel.steps and counts_steps else literal(value)

        positional, named = function.call_args
        words = [*map(source, positional), *(f"{k}={source(v)}" for k, v in named.items())]
        return f"{name}({', '.join(words)})"
