"""The class list, put together from several sources of work and from the config."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from grader.classroom.identity import Directory, Found, count_known, has_name, same_name
from grader.classroom.outputs import folded
from grader.classroom.roster_file import RosterFile
from grader.classroom.sheets import with_sheets
from grader.errors import UserError
from grader.intake.files import Files, Unreadable, some, split_ending
from grader.intake.submission import Wanted, is_the_kits, stem_of
from grader.intake.written import answer_files
from grader.lms import folders
from grader.lms.download import open_download
from grader.lms.handins import Address, Download, Handin, graded_paths
from grader.lms.sheet import GradeSheet
from grader.spec.settings import Policy, guess

_Setting = TypeVar("_Setting")
_ADDRESS_NUMBER = re.compile(r"(?<![^_])\d[\d-]*(?=[_ ])")  # a student's, or a team's
_MOST_GUESSES = 20  # each looks at the whole class


@dataclass(frozen=True, eq=False)
class WorkSource:
    """A download or folder that the command names, with the grade sheets of its class."""

    label: str
    download: Download
    sheets: Sequence[GradeSheet] = ()

    @property
    def is_plain(self) -> bool:
        """A plain source comes from no LMS: a person named its folders."""
        return self.download.system == folders.SYSTEM.name

    @cached_property
    def has_times(self) -> bool:
        return any(one.submitted for one in self.download.handins)


def open_sources(
    paths: Sequence[Path],
    sheets: Sequence[GradeSheet],
    listed: RosterFile,
    wanted: Wanted,
    due: datetime | None,
    stack: ExitStack,
) -> Iterator[WorkSource]:
    uses = Counter(path.resolve().name for path in paths)
    sources = []
    for path in paths:
        place = path.resolve()
        label = place.name if uses[place.name] == 1 else f"{place.parent.name}/{place.name}"
        download = stack.enter_context(open_download(path, wanted))
        if all(sheet.system.name != download.system for sheet in sheets):
            download = listed.with_ids(download)
        sources.append(WorkSource(label, download))
    known = {
        sheet: {
            one: count_known(one.download.handins, sheet) for one in sources if not one.is_plain
        }
        for sheet in sheets
    }

    def belongs(sheet: GradeSheet, source: WorkSource) -> bool:
        count, most = known[sheet][source], max(known[sheet].values())
        if not count:  # as in anonymous grading
            return not most and not any(counts[source] for counts in known.values())
        return count == most or 2 * count >= len(source.download.handins)

    for source in sources:
        theirs = [sheet for sheet in sheets if source.is_plain or belongs(sheet, source)]
        download = listed.with_details(with_sheets(source.download, theirs, due))
        yield WorkSource(source.label, download, theirs)


def overlay(earlier: Files, later: Files, wanted: Wanted) -> tuple[Files, str]:
    """Lay corrected files over earlier ones. Also name the earlier ones that are kept."""
    usual = {stem_of(file)[0] for file in wanted.values()}

    def identity(path: str, among: Files) -> tuple[str, bool]:
        """`hw/Work (1).py` is `work.py`, but `part_1.py` is not `part_2.py`."""
        stem, place = stem_of(path)[0], PurePosixPath(path.casefold())
        is_usual = stem in usual and ".ipynb" not in place.suffixes
        return stem if is_usual else place.name, is_the_kits(path, among)

    replaced = {identity(path, later) for path in later}
    kept = {path: data for path, data in earlier.items() if identity(path, earlier) not in replaced}
    files = Files(kept | later)
    first = max(earlier.uploads.values(), default=0) + 1
    files.uploads = {path: earlier.uploads.get(path, 0) for path in kept} | {
        path: first + later.uploads.get(path, 0) for path in later
    }
    files.notes, files.others = (*earlier.notes, *later.notes), (*earlier.others, *later.others)
    if not kept:
        files = later.code_only()
    newer = set(map(_file_name, later.attachments))
    older = {p: data for p, data in earlier.attachments.items() if _file_name(p) not in newer}
    files.attachments = {**older, **later.attachments}
    files.unkept = (*(p for p in earlier.unkept if _file_name(p) not in newer), *later.unkept)
    return files, some(kept)


def _file_name(path: str) -> str:
    return PurePosixPath(path.casefold()).name


def _used_and_unused(corrected: Files, files: Files, wanted: Wanted) -> tuple[list[str], list[str]]:
    """Split a correction's files by whether grading `files` reads them."""
    try:
        graded = graded_paths(files, wanted)
    except UserError:
        graded = set()
    used = [path for path in corrected if path in graded]
    unused = [path for path in corrected if path not in graded]
    if used and any(path.endswith("grader/__init__.py") for path in corrected):  # the whole kit
        unused = [path for path in unused if not is_the_kits(path, corrected)]
    return used, unused


def _with_attachments(code: Files, combined: Files) -> Files:
    files = copy(code)
    files.attachments, files.unkept = combined.attachments, combined.unkept
    return files


class CombinedWork(NamedTuple):
    """A student's files from all sources."""

    files: Files
    problem: str  # why there are none
    notes: list[str]
    doubts: list[str]


@dataclass(eq=False)
class Person:
    handin: Handin  # who they are, when they handed in, and their first files
    source: WorkSource
    given_id: str  # as their source has it: `handin.student` is unique in the class
    corrections: list[tuple[WorkSource, Handin]] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # what replaced what, in words
    doubts: list[str] = field(default_factory=list)
    untimed: bool = False  # some of the work came beside the LMS, which alone knows times

    @property
    def label(self) -> str:
        return self.handin.label

    def id_for(self, sheet: GradeSheet) -> str:
        """Return the id by which this sheet knows the student. It may lack the roster's."""
        one = self.handin
        is_known = one.roster_id and one.listed_as and one.listed_in[0] == sheet.name
        return one.listed_as if is_known else self.given_id

    def work(self, wanted: Wanted) -> CombinedWork:
        files, problem, notes, doubts = Files(), "", [*self.replaced], [*self.doubts]
        try:
            files = self.handin.read()
        except Unreadable as error:
            files, problem = error.files, str(error)
        before = self.source
        for source, correction in self.corrections:
            try:
                corrected = correction.read()
            except Unreadable as error:
                files = overlay(files, error.files, wanted)[0]
                if taken := some(error.files.attachments):
                    notes.append(f"{taken} came from {source.label}, which has no code.")
                if error.files.notes or not answer_files(error.files):
                    what = "nothing of the code" if taken else "nothing"
                    doubts.append(f"The work in {source.label} replaced {what}: {error}")
                continue
            combined, kept = overlay(files, corrected, wanted)
            used, unused = _used_and_unused(corrected, combined, wanted)
            if unused:
                effect = "was used only in part" if used else "replaced nothing"
                why = "If it is the work, give it the name of the file that it corrects"
                if any(is_the_kits(path, corrected) for path in unused):
                    why = "Nothing under solutions/ or in a copy of the kit is graded: move it out"
                doubts.append(
                    f"The work in {source.label} {effect}: {some(unused)} was not used. {why}."
                )
            if not used:
                if corrected.attachments:  # such as written answers, which a person marks
                    files = _with_attachments(files, combined)
                    notes.append(f"{some(corrected.attachments)} was taken from {source.label}.")
                continue
            files = combined
            rest = f", except for {kept}, which it lacks" if kept else ""
            notes.append(f"The work in {source.label} replaced that in {before.label}{rest}.")
            problem, before = "", source
        return CombinedWork(files, problem, notes, doubts)


class Roster:
    """The class. Sources are added in order, and a later one replaces an earlier one's work."""

    def __init__(self, sources: Iterable[WorkSource]) -> None:
        self.people: list[Person] = []
        self._ids: set[str] = set()
        self._directory = Directory[Person]()
        self._has_lms = False
        for source in sources:
            self._add(source)
        self._name_sections()
        self._withhold_shared_addresses()

    def find(self, cell: str) -> Found[str]:
        """Return the main ids of those whom a spreadsheet's cell may mean."""
        found = self._directory.find(cell)
        return Found([person.handin.student for person in found.people], found.by)

    def _namesakes(self, name: str) -> str:
        return some(person.label for person in self._directory.named(name))

    def _fits_nobody(self, id: str) -> bool:
        return not self._directory.meant_by(id) and not self._directory.in_team(id)

    def _add(self, source: WorkSource) -> None:
        place = self._place_folder if source.is_plain else self._place_download
        changed, new = [], []
        for handin in source.download.handins:
            doubts: list[str] = []
            if earlier := place(handin, source, doubts):
                changed += earlier
            else:
                new.append(self._enrol(handin, source, doubts))
        if source.is_plain and new and not self._has_lms:
            for person in changed:
                person.doubts.append(
                    f"This was taken to be one person in {person.source.label} and "
                    f"{source.label}, by the folder's name alone. If they are two, rename one."
                )
        for person in (*changed, *new):  # only now: no one replaces a neighbour in their source
            self._index(person)
        self._has_lms |= not source.is_plain

    def _in_roster(self, handin: Handin) -> list[Person]:
        """Return the student whom the roster file gives the same id."""
        holders = self._directory.with_id(handin.roster_id)
        return [person for person in holders if person.handin.roster_id == handin.roster_id]

    def _place_folder(self, handin: Handin, source: WorkSource, doubts: list[str]) -> list[Person]:
        """Add the folder as a correction to the students it is named after, and return them."""
        team = self._directory.in_team(handin.student)
        found = self._in_roster(handin) or self._directory.with_id(handin.student) or team
        if not found:  # a sheet may have known it by a name
            found = [
                *dict.fromkeys(p for id in handin.aliases for p in self._directory.meant_by(id))
            ]
            for person in found:
                person.doubts.append(
                    f"{source.label}/{handin.student} was taken to be this student's folder."
                )
        if len(found) > 1 and found is not team:
            whose = some(person.label for person in found)
            doubts.append(f"This folder of {source.label} replaced nothing: it may be {whose}.")
            for person in found:
                person.doubts.append(
                    f"{source.label}/{handin.student} may be this student's, but was not used."
                )
            return []
        for person in found:
            if any(other is source for other, _ in person.corrections):
                person.doubts.append(
                    f"{source.label} has several folders for this student, and all were used."
                )
            if person.handin.team and found is not team and not handin.team:
                person.doubts.append(
                    f"{source.label}/{handin.student} counts for this member alone. "
                    f"Name the folder {person.handin.team} for the whole team."
                )
            person.corrections.append((source, handin))
            if handin.roster_id:  # such as how the roster's student was told from the folder
                person.doubts += (d for d in handin.doubts if d not in person.handin.doubts)
            person.untimed = not person.source.is_plain
        if not found and self._has_lms:
            namesakes = self._namesakes(handin.name)
            advice = f"If it is {namesakes}, name it by the id." if namesakes else "Check the id."
            if not namesakes and handin.listed_in:
                advice = "The sheet has this student, and the downloads have no work of theirs."
            doubts.append(f"This id is only in {source.label}, so it replaced nothing. {advice}")
        return found

    def _place_download(
        self, handin: Handin, source: WorkSource, doubts: list[str]
    ) -> list[Person]:
        """Replace the same student's earlier hand-in, time included, and return that student."""
        near = self._directory.with_id(handin.student, *handin.aliases)
        same = self._in_roster(handin) or [
            p for p in near if p.source is not source and _is_same(p, handin, source)
        ]
        if len(same) != 1:
            for other in (p for p in near if folded(p.given_id) == folded(handin.student)):
                clash = "has the same id, and was taken to be another person."
                doubts.append(f"{other.label} in {other.source.label} {clash}")
                other.doubts.append(f"{handin.name} in {source.label} {clash}")
            return []
        (person,) = same
        earlier = [person.source, *(other for other, _ in person.corrections)]
        told = f"The work in {source.label} replaced that in {some(s.label for s in earlier)}."
        person.replaced.append(told)
        if person.corrections or person.source.is_plain:
            person.doubts.append(
                f"{told} To keep the correction, put its folder last in the command."
            )
        before = person.handin
        aliases = dict.fromkeys((handin.student, *handin.aliases, *before.aliases))
        aliases.pop(before.student, None)
        section = handin.section or before.section
        person.handin = replace(
            handin, student=before.student, aliases=(*aliases,), section=section
        )
        person.source, person.given_id = source, handin.student
        person.corrections, person.untimed = [], False
        return same

    def _enrol(self, handin: Handin, source: WorkSource, doubts: list[str]) -> Person:
        given_id = handin.student
        if handin.roster_id not in ("", given_id):
            aliases = (id for id in (given_id, *handin.aliases) if id != handin.roster_id)
            handin = replace(handin, student=handin.roster_id, aliases=tuple(aliases))
        id = handin.student
        while id in self._ids:
            id = f"{id} ({source.label})"
        self._ids.add(id)
        if source.is_plain and id != handin.student:  # nobody knows whose it is, nor does a sheet
            handin = Handin(id, id, None, False, (), handin.notes, handin.read)
            given_id = id
        person = Person(replace(handin, student=id), source, given_id, doubts=doubts)
        others_are_timed = self._has_lms or source.has_times
        person.untimed = source.is_plain and others_are_timed and not handin.submitted
        self.people.append(person)
        return person

    def _index(self, person: Person) -> None:
        one = person.handin
        ids = (one.student, person.given_id, *one.aliases)
        self._directory.add(person, ids, one.name, one.team)

    def _name_sections(self) -> None:
        """Where the LMS names no sections, treat each of several downloads as a section."""
        homes = {p.source for p in self.people if not (self._has_lms and p.source.is_plain)}
        for person in self.people if len(homes) > 1 else ():
            listing = [h for h in homes if any(s.name in person.handin.listed_in for s in h.sheets)]
            theirs = [person.source] if person.source in homes else listing
            if len(theirs) == 1 and not person.handin.section:
                section = split_ending(theirs[0].label)[0]
                person.handin = replace(person.handin, section=section)

    def _withhold_shared_addresses(self) -> None:
        """An LMS goes by the number, and would give one person the other's page from the zip."""
        sharing: defaultdict[tuple[str, str], dict[Person, Address]] = defaultdict(dict)
        for person in self.people:
            address = person.handin.address
            if address and (number := _ADDRESS_NUMBER.search(address.path)):
                sharing[address.system, number[0]][person] = address
        for addresses in sharing.values():
            if len({*addresses.values()}) > 1 and len({p.source for p in addresses}) > 1:
                for person, address in addresses.items():
                    person.handin = replace(person.handin, address=address._replace(path=""))

    def add_graded_by_hand(self, policy: Policy, sheets: Sequence[GradeSheet]) -> None:
        """A grade that the config sets needs a row, though nothing was handed in."""
        absent = [
            Handin(id, id, None, False, (), (), _nothing)
            for id, entry in policy.adjustments.items()
            if entry.grade is not None and self._fits_nobody(id) and not self._namesakes(id)
        ]
        if absent:
            download = Download(folders.SYSTEM.name, absent, ())
            source = WorkSource("the config", with_sheets(download, sheets), sheets)
            for number, handin in enumerate(source.download.handins):
                doubt = f"Only the config has this id.{self._guess(handin.student, number)}"
                self._index(self._enrol(handin, source, [] if handin.listed_in else [doubt]))
        self._withhold_shared_addresses()

    def resolve(self, policy: Policy) -> tuple[Policy, list[str]]:
        """The policy under the students' own ids, and a note on each entry that fits nobody."""
        tables = {"extensions": policy.extensions, "adjustments": policy.adjustments}
        unused = [
            (table, id)
            for table, entries in tables.items()
            for id in entries
            if self._fits_nobody(id)
        ]
        notes = [
            f"The config's [{table}] names {id!r}, {self._why_unused(id, number)}"
            for number, (table, id) in enumerate(unused)
        ]
        extensions = dict(self._entries("extensions", policy.extensions))
        adjustments = dict(self._entries("adjustments", policy.adjustments))
        return replace(policy, extensions=extensions, adjustments=adjustments), notes

    def _why_unused(self, id: str, number: int) -> str:
        if namesakes := self._namesakes(id):
            return (
                f"which is not an id, so that entry is not used. If it is {namesakes}, give the id."
            )
        return f"who handed in nothing, so that entry is not used.{self._guess(id, number)}"

    def _entries(
        self, table: str, entries: Mapping[str, _Setting]
    ) -> Iterator[tuple[str, _Setting]]:
        """Teams come first, so that a member's own entry wins."""
        for id, entry in entries.items():
            for member in [] if self._directory.meant_by(id) else self._directory.in_team(id):
                yield from ((member.handin.student, entry), (member.handin.team, entry))
        named: dict[Person, str] = {}
        for id, entry in entries.items():
            found = self._directory.meant_by(id)
            if len(found) > 1:
                raise UserError(
                    f"The config's [{table}] names {id!r}, who may be "
                    f"{some((p.label for p in found), joint=' or ')}. Use the id in brackets."
                )
            for person in found:
                if (first := named.setdefault(person, id)) != id:
                    raise UserError(
                        f"The config's [{table}] names {person.label} twice: {first!r} and {id!r}."
                    )
                yield person.handin.student, entry

    def _guess(self, id: str, number: int) -> str:
        return guess(id, self._ids - {id}) if number < _MOST_GUESSES else ""


def _is_same(person: Person, handin: Handin, source: WorkSource) -> bool:
    """Tell whether two who share an id are one person. Where both have names, those decide."""
    earlier = person.handin
    if earlier.roster_id and handin.roster_id:
        return earlier.roster_id == handin.roster_id
    same_id = folded(person.given_id) == folded(handin.student)
    if earlier.name != person.given_id and has_name(handin):
        return same_name(earlier.name, handin.name)
    same_system = person.source.download.system == source.download.system
    return same_id and (person.source.is_plain or same_system)


def _nothing() -> Files:
    raise Unreadable("no files were handed in")
