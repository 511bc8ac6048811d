"""Pairs grades with rows: by id, then by alias, and by name only where there is no id to go by."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from grader.lms.sheet import WITH_SHEETS, Grade
from grader.lms.system import SheetStudent, System, bare, is_like_a_team, same_person
from grader.lms.table import squeeze


@dataclass
class Matches:
    """Grades and rows by their positions."""

    grade_of_row: dict[int, int] = field(default_factory=dict)
    matched: set[int] = field(default_factory=set)
    by_name: list[int] = field(default_factory=list)
    ambiguous: set[int] = field(default_factory=set)
    teams: set[int] = field(default_factory=set)  # the grades that are no one person's
    torn: dict[int, list[int]] = field(default_factory=dict)  # rows, and their several teams

    def settle(self, claims: dict[int, set[int]], students: Sequence[SheetStudent]) -> list[int]:
        """Accept each claim that points at one student whom no other grade points at."""
        claimants = Counter(chain.from_iterable(claims.values()))
        accepted = []
        for grade, rows in claims.items():
            if not rows:
                continue
            # A student in two sections may have two rows.
            one_person = len({students[row].ids for row in rows}) == 1
            if one_person and all(claimants[r] == 1 and r not in self.grade_of_row for r in rows):
                self.grade_of_row.update(dict.fromkeys(rows, grade))
                self.matched.add(grade)
                accepted.append(grade)
            else:
                self.ambiguous.add(grade)
        self.ambiguous -= self.matched
        return accepted


def match(
    grades: Sequence[Grade],
    students: Sequence[SheetStudent],
    system: System,
    *,
    teams_first: bool = False,
) -> Matches:
    """With `teams_first`, a team's name is the team's even where it is a member's too."""
    matches = Matches()
    members = _teams(grades, students, teams_first) if system.has_teams else {}
    matches.teams = set(members)
    indexes = [_index(students, column) for column in range(len(students[0].ids))]
    for keys in (
        [{_id_key(grade.student)} for grade in grades],
        [set(map(_id_key, grade.aliases)) for grade in grades],
    ):
        ranked = sorted(indexes, key=lambda index: -sum(k in index for own in keys for k in own))
        for index in ranked:
            # Numbers belong to one column; finding one in another column is a coincidence.
            claims = {
                grade: {
                    row
                    for key in own
                    if index is ranked[0] or not key.isdigit()
                    for row in index.get(key, ())
                }
                for grade, own in enumerate(keys)
                if grade not in matches.matched and grade not in members
            }
            matches.settle(claims, students)
    ids_are_unusable = system.unlisted_id is not None and not matches.matched
    _match_names(grades, students, matches, ids_are_unusable)
    _match_teams(grades, members, students, matches)
    return matches


def _teams(
    grades: Sequence[Grade], students: Sequence[SheetStudent], teams_first: bool
) -> dict[int, list[int]]:
    """The grades that are teams', each with its members' rows if the sheet has any."""
    rows = _index(students, 0)
    has_teams = any(student.team for student in students)
    names, strangers = {}, []
    for position, grade in enumerate(grades):
        holders = [students[row] for row in rows.get(_id_key(grade.student), ())]
        is_holder = any(same_person(grade.name, one.name) for one in holders if one.name)
        # A plain folder is named by an id, and so is a member in a sheet without names.
        is_id = bool(holders) and grade.name == grade.student
        if teams_first or not (is_holder or is_id):
            names[position] = grade.name
        numbered = grade.student.isdigit() and grade.name not in ("", grade.student)
        if numbered and not is_holder and (has_teams or is_like_a_team(grade.name)):
            strangers.append(position)
    return {position: [] for position in strangers} | members_of(names, students)


def _match_teams(
    grades: Sequence[Grade],
    members: dict[int, list[int]],
    students: Sequence[SheetStudent],
    matches: Matches,
) -> None:
    """A grade of a member's own goes before the team's."""
    claims: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    for team, rows in members.items():
        for row in rows:
            claims[students[row].ids].add(team)
    for row, student in enumerate(students):
        own = sorted(claims.get(student.ids, ()))
        if not own or row in matches.grade_of_row:
            continue
        if len(own) > 1:
            matches.torn[row] = own
        else:
            matches.grade_of_row[row] = own[0]
            matches.matched.add(own[0])
    listed = {squeeze(student.team) for student in students if student.team}
    unmatched = matches.teams - matches.matched
    matches.ambiguous |= {team for team in unmatched if squeeze(grades[team].name) in listed}


def _match_names(
    grades: Sequence[Grade], students: Sequence[SheetStudent], matches: Matches, everyone: bool
) -> None:
    rows_called: defaultdict[str, set[int]] = defaultdict(set)
    for row, student in enumerate(students):
        for key in _name_keys(student.name):
            rows_called[key].add(row)
    claims = {
        position: rows_called.get(squeeze(grade.name), set())
        for position, grade in enumerate(grades)
        if position not in matches.matched
        and position not in matches.teams
        and (everyone or _has_no_id(grade))
    }
    matches.by_name = matches.settle(claims, students)


def _has_no_id(grade: Grade) -> bool:
    forms = (system.unlisted_id for system in WITH_SHEETS if system.unlisted_id)
    return grade.student == grade.name or any(form.fullmatch(grade.student) for form in forms)


def _index(students: Sequence[SheetStudent], column: int) -> dict[str, list[int]]:
    index: defaultdict[str, list[int]] = defaultdict(list)
    for row, student in enumerate(students):
        if key := _id_key(student.ids[column]):
            index[key].append(row)
    return index


def _id_key(text: str) -> str:
    """An id, whatever a spreadsheet did to it: `#0042`, `'0042`, `="0042"` and `42.0` are 42."""
    key = unicodedata.normalize("NFKC", text).casefold().strip().lstrip("#'=").strip('"')
    number = re.fullmatch(r"0*([0-9]+)(?:[.,]00?)?", key)
    return number[1] if number else key


def _name_keys(name: str) -> set[str]:
    """`Doe, Jane Ann` is also `Jane Ann Doe`."""
    words = [word for word in map(squeeze, re.split(r"[\s,]+", name, maxsplit=10)) if word]
    return {"".join(words[turn:] + words[:turn]) for turn in range(len(words))}


def members_of(names: Mapping[int, str], students: Sequence[SheetStudent]) -> dict[int, list[int]]:
    """The rows of each name that is a team's. None, where it cannot be told from another team."""
    rows: defaultdict[str, list[int]] = defaultdict(list)
    for row, student in enumerate(students):
        if student.team:
            rows[student.team].append(row)
    folders = set(map(bare, names.values()))
    for listed in [team for team in rows if bare(team) not in folders]:
        parts = [part.strip() for part in re.split("[,;]", listed)]
        if len(parts) > 1 and folders.intersection(map(bare, parts)):
            for row in rows.pop(listed):
                for part in parts:
                    rows[part].append(row)

    exact: defaultdict[str, set[str]] = defaultdict(set)
    loose: defaultdict[str, set[str]] = defaultdict(set)
    for team in rows:
        exact[team.replace("_", " ")].add(team)
        # Moodle escapes a name before it cleans it, so `R&D` may come as `Ramp;D`.
        for key in {bare(team), bare(html.escape(team, quote=False))} - {""}:
            loose[key].add(team)
    found = {
        position: teams
        for position, name in names.items()
        if (teams := exact.get(name.replace("_", " ")) or loose.get(bare(name)))
    }
    claims = Counter(team for teams in found.values() for team in teams)
    return {
        position: rows[team] if not rivals and claims[team] == 1 else []
        for position, (team, *rivals) in found.items()
    }
