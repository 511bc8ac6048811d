"""Pictures and films, as plain data that the terminal and the pages both draw.

A picture is a table of short labels. A film is such a table, the ground, and the marks that each
step of a search puts on it or takes back.
"""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

_MARGIN = 2  # how far outside the edge a mark is still drawn

Labels = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Picture:
    title: str
    rows: Labels


def picture(
    title: str, ground: Iterable[Iterable[str]], marks: Mapping[tuple[int, int], object]
) -> Picture:
    """Return rows of labels, with each mark in place of the label at its (row, column)."""
    labels = {(r, c): text for r, row in enumerate(ground) for c, text in enumerate(row)}
    last_row, last_column = max(labels)
    for (r, c), mark in marks.items():
        if -_MARGIN <= r <= last_row + _MARGIN and -_MARGIN <= c <= last_column + _MARGIN:
            labels[r, c] = str(mark)
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*labels, strict=True))
    return Picture(title, tuple(tuple(labels.get((r, c), "") for c in columns) for r in rows))


class Mark(NamedTuple):
    """A label that covers the ground, and any earlier mark, at one place."""

    row: int
    column: int
    label: str
    style: str = "marked"  # or "waiting", which a page draws more lightly


class Step(NamedTuple):
    """What one step draws. It first takes back the latest `undo` steps that still stand."""

    marks: tuple[Mark, ...]  # the first is boxed while this is the current step
    caption: str
    undo: int = 0


@dataclass(frozen=True)
class WrongStep:
    """Where a search parts from every right one. If it stops too early, that is its last step."""

    step: int
    why: str


class Moment(NamedTuple):
    """The student's line and variables at one step."""

    step: int
    place: str
    lines: list[str]  # numbered, with > before the one that counted the step
    values: dict[str, str]


@dataclass(frozen=True)
class Film:
    """One run of a search, ready to be played. Make one with `Film.of`.

    Every field has a default, because results that earlier releases stored lack some.
    """

    ground: Labels = ()
    packed_steps: str = ""
    legend: str = ""
    styles: Mapping[str, str] = field(default_factory=dict)
    highlights: tuple[tuple[int, str], ...] = ()
    summary: tuple[str, ...] = ()
    # The engine fills these in.
    title: str = ""
    outcome: str = ""
    wrong: WrongStep | None = None
    packed_moments: str = ""
    opens_at: int = 0  # the step that is shown first, where no step is wrong
    helpers: str = ""  # a sentence on whose helpers ran
    verdict: str = ""  # whether the answer is right, where no check's message says so
    is_right: bool | None = None  # of the answer and the steps together, if that is known

    @classmethod
    def of(
        cls,
        ground: Iterable[Iterable[object]],
        steps: Iterable[Step],
        legend: str,
        styles: Mapping[str, str] | None = None,
        highlights: Iterable[tuple[int, str]] = (),
        summary: Iterable[str] = (),
    ) -> "Film":
        """Make a film from equally long rows of labels, its steps, and a sentence on the marks.

        `styles` gives a page's style for some of the ground's labels: "wall", "end" or "open".
        A terminal shows the `highlights`, each a step (0 is the bare ground) and a title, and then
        the lines of the `summary`. Without highlights, it shows evenly spaced steps.
        """
        # A long search repeats few steps, so each is stored once and then known by its number.
        numbers: dict[Step, int] = {}
        order = [numbers.setdefault(step, len(numbers)) for step in steps]
        rows = tuple(tuple(map(str, row)) for row in ground)
        packed = pack([list(numbers), order])
        return cls(rows, packed, legend, dict(styles or {}), tuple(highlights), tuple(summary))

    @property
    def steps(self) -> Sequence[Step]:
        return _unpacked_steps(self.packed_steps) if self.packed_steps else ()

    @property
    def moments(self) -> dict[int, Moment]:
        rows = unpack(self.packed_moments) if self.packed_moments else []
        return {row[0]: Moment(*row) for row in rows}

    def labels_after(self, count: int) -> dict[tuple[int, int], str]:
        """Return the marks that stand after so many steps, by (row, column)."""
        standing: list[Step] = []
        for step in self.steps[:count]:
            standing[max(len(standing) - step.undo, 0) :] = [step]
        return {(m.row, m.column): m.label for step in standing for m in step.marks}


def pack(data: object) -> str:
    """Return deflated JSON in base 64. A class stores many films, and a page holds them whole."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


def unpack(packed: str) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(packed)))


@lru_cache(2)
def _unpacked_steps(packed: str) -> Sequence[Step]:
    rows, order = unpack(packed)
    steps = [Step(tuple(Mark(*mark) for mark in marks), *rest) for marks, *rest in rows]
    return [steps[number] for number in order]
