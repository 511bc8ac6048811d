"""The downloads and folders of a run, each with the grade sheets that list its students."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from grader.classroom.sheets import fill_sheet, with_sheet
from grader.errors import UserError
from grader.intake.submission import Wanted
from grader.lms import folders
from grader.lms import sheet as lms_sheet
from grader.lms.download import open_download
from grader.lms.handins import Download, Handin
from grader.lms.table import CsvFile, squeeze


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str  # distinct within a run
    data: bytes
    column: str | None
    cells: frozenset[str]  # of its students' rows
    names: frozenset[str]

    def has(self, one: Handin) -> bool:
        return one.student in self.cells or self.names_them(one)

    def names_them(self, one: Handin) -> bool:
        words = (one.student, one.name, one.team, *one.aliases)
        return name_key(one.name) in self.names or any(
            word.casefold() in self.cells and not word.isdigit() for word in words
        )


@dataclass(frozen=True, eq=False)
class WorkSource:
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
        students = lms_sheet.GradeSheet(CsvFile(data), column).layout.students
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
) -> list[WorkSource]:
    uses = Counter(path.resolve().name for path in paths)
    bare = []
    for path in paths:
        place = path.resolve()
        label = place.name if uses[place.name] == 1 else f"{place.parent.name}/{place.name}"
        bare.append(WorkSource(label, stack.enter_context(open_download(path, wanted))))
    fits = {(one, sheet): _fit(one, sheet) for one in bare if not one.is_plain for sheet in sheets}
    return [with_sheets(source, _sheets_of(source, sheets, fits), due) for source in bare]


def with_sheets(source: WorkSource, sheets: Sequence[Sheet], due: datetime | None) -> WorkSource:
    """Each hand-in is looked up in the sheets that have it, so that the others do not miss it."""
    if not sheets:
        return source
    shares: dict[Sheet, list[Handin]] = {sheet: [] for sheet in sheets}
    for one in source.download.handins:
        by_number = [sheet for sheet in sheets if one.student in sheet.cells]
        for sheet in [s for s in sheets if s.names_them(one)] or (by_number or sheets)[:1]:
            shares[sheet].append(one)
    known: dict[tuple[str, str], Handin] = {}
    notes: list[str] = []
    for sheet, share in shares.items():
        if share:
            part = with_sheet(
                replace(source.download, handins=share), sheet.data, sheet.column, due
            )
            known = {(one.student, one.name): one for one in part.handins} | known
            notes += part.notes
    download = replace(source.download, handins=[*known.values()], notes=tuple(notes))
    return WorkSource(source.label, download, tuple(sheets))


def _sheets_of(
    source: WorkSource, sheets: Sequence[Sheet], fits: Mapping[tuple[WorkSource, Sheet], int]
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


def _fit(source: WorkSource, sheet: Sheet) -> int:
    return sum(map(sheet.names_them, source.download.handins))
