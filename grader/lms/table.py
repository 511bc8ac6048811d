"""A CSV file's rows, columns and numbers. Cells that are not set are written back unchanged."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from grader.errors import UserError
from grader.intake.decoding import TEXT_ENCODINGS, encoding_of

_SEPARATORS = ",;\t|"
_ENCODINGS = (*TEXT_ENCODINGS, "mac_roman")
_MAC_ENCODINGS = ("utf_16", "mac_roman")  # Excel's "CSV (Macintosh)" has no line feeds
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_TITLE_ROWS = 20
_LONGEST_CELL = 2**30  # a worksheet holds the students' online texts, pictures and all


@dataclass(eq=False, slots=True)
class SheetRow:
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


class CsvFile:
    def __init__(self, data: bytes, called: str = "grade sheet") -> None:
        self._called = called
        if data.startswith(_WORKBOOKS):
            raise UserError(
                f"The {called} is a workbook or a zip. "
                "Download the sheet as CSV, or save it as CSV."
            )
        self.encoding = encoding_of(data, _ENCODINGS if b"\n" in data else _MAC_ENCODINGS)
        # Bytes that make no sense are written back as they came.
        text = data.decode(self.encoding, "surrogateescape")
        self.text = text.removeprefix("\ufeff")
        self._mark = text.removesuffix(self.text)
        if not self.text.strip():
            raise UserError(f"The {called} is empty.")

    def beginnings(self, rows: int) -> list[list[SheetRow]]:
        """The first rows, as each separator would split them."""
        return [list(islice(self.rows(mark, strict=False), rows)) for mark in _SEPARATORS]

    def rows(self, separator: str, *, strict: bool = True) -> Iterator[SheetRow]:
        csv.field_size_limit(_LONGEST_CELL)
        lines = io.StringIO(self.text, newline="").readlines()
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        done = 0
        try:
            for cells in reader:
                yield SheetRow(cells, "".join(lines[done : reader.line_num]), separator, done + 1)
                done = reader.line_num
        except csv.Error:
            raise UserError(
                f"Line {done + 1} of the {self._called} has a stray quote. Save it again as CSV."
            ) from None

    def encode(self, rows: Iterable[SheetRow]) -> bytes:
        text = self._mark + "".join(row.text for row in rows)
        return text.encode(self.encoding, "surrogateescape")


EMAIL = r"e?mail(?:address|adresse)?|courriel|adressedecourriel|(?:direcciónde)?correo.*"
USERNAME = (
    r"username|benutzername|anmeldename|gebruikersnaam|nomdutilisateur|nombredeusuario"
    r"|nomed[eo]usuário|nomeutente|användarnamn|用户名|ユーザー?名"
)


@dataclass(frozen=True)
class Column:
    """A column of grades."""

    index: int
    header: str
    title: str  # the header without the id and points that the system adds
    takes_points: bool = True  # unlike a letter grade, a scheme or a calculated column


def squeeze(text: str) -> str:
    """Text without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def find(header: SheetRow, pattern: str) -> int | None:
    """The first column whose squeezed header matches."""
    return next((i for i, cell in enumerate(header) if re.fullmatch(pattern, squeeze(cell))), None)


def find_all(header: SheetRow, *patterns: str) -> list[int]:
    return [index for pattern in patterns if (index := find(header, pattern)) is not None]


def read_records(
    path: Path, columns: Mapping[str, str], required: Sequence[str], repeated: str = ""
) -> list[tuple[int, dict[str, str]]]:
    """Return each row under the header with its line. `columns` gives each a pattern for `find`.

    The column `repeated` may occur several times, and then its cells are joined by line ends.
    """

    def places_in(header: SheetRow) -> dict[str, list[int]]:
        found = {}
        for name, pattern in columns.items():
            fitting = [i for i, cell in enumerate(header) if re.fullmatch(pattern, squeeze(cell))]
            found[name] = fitting if name == repeated else fitting[:1]
        return found

    try:
        file = CsvFile(path.read_bytes(), "file")
        rows = (row for rows in file.beginnings(_MOST_TITLE_ROWS) for row in rows)
        headers = [row for row in rows if all(places_in(row)[name] for name in required)]
        if not headers:
            raise UserError(
                f"The file needs a header row with these columns: {', '.join(required)}."
            )
        header = max(headers, key=lambda row: sum(map(bool, places_in(row).values())))
        places = places_in(header)
        return [
            (row.line, {name: "\n".join(row[i] for i in at) for name, at in places.items()})
            for row in _rows_under(header, file)
        ]
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _rows_under(header: SheetRow, file: CsvFile) -> Iterator[SheetRow]:
    for row in file.rows(header.separator):
        if row.line > header.line and any(row) and [*row] != [*header]:
            if any([*row][len(header) :]):
                raise UserError(
                    f"Line {row.line} has more cells than the header. Put quotes around any text "
                    f"or number that has {header.separator!r} in it."
                )
            yield row


def choose(graded: Sequence[Column], wanted: str | None) -> Column:
    """Return the column asked for, else the only one, else the only one called gridwalk."""
    columns = [column for column in graded if column.takes_points]
    named = _called(graded, wanted)
    matches = [column for column in named if column.takes_points]
    if named and not matches:
        raise takes_no_points(named[0])
    if not columns:
        raise UserError(
            "The grade sheet has no column that takes points. "
            "Create the assignment in the LMS, then download the sheet again."
        )
    if wanted is None and len(columns) == 1:
        return columns[0]
    if len(matches) == 1:
        return matches[0]
    if wanted is None:
        cause = "has several columns that could take the grades"
    else:
        cause = f"has {'several columns' if matches else 'no grade column'} called '{wanted}'"
    listed = "".join(f"\n  {column.header}" for column in matches or columns)
    raise UserError(f"The grade sheet {cause}. Pass --column NAME with one of:{listed}")


def takes_no_points(column: Column) -> UserError:
    return UserError(
        f"The grade sheet's column '{column.header}' takes no points: it holds letters, a scale "
        "or a calculated grade. Have the LMS show it as points, then download the sheet again."
    )


def _called(columns: Sequence[Column], wanted: str | None) -> list[Column]:
    if wanted is None:
        return [c for c in columns if "gridwalk" in squeeze(c.title)]
    key = squeeze(wanted)
    return (
        [c for c in columns if wanted.strip() in (c.header, c.title)]
        or [c for c in columns if key in (squeeze(c.header), squeeze(c.title))]
        or [c for c in columns if _has_words(c.header, wanted)]
    )


def _has_words(header: str, words: str) -> bool:
    """`Quiz 1` is in `Quiz 1: sorting`, but not in `Quiz 10`."""
    return re.search(rf"(?<!\w){re.escape(words.strip())}(?!\w)", header, re.I) is not None


_NUMBER = re.compile(
    r"(?P<whole>[0-9]{1,9}|[0-9]{1,3}(?:[., '\xa0\u202f][0-9]{3}){1,2})"
    r"(?:(?P<mark>[.,])(?P<fraction>[0-9]{1,20}))?"
)


def parse_number(text: str) -> Decimal | None:
    """`10`, `10.5`, `10,50` or `1,000.00`. A single comma or point is the decimal mark."""
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text))
    if found is None:
        return None
    return Decimal(f"{re.sub(r'[^0-9]', '', found['whole'])}.{found['fraction'] or 0}")


def may_be_thousands(text: str) -> bool:
    return re.fullmatch(r"[1-9][.,][0-9]00", text) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that has one."""
    marks = (found["mark"] for found in map(_NUMBER.fullmatch, cells) if found)
    return next(filter(None, marks), None)
