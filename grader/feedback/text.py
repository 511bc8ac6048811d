"""Results as lines of plain text, each with a style that a terminal may add."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from grader.course.published import headlines
from grader.model.answers import listed
from grader.model.picture import Picture
from grader.model.result import Details, ExerciseResult, Result

WIDTH = 79
_GAP = 4
_MOST_PRINTED_LINES = 8
# Control characters, line separators and the marks that reorder text.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
STATUS_STYLES = {
    "passed": "green",
    "failed": "red",
    "todo": "dim",
    "blocked": "yellow",
    "error": "magenta",
}


class Line(NamedTuple):
    text: str = ""
    style: str = ""


def harmless(text: str) -> str:
    """The same text, with whatever would steer a terminal written out as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(harmless(line.text) for line in lines)


def wrapped(text: str, indent: str = "", style: str = "", first: str | None = None) -> list[Line]:
    # A no-break space keeps a cell such as (1, 2), or "line 12", on one line.
    joined = re.sub(r"(?<=\d,) (?=-?\d+\))|(?<=\bline) (?=\d)", "\xa0", harmless(text))
    rows = textwrap.wrap(
        joined,
        WIDTH,
        initial_indent=indent if first is None else first,
        subsequent_indent=indent,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [Line(row.replace("\xa0", " "), style) for row in rows]


def drawn(pictures: Sequence[Picture], indent: str = "    ") -> list[Line]:
    """Side by side, as many as fit."""
    bands: list[list[list[str]]] = []
    used = WIDTH
    for picture in pictures:
        cell = max(len(label) for row in picture.rows for label in row)
        rows = [picture.title, *(" ".join(t.rjust(cell) for t in row) for row in picture.rows)]
        width = max(map(len, rows))
        if used + width > WIDTH:
            bands.append([])
            used = len(indent)
        bands[-1].append([row.ljust(width) for row in rows])
        used += width + _GAP
    lines = []
    for band in bands:
        for number, across in enumerate(zip_longest(*band)):
            parts = (part or " " * len(block[0]) for part, block in zip(across, band, strict=True))
            lines.append(
                Line((indent + (" " * _GAP).join(parts)).rstrip(), "" if number else "dim")
            )
        lines.append(Line())
    return lines


def one_line(exercise: ExerciseResult) -> str:
    stood_in = f"Checked with the reference's {listed(exercise.stand_ins)}."
    return " ".join(filter(None, [exercise.summary, stood_in * bool(exercise.stand_ins)]))


def explanation(details: Details) -> Iterator[Line]:
    """Everything after a failure's first line. It ends with a blank line, or is empty."""
    yield from drawn(details.pictures)
    for place in details.places:
        inside = f", in {place.function}" if place.function else ""
        yield Line(f"  {place.file}, line {place.line}{inside}", "dim")
        yield Line(f"      {_cut(place.source)}")
    yield from [Line()] * bool(details.places)
    if printed := details.printed.splitlines():
        yield Line("  It printed:", "dim")
        yield from (Line(f"      {_cut(row)}") for row in printed[:_MOST_PRINTED_LINES])
        yield from [Line("      ...")] * (len(printed) > _MOST_PRINTED_LINES)
        yield Line()
    said = [*wrapped(details.first_wrong_step, "  ")]
    said += [line for note in details.notes for line in wrapped(note, "  ")]
    said += wrapped(f"Likely cause: {details.cause}", "  ", "bold") if details.cause else []
    yield from [*said, Line()] if said else []
    if details.try_it:
        yield Line("  Try it, at the end of your code:", "dim")
        for source in details.try_it:
            yield from (Line(f"      {row}", "cyan") for row in broken_up(source))
        yield Line()


def _cut(text: str) -> str:
    return text if len(text) <= WIDTH - 6 else f"{text[: WIDTH - 9]}..."


def broken_up(source: str) -> list[str]:
    """Long Python on several lines. They break only after a comma, which is inside brackets."""
    rows = []
    for line in source.split("\n"):
        pieces = re.split(r"(?<=[\")\]],) ", line)
        rows.append(pieces[0])
        for piece in pieces[1:]:
            fits = len(rows[-1]) + len(piece) < WIDTH - 6
            rows[-1:] = [f"{rows[-1]} {piece}"] if fits else [rows[-1], f"      {piece}"]
    return rows


def message(exercise: ExerciseResult) -> str:
    """All that there is to say about one exercise."""
    lines = [Line(one_line(exercise)), Line(), *explanation(exercise.details)]
    return as_text(lines).strip()


def in_full(exercise: ExerciseResult) -> Iterator[Line]:
    opening = f"{exercise.id}  {exercise.score}/{exercise.max_score}  "
    yield from wrapped(one_line(exercise), "  ", "bold", first=opening)
    yield Line()
    yield from explanation(exercise.details)
    watch = f"Watch:  gridwalk show {exercise.id}      " * bool(exercise.details.searches)
    yield Line(f"  {watch}Stuck:  gridwalk hint {exercise.id}")


def overview(result: Result, told_in_full: ExerciseResult | None = None) -> Iterator[Line]:
    for exercise in result.exercises:
        points = f"{exercise.score:>2}/{exercise.max_score:<2}"
        opening = f"{exercise.id:<17} {points}  {exercise.status:<8}"
        words = exercise.mistake or one_line(exercise)
        if exercise is told_in_full:
            words = "see below"
        elif exercise.mistake == "misspelt-name" or exercise.mistake == "syntax-error":
            words = exercise.summary
        elif exercise.status == "passed":
            words = f"with the reference's {listed(exercise.stand_ins)}" * bool(exercise.stand_ins)
        elif words == "Not started.":
            words = ""
        words = f"(bonus) {words}" if exercise.bonus else words
        room = WIDTH - len(opening)
        shortened = textwrap.shorten(harmless(words), room, placeholder=" ...")
        yield Line((opening + shortened).rstrip(), STATUS_STYLES[exercise.status])


def score_lines(result: Result) -> Iterator[Line]:
    bonus = sum(exercise.score for exercise in result.exercises if exercise.bonus)
    extra = f", and {bonus} bonus points" * bool(bonus)
    score = f"Score: {result.score}/{result.max_score}{extra}"
    yield Line(score if result.required else f"Bonus points: {bonus}", "bold")
    for note in result.notes:
        yield from wrapped(f"Note: {note}", "  ", "yellow", first="")


def headline_lines(result: Result, whose: str = "your code") -> Iterator[Line]:
    found = list(headlines({exercise.id: exercise.measures for exercise in result.exercises}))
    if found:
        yield Line(f"The lessons' numbers, as measured on {whose}:")
    for headline in found:
        differs = f" (published: {headline.published})" * (headline.value != headline.published)
        opening = f"{headline.value:>7}  "
        yield from wrapped(headline.meaning + differs, " " * len(opening), first=opening)


def first_to_mend(result: Result) -> ExerciseResult | None:
    return next(
        (e for e in result.exercises if e.status in ("failed", "error") or e.mistake),
        next((e for e in result.exercises if e.status == "blocked"), None),
    )


def report(result: Result) -> Iterator[Line]:
    """A line for each exercise, and one failure in full."""
    failure = first_to_mend(result)
    blocks = [overview(result, failure), headline_lines(result)]
    blocks += [in_full(failure)] if failure else []
    for block in map(list, blocks):
        yield from [*block, Line()] if block else []
    yield from score_lines(result)
    unwritten = [exercise for exercise in result.required if exercise.status == "todo"]
    if unwritten and not failure:
        yield from wrapped(f"Next: {unwritten[0].id}. {unwritten[0].summary}")
