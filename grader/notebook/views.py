"""Results as a cell's output."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.engine.showing import Showing
from grader.feedback import tables
from grader.feedback.pages import environment_with
from grader.feedback.text import as_text, score_lines
from grader.model.result import ExerciseResult, Result
from grader.spec.lesson import Table

_ENVIRONMENT = environment_with(Path(__file__).parent / "templates")


@dataclass(frozen=True, repr=False)
class View:
    """People see the HTML. nbgrader takes the text of a check cell's value as its score."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def checked(
    result: ExerciseResult,
    points: float,
    notes: Sequence[str] = (),
    hints: Sequence[str] = (),
    edit_as_hint: bool = False,
) -> View:
    """`points` is what the cell is worth to nbgrader, where a bonus is worth none."""
    hints = hints if result.status != "passed" else ()
    notes = [note for note in notes if result.status == "passed" or note not in result.left_out]
    edit = result.mend if edit_as_hint else None
    html = _render("check.html", exercise=result, notes=notes, hints=hints, edit=edit)
    return View(repr(float(min(result.score, points))), html)


def not_graded(reason: str) -> View:
    return View("0", _render("notice.html", notice=reason))


def overall(result: Result, notes: Sequence[str]) -> View:
    headline = next(score_lines(result)).text.replace("Score", "Exercises")
    return View(headline, _render("overall.html", headline=headline, result=result, notes=notes))


def replayed(shown: Showing) -> View:
    text = [*shown.remarks, *(f"{search.title}: {search.outcome}" for search in shown.searches)]
    text += [search.wrong.why for search in shown.searches if search.wrong]
    html = _render("search.html", searches=shown.searches, remarks=shown.remarks)
    return View("\n".join(text), html)


def tabled(computed: Sequence[Table]) -> View:
    text = as_text(line for table in computed for line in tables.table_lines(table))
    html = _render("tables.html", tables=computed, cell=tables.cell, remarks=tables.remarks)
    return View(text, html)


def _render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(**values)
