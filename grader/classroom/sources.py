"""The downloads and folders of a run, each with the grade sheets that list its students."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from grader.errors import UserError
from grader.intake.parsing import Wanted
from grader.lms import Download, fill_sheet, folders, open_download, with_sheet
from grader.lms import sheet as lms_sheet
from grader.lms.columns import squeeze
from grader.lms.table import Table


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str  # distinct within a run
    data: bytes
    column: str | None
    cells: frozenset[str]  # of its students' rows
    names: frozenset[str]


@dataclass(frozen=True, eq=False)
class Source:
    label: str
    download: Download
    sheets: tuple[Sheet, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Its folders were named by a person, and it knows no times."""
        return self.download.system == folders.SYSTEM.name


def name_key(name: str) -> str:
    """The same for `Ann Ash`, `Ash, Ann` and Canvas's `ashann`."""
    return "".join(sorted(squeeze(name)))


def read_sheets(paths: Sequence[Path], column: str | None) -> list[Sheet]:
    """Tries each with no grades, so that a bad one is refused before a long run."""
    if column and not paths:
        raise UserError("--column goes with --sheet FILE.")
    uses = Counter(path.name.casefold() for path in paths)
    sheets = []
    for number, path in enumerate(paths, 1):
        data = path.read_bytes()
        try:
            fill_sheet(data, [], column)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
        students = lms_sheet.Sheet(Table(data), column).layout.students
        cells = frozenset(cell.casefold().lstrip("#") for one in students for cell in one.row)
        names = frozenset(name_key(one.name) for one in students)
        name = path.name if uses[path.name.casefold()] == 1 else f"{number}-{path.name}"
        sheets.append(Sheet(name, data, column, cells - {""}, names - {""}))
    return sheets


def open_sources(
    paths: Sequence[Path],
    sheets: Sequence[Sheet],
    wanted: Wanted,
    due: datetime | None,
    stack: ExitStack,
) -> list[Source]:
    uses = Counter(path.resolve().name for path in paths)
    bare = []
    for path in paths:
        place = path.resolve()
        label = place.name if uses[place.name] == 1 else f"{place.parent.name}/{place.name}"
        bare.append(Source(label, stack.enter_context(open_download(path, wanted))))
    fits = {(one, sheet): _fit(one, sheet) for one in bare if not one.is_plain for sheet in sheets}
    return [with_sheets(source, _sheets_of(source, sheets, fits), due) for source in bare]


def with_sheets(source: Source, sheets: Sequence[Sheet], due: datetime | None) -> Source:
    download = source.download
    for sheet in sheets:
        download = with_sheet(download, sheet.data, sheet.column, due)
    return Source(source.label, download, tuple(sheets))


def _sheets_of(
    source: Source, sheets: Sequence[Sheet], fits: Mapping[tuple[Source, Sheet], int]
) -> list[Sheet]:
    """A number proves nothing, since another class's sheet may have it too. Names do."""
    if source.is_plain:
        return [*sheets]
    has_one = any(fits[source, sheet] for sheet in sheets)

    def lists_them(sheet: Sheet) -> bool:
        fit = fits[source, sheet]
        best = max(count for (_, other), count in fits.items() if other is sheet)
        if not fit:  # as in anonymous grading
            return not best and not has_one
        return fit == best or 2 * fit >= len(source.download.handins)

    return [*filter(lists_them, sheets)]


def _fit(source: Source, sheet: Sheet) -> int:
    return sum(
        name_key(one.name) in sheet.names
        or any(
            word.casefold() in sheet.cells and not word.isdigit()
            for word in (one.student, one.name, one.team, *one.aliases)
        )
        for one in source.download.handins
    )
