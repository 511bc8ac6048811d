"""The code cells of a notebook from any editor. Plain JSON: nbformat rejects what we mend."""

import json
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from grader.errors import UserError
from grader.intake.ipython import holds_python

_DEFINES_FUNCTION = re.compile(r"^def \w+\(", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    number: int
    source: str
    retyped: bool  # a text cell that holds code, as after a stray M or R key in Jupyter


def code_cells(text: str, name: str) -> list[Cell]:
    """The cells that hold Python, numbered from 1 among all cells."""
    found = []
    for number, cell in enumerate(all_cells(text, name), 1):
        if not isinstance(cell, dict):
            continue
        source = _python_of(cell)
        is_code = cell.get("cell_type", "code") == "code"
        if is_code or (_DEFINES_FUNCTION.search(source) and "```" not in source):
            found.append(Cell(number, source, retyped=not is_code))
    return found


def all_cells(text: str, name: str) -> list[Any]:
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not a readable notebook: broken JSON ({error}).") from None
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return cells
    raise UserError(f"{name} is not a readable notebook: it has no list of cells.")


def _python_of(cell: dict[str, Any]) -> str:
    source = cell.get("source", cell.get("input"))
    if isinstance(source, list):
        source = "".join(line for line in source if isinstance(line, str))
    return cell_python(source) if isinstance(source, str) else ""


def cell_python(source: str) -> str:
    """A cell's text as IPython would read it. Empty if it is in another language."""
    if not holds_python(source):
        return ""
    source = source.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
    return textwrap.dedent(source) if source.lstrip("\n")[:1] in " \t" else source
