"""What the cells that a kernel has run define now, as a submission. Nothing here runs them."""

import ast
import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.intake.collect import read_sources
from grader.intake.module import assemble, bound_names, is_stub, needed_by
from grader.intake.notebooks import code_cells
from grader.intake.recovery import Broken, parse_statements
from grader.intake.statements import Statement
from grader.intake.submission import Submission, imported_by

Piece = Statement | Broken


@dataclass
class _CellRun:
    """One run of one cell."""

    label: str
    source: str
    cell_id: str | None  # consoles do not tell, and neither does the history
    pieces: list[Piece] = field(default_factory=list)
    succeeded: bool = False


class CellLog:
    """Follows an IPython shell, and keeps the latest run of each cell."""

    def __init__(self, shell: Any) -> None:
        self.folder = Path.cwd()  # the notebook's own, wherever a later cell goes
        self._shell = shell
        self._runs: list[_CellRun] = []
        self._once_defined: set[str] = set()
        for count, source in enumerate(shell.history_manager.input_hist_raw):
            self._record(source, count, None)
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)

    def submission(self, exercises: Collection[str]) -> Submission:
        texts = {run.label: run.source for run in self._runs}
        pieces = [
            p for run in self._runs for p in run.pieces if not self._was_deleted(p, run, exercises)
        ]
        module = assemble("The notebook", texts, pieces, is_notebook=True)
        beside = imported_by(module, read_sources(Path()))
        return Submission(dict.fromkeys(exercises, module), (module, *beside), {}, ())

    def orphans(self, function: str) -> set[str]:
        """Return the names that a function needs and the kernel holds, but no cell defines."""
        statements = [p for run in self._runs for p in run.pieces if isinstance(p, Statement)]
        defined = {name for statement in statements for name in _names(statement)}
        lost = (self._once_defined - defined).intersection(self._shell.user_ns) - {function}
        return lost & needed_by([function], statements)

    def _before(self, info: Any) -> None:
        gone = {info.cell_id, *self._deleted_cells()} - {None}
        self._runs = [run for run in self._runs if run.cell_id not in gone]
        self._record(info.raw_cell, len(self._shell.history_manager.input_hist_raw), info.cell_id)

    def _after(self, result: Any) -> None:
        if result and self._runs and result.info.raw_cell.strip():  # else there was no `_before`
            self._runs[-1].succeeded = result.success

    def _deleted_cells(self) -> list[str]:
        """JupyterLab names them in its next request."""
        kernel = getattr(self._shell, "kernel", None)
        request = kernel.get_parent() if kernel else {}
        return list(request.get("metadata", {}).get("deletedCells", ()))

    def _record(self, source: str, count: int, cell_id: str | None) -> None:
        label = f"cell [{count}]"
        while any(run.label == label for run in self._runs):  # a run that Jupyter did not count
            label += "'"
        python = code_cells(json.dumps({"cells": [{"source": source}]}), label)[0].source
        run = _CellRun(label, python, cell_id, parse_statements(python, label, count + 1))
        self._once_defined.update(name for piece in run.pieces for name in _names(piece))
        # nbgrader runs each cell once, so there the notebook counts as it does in a file.
        if not os.environ.get("NBGRADER_EXECUTION"):
            self._forget_earlier_versions(run)
        self._runs.append(run)

    def _forget_earlier_versions(self, latest: _CellRun) -> None:
        """In a file, a stub or a typo never replaces an answer. In a cell that was edited, it does.

        A run with no id may be of the same cell as this one.
        """
        unfinished = {_function(piece) for piece in latest.pieces if _is_unfinished(piece)} - {None}
        for run in self._runs if unfinished else ():
            if run.cell_id is None:
                run.pieces = [piece for piece in run.pieces if _function(piece) not in unfinished]

    def _was_deleted(self, piece: Piece, run: _CellRun, exercises: Collection[str]) -> bool:
        """Whether `del` or `%reset` has removed an exercise that the piece defines."""
        defined = {*_names(piece)}.intersection(exercises)
        return run.succeeded and bool(defined - self._shell.user_ns.keys())


def _names(piece: Piece) -> Iterator[str]:
    if isinstance(piece, Statement):
        yield from bound_names(piece.node)


def _function(piece: Piece) -> str | None:
    if isinstance(piece, Broken):
        return piece.function
    return piece.node.name if isinstance(piece.node, ast.FunctionDef) else None


def _is_unfinished(piece: Piece) -> bool:
    return isinstance(piece, Broken) or is_stub(piece.node)
