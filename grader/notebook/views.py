"""Results as a cell's output."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.engine.replay import Showing
from grader.feedback import tables
from grader.feedback.pages import render_macro, tables_html
from grader.feedback.text import as_text, score_lines
from grader.model.result import ExerciseResult, Result
from grader.spec.hints import offered
from grader.spec.lesson import Table

_render = partial(render_macro, Path(__file__).with_name("templates") / "outputs.html")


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
    """`points` is what the cell is worth to nbgrader, which is 0 for a bonus."""
    skipped = result.details.needless_hints
    hints = [*offered(hints, skipped).values()] if result.status != "passed" else ()
    notes = [note for note in notes if result.status == "passed" or note not in result.left_out]
    edit = result.next_edit if edit_as_hint else None
    html = _render("checked", exercise=result, notes=notes, hints=hints, edit=edit)
    return View(repr(float(min(result.score, points))), html)


def not_graded(reason: str) -> View:
    return View("0", _render("not_graded", notice=reason))


def overall(result: Result, notes: Sequence[str]) -> View:
    headline = next(score_lines(result)).text.replace("Score", "Exercises")
    return View(headline, _render("overall", headline=headline, result=result, notes=notes))


def replayed(shown: Showing) -> View:
    text = [*shown.remarks, *(f"{search.title}: {search.outcome}" for search in shown.searches)]
    for theirs in shown.searches[:1]:
        why = theirs.wrong.why if theirs.wrong else ""
        text += filter(None, [theirs.verdict, theirs.helpers, why])
    html = _render("replayed", searches=shown.searches, remarks=shown.remarks)
    return View("\n".join(text), html)


def diagram(kind: str, text: str) -> View:
    from grader.feedback import diagrams  # a check does without Markdown

    shown = diagrams.read(kind, text)
    return View(shown.typed, f"{shown.html()}{diagrams.inline_assets([kind])}")


def tabled(computed: Sequence[Table]) -> View:
    text = as_text(line for table in computed for line in tables.table_lines(table))
    html = _render("tabled", html=tables_html(computed))
    return View(text, html)
