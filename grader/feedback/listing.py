"""A student's files as numbered lines, with those marked that the feedback points to."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.errors import UserError
from grader.intake.decoding import decode
from grader.intake.module import MAX_NOTEBOOK_BYTES
from grader.intake.notebooks import code_cells
from grader.intake.submission import is_the_kits
from grader.model.result import Result

# For a whole page, which has to stay small enough to send.
MOST_FILES = 20
MOST_LINES = 3000
_LONGEST_LINE = 300


class CodeLine(NamedTuple):
    number: int
    source: str
    anchor: str  # empty unless the feedback points here
    repairs: list[str]  # the exercises that an edit here was proven to repair


class CodeBlock(NamedTuple):
    """A script, or one cell."""

    title: str
    lines: list[CodeLine]


class ListedFile(NamedTuple):
    path: str
    blocks: list[CodeBlock]
    remark: str


class CodeListing:
    def __init__(self, files: Mapping[str, bytes], result: Result | None) -> None:
        self._pointed_to: dict[tuple[str, int], list[str]] = {}
        self._anchors: dict[tuple[str, int], str] = {}
        self._room = MOST_LINES
        exercises = result.exercises if result else ()
        for exercise in exercises:
            for place in exercise.details.places:
                self._pointed_to.setdefault((place.file, place.line), [])
            spots = exercise.next_edit.spots if exercise.next_edit else ()
            for line in dict.fromkeys((spot.label, spot.line) for spot in spots):
                self._pointed_to.setdefault(line, []).append(exercise.id)
        definitions = [f"def {exercise.id}".encode() for exercise in exercises]

        def doubt(path: str) -> tuple[bool, bool, int]:
            pointed_to = any(label.startswith(path) for label, _ in self._pointed_to)
            return not pointed_to, not any(d in files[path] for d in definitions), path.count("/")

        paths = sorted((path for path in files if not is_the_kits(path, files)), key=doubt)
        self.files = [self._shown(path, files[path]) for path in paths[:MOST_FILES]]
        self.files_left_out = len(files) - len(self.files)

    def anchor(self, label: str, line: int) -> str:
        """Of a line of a file or cell, as messages name it. Empty if the line is not shown."""
        return self._anchors.get((label, line), "")

    def _shown(self, path: str, data: bytes) -> ListedFile:
        try:
            texts = list(_texts(path, data))
        except UserError as error:
            return ListedFile(path, [], str(error))
        blocks, cut = [], 0
        for title, text in texts:
            label = f"{path}, {title}" if title else path
            rows = text.rstrip().split("\n", self._room)[: self._room]
            self._room -= len(rows)
            cut += text.rstrip().count("\n") + 1 - len(rows)
            if rows:
                blocks.append(
                    CodeBlock(title, [self._line(label, *row) for row in enumerate(rows, 1)])
                )
        if cut:
            return ListedFile(path, blocks, f"{cut:,} more lines are not shown.")
        return ListedFile(path, blocks, "" if blocks else "It has no code.")

    def _line(self, label: str, number: int, source: str) -> CodeLine:
        place = label, number
        if place in self._pointed_to:
            self._anchors[place] = f"code-{len(self._anchors) + 1}"
        if len(source) > _LONGEST_LINE:
            source = f"{source[:_LONGEST_LINE]} ..."
        return CodeLine(number, source, self.anchor(*place), self._pointed_to.get(place, []))


def _texts(path: str, data: bytes) -> Iterator[tuple[str, str]]:
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise UserError("It is too large to show.")
    text = decode(data)
    if text.count("\0") > 1 or text.startswith("%PDF"):
        raise UserError("It is not text.")
    if ".ipynb" in path.lower() or (text.lstrip().startswith("{") and '"cell_type"' in text):
        cells = code_cells(text, path)
        yield from ((f"cell {cell.number}", cell.source) for cell in cells if cell.source.strip())
    elif text.strip():
        yield "", text
