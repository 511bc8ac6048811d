"""Results as lines of plain text, each with a style that a terminal may add."""

import os
import re
import shlex
import textwrap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from grader.feedback import proof
from grader.model.answers import listed
from grader.model.picture import Picture
from grader.model.result import Details, ExerciseResult, Place, Repair, Result


class Commands(NamedTuple):
    path: Path = Path()
    seed: int | None = None
    config: Path | None = None

    def words(self, command: str, id: str) -> list[str]:
        words = [command, id]
        if self.path != Path():
            words.append(f"./{self.path}" if str(self.path).startswith("-") else str(self.path))
        if self.seed is not None:
            words += ["--seed", str(self.seed)]
        return [*words, "--config", str(self.config)] if self.config else words

    def typed(self, command: str, id: str) -> str:
        return " ".join(["gridwalk", *map(_quoted, self.words(command, id))])


def can_be_debugged(exercise: ExerciseResult) -> bool:
    return exercise.status == "failed" and not exercise.absence


def _quoted(word: str) -> str:
    if os.name == "nt":  # its shells know double quotes only, and a backslash needs none
        return f'"{word}"' if any(mark in word for mark in " &();'") else word
    return shlex.quote(word)


_WRITTEN_BUT_NOT_FOUND = {"misspelt-name": "misspelt", "defined-inside-another": "misplaced"}


def shown_status(exercise: ExerciseResult) -> str:
    return status_word(exercise.status, exercise.mistake, exercise.bonus and exercise.score > 0)


def status_word(status: str, mistake: str | None, earns_bonus: bool) -> str:
    if status == "failed" and earns_bonus:
        return "partial"
    if status == "todo" and mistake:
        return _WRITTEN_BUT_NOT_FOUND.get(mistake, "failed")
    return status


WIDTH = 79
_GAP = 4
_MOST_PRINTED_LINES = 8
# Control characters, line separators and the marks that reorder text.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# A string, a comment, a bracket, or a comma that follows a string or a bracket.
_PYTHON_TOKEN = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1|#.*|[()[\]{}]|(?<=[")\]]), """)
_CHANGE_STYLES = {"-": "red", "+": "green"}
STATUS_STYLES = {
    "passed": "green",
    "failed": "red",
    "partial": "cyan",
    "misspelt": "red",
    "misplaced": "red",
    "todo": "dim",
    "blocked": "yellow",
    "error": "magenta",
}


class Line(NamedTuple):
    text: str = ""
    style: str = ""
    runs_on: bool = False  # from the line before, so a page may join the two


def harmless(text: str) -> str:
    """Return the text with whatever would steer a terminal written out as an escape."""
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
    return [Line(row.replace("\xa0", " "), style, number > 0) for number, row in enumerate(rows)]


def drawn(pictures: Sequence[Picture], indent: str = "    ") -> list[Line]:
    """Draw the pictures side by side, as many in a row as fit."""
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
    if not exercise.stand_ins:
        return exercise.summary
    return f"{exercise.summary} Checked with the reference's {listed(exercise.stand_ins)}.".lstrip()


def _explanation(exercise: ExerciseResult, reveal: bool = False) -> Iterator[Line]:
    """Yield all that follows a failure's pictures. It ends with a blank line, or is empty."""
    details, repair = exercise.details, exercise.next_edit
    yield from _paragraphs(
        _places(proof.other_places(exercise)),
        _printed(details),
        _said(exercise),
        _proof(repair) if repair else wrapped(proof.nothing_found(exercise), "  ", "dim"),
        _edit(repair) if repair and reveal else (),
        _left_out(exercise),
        _try_it(details),
    )


def _paragraphs(*blocks: Iterable[Line]) -> Iterator[Line]:
    for block in blocks:
        if lines := list(block):
            yield from (*lines, Line())


def _places(places: Iterable[Place]) -> Iterator[Line]:
    for place in places:
        inside = f", in {place.function}" if place.function else ""
        yield Line(f"  {place.file}, line {place.line}{inside}", "dim")
        yield Line(f"      {_cut(place.source)}")


def _printed(details: Details) -> Iterator[Line]:
    if rows := details.printed.splitlines():
        yield Line("  It printed:", "dim")
        yield from (Line(f"      {_cut(row)}") for row in rows[:_MOST_PRINTED_LINES])
    if len(rows) > _MOST_PRINTED_LINES:
        yield Line("      ...")


def _said(exercise: ExerciseResult) -> Iterator[Line]:
    details = exercise.details
    for sentence in (details.first_wrong_step, *details.notes):
        yield from wrapped(sentence, "  ")
    if details.cause:
        style = "" if exercise.next_edit else "bold"
        yield from wrapped(f"{proof.cause_title(exercise)}: {details.cause}", "  ", style)


def _proof(repair: Repair) -> Iterator[Line]:
    yield from wrapped(proof.verdict(repair), "  ", "bold")
    for place, excerpt in enumerate(proof.excerpts(repair)):
        if place:
            yield Line()
        if excerpt.label:
            yield Line(f"  {excerpt.label}", "dim")
        digits = max((len(str(row.number)) for row in excerpt.rows), default=1)
        for row in excerpt.rows:
            numbered = f"{row.number:>{digits}}    {row.source}"
            # The marked line is never cut, since the mistake may be at its end.
            yield (
                Line(f"   > {numbered}", "bold")
                if row.marked
                else Line(f"     {_cut(numbered)}", "dim")
            )
        for question in excerpt.questions:
            yield from wrapped(question, "  ")
    yield from wrapped(proof.alternatives(repair), "  ")


def _edit(repair: Repair) -> Iterator[Line]:
    if repair.change:
        yield Line("  The edit (- is taken out, + is put in):", "dim")
        yield from change_lines(repair)


def change_lines(repair: Repair) -> list[Line]:
    return [Line(f"     {row}", _CHANGE_STYLES.get(row[:1], "dim")) for row in proof.change(repair)]


def left_out(exercise: ExerciseResult) -> list[str]:
    """Return what was not run, unless the failure has said so already."""
    told = f"{exercise.summary} {exercise.details.cause}"
    return [
        piece for piece in exercise.left_out if exercise.status != "passed" and piece not in told
    ]


def _left_out(exercise: ExerciseResult) -> Iterator[Line]:
    if pieces := left_out(exercise):
        yield Line("  Left out when your files were read:", "dim")
    for piece in pieces:
        yield from wrapped(piece, "        ", first="      ")


def _try_it(details: Details) -> Iterator[Line]:
    if details.try_it:
        yield Line("  Try it, at the end of your code:", "dim")
    for source in details.try_it:
        yield from (Line(f"      {row}", "cyan") for row in broken_up(source))


def _cut(text: str) -> str:
    return text if len(text) <= WIDTH - 6 else f"{text[: WIDTH - 9]}..."


def broken_up(source: str) -> list[str]:
    """Return long Python on several lines, broken only at commas that are inside brackets."""
    rows = []
    for line in source.split("\n"):
        first, *pieces = _between_commas(line)
        indent = " " * (len(line) - len(line.lstrip()) + 6)
        rows.append(first)
        for piece in pieces:
            fits = len(rows[-1]) + len(piece) < WIDTH - 6
            rows[-1:] = [f"{rows[-1]} {piece}"] if fits else [rows[-1], indent + piece]
    return rows


def _between_commas(line: str) -> Iterator[str]:
    depth = start = 0
    for token in _PYTHON_TOKEN.finditer(line):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == ", " and depth > 0:
            yield line[start : token.end() - 1]
            start = token.end()
    yield line[start:]


def message(exercise: ExerciseResult, commands: Commands | None = None) -> str:
    """Return all that there is to say about one exercise, but never the edit.

    `commands` is for a reader who has a shell.
    """
    pictures = drawn(exercise.details.pictures)
    lines = [Line(one_line(exercise)), Line(), *pictures, *_explanation(exercise)]
    return as_text([*lines, *(_debug(exercise, commands) if commands else ())]).strip()


def in_full(exercise: ExerciseResult, commands: Commands) -> list[Line]:
    return [*opening(exercise), *closing(exercise, commands)]


def opening(exercise: ExerciseResult) -> Iterator[Line]:
    """Yield the start of a failure, which does not depend on the search for a repair."""
    title = f"{exercise.id}  {exercise.score}/{exercise.max_score}  "
    yield from wrapped(one_line(exercise) or shown_status(exercise), "  ", "bold", first=title)
    yield Line()
    yield from drawn(exercise.details.pictures)


def closing(
    exercise: ExerciseResult, commands: Commands | None, reveal: bool = False
) -> Iterator[Line]:
    yield from _explanation(exercise, reveal)
    if (
        reveal
        and shown_status(exercise) == "failed"
        and not (exercise.next_edit or exercise.search_ended)
    ):
        yield from (
            Line("  No small edit was found to repair it, so there is none to show."),
            Line(),
        )
    if commands:
        yield Line(f"  Stuck:  {commands.typed('hint', exercise.id)}")
        if exercise.details.searches:
            yield Line(f"  Watch:  {commands.typed('show', exercise.id)}")
        yield from _debug(exercise, commands)


def _debug(exercise: ExerciseResult, commands: Commands) -> Iterator[Line]:
    if can_be_debugged(exercise):
        yield Line(f"  Debug:  {commands.typed('debug', exercise.id)}")


def overview(
    result: Result,
    told_in_full: ExerciseResult | None = None,
    numbers: Mapping[str, int] | None = None,
    margin: int = 0,
) -> Iterator[Line]:
    def widest(values: Iterable[object], at_least: int) -> int:
        return max([at_least, *(len(str(value)) for value in values)])

    ids = widest((e.id for e in result.exercises), 17)
    digits = widest((n for e in result.exercises for n in (e.score, e.max_score)), 2)
    words_wide = widest(map(shown_status, result.exercises), 7)
    for exercise in result.exercises:
        points = f"{exercise.score:>{digits}}/{exercise.max_score:<{digits}}"
        number = f"{numbers[exercise.id]:>2} " if numbers else ""
        start = f"{number}{exercise.id:<{ids}} {points}  {shown_status(exercise):<{words_wide}} "
        words = "see below" if exercise is told_in_full else _in_brief(exercise)
        words = f"(bonus) {words}" if exercise.bonus else words
        room = max(WIDTH - margin - len(start), 20)
        shortened = textwrap.shorten(harmless(words), room, placeholder=" ...")
        yield Line((start + shortened).rstrip(), STATUS_STYLES[shown_status(exercise)])


def _in_brief(exercise: ExerciseResult) -> str:
    if exercise.status == "passed":
        return f"with the reference's {listed(exercise.stand_ins)}" if exercise.stand_ins else ""
    if exercise.absence == "not-started":
        return ""
    if exercise.absence or exercise.mistake == "syntax-error":  # their summary has the line
        return exercise.summary
    return exercise.mistake or one_line(exercise)


def score_line(result: Result) -> str:
    if not result.required:
        return f"Bonus points: {result.bonus:g}"
    score = f"{result.score:g}/{result.max_score:g}"
    if not result.bonus:
        return f"Score: {score}"
    if result.add_bonus:
        total = f"{result.total:g}/{result.max_score:g}"
        return f"Score: {total}, including {result.bonus:g} bonus points"
    return f"Score: {score}, and {result.bonus:g} bonus points"


def marked_by_hand(result: Result) -> str:
    """Return a sentence on the points that a self-check cannot give, or nothing."""
    items = ", ".join(f"{item} ({points:g})" for item, points in result.marked.items())
    return f"More points are marked by hand, and are not in this score: {items}." if items else ""


def _score(result: Result) -> Iterator[Line]:
    yield Line(score_line(result), "bold")
    if result.marked:
        yield from wrapped(marked_by_hand(result))


def score_lines(result: Result) -> Iterator[Line]:
    yield from _score(result)
    yield from note_lines(result)


def note_lines(result: Result, told: Collection[str] = ()) -> Iterator[Line]:
    for note in (note for note in result.notes if note not in told):
        yield from wrapped(f"Note: {note}", "  ", "yellow", first="")


def headline_lines(result: Result, whose: str = "your code") -> Iterator[Line]:
    if result.headlines:
        yield Line(f"The lessons' numbers, as measured on {whose}:")
    for headline in result.headlines:
        as_published = headline.value == headline.published
        differs = "" if as_published else f" (published: {headline.published})"
        start = f"{headline.value:>7}  "
        yield from wrapped(headline.meaning + differs, " " * len(start), first=start)


def first_to_repair(result: Result) -> ExerciseResult | None:
    return next(
        (e for e in result.exercises if e.status in ("failed", "error") or e.mistake),
        next((e for e in result.exercises if e.status == "blocked"), None),
    )


def before_search(result: Result) -> Iterator[Line]:
    """Yield a line for each exercise, the score, and the opening of one failure."""
    failure = first_to_repair(result)
    yield from _paragraphs(overview(result, failure), headline_lines(result))
    yield from _score(result)
    if failure:
        yield from (Line(), *opening(failure))


def after_search(result: Result, commands: Commands, reveal: bool = False) -> Iterator[Line]:
    """Yield the rest of that failure, and the notes that it does not hold."""
    if failure := first_to_repair(result):
        yield from closing(failure, commands, reveal)
        if notes := list(note_lines(result, told=failure.left_out)):
            yield from (Line(), *notes)
        return
    yield from note_lines(result)
    if unwritten := [exercise for exercise in result.required if exercise.status == "todo"]:
        yield from wrapped(f"Next: {unwritten[0].id}. {unwritten[0].summary}")
