"""Who is who. Every rule for telling whether two ids or names mean one person is here.

An id always beats a name. A name finds someone only where there is no id to go by, and otherwise
it only chooses between people who have the same id.
"""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, Literal, TypeVar

from grader.classroom.outputs import folded
from grader.lms.handins import Handin
from grader.lms.moodle import is_like_a_team
from grader.lms.sheet import WITH_SHEETS, Grade, GradeSheet
from grader.lms.system import SheetStudent
from grader.lms.table import squeeze

Someone = TypeVar("Someone")
Named = Handin | Grade
Rows = Sequence[SheetStudent]
_IdColumn = Mapping[str, Rows]

_MOST_WORDS = 10


def has_name(person: Named) -> bool:
    """Where a download gives no name, the id stands in its place."""
    return person.name not in ("", person.student)


def same_name(one: str, other: str) -> bool:
    """Tell whether the names differ only in word order, accents, case and punctuation."""
    return not _spellings(one).isdisjoint(_spellings(other))


def names_agree(one: str, other: str) -> bool:
    """Like `same_name`, but either may lack some of the words, or be missing altogether."""
    first, second = set(_words(one)), set(_words(other))
    return first <= second or second <= first or same_name(one, other)


def _bare(text: str) -> str:
    """Drop accents, case, spaces and punctuation, which a file's name may have lost."""
    return squeeze(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))


def _words(name: str) -> list[str]:
    words = map(_bare, re.split(r"[\s,._-]+", name, maxsplit=_MOST_WORDS))
    return [word for word in words if word]


def _spellings(name: str) -> set[str]:
    """Return the ways to write a name without spaces. Canvas writes Ann Ash as `ashann`."""
    words = _words(name)
    orders = [sorted(words), *(words[turn:] + words[:turn] for turn in range(len(words)))]
    return {"".join(order) for order in orders} - {""}


@dataclass(frozen=True)
class Found(Generic[Someone]):
    people: list[Someone]
    by: Literal["id", "team", "name"]


class Directory(Generic[Someone]):
    """People, who can be looked up by id, by team or by name."""

    def __init__(self) -> None:
        self._by_main_id: dict[str, Someone] = {}
        self._by_id: defaultdict[str, list[Someone]] = defaultdict(list)
        self._by_typed_id: defaultdict[str, list[Someone]] = defaultdict(list)
        self._by_team: defaultdict[str, list[Someone]] = defaultdict(list)
        self._by_name: defaultdict[str, list[Someone]] = defaultdict(list)
        self._names: list[tuple[str, Someone]] = []

    def add(self, someone: Someone, ids: Sequence[str], name: str, team: str = "") -> None:
        """The main id comes first. Adding someone again gives them further ids and names."""
        self._by_main_id[ids[0]] = someone
        self._names.append((name, someone))
        for index, keys in (
            (self._by_id, map(folded, ids)),
            (self._by_typed_id, map(_id_key, ids)),
            (self._by_team, [folded(team)]),
            (self._by_name, _spellings(name) if name != ids[0] else ()),
        ):
            for key in filter(None, keys):
                if someone not in index[key]:
                    index[key].append(someone)

    def with_id(self, *ids: str) -> list[Someone]:
        """Return everyone who has one of these ids, in any letter case."""
        return [*dict.fromkeys(one for id in ids for one in self._by_id.get(folded(id), ()))]

    def meant_by(self, id: str) -> list[Someone]:
        """Like `with_id`, but one person's main id is not taken for another's alias."""
        return [self._by_main_id[id]] if id in self._by_main_id else self.with_id(id)

    def in_team(self, team: str) -> list[Someone]:
        return self._by_team.get(folded(team), [])

    def named(self, name: str) -> list[Someone]:
        found = (self._by_name.get(spelling, ()) for spelling in sorted(_spellings(name)))
        return [*dict.fromkeys(chain.from_iterable(found))]

    def find(self, cell: str) -> Found[Someone]:
        """Look for what a spreadsheet's cell holds: an id, else a team, else a whole name."""
        if people := self.meant_by(cell) or self._by_typed_id.get(_id_key(cell)):
            return Found(people, "id")
        if people := self.in_team(cell):
            return Found(people, "team")
        return Found(self.named(cell), "name")

    def search(self, text: str) -> list[Someone]:
        """Look for what a user typed: an id, else a team, a name, or some words of a name."""
        words = set(_words(text))
        partly = (one for name, one in self._names if words and words <= set(_words(name)))
        return self.meant_by(text) or self.in_team(text) or self.named(text) or [*partly]


@dataclass(frozen=True)
class Match:
    """Where a grade sheet lists one hand-in or grade."""

    by: Literal["id", "name", "team"] | None = None
    rows: Rows = ()  # a student in two sections has two; a team has its members'
    ambiguous: bool = False  # several fit, so none was taken
    contested: Rows = ()  # a team's members who are also in another team that handed in


def match(people: Sequence[Named], sheet: GradeSheet, same_system: bool = False) -> list[Match]:
    """Find each person or team in the sheet. No row is given to two of them.

    With `same_system`, the people come from a download of the system that made the sheet.
    """
    students = sheet.students
    teams = _teams(people, students, same_system) if sheet.system.has_teams else {}
    matches = [Match()] * len(people)
    taken: set[SheetStudent] = set()

    def waiting() -> dict[int, Named]:
        return {n: one for n, one in enumerate(people) if n not in teams and not matches[n].rows}

    def settle(claims: Mapping[int, Rows], by: Literal["id", "name"]) -> None:
        claimants = Counter(chain(taken, *claims.values()))
        for number, rows in claims.items():
            if len({row.ids for row in rows}) == 1 and all(claimants[row] == 1 for row in rows):
                matches[number] = Match(by, rows)
                taken.update(rows)
            elif rows:
                matches[number] = Match(ambiguous=True)

    columns = [_id_column(students, column) for column in range(len(students[0].ids))]
    main = _likeliest(columns, [one.student for one in people])
    other = _likeliest(columns, [alias for one in people for alias in one.aliases])

    def with_main_id(one: Named) -> Rows:
        key = _id_key(one.student)
        if same_system and (key.isdigit() or key in columns[0]):
            return columns[0].get(key, ())
        return _with_id(one, [one.student], columns, main)

    settle({n: with_main_id(one) for n, one in waiting().items()}, "id")
    settle({n: _with_id(one, one.aliases, columns, other) for n, one in waiting().items()}, "id")
    ids_are_useless = sheet.system.unlisted_id is not None and not taken
    if nameable := {n: one for n, one in waiting().items() if ids_are_useless or _has_no_id(one)}:
        directory = _directory_of(sheet)
        settle({n: directory.named(one.name) for n, one in nameable.items()}, "name")

    # A member's own hand-in goes before the team's.
    memberships = Counter(ids for rows in teams.values() for ids in {row.ids for row in rows})
    listed = {squeeze(student.team) for student in students if student.team}
    for number, members in teams.items():
        rows = [row for row in members if row not in taken and memberships[row.ids] == 1]
        contested = [row for row in members if row not in taken and memberships[row.ids] > 1]
        ambiguous = not rows and squeeze(people[number].name) in listed
        matches[number] = Match("team", rows, ambiguous, contested)
    return matches


def best_matches(one: Handin, matches: Mapping[GradeSheet, Match]) -> dict[GradeSheet, Match]:
    """Keep the sheets that know this hand-in best. There are none if they mean different people."""

    def rank(sheet: GradeSheet) -> tuple[bool, ...]:
        found = matches[sheet]
        return (
            found.by == "team" and bool(found.rows or found.contested),
            found.by == "id",
            found.by == "id" and _confirms(found.rows[0], one),
            found.ambiguous,
            found.by is not None,
        )

    top = max(map(rank, matches))
    best = {sheet: found for sheet, found in matches.items() if rank(sheet) == top}
    rows = [(s.system, m.rows[0]) for s, m in best.items() if m.by in ("id", "name")]
    for system, row in rows[1:]:
        first_system, first = rows[0]
        other_id = system is first_system and _id_key(row.ids[0]) != _id_key(first.ids[0])
        if other_id or not names_agree(row.name, first.name):
            return {}
    return best


def count_known(handins: Iterable[Handin], sheet: GradeSheet) -> int:
    """Count those whom the sheet knows by more than a number, which any class may have too."""
    directory = _directory_of(sheet)
    return sum(
        bool(
            directory.named(one.name)
            or directory.in_team(one.team or one.name)
            or directory.with_id(*(id for id in (one.student, *one.aliases) if not id.isdigit()))
        )
        for one in handins
    )


def _directory_of(sheet: GradeSheet) -> Directory[SheetStudent]:
    directory = Directory[SheetStudent]()
    for student in sheet.students:
        directory.add(student, student.ids, student.name, student.team)
    return directory


def _id_key(text: str) -> str:
    """Undo what a spreadsheet did to an id: `#0042`, `'0042`, `="0042"` and `42.0` are all 42."""
    key = unicodedata.normalize("NFKC", text).casefold().strip().lstrip("#'=").strip('"')
    if re.fullmatch(r"[1-9][0-9]{0,2}(?:[., '][0-9]{3})+", key):  # with thousands separators
        return squeeze(key)
    number = re.fullmatch(r"0*([0-9]+)(?:[.,]00?)?", key)
    return number[1] if number else key


def _id_column(students: Rows, column: int) -> _IdColumn:
    index = defaultdict(list)
    for student in students:
        if key := _id_key(student.ids[column]):
            index[key].append(student)
    return dict(index)


def _likeliest(columns: Sequence[_IdColumn], ids: Sequence[str]) -> _IdColumn:
    keys = [_id_key(id) for id in ids]
    return max(columns, key=lambda column: sum(key in column for key in keys))


def _with_id(
    person: Named, ids: Sequence[str], columns: Sequence[_IdColumn], likeliest: _IdColumn
) -> Rows:
    """A number outside the likeliest column is a coincidence, unless the name confirms it."""
    confirmed: list[SheetStudent] = []
    plausible: list[SheetStudent] = []
    for column in columns:
        found = [(key, row) for key in map(_id_key, ids) for row in column.get(key, ())]
        rows = [row for _, row in found]
        if not confirmed and any(_confirms(row, person) for row in rows):
            confirmed = rows
        if not plausible:
            plausible = [row for key, row in found if column is likeliest or not key.isdigit()]
    return [*dict.fromkeys(confirmed or plausible)]


def _confirms(student: SheetStudent, person: Named) -> bool:
    return has_name(person) and bool(student.name) and names_agree(student.name, person.name)


def _has_no_id(person: Named) -> bool:
    forms = (system.unlisted_id for system in WITH_SHEETS if system.unlisted_id)
    return person.student == person.name or any(form.fullmatch(person.student) for form in forms)


def _teams(people: Sequence[Named], students: Rows, same_system: bool) -> dict[int, Rows]:
    """Return the positions of the people who are really teams, each with its members.

    A team is found by its name. Its number is no id: some student may have the same one.
    """
    by_id = _id_column(students, 0)
    has_teams = any(student.team for student in students)
    names: dict[int, str] = {}
    unlisted: dict[int, Rows] = {}
    for number, one in enumerate(people):
        holders = by_id.get(_id_key(one.student), ())
        is_holder = any(names_agree(one.name, holder.name) for holder in holders if holder.name)
        # A plain folder is named by an id, and so is a member in a sheet without names.
        is_id = bool(holders) and one.name == one.student
        if same_system or not (is_holder or is_id):
            names[number] = one.name
        numbered = one.student.isdigit() and has_name(one)
        if numbered and not is_holder and (has_teams or is_like_a_team(one.name)):
            unlisted[number] = ()
    return unlisted | _members(names, students)


def _members(names: Mapping[int, str], students: Rows) -> dict[int, Rows]:
    """Return the members for each name that is a team's, or none if two teams look the same."""
    rows: defaultdict[str, list[SheetStudent]] = defaultdict(list)
    folders = set(map(_bare, names.values()))
    for student in students:
        # A cell may list several teams, unless the whole of it names one that handed in.
        parts = [part.strip() for part in re.split("[,;]", student.team)]
        several = _bare(student.team) not in folders and folders.intersection(map(_bare, parts))
        for team in filter(None, parts if several else [student.team]):
            rows[team].append(student)

    exact: defaultdict[str, set[str]] = defaultdict(set)
    loose: defaultdict[str, set[str]] = defaultdict(set)
    for team in rows:
        exact[team.replace("_", " ")].add(team)
        # Moodle escapes a name before it cleans it, so `R&D` may come as `Ramp;D`.
        for key in {_bare(team), _bare(html.escape(team, quote=False))} - {""}:
            loose[key].add(team)
    found = {
        number: teams
        for number, name in names.items()
        if (teams := exact.get(name.replace("_", " ")) or loose.get(_bare(name)))
    }
    claims = Counter(team for teams in found.values() for team in teams)
    return {
        number: rows[team] if not rivals and claims[team] == 1 else []
        for number, (team, *rivals) in found.items()
    }
