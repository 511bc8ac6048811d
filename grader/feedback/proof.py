"""What is told of a failure once an edit is proven to repair it, for text and pages alike."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from grader.model.answers import listed
from grader.model.result import ExerciseResult, Place, Repair, Spot

_NEAR = 3  # lines: spots this close to each other share an excerpt
_EFFECTS = {
    "all": "makes every case pass",
    "example": "fixes the example above",
    "cause": "removes the cause that is named above",
    "part": "is one of several that together make every case pass",
}
_MORE = "There is more to fix after it."
_ENDINGS = {
    "budget": "The search for a line to change used up its budget of small edits, and found none.",
    "clock": "The search for a line to change was cut short, and had found none.",
}


class ExcerptLine(NamedTuple):
    number: int
    source: str
    marked: bool


class Excerpt(NamedTuple):
    label: str  # empty where the verdict names only one file or cell
    rows: list[ExcerptLine]
    questions: list[str]
    home: str  # the file or cell, always


def verdict(repair: Repair) -> str:
    if repair.effect != "all":
        return f"Look at {named(repair.spots)}. This change {_EFFECTS[repair.effect]}. {_MORE}"
    if len(repair.spots) == 1:
        how = "One change there makes"
    elif len({(spot.label, spot.line) for spot in repair.spots}) == 1:
        how = "Two changes there make"
    else:
        how = "Two changes, one at each, make"
    return f"Look at {named(repair.spots)}. {how} every case pass."


def edit_title(repair: Repair) -> str:
    """Introduce the edit as a hint, which has no example above it."""
    effect = "is a first step, with more to fix after it"
    if repair.effect == "all":
        effect = _EFFECTS["all"]
    return f"This edit of {named(repair.spots)} {effect} (- is taken out, + is put in):"


def nothing_found(exercise: ExerciseResult) -> str:
    return "" if exercise.next_edit else _ENDINGS.get(exercise.search_ended, "")


def named(spots: Iterable[Spot]) -> str:
    """Such as "maze.py, lines 3 and 7"."""
    names = []
    for label, group in groupby(_in_order(spots), lambda spot: spot.label):
        lines = list(dict.fromkeys(str(spot.line) for spot in group))
        names.append(f"{label}, {'lines' if len(lines) > 1 else 'line'} {listed(lines)}")
    return ", and ".join(names)


def excerpts(repair: Repair) -> list[Excerpt]:
    groups: list[list[Spot]] = []
    for spot in _in_order(repair.spots):
        last = groups[-1][-1] if groups else None
        if last and last.label == spot.label and spot.line - last.line <= _NEAR:
            groups[-1].append(spot)
        else:
            groups.append([spot])
    several_files = len({spot.label for spot in repair.spots}) > 1
    return [
        Excerpt(g[0].label if several_files else "", _rows(g), _questions(g), g[0].label)
        for g in groups
    ]


def alternatives(repair: Repair) -> str:
    taken = {(spot.label, spot.line) for spot in repair.spots}
    others = [spot for spot in repair.elsewhere if (spot.label, spot.line) not in taken]
    if not others:
        return ""
    where = "at" if len({(spot.label, spot.line) for spot in others}) == 1 else "at either of"
    return f"One change {where} {named(others)} would do instead."


def change(repair: Repair) -> list[str]:
    """The edit's lines, without the indent that they share."""
    code = [row for row in repair.change if row != "  ..."]
    bare = iter(_dedented([row[2:] for row in code]))
    return [row if row == "  ..." else (row[:2] + next(bare)).rstrip() for row in repair.change]


def other_places(exercise: ExerciseResult) -> Sequence[Place]:
    """Those that no excerpt shows. Without the last, where it stopped, the rest would mislead."""
    spots = exercise.next_edit.spots if exercise.next_edit else ()
    shown = {(spot.label, number) for spot in spots for number, _ in spot.around}
    places = exercise.details.places
    if places and (places[-1].file, places[-1].line) in shown:
        return ()
    return [place for place in places if (place.file, place.line) not in shown]


def cause_title(exercise: ExerciseResult) -> str:
    """Beside a proof, a rule's sentence is only an observation."""
    return "Likely cause" if exercise.mistake and not exercise.next_edit else "What was seen"


def _in_order(spots: Iterable[Spot]) -> list[Spot]:
    return sorted(spots, key=lambda spot: (spot.file, spot.cell or 0, spot.label, spot.line))


def _rows(spots: Sequence[Spot]) -> list[ExcerptLine]:
    around = dict(sorted(row for spot in spots for row in spot.around))
    marked = {spot.line for spot in spots}
    sources = _dedented([*around.values()])
    return [ExcerptLine(n, source, n in marked) for n, source in zip(around, sources, strict=True)]


def _questions(spots: Sequence[Spot]) -> list[str]:
    if len({spot.line for spot in spots}) == 1 or len({spot.question for spot in spots}) == 1:
        return list(dict.fromkeys(spot.question for spot in spots))
    return [f"Line {spot.line}: {spot.question}" for spot in spots]


def _dedented(rows: Sequence[str]) -> list[str]:
    text = "\n".join(row.expandtabs(4).rstrip() for row in rows)
    return textwrap.dedent(text).split("\n") if rows else []
