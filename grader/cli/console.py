"""Printing: Rich on a terminal, plain text everywhere else."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from grader.feedback.text import Line, harmless, wrapped
from grader.spec.course import Course


def prepare_streams() -> None:
    """Escape any character that the console's encoding lacks, so that printing cannot crash."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")


def show(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    unicode = (stream.encoding or "").lower().startswith("utf")
    if stream.isatty() and unicode and not os.environ.get("NO_COLOR"):
        from rich.console import Console
        from rich.text import Text

        styled = Text("\n").join(Text(harmless(line.text), line.style) for line in lines)
        Console(file=stream).print(styled, soft_wrap=True)
    else:
        stream.writelines(f"{harmless(line.text)}\n" for line in lines)
    stream.flush()


def say(text: str = "", style: str = "") -> None:
    show(wrapped(text, style=style) or [Line()])


def warn(text: str, style: str = "yellow") -> None:
    """Print to standard error. In a log, a message stays on one line, to be searched for."""
    for row in text.split("\n"):
        lines = wrapped(row, "  ", style, first="") if sys.stderr.isatty() else [Line(row, style)]
        show(lines, sys.stderr)


def building(stage: str) -> None:
    warn(stage, "dim")


def show_heading(course: Course) -> None:
    if course.heading:
        show([*wrapped(course.heading, style="bold"), Line()])
