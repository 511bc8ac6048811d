"""The file given as `--roster`: students' other ids, names, sections and hand-in times."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from grader.classroom.identity import Directory, has_name, names_agree
from grader.errors import UserError
from grader.intake.files import some
from grader.lms import folders, moodle
from grader.lms.handins import Download, Handin, label, natural
from grader.lms.table import read_records, squeeze
from grader.lms.times import TypedTime, day_orders, parse_typed_time

_COLUMNS = {
    "student": "student(?:id)?|identifier|id",
    "alias": r"alias(?:es)?\d*|githubusername",
    "name": "(?:full|student)?name",
    "section": "section",
    "submitted": "submitted(?:at|on)?",
}
_NAMES_PER_NOTE = 20


@dataclass(eq=False)
class Entry:
    """All that the rows of one student say."""

    student: str
    line: int
    aliases: list[str] = field(default_factory=list)
    name: str = ""
    section: str = ""
    submitted: TypedTime | None = None


class RosterFile:
    """Without a path it lists nobody, and changes nothing."""

    def __init__(self, path: Path | None = None, due: datetime | None = None) -> None:
        self._name = path.name if path else ""
        self._entries: list[Entry] = []
        self._directory = Directory[Entry]()
        self._used: set[Entry] = set()
        if path is None:
            return
        records = read_records(path, _COLUMNS, ["student"], repeated="alias")
        orders = day_orders(cells["submitted"] for _, cells in records)
        for line, cells in records:
            if not any(map(squeeze, cells.values())):  # such as a row of dashes
                continue
            try:
                typed = cells["submitted"].strip("-")
                self._add(line, cells, parse_typed_time(typed, orders, due) if typed else None)
            except UserError as error:
                raise UserError(f"{path}, line {line}: {error}") from None
        if not self._entries:
            raise UserError(f"{path} lists no students.")

    def _add(self, line: int, cells: dict[str, str], submitted: TypedTime | None) -> None:
        student = cells["student"]
        if not student:
            raise UserError("The row has no student. Fill in that cell, or delete the row.")
        entry = self._with_id(student)
        if entry is None:
            entry = Entry(student, line)
            self._entries.append(entry)
        elif student.casefold() in map(str.casefold, entry.aliases):
            raise _given_twice(student, entry)
        aliases = (alias.strip().lstrip("@") for alias in re.split(r"[,;|\n]", cells["alias"]))
        for alias in filter(None, aliases):
            if (holder := self._with_id(alias)) and holder is not entry:
                raise _given_twice(alias, holder)
            if alias.casefold() != student.casefold():
                entry.aliases.append(alias)
        if entry.submitted and submitted and entry.submitted != submitted:
            raise UserError(f"Line {entry.line} gives {student} another time. Keep one of them.")
        entry.submitted = entry.submitted or submitted
        entry.name = entry.name or natural(cells["name"])
        entry.section = entry.section or cells["section"]
        self._directory.add(entry, [entry.student, *entry.aliases], "")

    def _with_id(self, id: str) -> Entry | None:
        return next(iter(self._directory.find(id).people), None)

    def with_ids(self, download: Download) -> Download:
        """Add the ids by which a sheet can find each student. A plain folder takes the main one."""
        handins, is_plain = [], download.system == folders.SYSTEM.name
        for one, entry in self._matched(download.handins, may_be_clones=is_plain):
            if entry and is_plain:
                aliases = (one.student, *one.aliases)
                one = replace(one, student=entry.student, name=entry.student, aliases=aliases)
            handins.append(_with_aliases(one, entry) if entry else one)
        return replace(download, handins=handins)

    def with_details(self, download: Download) -> Download:
        """Add all that the roster says, once the sheets have told who is in which team."""
        handins = []
        for one, entry in self._matched(download.handins):
            if entry:
                self._used.add(entry)
                one = _described(one, entry)
            handins.append(replace(one, doubts=tuple(dict.fromkeys(one.doubts))))
        return replace(download, handins=handins)

    def _matched(
        self, handins: Sequence[Handin], may_be_clones: bool = False
    ) -> Iterator[tuple[Handin, Entry | None]]:
        """Yield each hand-in with its entry. No entry goes to two of them."""
        fitting = [self._fitting(one) for one in handins]
        if may_be_clones:
            handins, fitting = self._with_clones(handins, fitting)
        claims: defaultdict[Entry, list[Handin]] = defaultdict(list)
        for one, entries in zip(handins, fitting, strict=True):
            if len(entries) == 1:
                claims[entries[0]].append(one)
        for one, entries in zip(handins, fitting, strict=True):
            entry = entries[0] if len(entries) == 1 else None
            if len(entries) > 1:
                who = some((each.student for each in entries), joint=" or ")
                one = one.with_doubt(f"the roster was not used, since these ids may be {who}")
            if entry and len(rivals := claims[entry]) > 1:
                by_own_id = [rival for rival in rivals if self._with_id(rival.student) is entry]
                exact = [rival for rival in by_own_id if rival.student == entry.student]
                doubt = f"several hand-ins fit {entry.student} in the roster, which takes only one"
                entry = entry if (exact or by_own_id) == [one] else None
                one = one.with_doubt(doubt)
            yield one, entry

    def _fitting(self, one: Handin) -> list[Entry]:
        """The download's own id goes first, unless the name shows it to be another kind of id."""
        if moodle.MAY_BE_A_TEAM in one.doubts:
            return []
        entries = [*dict.fromkeys(filter(None, map(self._with_id, (one.student, *one.aliases))))]
        own = self._with_id(one.student)
        if own and not _contradicts(own, one):
            return [own]
        return [entry for entry in entries if _confirms(entry, one)] or ([own] if own else entries)

    def _with_clones(
        self, handins: Sequence[Handin], fitting: Sequence[list[Entry]]
    ) -> tuple[list[Handin], list[list[Entry]]]:
        """A clone is `<assignment>-<alias>`. Both may hold `-`, but clones share the first."""
        readings = [
            {
                one.student[: dash.end()]: entry
                for dash in re.finditer("-", one.student)
                if (entry := self._with_id(one.student[dash.end() :]))
            }
            for one in handins
        ]
        uses = Counter(start for starts in readings for start in starts)
        shared = tuple(start for start, count in uses.items() if count > 1)
        people, entries = list(handins), list(fitting)
        for number, (one, starts) in enumerate(zip(handins, readings, strict=True)):
            if entries[number] or not starts:
                continue
            start = max(starts, key=lambda start: uses[start])
            if uses[start] > 1:
                entries[number] = [starts[start]]
            elif not one.student.startswith(shared):
                entries[number] = [starts[start]]
                people[number] = one.with_doubt(
                    f"the folder {one.student} was taken for a clone of "
                    f"{starts[start].student}'s, by the end of its name"
                )
        return people, entries

    def notes(self, handins: Sequence[Handin]) -> Iterator[str]:
        """Say who is only in the roster, and who is only among the hand-ins."""
        unused = [
            f"{label(entry.name, entry.student)} on line {entry.line}"
            for entry in self._entries
            if entry not in self._used
        ]
        if unused:
            yield f"In {self._name}, but no hand-in fits: {some(unused, _NAMES_PER_NOTE, '; ')}."
        if self._entries and (unlisted := [one.label for one in handins if not one.roster_id]):
            yield f"Not found in {self._name}: {some(unlisted, _NAMES_PER_NOTE, '; ')}."


def _given_twice(id: str, holder: Entry) -> UserError:
    return UserError(f"{id!r} already stands for {holder.student}, of line {holder.line}.")


def _confirms(entry: Entry, one: Handin) -> bool:
    return bool(entry.name) and has_name(one) and names_agree(entry.name, one.name)


def _contradicts(entry: Entry, one: Handin) -> bool:
    return bool(entry.name) and has_name(one) and not names_agree(entry.name, one.name)


def _with_aliases(one: Handin, entry: Entry) -> Handin:
    ids = dict.fromkeys((*one.aliases, entry.student, *entry.aliases))
    return replace(one, aliases=tuple(id for id in ids if id != one.student))


def _described(one: Handin, entry: Entry) -> Handin:
    if _contradicts(entry, one):
        one = one.with_doubt(f"the roster calls {entry.student} {entry.name}, the LMS {one.name}")
    if entry.name and not (one.listed_in and has_name(one)):
        one = replace(one, name=entry.name)
    if entry.submitted:
        one = replace(one, submitted=entry.submitted.time, late=False, late_by=None)
        if not entry.submitted.has_clock:
            one = one.with_doubt("the roster gives a day with no time, which was taken as noon")
    section = entry.section or one.section
    return replace(_with_aliases(one, entry), roster_id=entry.student, section=section)
