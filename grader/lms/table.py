"""Delimited text whose cells can be set, and which is otherwise written back as it came."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from grader.errors import UserError
from grader.intake.decoding import TEXT_ENCODINGS, encoding_of

_SEPARATORS = ",;\t|"
_ENCODINGS = (*TEXT_ENCODINGS, "mac_roman")
_MAC_ENCODINGS = ("utf_16", "mac_roman")  # Excel's "CSV (Macintosh)" has no line feeds
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LONGEST_CELL = 2**30  # a worksheet holds the students' online texts, pictures and all


@dataclass(eq=False, slots=True)
class Record:
    """One row of a sheet."""

    cells: list[str]
    text: str  # as spelled in the file, with its line end
    separator: str
    line: int

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[str]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> str:
        """A cell's value. Spreadsheets drop empty cells from the end of a row."""
        cell = self.cells[index] if index < len(self.cells) else ""
        return cell.encode("utf-8", "replace").decode().strip().lstrip("\ufeff")

    def __setitem__(self, index: int, value: str) -> None:
        self.cells += [""] * (index + 1 - len(self.cells))
        spelled = self._spelled()
        always_quoted = all(cell.startswith('"') for cell in spelled if cell)
        special = any(character in value for character in f'{self.separator}"\r\n')
        quoted = special or always_quoted or spelled[index].startswith('"')
        spelled[index] = '"' + value.replace('"', '""') + '"' if quoted else value
        self.cells[index] = value
        self._spell(spelled)

    def keep(self, indexes: Iterable[int]) -> None:
        spelled = self._spelled()
        present = [index for index in indexes if index < len(self.cells)]
        self.cells = [self.cells[index] for index in present]
        self._spell(spelled[index] for index in present)

    def _spelled(self) -> list[str]:
        # A cell spans one more piece of the line than it holds separators.
        pieces = iter(self.text.rstrip("\r\n").split(self.separator))
        spans = (islice(pieces, cell.count(self.separator) + 1) for cell in self.cells)
        return [self.separator.join(span) for span in spans]

    def _spell(self, cells: Iterable[str]) -> None:
        self.text = self.separator.join(cells) + self.text[len(self.text.rstrip("\r\n")) :]


class Table:
    def __init__(self, data: bytes) -> None:
        if data.startswith(_WORKBOOKS):
            raise UserError(
                "The grade sheet is a workbook or a zip. "
                "Download the sheet as CSV, or save it as CSV."
            )
        self.encoding = encoding_of(data, _ENCODINGS if b"\n" in data else _MAC_ENCODINGS)
        # Bytes that make no sense are written back as they came.
        text = data.decode(self.encoding, "surrogateescape")
        self.text = text.removeprefix("\ufeff")
        self._mark = text.removesuffix(self.text)
        if not self.text.strip():
            raise UserError("The grade sheet is empty.")

    def beginnings(self, rows: int) -> list[list[Record]]:
        """The first rows, as each separator would split them."""
        return [list(islice(self.records(mark, strict=False), rows)) for mark in _SEPARATORS]

    def records(self, separator: str, *, strict: bool = True) -> Iterator[Record]:
        csv.field_size_limit(_LONGEST_CELL)
        lines = io.StringIO(self.text, newline="").readlines()
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        done = 0
        try:
            for cells in reader:
                yield Record(cells, "".join(lines[done : reader.line_num]), separator, done + 1)
                done = reader.line_num
        except csv.Error:
            raise UserError(
                f"Line {done + 1} of the grade sheet has a stray quote. Download the sheet again."
            ) from None

    def encode(self, records: Iterable[Record]) -> bytes:
        text = self._mark + "".join(record.text for record in records)
        return text.encode(self.encoding, "surrogateescape")
