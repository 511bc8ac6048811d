"""Who is who: an id beats a name, and no match depends on classmates. All students are made up."""

import random
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest

from grader.classroom.account import account_of
from grader.classroom.identity import Directory, same_name
from grader.classroom.roster import Roster, open_sources
from grader.classroom.roster_file import RosterFile
from grader.classroom.sheets import fill, may_take, with_sheets
from grader.lms.handins import Download, handin
from grader.lms.sheet import Grade, GradeSheet
from grader.spec.settings import Adjustment, Policy
from tests.lms import write_zip

NAMES = ["Amy Lee", "May Lee", "Lee Amy", "Amy Lee Jr", "José Ash", "Jose Ash", "Ash Joes", "李 明"]


def moodle_sheet(name, students):
    """Each student is as many hours late as their id says."""
    rows = [f"Participant {id},{who},Submitted - {id} hours late,,100" for id, who in students]
    text = "\n".join(["Identifier,Full name,Status,Grade,Maximum Grade", *rows])
    return GradeSheet(text.encode(), name=name)


def canvas_sheet(name, students):
    """Each student's second id is another's first, and their section says whose row it is."""
    rows = [f"{who},{id},{id + 1},row {id}," for id, who in students]
    text = "\n".join(["Student,ID,SIS User ID,Section,A (1)", *rows])
    return GradeSheet(text.encode(), name=name)


def matched(system, students, sheets):
    handins = [handin(str(id), name, []) for id, name in students]
    return with_sheets(Download(system, handins, ()), sheets).handins


@pytest.mark.parametrize("system, sheet_of", [("Moodle", moodle_sheet), ("Canvas", canvas_sheet)])
@pytest.mark.parametrize("seed", range(20))
def test_renaming_reordering_or_adding_others_changes_no_match(system, sheet_of, seed):
    chance = random.Random(seed)
    in_sheet = chance.choice(NAMES)
    in_download = chance.choice([in_sheet, *NAMES])

    def among_new_classmates():
        ids = chance.sample([*range(1, 7), *range(8, 20)], chance.randrange(12))
        listed = [(7, in_sheet), *((id, chance.choice(NAMES)) for id in ids)]
        handed_in = [(7, in_download), *((id, chance.choice(NAMES)) for id in ids[::2])]
        chance.shuffle(listed)
        chance.shuffle(handed_in)
        sheets = [sheet_of(f"{n}.csv", listed[n::2]) for n in (0, 1) if listed[n::2]]
        (one,) = [one for one in matched(system, handed_in, sheets) if one.student == "7"]
        (taker,) = [sheet for sheet in sheets if may_take(sheet, one, sheets)]
        assert "7" in [student.ids[0] for student in taker.students]
        return one.name, one.late_by, one.section

    ((name, late_by, section),) = {among_new_classmates() for _ in range(10)}
    assert name == in_sheet
    assert late_by == timedelta(hours=7) if system == "Moodle" else section == "row 7"


LAYOUTS = {
    "Canvas": "{name}_{id}_9000{id}_maze.py",
    "Moodle": "{name}_{id}_assignsubmission_file/maze.py",
    "clones": "mazes-{handle}/maze.py",
}
HANDLES = {107: "amy-lee", 108: "lee", 109: "x-amy-lee", 110: "amy", 111: "amy-lee-2"}
DUE = datetime(2026, 10, 11, 23, 59)


def uploaded_grades(folder, layout, students, with_roster):
    """Go from a download to the filled sheet. Each file holds the points that it is to earn."""
    folder.mkdir()
    handles = {id: HANDLES[id] if with_roster else id for id, _ in students}
    pattern = LAYOUTS[layout] if with_roster else LAYOUTS[layout].removeprefix("mazes-")
    files = {
        pattern.format(id=id, name=name, handle=handles[id]): str(id - 50).encode()
        for id, name in students
    }
    rows = [f"s{id},{id};{handles[id]},{name},2026-10-{id - 95} 9:00" for id, name in students]
    (folder / "roster.csv").write_text("\n".join(["student,alias,name,submitted", *rows]), "utf-8")
    listed = RosterFile(folder / "roster.csv" if with_roster else None)
    sheet = (moodle_sheet if layout == "Moodle" else canvas_sheet)("sheet.csv", students)
    adjustments = {"amy-lee" if with_roster else "107": Adjustment(points=2)}
    policy = Policy(due=DUE, percent_per_day=10, adjustments=adjustments)
    with ExitStack() as stack:
        paths = [write_zip(folder, files)]
        roster = Roster(open_sources(paths, [sheet], listed, {"bfs": "maze.py"}, DUE, stack))
        policy, _ = roster.resolve(policy)
        grades = []
        for person in roster.people:
            one, account = person.handin, account_of(person.handin, policy)
            total = int(one.read()["maze.py"]) - account.percent_off + account.adjustment.points
            if may_take(sheet, one, person.source.sheets):
                grades.append(Grade(person.id_for(sheet), one.name, one.aliases, total, 100, ""))
    fill(sheet, grades, signed=True)
    return {student.ids[0]: student.row[sheet.layout.column.index] for student in sheet.students}


@pytest.mark.parametrize("with_roster", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_renaming_reordering_or_adding_others_changes_no_grade(tmp_path, layout, with_roster):
    chance = random.Random(layout)
    percent_off = 10 if with_roster else 50 if layout == "Moodle" else 0
    for run in range(25):
        others = chance.sample(range(108, 112), chance.randrange(5))
        students = [(107, "Amy Lee"), *((id, chance.choice(NAMES)) for id in others)]
        chance.shuffle(students)
        grades = uploaded_grades(tmp_path / str(run), layout, students, with_roster)
        assert grades["107"] == str(57 - percent_off + 2), students


def test_a_name_that_two_sheets_have_goes_to_neither():
    sheets = [moodle_sheet("a", [(1, "Amy Lee")]), moodle_sheet("b", [(2, "Lee Amy")])]
    (one,) = matched("folders", [("Amy Lee", "")], sheets)
    assert "several students" in one.doubts[0]
    assert not any(may_take(sheet, one, sheets) for sheet in sheets)


@pytest.mark.parametrize(
    "other, same",
    [("Lee, Amy", True), ("leeamy", True), ("AMY LÉE", True), ("May Lee", False), ("", False)],
)
def test_spellings_of_a_name(other, same):
    assert same_name("Amy Lee", other) == same


@pytest.mark.parametrize("cell", ["4821.0", "04821", "4,821", "4.821", "4\xa0821"])
def test_an_id_as_a_spreadsheet_formats_it(cell):
    directory = Directory()
    directory.add("first", ["4821"], "")
    assert directory.find(cell).people == ["first"]


def test_a_search_prefers_an_id_to_a_name():
    directory = Directory()
    directory.add("first", ["amy"], "May Lee")
    directory.add("second", ["2", "AMY"], "Amy Lee")
    assert directory.search("amy") == ["first"]
    assert directory.search("lee amy") == ["second"]
    assert directory.search("lee") == ["first", "second"]
