"""Delimited text that can be edited cell by cell and is otherwise written back byte for byte.

The csv module cannot do that: it forgets which cells were quoted and how each line ended.
"""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.errors import UserError
from grader.intake.downloads.codepages import guess_encoding

SEPARATORS = ",;\t|"

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_QUOTED = r' *"((?:[^"]++|"")*+)" *'


@dataclass(frozen=True)
class Encoding:
    mark: bytes
    name: str

    @property
    def _errors(self) -> str:
        # Either way, bytes that make no sense are written back as they came.
        wide = self.name.startswith(("utf-16", "utf-32"))
        return "surrogatepass" if wide else "surrogateescape"

    def decode(self, data: bytes) -> str:
        return data[len(self.mark) :].decode(self.name, self._errors)

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name, self._errors)


@dataclass(eq=False, slots=True)
class Row:
    cells: list[str]  # as spelled in the file, with their quotes
    separator: str
    ending: str
    line: int

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[str]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> str:
        """A cell's value. Spreadsheets drop empty cells from the end of a row."""
        cell = self.cells[index] if index < len(self.cells) else ""
        if '"' in cell and (quoted := re.fullmatch(_QUOTED, cell)):
            cell = quoted[1].replace('""', '"')
        return cell.encode("utf-8", "replace").decode().strip().lstrip("\ufeff")

    def __setitem__(self, index: int, value: str) -> None:
        always_quoted = all(cell.startswith('"') for cell in self.cells if cell)
        self.cells += [""] * (index + 1 - len(self.cells))
        special = any(character in value for character in f'{self.separator}"\r\n')
        if special or always_quoted or self.cells[index].startswith('"'):
            value = '"' + value.replace('"', '""') + '"'
        self.cells[index] = value

    def __str__(self) -> str:
        return self.separator.join(self.cells) + self.ending

    @property
    def has_broken_quote(self) -> bool:
        return any(cell.startswith('"') and not re.fullmatch(_QUOTED, cell) for cell in self.cells)


def decode(data: bytes) -> tuple[str, Encoding]:
    if data.startswith(_WORKBOOKS):
        raise UserError(
            "The grade sheet is a workbook or a zip. Download the sheet as CSV, or save it as CSV."
        )
    encoding = _encoding(data)
    try:
        text = encoding.decode(data)
        if encoding.encode(text) != data:  # Some code pages spell one character in two ways.
            encoding = Encoding(b"", "latin-1")
            text = encoding.decode(data)
    except UnicodeError as error:
        raise UserError(f"The grade sheet is damaged: it is not valid {encoding.name}.") from error
    return text, encoding


def _encoding(data: bytes) -> Encoding:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return Encoding(mark, name)
    head = data[:400]
    if head.count(0) > len(head) / 4:
        big_endian = head[0::2].count(0) > head[1::2].count(0)
        return Encoding(b"", "utf-16-be" if big_endian else "utf-16-le")
    return Encoding(b"", guess_encoding(data, ("cp1252", "mac_roman"), ("cp1250", "cp1251")))


def parse(text: str, separator: str) -> Iterator[Row]:
    edge = re.escape(separator)
    cell = re.compile(rf"(?P<cell>{_QUOTED}|[^{edge}\r\n]*+)(?P<end>{edge}|\r*\n|\r|\Z)")
    cells: list[str] = []
    line = 1
    for found in cell.finditer(text):
        if not found[0] and not cells:
            return
        cells.append(found["cell"])
        if found["end"] != separator:
            yield Row(cells, separator, found["end"], line)
            line += 1 + sum(cell.count("\n") for cell in cells)
            cells = []
