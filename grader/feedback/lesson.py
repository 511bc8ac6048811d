"""A lesson's Markdown, for a page or a terminal. Its answers stand in `<details>`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from markupsafe import Markup

from grader.feedback.pages import render
from grader.feedback.text import harmless

_CODE_OR_ANSWER = re.compile(
    r"^(?P<fence>```+|~~~+).*?^(?P=fence)|`[^`\n]+`"
    r"|<details[^>]*>\s*(?:<summary>(?P<label>.*?)</summary>)?(?P<answer>.*?)(?:</details>|\Z)",
    re.M | re.S | re.I,
)


@dataclass(frozen=True)
class _Answer:
    label: str
    text: str


def as_html(lesson: str, answers: bool = False) -> str:
    """The inside of a page. Any other HTML in the lesson is shown as text."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("js-default")
    pieces = []
    for part in _parts(lesson):
        if isinstance(part, str):
            pieces.append(markdown.render(part))
        else:
            pieces.append(
                f"<details{' open' if answers else ''}><summary>{escape(part.label)}</summary>\n"
                f"{markdown.render(part.text)}</details>\n"
            )
    # What may scroll sideways on a small screen has to be within reach of the keyboard.
    return re.sub(r"<(pre|table)>", r'<\1 tabindex="0">', "".join(pieces))


def for_terminal(lesson: str, how_to_ask: str | None) -> str:
    """Markdown with each answer written out or, given a command that shows it, left out."""
    pieces = []
    for part in _parts(lesson):
        if isinstance(part, str):
            pieces.append(part)
        elif how_to_ask:
            pieces.append(f"> {part.label}: `{how_to_ask}`")
        else:
            pieces.append(f"**Answer:**\n\n{part.text}")
    return "\n".join(map(harmless, "\n\n".join(pieces).expandtabs(4).splitlines()))


def answers_last(lesson: str) -> str:
    """For a file: an editor folds no `<details>`, so they would stand right under the question."""
    body: list[str] = []
    answers: list[str] = []
    for part in _parts(lesson):
        if isinstance(part, str):
            body.append(part)
        else:
            title = f"Answer {len(answers) + 1}"
            body.append(f"{part.label}: [{title}, at the end](#answers).")
            answers.append(
                f"<details><summary>{title}</summary>\n\n{part.text.strip()}\n\n</details>\n"
            )
    if not answers:
        return lesson
    return "\n".join(["".join(body), "## Answers\n", *answers])


def title_of(lesson: str) -> str:
    heading = re.search(r"^#+ +(.+)", lesson, re.M)
    return heading[1] if heading else "Lesson"


def _parts(lesson: str) -> Iterator[str | _Answer]:
    done = 0
    for found in _CODE_OR_ANSWER.finditer(lesson):
        if found["answer"] is not None:
            yield lesson[done : found.start()]
            label = re.sub(r"</?\w+>", "", found["label"] or "Show the answer")
            yield _Answer(label.strip(), found["answer"])
            done = found.end()
    yield lesson[done:]


def lesson_page(lesson: str, answers: bool = False) -> str:
    return render("lesson.html", title=title_of(lesson), lesson=Markup(as_html(lesson, answers)))
