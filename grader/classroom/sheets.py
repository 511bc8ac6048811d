"""The instructor's grade sheets: what they add to a download, and filling in the grades."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from grader.classroom.identity import Match, best_matches, has_name, match, names_agree
from grader.errors import UserError
from grader.intake.files import some
from grader.lms import canvas, moodle
from grader.lms.download import sorted_and_distinct
from grader.lms.handins import Address, Download, Handin, label, natural, refused
from grader.lms.sheet import WITH_SHEETS, Grade, GradeSheet
from grader.lms.system import SheetStudent

__all__ = ["FilledSheet", "Grade", "fill", "fill_sheet", "may_take", "read_sheets", "with_sheets"]

_NAMES_PER_NOTE = 20
_IN_SEVERAL_SHEETS = "the sheets have several students who fit, so none of them gets this grade"


@dataclass(frozen=True)
class FilledSheet:
    system: str
    column: str
    data: bytes
    filled: int
    only_in_sheet: tuple[str, ...]
    only_in_grades: tuple[str, ...]
    notes: tuple[str, ...]


def read_sheets(paths: Sequence[Path], column: str | None) -> list[GradeSheet]:
    if column and not paths:
        raise UserError("--column goes with --sheet FILE.")
    uses = Counter(path.name.casefold() for path in paths)
    sheets = []
    for number, path in enumerate(paths, 1):
        name = path.name if uses[path.name.casefold()] == 1 else f"{number}-{path.name}"
        try:
            sheets.append(GradeSheet(path.read_bytes(), column, name))
        except UserError as error:
            raise UserError(f"{path}: {error}") from None
    return sheets


def fill_sheet(
    data: bytes, grades: Sequence[Grade], column: str | None = None, *, signed: bool = False
) -> FilledSheet:
    """Return the sheet with the grades in it. With no grades, only check that it can be filled.

    A later run replaces the comments that list the scores, and all that are `signed`.
    """
    return fill(GradeSheet(data, column), grades, signed)


def fill(sheet: GradeSheet, grades: Sequence[Grade], signed: bool) -> FilledSheet:
    matches = match(grades, sheet)
    found = [(label(g.name, g.student), m) for g, m in zip(grades, matches, strict=True)]
    sheet.remarks |= {
        "Matched by name, because no id matched": [who for who, m in found if m.by == "name"],
        "Not filled in, because the name or id is not unique": [
            who for who, m in found if m.ambiguous
        ],
        "Not filled in, because they are in several teams": [
            *dict.fromkeys(row.label for m in matches for row in m.contested)
        ],
        "Taken to be a team, but the sheet lists none of its members": [
            who for who, m in found if m.by == "team" and not (m.rows or m.ambiguous)
        ],
    }
    grade_of = {row: grade for grade, m in zip(grades, matches, strict=True) for row in m.rows}
    unfilled = set()
    for student in sheet.students:
        if student in grade_of and sheet.write_points(student, grade_of[student]):
            sheet.write_comment(student, grade_of[student].comment, signed)
        else:
            unfilled.add(student.row)

    notes = [
        f"{remark}: {some(about, _NAMES_PER_NOTE, '; ')}."
        for remark, about in sheet.remarks.items()
        if about
    ]
    unmatched = tuple(who for who, m in found if not m.rows)
    if unmatched and not any(student.name for student in sheet.students):
        notes.append("The sheet has no names to match by. Export it with first and last names.")
    if unmatched and not sheet.file.encoding.startswith("utf"):
        notes.append(
            f"The sheet was read as {sheet.file.encoding}, which is a guess. "
            "If names look wrong, save it as CSV in UTF-8."
        )
    if sheet.maximum is None:
        notes.append("The sheet gives no maximum, so the points were not scaled.")
    left_out = unfilled if sheet.format.blank_erases else set()
    if left_out:
        notes.append(f"Rows without a new grade ({len(left_out)}) were left out of the sheet.")
    return FilledSheet(
        system=sheet.system.name,
        column=sheet.layout.column.header,
        data=sheet.upload(left_out),
        filled=len(sheet.students) - len(unfilled),
        only_in_sheet=tuple(one.label for one in sheet.students if one not in grade_of),
        only_in_grades=unmatched,
        notes=tuple(notes),
    )


def may_take(sheet: GradeSheet, one: Handin, sheets: Sequence[GradeSheet]) -> bool:
    """A student who was found in one section's sheet is not looked for in the other sections'."""
    found_in = [other.system for other in sheets if other.name in one.listed_in]
    elsewhere = sheet.system in found_in or _IN_SEVERAL_SHEETS in one.doubts
    return sheet in sheets and (sheet.name in one.listed_in or not elsewhere)


def reaching_strangers(
    handins: Sequence[Handin], sheets: Sequence[GradeSheet]
) -> dict[Address, str]:
    """Return the teams, by address, whose number in Moodle's zip is also an outsider's."""
    participants = {
        student.ids[0]: student.team
        for sheet in sheets
        if sheet.system is moodle.SYSTEM
        for student in sheet.students
    }
    teams = {one.address: one.team for one in handins if one.team and one.address}
    return {
        address: team
        for address, team in teams.items()
        if participants.get(moodle.number_in(address), team) != team
    }


def warnings(
    sheets: Sequence[GradeSheet], takes_lateness: bool, withheld_teams: Sequence[str]
) -> Iterator[str]:
    """Say what an LMS may do to an upload without a word."""
    systems = [sheet.system for sheet in sheets]
    if moodle.SYSTEM in systems:
        yield moodle.SKIPS_NEWER_GRADES
    if canvas.SYSTEM in systems and takes_lateness:
        yield canvas.HAS_A_LATE_POLICY
    if withheld_teams:
        yield (
            "Some versions of Moodle take a team's number for a participant's, and would show a "
            f"stranger its feedback. So the zip leaves out {some(withheld_teams, _NAMES_PER_NOTE)}."
        )


def with_sheets(
    download: Download, sheets: Sequence[GradeSheet], due: datetime | None = None
) -> Download:
    """Add what the sheets know: names, other ids, sections and lateness.

    A team's hand-in becomes one for each member. `due` is the config's deadline, against which
    the system's own count of lateness is checked.
    """
    if not sheets:
        return download
    own = [sheet for sheet in sheets if sheet.system.name == download.system]
    foreign = [sheet for sheet in sheets if sheet not in own]
    notes = [note for note in download.notes if not (own and note == moodle.NEEDS_SHEET)]
    if not own and any(download.system == system.name for system in WITH_SHEETS):
        notes += (
            f"The download is {download.system}'s, but the sheet is {sheet.system.name}'s."
            for sheet in foreign
        )
    matches = {sheet: match(download.handins, sheet, sheet in own) for sheet in own + foreign}
    listed: defaultdict[GradeSheet, list[tuple[Handin, SheetStudent]]] = defaultdict(list)
    contested: defaultdict[SheetStudent, list[str]] = defaultdict(list)
    handins, by_name = [], []
    groups = _canvas_groups(download, [matches[sheet] for sheet in own])
    if groups:
        notes.append(canvas.IS_FOR_GROUPS)
    for number, one in enumerate(download.handins):
        if own:
            one = replace(one, doubts=tuple(d for d in one.doubts if d != moodle.MAY_BE_A_TEAM))
        if number in groups:  # the name is the group's, and says nothing of this member
            one = replace(one, name=one.student, notes=(*one.notes, f"handed in for {one.name}"))
        found = {sheet: each[number] for sheet, each in matches.items()}
        # The system's own sheet goes first, since only it knows the lateness.
        in_own = {sheet: found[sheet] for sheet in own if found[sheet].rows}
        best = best_matches(one, in_own or found)
        if not best:
            handins.append(one.with_doubt(_IN_SEVERAL_SHEETS))
            continue
        seen = set()
        for sheet, its in best.items():
            for row in its.contested:
                contested[row].append(one.name)
            for person, row in _listed(one, its, sheet in own):
                if person.student not in seen:
                    seen.add(person.student)
                    names = (s.name for s in best if its.by != "team" or s is sheet)
                    listed[sheet].append(
                        (replace(person, listed_in=tuple(names), listed_as=row.ids[0]), row)
                    )
        sheet, its = next(iter(best.items()))
        if not seen:
            handins.append(_unlisted(one, its, bool(own)))
        elif its.by == "name" and sheet in own:
            by_name.append(one.label)
    for sheet, pairs in listed.items():
        if sheet in own and sheet.format.add_lateness:
            handins += sheet.format.add_lateness(pairs, due)
        else:
            handins += (person for person, _ in pairs)
    handins += {row.ids: _in_several_teams(row, teams) for row, teams in contested.items()}.values()
    if by_name:
        named = some(by_name, _NAMES_PER_NOTE, "; ")
        notes.append(f"Matched to the sheet by name, because no id matched: {named}.")
    return replace(download, handins=sorted_and_distinct(handins), notes=tuple(notes))


def _canvas_groups(download: Download, matches: Sequence[Sequence[Match]]) -> set[int]:
    """Return the positions of the hand-ins that have a group's name with one member's id."""
    if download.system != canvas.SYSTEM.name:
        return set()
    names = {
        number: (one.name, found.rows[0].name)
        for each in matches
        for number, (one, found) in enumerate(zip(download.handins, each, strict=True))
        if found.rows and has_name(one)
    }
    unlike = {number for number, pair in names.items() if not names_agree(*pair)}
    are_most = len(unlike) > max(1, len(names) / 2)
    is_plain_to_see = any(canvas.GROUP_NAME.search(names[number][0]) for number in unlike)
    return unlike if are_most or is_plain_to_see else set()


def _listed(one: Handin, found: Match, same_system: bool) -> Iterator[tuple[Handin, SheetStudent]]:
    """Yield the hand-in as the sheet describes it, once for each student that it belongs to."""
    rows = defaultdict(list)
    for row in found.rows:
        rows[row.ids].append(row)
    for student, *again in rows.values():
        person = one
        if student.locked:
            person = one.with_doubt(
                "the grade is locked in the gradebook, so an upload will not change it"
            )
        if found.by == "team":
            id = student.ids[0]
            person = replace(person, student=id, name=id, aliases=(), team=student.team)
        elif found.by == "name" and not same_system:
            person = person.with_doubt(f"taken to be {student.label} in the sheet, by name alone")
        elif has_name(one) and not names_agree(one.name, student.name):
            doubt = f"the download calls {one.student} {one.name}, the sheet {student.name}"
            person = person.with_doubt(doubt)
        sections = dict.fromkeys(row.section for row in (student, *again) if row.section)
        ids = dict.fromkeys((*person.aliases, *student.ids))
        person = replace(
            person,
            name=natural(student.name) or person.name,
            aliases=tuple(id for id in ids if id and id != person.student),
            section=", ".join(sections) or one.section,
            address=one.address if same_system else student.address or one.address,
        )
        yield person, student


def _unlisted(one: Handin, found: Match, same_system: bool) -> Handin:
    doubt = "is not in the sheet"
    if found.ambiguous:
        doubt = "cannot be told from another in the sheet"
    elif one.team or not same_system:  # another section's sheet may list them
        return one
    if found.by != "team":
        return one.with_doubt(f"this student {doubt}")
    # The team's number must not stay as its id, since a student may have the same number.
    student = label(one.name, f"group {one.student}") if has_name(one) else one.name
    team = replace(one, student=student, team=one.name)
    return team.with_doubt(f"this team {doubt}, so nobody gets its grade")


def _in_several_teams(student: SheetStudent, teams: Sequence[str]) -> Handin:
    reason = (
        f"the sheet has them in several teams that handed in ({some(teams)}): set a grade by hand"
    )
    return refused(student.ids[0], natural(student.name), reason)
