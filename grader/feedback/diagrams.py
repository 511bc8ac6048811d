"""The fenced blocks of a lesson that are drawn, and the modules that draw them.

Such a module has `read(kind, text, lesson)`, which returns a Diagram or raises Slip, and
`script()` and `style()` for a page. It is imported only for a lesson that has one of its blocks.
"""

import importlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.errors import UserError
from grader.feedback.pages import asset, render
from grader.spec.lesson import Lesson

DRAWN_BY = {"maze": "grader.grids.diagrams", "board": "grader.grids.diagrams"}


@dataclass(frozen=True)
class Diagram:
    typed: str  # for a terminal or a text file
    drawings: tuple[Markup, ...]  # in SVG, to stand side by side
    caption: str
    play: Mapping[str, Any] | None  # what the module's script needs, if there are steps to play
    exercise: str  # which the site offers to run on it

    def html(self) -> str:
        return render("diagram.html", diagram=self)


class Slip(UserError):
    """An author's mistake in a block. Its lines count from 1, and the fence is line 0."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


class Block(NamedTuple):
    kind: str
    text: str
    start: int  # the line of its first fence, from 0
    end: int
    is_nested: bool

    def read(self, lesson: Lesson) -> Diagram:
        if self.is_nested:
            raise Slip(0, f"a {self.kind} block cannot stand in a list or a quotation.")
        return read(self.kind, self.text, lesson)


def read(kind: str, text: str, lesson: Lesson | None = None) -> Diagram:
    """Without a lesson, the exercise that the block names is taken on trust."""
    if kind not in DRAWN_BY:
        raise UserError(f"A diagram is a {' or a '.join(DRAWN_BY)}, not {kind!r}.")
    diagram: Diagram = importlib.import_module(DRAWN_BY[kind]).read(kind, text, lesson)
    return diagram


def blocks(markdown: str) -> Iterator[Block]:
    for token in MarkdownIt("js-default").parse(markdown):
        kind = token.info.strip().lower()
        if token.type == "fence" and token.map and kind in DRAWN_BY:
            yield Block(kind, token.content, token.map[0], token.map[1], token.level > 0)


def replaced(markdown: str, new: Callable[[Block], str]) -> str:
    """Return the text with a paragraph in the place of each block."""
    lines = markdown.split("\n")
    for block in reversed([*blocks(markdown)]):
        before = [""] * bool(block.start and lines[block.start - 1].strip())
        after = [""] * bool("".join(lines[block.end : block.end + 1]).strip())
        lines[block.start : block.end] = [*before, new(block), *after]
    return "\n".join(lines)


def kinds_in(lessons: Iterable[Lesson]) -> set[str]:
    texts = (text for each in lessons for text in (each.text, *(q.text for q in each.questions)))
    return {block.kind for text in texts for block in blocks(text)}


def assets(kinds: Iterable[str]) -> dict[str, Markup]:
    """Return the files that a page needs for such diagrams, besides those of the player."""
    modules = [*map(importlib.import_module, sorted({DRAWN_BY[kind] for kind in kinds}))]
    script = "\n".join(module.script() for module in modules)
    style = "\n".join(module.style() for module in modules)
    return {"diagrams.js": Markup(script), "diagrams.css": Markup(style)} if modules else {}


def inline_assets(kinds: Iterable[str]) -> Markup:
    """Return all the styles and scripts of such diagrams, for a page that loads no file."""
    if not (own := assets(kinds)):
        return Markup()
    return Markup(
        '<style>{}{}{}</style><script>{}</script><script type="module">{}</script>'
    ).format(
        asset("style.css"),
        asset("replay.css"),
        own["diagrams.css"],
        asset("replay.js"),
        own["diagrams.js"],
    )
