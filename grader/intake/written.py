"""Read a student's answers to written questions, from `answers.md` or from their notebook."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.files import ANSWERS_NAME, Files
from grader.intake.notebooks import all_cells
from grader.model import limits

ANSWERS_FILE = "answers.md"

_LONGEST_LABEL = 200  # letters at the start of a line that are searched for a question's id
_POINTS = r"[(\[] ?\d+(?:[.,]\d+)? ?(?:points?|pts?|marks?) ?[)\]]"
_BEFORE_ID = r"[\s#*_`-]*(?:(?:question|q)\b|q(?=\d))? ?(?:\d+\b)?[\s.):(*_`\u2013\u2014-]{0,8}"
_AFTER_ID = rf"[*_`)]*(?: *{_POINTS})?[*_`]*(?:[\s#*_]*$| *(?:[:.\u2013\u2014]|- |(?=\())[*_]*)"
_ANOTHER_QUESTION = re.compile(rf"#+ *[\w-]+ *{_POINTS}\s*$")
_PROMPT = re.compile(r"^[ #*_]{0,9}Answer[*_]* ?(?::[*_]*|$)", re.M | re.I)
_QUOTATION = re.compile(r"\s*(?:>.*(?:\n|\Z))+")
_UNDERLINE = re.compile(r"\A\s*[=-]{3,}$", re.M)
_PLACEHOLDER = "YOUR ANSWER HERE"  # nbgrader's


class _Heading(NamedTuple):
    row: int
    id: str  # empty for a question that was not asked for
    rest: str  # what follows on the same line


def blank_section(id: str, points: float, question: str) -> str:
    """Return a question as it is handed out. It is quoted, which tells it from the answer."""
    quoted = "\n".join(f"> {line}".rstrip() for line in question.split("\n"))
    return f"## {id} ({points:g} points)\n\n{quoted}\n\nAnswer:\n\n"


def answer_files(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files that are named like `answers.md`, oldest first."""
    every = {**files, **files.attachments} if isinstance(files, Files) else files
    named = (path for path in every if ANSWERS_NAME.search(path))
    return {path: every[path] for path in named if len(every[path]) <= limits.ANSWERS_BYTES}


def answers_in(files: Mapping[str, bytes], question_ids: Iterable[str]) -> dict[str, str]:
    """Return the answer to each question that has one. Of several, the latest file's is taken."""
    ids = list(question_ids)
    found: dict[str, str] = {}
    for path, data in files.items():
        if ".ipynb" in path.lower():
            with suppress(UserError):  # grading reports a damaged notebook
                found |= _in_notebook(decode(data), path)
    for data in answer_files(files).values():
        found |= _in_text(decode(data), ids)
    return {id: found[id] for id in ids if id in found}


def _in_notebook(text: str, path: str) -> Iterator[tuple[str, str]]:
    for cell in all_cells(text, path):
        match cell:
            case {"metadata": {"nbgrader": {"grade_id": str(id)}}, "source": str() | list()}:
                pass
            case {"id": str(id), "source": str() | list()}:
                pass
            case _:
                continue
        answer = "".join(map(str, cell["source"])).replace(_PLACEHOLDER, "").strip()
        if answer and id.startswith("written-"):
            yield id.removeprefix("written-"), answer


def _in_text(text: str, ids: list[str]) -> dict[str, str]:
    lines = text.split("\n")
    headings = _headings(lines, ids)
    if not headings and len(ids) == 1:
        return {ids[0]: text.strip()} if text.strip() else {}
    parts: dict[str, list[str]] = {}
    for heading, following in pairwise([*headings, _Heading(len(lines), "", "")]):
        section = "\n".join([heading.rest, *lines[heading.row + 1 : following.row]])
        if answer := _without_question(section):
            parts.setdefault(heading.id, []).append(answer)
    return {id: "\n\n".join(each) for id, each in parts.items()}


def _headings(lines: list[str], ids: list[str]) -> list[_Heading]:
    """Find where each answer begins. `memory: ...` counts only if there is no `# memory`."""
    patterns = {
        id: re.compile(_BEFORE_ID + "[ _-]".join(re.split("[_-]", _escaped(id))) + _AFTER_ID, re.I)
        for id in sorted(ids, key=len, reverse=True)
    }
    found, in_code = [], False
    # A fence that was never closed must not hide the answers below it.
    fences = [row for row, line in enumerate(lines) if line.lstrip().startswith("```")]
    paired = set(fences[: len(fences) // 2 * 2])
    for row, line in enumerate(lines):
        in_code ^= row in paired
        if in_code or not line.strip():
            continue
        label = " ".join(line[:_LONGEST_LABEL].split())
        for id, pattern in patterns.items():
            if named := pattern.match(label):
                found.append(_Heading(row, id, " ".join(line.split())[named.end() :]))
                break
        else:
            if _ANOTHER_QUESTION.match(label):
                found.append(_Heading(row, "", ""))
    formal = {heading for heading in found if lines[heading.row].lstrip().startswith("#")}
    formal_ids = {heading.id for heading in formal}
    return [heading for heading in found if heading in formal or heading.id not in formal_ids]


def _escaped(id: str) -> str:
    return re.escape(id).replace(r"\-", "-")


def _without_question(section: str) -> str:
    section = _UNDERLINE.sub("", section.strip())
    above, *below = _PROMPT.split(section, 1)
    if (quoted := _QUOTATION.match(above)) and (below or "?" in quoted[0]):
        above = above[quoted.end() :]
    elif below and "?" in above:  # the question, pasted from the lesson
        above = ""
    return "\n\n".join(filter(None, map(str.strip, (above, *below))))
