"""Results as self-contained HTML. Everything goes through Jinja's autoescape."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from grader.feedback import filmstrip, proof, tables
from grader.feedback.listing import CodeListing
from grader.feedback.text import broken_up, harmless, left_out, one_line, shown_status
from grader.model import limits
from grader.model.picture import Film
from grader.spec.lesson import Table

_TEMPLATES = Path(__file__).parent / "templates"


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def replay_page(title: str, searches: Sequence[Film], remarks: Sequence[str]) -> str:
    return render("replay.html", title=title, searches=searches, remarks=remarks)


def tables_html(computed: Sequence[Table]) -> Markup:
    helpers = {"cell": tables.cell, "remarks": tables.remarks}
    return Markup(render("lesson-tables.html", tables=computed, **helpers))


def render_macro(template: Path, macro: str, **values: Any) -> str:
    macros = environment_with(template.parent).get_template(template.name).module
    return str(getattr(macros, macro)(**values))


@cache
def environment_with(templates: Path) -> jinja2.Environment:
    """Return one for another package's templates, which may use the macros and filters here."""
    return _environment().overlay(loader=jinja2.FileSystemLoader([templates, _TEMPLATES]))


def points(value: float | None) -> str:
    return "" if value is None else f"{value + 0.0:.2f}".rstrip("0").rstrip(".")


def _prose(text: str) -> Markup:
    """Escape the text, and mark what stands between backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(harmless(text)))))


def _packed(searches: Sequence[Film]) -> str:
    """Return all that replay.js needs, as JSON."""
    limit = (
        f"Variables are kept for the first {limits.REPLAY_FIRST_STEPS} steps, and for "
        f"{limits.REPLAY_STEPS_AROUND} on either side of the first wrong step."
    )
    return json.dumps({"films": [asdict(film) for film in searches], "limit": limit})


@cache
def asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text("utf-8"))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: harmless(value) if type(value) is str else value,
    )
    environment.filters.update(
        packed=_packed,
        points=points,
        one_line=one_line,
        broken_up=broken_up,
        prose=_prose,
        left_out=left_out,
        shown_status=shown_status,
    )
    environment.globals.update(
        asset=asset, proof=proof, filmstrip=filmstrip, CodeListing=CodeListing
    )
    return environment
