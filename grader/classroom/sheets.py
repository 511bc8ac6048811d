"""What a grade sheet knows of the students, applied to a download before it is graded."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from grader.classroom.identity import Matches, match
from grader.intake.files import some
from grader.lms import moodle
from grader.lms.download import sorted_and_distinct
from grader.lms.handins import Download, Handin, refused
from grader.lms.sheet import WITH_SHEETS, Grade, GradeSheet
from grader.lms.system import SheetStudent, label, natural, same_person
from grader.lms.table import CsvFile

_NAMES_PER_NOTE = 20


@dataclass(frozen=True)
class FilledSheet:
    system: str
    column: str
    data: bytes
    filled: int
    only_in_sheet: tuple[str, ...]
    only_in_grades: tuple[str, ...]
    notes: tuple[str, ...]


def fill_sheet(
    data: bytes, grades: Sequence[Grade], column: str | None = None, *, signed: bool = False
) -> FilledSheet:
    """The sheet with the grades in it. With no grades, this only checks that it can be filled.

    A later run replaces the comments that list the scores, and all that are `signed`.
    """
    sheet = GradeSheet(CsvFile(data), column)
    students = sheet.layout.students
    matches = match(grades, students, sheet.system)
    names = [label(grade.name, grade.student) for grade in grades]
    sheet.remarks["Matched by name, for want of an id"] = [names[i] for i in matches.by_name]
    sheet.remarks["Not filled in, because the name or id is not unique"] = [
        names[i] for i in sorted(matches.ambiguous)
    ]
    sheet.remarks["Not filled in, because they are in several teams"] = [
        students[row].label for row in matches.torn
    ]
    sheet.remarks["Taken for a team, of which the sheet has no member"] = [
        names[i] for i in sorted(matches.teams - matches.matched - matches.ambiguous)
    ]
    filled = set()
    for position, grade in sorted(matches.grade_of_row.items()):
        if sheet.write_points(students[position], grades[grade]):
            sheet.write_comment(students[position], grades[grade].comment, signed)
            filled.add(students[position].row)

    notes = [
        f"{remark}: {some(about, _NAMES_PER_NOTE, '; ')}."
        for remark, about in sheet.remarks.items()
        if about
    ]
    if len(matches.matched) < len(grades) and not any(student.name for student in students):
        notes.append("The sheet has no names to match by. Export it with first and last names.")
    if len(matches.matched) < len(grades) and not sheet.table.encoding.startswith("utf"):
        notes.append(
            f"The sheet was read as {sheet.table.encoding}, which is a guess. "
            "If names look wrong, save it as CSV in UTF-8."
        )
    if sheet.maximum is None:
        notes.append("The sheet gives no maximum, so the points were not scaled.")
    left_out = (
        {student.row for student in students} - filled if sheet.format.blank_erases else set()
    )
    if left_out:
        notes.append(f"Rows without a new grade ({len(left_out)}) were left out of the sheet.")
    only_in_sheet = [s.label for i, s in enumerate(students) if i not in matches.grade_of_row]
    return FilledSheet(
        system=sheet.system.name,
        column=sheet.layout.column.header,
        data=sheet.upload(left_out),
        filled=len(filled),
        only_in_sheet=tuple(only_in_sheet),
        only_in_grades=tuple(name for i, name in enumerate(names) if i not in matches.matched),
        notes=tuple(notes),
    )


def with_sheet(
    download: Download, data: bytes, column: str | None = None, due: datetime | None = None
) -> Download:
    """The download with the sheet's team members, lateness, sections, names and other ids.

    Apply it to each download before they are merged: a team becomes its members here.
    `column` is as for `fill_sheet`. `due` is the config's: `late_by` is left out, or comes with a
    doubt, where the system counted it from another deadline.
    """
    sheet = GradeSheet(CsvFile(data), column)
    students, system = sheet.layout.students, sheet.system
    is_own = download.system == system.name
    notes = list(download.notes)
    handins = download.handins
    if is_own and system is moodle.SYSTEM:
        notes = [note for note in notes if note != moodle.NEEDS_SHEET]
        handins = [
            replace(one, doubts=tuple(d for d in one.doubts if d != moodle.MAY_BE_A_TEAM))
            for one in handins
        ]
    elif not is_own and any(download.system == other.name for other in WITH_SHEETS):
        notes.append(f"The download is {download.system}'s, but the sheet is {system.name}'s.")
    people = [Grade(one.student, one.name, one.aliases, None, 0, "") for one in handins]
    matches = match(people, students, system, teams_first=is_own)
    if is_own and matches.by_name:
        named = some((label(people[i].name, people[i].student) for i in matches.by_name), 20, "; ")
        notes.append(f"Matched to the sheet by name, for want of an id: {named}.")

    listed = _listed(handins, students, matches, is_own)
    if is_own and sheet.format.add_lateness:
        known = sheet.format.add_lateness(listed, due)
    else:
        known = [one for one, _ in listed]
    unlisted = [
        _unlisted(one, position, matches, is_own)
        for position, one in enumerate(handins)
        if position not in matches.matched
    ]
    torn = _in_several_teams(handins, students, matches)
    return replace(
        download, handins=sorted_and_distinct([*known, *torn, *unlisted]), notes=tuple(notes)
    )


def _listed(
    handins: Sequence[Handin], students: Sequence[SheetStudent], matches: Matches, is_own: bool
) -> list[tuple[Handin, SheetStudent]]:
    rows: defaultdict[tuple[int, tuple[str, ...]], list[SheetStudent]] = defaultdict(list)
    for row, position in sorted(matches.grade_of_row.items()):
        rows[position, students[row].ids].append(students[row])
    by_name, listed = set(matches.by_name), []
    for (position, _), (student, *again) in rows.items():
        one = handins[position]
        doubts = list(one.doubts)
        if student.locked:
            doubts.append("the grade is locked in the gradebook, so an upload will not change it")
        if position in matches.teams:
            one = replace(one, student=student.ids[0], name=student.ids[0], aliases=())
        elif position in by_name and not is_own:
            doubts.append(f"taken for {student.label} in the sheet, by name alone")
        elif one.name != one.student and not same_person(one.name, student.name):
            doubts.append(f"the download calls {one.student} {one.name}, the sheet {student.name}")
        sections = dict.fromkeys(row.section for row in (student, *again) if row.section)
        ids = dict.fromkeys(id for id in (*one.aliases, *student.ids) if id and id != one.student)
        one = replace(
            one,
            name=natural(student.name) or one.name,
            aliases=tuple(ids),
            section=", ".join(sections) or one.section,
            team=student.team if position in matches.teams else one.team,
            doubts=tuple(doubts),
            address=one.address if is_own else student.address or one.address,
        )
        listed.append((one, student))
    return listed


def _unlisted(one: Handin, position: int, matches: Matches, is_own: bool) -> Handin:
    doubt = "is not in the sheet"
    if position in matches.ambiguous:
        doubt = "cannot be told from another in the sheet"
    elif one.team or not is_own:  # another section's sheet may list them
        return one
    if position not in matches.teams:
        return replace(one, doubts=(*one.doubts, f"this student {doubt}"))
    # The number must not stay as an id: it may be a student's.
    student = label(one.name, f"group {one.student}") if one.name != one.student else one.name
    doubts = (*one.doubts, f"this team {doubt}, so nobody gets its grade")
    return replace(one, student=student, team=one.name, doubts=doubts)


def _in_several_teams(
    handins: Sequence[Handin], students: Sequence[SheetStudent], matches: Matches
) -> list[Handin]:
    torn = {}
    for row, positions in matches.torn.items():
        student, teams = students[row], some(handins[i].name for i in positions)
        reason = (
            f"the sheet has them in several teams that handed in ({teams}): set a grade by hand"
        )
        torn[student.ids] = refused(student.ids[0], natural(student.name), reason)
    return list(torn.values())
