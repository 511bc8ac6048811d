"""A notebook that nbgrader accepts and a person can mark, from whatever was handed in.

It has each released cell exactly once, and loses nothing that the student wrote. The exercises'
scores never come from it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.files import Files
from grader.intake.module import Module
from grader.intake.notebooks import all_cells
from grader.intake.submission import read_files
from grader.notebook.cells import ANSWER, exercise_of, grade_id_of, new_cell, new_notebook
from grader.spec.course import Course

_HTML_TAG = re.compile(r"<[A-Za-z/!?]")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")


@dataclass(frozen=True)
class _Theirs:
    """All that is taken from a student's cell. Its outputs and metadata could hold anything."""

    kind: str
    source: str
    claims: tuple[object, ...] = ()  # the ids that it carries
    pictures: tuple[tuple[str, str, str], ...] = ()  # the name, type and data of pasted ones


def restored(
    course: Course, files: Files, name: str, released: Sequence[NotebookNode]
) -> NotebookNode:
    """`name` is the file that the notebook should have been handed in as."""
    homes = _homes(course, files)
    theirs = list(_their_cells(files, homes, name))
    places = _places(theirs, released)
    slots = {place: number for number, place in places.items()}

    def lost_after(number: int) -> Iterator[NotebookNode]:
        while (number := number + 1) < len(released) and number not in places:
            yield deepcopy(released[number])

    cells = list(lost_after(-1))
    released_texts = {cell.source.strip() for cell in released}
    for place, cell in enumerate(theirs):
        slot = deepcopy(released[slots[place]]) if place in slots else None
        written = cell.source.strip() not in released_texts
        if slot and slot.metadata.nbgrader.solution:
            cells.append(_filled(slot, cell) if cell.source != slot.source else slot)
        else:
            cells += [slot] if slot else []
            if written and cell.source.strip():
                cells.append(_filled(new_cell(cell.kind, ""), cell))
        cells += lost_after(slots[place]) if slot else []
    for path in (path for path, home in homes.items() if not home.is_notebook):
        cells.append(new_cell("code", _text(f"# {path}\n{decode(files[path])}")))
    return new_notebook(cells)


def _homes(course: Course, files: Files) -> dict[str, Module]:
    """Return the files that the exercises are taken from."""
    try:
        return {home.path: home for home in read_files(files, course.files).homes.values()}
    except UserError:
        return {}


def _their_cells(files: Files, homes: dict[str, Module], name: str) -> Iterator[_Theirs]:
    notebooks = [path for path, home in homes.items() if home.is_notebook]
    # Beside scripts, the notebook may still hold the written answers.
    for path in notebooks or {name} & files.keys():
        with suppress(UserError):
            cells = all_cells(decode(files[path]), path)
            yield from (_read_cell(cell) for cell in cells if isinstance(cell, dict))


def _read_cell(cell: dict[str, Any]) -> _Theirs:
    claims = [cell.get("id")]
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": grade_id}}}:
            claims.append(grade_id)
    attachments = cell.get("attachments")
    pictures = [
        (_text(name), kind, _text(bundle[kind]))
        for name, bundle in (attachments.items() if isinstance(attachments, dict) else ())
        for kind in _PICTURE_TYPES
        if isinstance(bundle, dict) and _BASE64.fullmatch(_text(bundle.get(kind)))
    ]
    kind = "code" if cell.get("cell_type", "code") == "code" else "markdown"
    return _Theirs(kind, _text(cell.get("source", cell.get("input"))), (*claims,), (*pictures,))


def _text(value: object) -> str:
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.replace("\r\n", "\n").encode(errors="replace").decode()


def _places(theirs: Sequence[_Theirs], released: Sequence[NotebookNode]) -> dict[int, int]:
    """Which of their cells each released cell has become, by the surest sign that is left."""
    places: dict[int, int] = {}

    def carries_id(number: int, place: int) -> bool:
        return grade_id_of(released[number]) in theirs[place].claims

    def reads_the_same(number: int, place: int) -> bool:
        locked = released[number].metadata.nbgrader.locked
        return bool(locked and theirs[place].source.strip() == released[number].source.strip())

    def defines_the_function(number: int, place: int) -> bool:
        function = re.escape(exercise_of(grade_id_of(released[number]), ANSWER))
        return bool(function and re.search(rf"^def {function}\(", theirs[place].source, re.M))

    for sign in (carries_id, reads_the_same, defines_the_function):
        for number, slot in enumerate(released):
            taken = {*places.values()}
            free = (p for p in range(len(theirs)) if p not in taken and number not in places)
            if found := [place for place in free if sign(number, place)]:
                # Of a doubled cell, the last copy that was worked on.
                changed = [place for place in found if _differs(theirs[place], slot)]
                places[number] = changed[-1] if changed else found[0]
    return places | dict(_stray_answers(theirs, released, places))


def _stray_answers(
    theirs: Sequence[_Theirs], released: Sequence[NotebookNode], places: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """Text under a question is its answer, if the answer's own cell is lost or untouched.

    Otherwise nbgrader would give it 0 without showing it to anyone.
    """
    for number, slot in enumerate(released):
        role, own = slot.metadata.nbgrader, places.get(number)
        if not (role.solution and role.grade) or (own is not None and _differs(theirs[own], slot)):
            continue
        for place in range(places.get(number - 1, len(theirs)) + 1, len(theirs)):
            if place != own and place in places.values():
                break
            if theirs[place].kind == slot.cell_type and _differs(theirs[place], slot):
                yield number, place
                break


def _differs(theirs: _Theirs, released: NotebookNode) -> bool:
    return theirs.source.strip() not in ("", released.source.strip())


def _filled(cell: NotebookNode, theirs: _Theirs) -> NotebookNode:
    cell.source = theirs.source
    if cell.cell_type == "markdown":
        if _HTML_TAG.search(theirs.source):
            # nbgrader's pages would run it as HTML, in the browser of whoever marks it.
            fence = "`" * (3 + max(map(len, re.findall("`+", theirs.source)), default=0))
            cell.source = f"{fence}text\n{theirs.source}\n{fence}"
        if theirs.pictures:
            cell.attachments = {name: {kind: data} for name, kind, data in theirs.pictures}
    return cell
