"""A lesson's Markdown, made ready for a page, a terminal, a file or a notebook.

Besides plain Markdown it has answers and primers in `<details>`, diagrams, pictures and formulas.
"""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.errors import UserError
from grader.feedback import diagrams, formulas
from grader.feedback.pages import render
from grader.feedback.text import harmless
from grader.spec.lesson import Lesson

_CODE_OR_FOLD = re.compile(
    r"^(?P<fence>```+|~~~+).*?^(?P=fence)|`[^`\n]+`"
    r"|<details(?P<attributes>[^>]*)>\s*(?:<summary>(?P<label>.*?)</summary>)?"
    r"(?P<text>.*?)(?:</details>|\Z)",
    re.M | re.S | re.I,
)
# A formula has no space just inside its dollars and no digit after them, so prices stay text.
_INLINE = re.compile(
    r"\\.|(?P<ticks>`+)(?:(?!\n\s*\n).)+?(?P=ticks)"
    r"|(?P<picture>!\[[^\]]*\](?:\((?:[^()\n]|\([^()\n]*\))*\)|\[[^\]]*\])?|<img\s[^>]*>)"
    r"|\$\$(?P<display>(?:(?!\n\s*\n)[^`])+?)\$\$"
    r"|\$(?!\s)(?P<formula>(?:\\.|(?!\n\s*\n)[^$`\\])+)(?<!\s)\$(?!\d)"
    r"|(?P<dollar>\$)",
    re.S,
)
_SPECIAL = r"([\\`*_\[\]<>&$#~|])"  # to Markdown
_PLACEHOLDER = "\ue000"  # from Unicode's private range, so no lesson has it


@dataclass(frozen=True)
class _Fold:
    """An answer or, if the reader may only wish to skip it, a primer."""

    label: str
    text: str
    is_primer: bool
    source: str


def check(lesson: Lesson) -> None:
    """Raise UserError at a missing picture, or a formula or diagram that cannot be read."""
    path = lesson.path or f"lesson-{lesson.number}.md"
    texts = {path: lesson.text}
    for question in lesson.questions:
        texts[f"{Path(path).with_name('questions.md')}, question {question.id}"] = question.text
    for place, text in texts.items():
        for block in diagrams.blocks(text):
            try:
                block.read(lesson)
            except diagrams.Slip as slip:
                raise UserError(f"{place}, line {block.start + slip.line + 1}: {slip}") from None
        for found, _, name in _pictures_and_formulas(text):
            line = text.count("\n", 0, found.start()) + 1
            tex = found["display"] or found["formula"]
            if name is not None and not _is_remote(name) and name not in lesson.pictures:
                raise UserError(
                    f"{place}, line {line}: the picture {name} is missing. It must be a .png, "
                    ".jpg, .gif, .svg or .webp file in the lesson's folder, spelt exactly so."
                )
            if tex and not formulas.is_readable(tex):
                raise UserError(
                    f"{place}, line {line}: {found[0]} cannot be read as a formula. "
                    "For a dollar sign, write \\$."
                )


def has_formulas(lesson: Lesson) -> bool:
    found = _pictures_and_formulas(_with_questions(lesson))
    return any(each["display"] or each["formula"] for each, _, _ in found)


def as_html(lesson: Lesson, answers: bool = False) -> Markup:
    """Return the inside of a page. Any other HTML in the lesson is shown as text."""
    check(lesson)
    drawn: list[str] = []

    def placeholder(html: str) -> str:
        drawn.append(html)
        return f"`{_PLACEHOLDER}{len(drawn) - 1}`\u2060"  # the joiner keeps two of them apart

    def picture(alt: str, name: str) -> str:
        return placeholder(f'<img src="{_data_url(lesson, name)}" alt="{escape(alt)}">')

    text = diagrams.replaced(_with_questions(lesson), lambda b: placeholder(b.read(lesson).html()))
    text = _rewritten(text, picture, lambda *formula: placeholder(formulas.as_mathml(*formula)))
    markdown, pieces = MarkdownIt("js-default"), []
    for part in _parts(text):
        if isinstance(part, str):
            pieces.append(markdown.render(part))
        else:
            kind = ' class="primer"' if part.is_primer else " open" if answers else ""
            pieces.append(
                f"<details{kind}>"
                f"<summary>{markdown.renderInline(part.label)}</summary>\n"
                f"{markdown.render(part.text)}</details>\n"
            )
    # What may scroll sideways on a small screen has to be within reach of the keyboard.
    html = re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', "".join(pieces))
    filled = re.sub(f"<code>{_PLACEHOLDER}(\\d+)</code>\u2060", lambda n: drawn[int(n[1])], html)
    return Markup(re.sub(r"(?s)<p>(<div .*?</div>)</p>", r"\1", filled))  # no <p> may hold a <div>


def as_page(lesson: Lesson, answers: bool = False, assignment: str = "") -> str:
    """Return one page that needs no other file. `assignment` is shown above the lesson."""
    heading = re.search(r"^#+ +(.+)", lesson.text, re.M)
    title = heading[1] if heading else f"Lesson {lesson.number}"
    return render(
        "lesson.html",
        title=title,
        assignment=assignment,
        lesson=as_html(lesson, answers),
        for_diagrams=diagrams.inline_assets(diagrams.kinds_in([lesson])),
    )


def for_terminal(lesson: Lesson, how_to_ask: str | None) -> str:
    """Return Markdown with each answer written out or, given a command that shows it, left out."""
    check(lesson)

    def formula(tex: str, display: bool) -> str:
        return f"\n\n> `{formulas.as_text(tex)}`\n\n" if display else f"`{formulas.as_text(tex)}`"

    def picture(alt: str, name: str) -> str:
        return f"*(Picture{as_markdown(f': {alt}') if alt else ''}. See `{name}`.)*"

    pieces = []
    for part in _parts(_rewritten(_with_typed_diagrams(lesson), picture, formula)):
        if isinstance(part, str):
            pieces.append(part)
        elif part.is_primer:
            pieces.append(f"### {part.label}\n\n{part.text}\n\n---")
        elif how_to_ask:
            pieces.append(f"> {part.label}: `{how_to_ask}`")
        else:
            pieces.append(f"**Answer:**\n\n{part.text}")
    return "\n".join(map(harmless, "\n\n".join(pieces).expandtabs(4).splitlines()))


def as_files(lesson: Lesson, beside: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return `lesson-N.md` and its pictures. A picture moves if a file `beside` has its name."""
    check(lesson)
    files = {}

    def picture(alt: str, name: str) -> str:
        data = lesson.pictures[name]
        name = name if beside.get(name, data) == data else f"lesson-{lesson.number}/{name}"
        files[name] = data
        return f"![{as_markdown(alt)}]({quote(name)})"

    text = _answers_last(_rewritten(_with_typed_diagrams(lesson), picture))
    return {f"lesson-{lesson.number}.md": text.encode(), **files}


def for_notebook(lesson: Lesson, text: str) -> str:
    """Return a text of the lesson with its pictures inside it. Jupyter draws the formulas."""
    check(lesson)
    return _rewritten(
        text,
        lambda alt, name: f"![{as_markdown(alt)}]({_data_url(lesson, name)})",
        dollar="<span>$</span>",  # MathJax would take two prices for a formula
    )


def with_drawn_diagrams(lesson: Lesson, text: str) -> str:
    """Return Markdown with each diagram as an image, which a notebook shows without being run."""

    def images(block: diagrams.Block) -> str:
        diagram = block.read(lesson)
        alt = escape(f"A {block.kind}: {' / '.join(diagram.typed.splitlines())}")
        alt = re.sub(r"[$*`]", lambda sign: f"&#{ord(sign[0])};", alt)
        encoded = (b64encode(drawing.encode()).decode() for drawing in diagram.drawings)
        tags = (f'<img src="data:image/svg+xml;base64,{data}" alt="{alt}">' for data in encoded)
        return " &emsp; ".join(tags) + _caption(diagram)

    return diagrams.replaced(text, images)


def cut_after_searches(lesson: Lesson, text: str) -> Iterator[tuple[str, list[diagrams.Block]]]:
    """Yield the text in pieces, each with the diagrams in it that can be played.

    A piece ends after such a diagram, or after the `<details>` that holds it.
    """
    piece = ""
    for part in _parts(text):
        source = part if isinstance(part, str) else part.source
        searches = [block for block in diagrams.blocks(source) if block.read(lesson).play]
        lines, done = source.split("\n"), 0
        if isinstance(part, str):
            for block in searches:
                yield piece + "\n".join(lines[done : block.end]), [block]
                piece, done = "", block.end
        elif searches:
            yield piece + source, searches
            piece, done = "", len(lines)
        piece += "\n".join(lines[done:])
    if piece.strip():
        yield piece, []


def as_markdown(text: str) -> str:
    """Return Markdown that shows this text as it is, on one line."""
    return re.sub(_SPECIAL, r"\\\1", harmless(" ".join(text.split())))


def _with_questions(lesson: Lesson) -> str:
    if not lesson.questions:
        return lesson.text
    questions = (f"### {q.id} ({q.points:g} points)\n\n{q.text}\n" for q in lesson.questions)
    about = "A person marks these, if your instructor asks for them. `gridwalk check` does not.\n"
    return "\n".join([lesson.text, "## Written questions\n", about, *questions])


def _with_typed_diagrams(lesson: Lesson) -> str:
    def typed(block: diagrams.Block) -> str:
        diagram = block.read(lesson)
        return f"```text\n{diagram.typed}\n```{_caption(diagram)}"

    return diagrams.replaced(_with_questions(lesson), typed)


def _caption(diagram: diagrams.Diagram) -> str:
    """Return a paragraph of Markdown in which only code is special, as on a page."""
    pieces = re.split(r"(`[^`]+`)", diagram.caption)
    pieces[::2] = [re.sub(_SPECIAL, r"\\\1", piece) for piece in pieces[::2]]
    return f"\n\n*{''.join(pieces)}*" if diagram.caption else ""


def _answers_last(text: str) -> str:
    """Move the answers to the end, since an editor does not fold `<details>`."""
    body: list[str] = []
    answers: list[str] = []
    for part in _parts(text):
        if isinstance(part, str):
            body.append(part)
        elif part.is_primer:
            body.append(part.source)
        else:
            title = f"Answer {len(answers) + 1}"
            body.append(f"{part.label}: [{title}, at the end](#answers).")
            answers.append(
                f"<details><summary>{title}</summary>\n\n{part.text.strip()}\n\n</details>\n"
            )
    return "\n".join(["".join(body), "## Answers\n", *answers]) if answers else text


def _parts(text: str) -> Iterator[str | _Fold]:
    done = 0
    for found in _CODE_OR_FOLD.finditer(text):
        if found["text"] is not None:
            yield text[done : found.start()]
            is_primer = "primer" in found["attributes"]
            label = found["label"] or ("A primer" if is_primer else "Show the answer")
            yield _Fold(re.sub(r"</?\w+>", "", label).strip(), found["text"], is_primer, found[0])
            done = found.end()
    yield text[done:]


def _rewritten(
    text: str,
    picture: Callable[[str, str], str],
    formula: Callable[[str, bool], str] | None = None,
    dollar: str = "$",
) -> str:
    pieces, done = [], 0
    for found, alt, name in _pictures_and_formulas(text):
        if name is not None:
            # A page loads nothing from another host, so such a picture becomes a link.
            new = (
                f"[{as_markdown(alt or name)}](<{name}>)"
                if _is_remote(name)
                else picture(alt, name)
            )
        elif tex := found["display"] or found["formula"]:
            new = formula(tex, bool(found["display"])) if formula else found[0]
        else:
            new = dollar
        pieces += [text[done : found.start()], new]
        done = found.end()
    return "".join([*pieces, text[done:]])


def _pictures_and_formulas(text: str) -> Iterator[tuple[re.Match[str], str, str | None]]:
    """Yield each picture, formula and lone dollar outside code, with a picture's alt and path."""
    markdown, lines = MarkdownIt("js-default"), text.split("\n")
    references: dict[str, Any] = {}
    for token in markdown.parse(text, references):
        if token.type in ("fence", "code_block") and token.map:
            lines[slice(*token.map)] = [" " * len(line) for line in lines[slice(*token.map)]]
    for found in _INLINE.finditer("\n".join(lines)):
        if found["picture"]:
            alt, source = _alt_and_source(found[0], markdown, references)
            if source:
                yield (
                    found,
                    alt,
                    source if _is_remote(source) else unquote(source).removeprefix("./"),
                )
        elif found["display"] or found["formula"] or found["dollar"]:
            yield found, "", None


def _alt_and_source(
    picture: str, markdown: MarkdownIt, references: dict[str, Any]
) -> tuple[str, str]:
    if picture.startswith("<"):
        values = {key: value for key, _, value in re.findall(r"""(\w+)=(["'])(.*?)\2""", picture)}
        return values.get("alt", ""), values.get("src", "")
    # Markdown allows no space in a path, but people type one.
    if spaced := re.fullmatch(r"""!\[(.*)\]\(([^"'<]*)\)""", picture, re.S):
        return spaced[1], spaced[2].strip()
    token = (markdown.parseInline(picture, references)[0].children or [])[0]
    return token.content, str(token.attrs.get("src", ""))


def _is_remote(source: str) -> bool:
    return source.startswith(("http://", "https://", "//"))


def _data_url(lesson: Lesson, name: str) -> str:
    kind = mimetypes.guess_type(name)[0] or f"image/{name.rpartition('.')[2].lower()}"
    return f"data:{kind};base64,{b64encode(lesson.pictures[name]).decode()}"
