"""`--roster`, what each LMS does unasked, and unused corrections. All students are made up."""

import zipfile
from contextlib import ExitStack
from datetime import datetime

import pytest

from grader.classroom.account import account_of
from grader.classroom.roster import Roster, open_sources
from grader.classroom.roster_file import RosterFile
from grader.classroom.sheets import fill
from grader.errors import UserError
from grader.lms.sheet import Grade, GradeSheet
from grader.lms.times import parse_typed_time
from grader.spec.settings import Policy
from tests.class_runs import FIRST_THREE, FIRST_TWO, rows_in, start
from tests.conftest import write_files

DUE = datetime(2026, 10, 11, 23, 59)
POLICY = Policy(due=DUE, percent_per_day=10)
WANTED = {"bfs": "maze.py"}
OLD, NEW = "def bfs():\n    return 1\n", "def bfs():\n    return 2\n"


@pytest.fixture
def load(tmp_path):
    """Return the class by id, and the notes on its downloads and its roster."""

    def load(*trees, roster=None, sheet=None):
        paths = [tmp_path / name for name in ("lms", "mail")[: len(trees)]]
        for path, tree in zip(paths, trees, strict=True):
            write_files(path, tree)
        write_files(tmp_path, {"roster.csv": roster or ""})
        listed = RosterFile(tmp_path / "roster.csv" if roster else None, DUE)
        sheets = [GradeSheet(sheet.encode(), name="sheet.csv")] if sheet else []
        sources = [*open_sources(paths, sheets, listed, WANTED, DUE, stack)]
        people = Roster(sources).people
        notes = [*sources[0].download.notes, *listed.notes([one.handin for one in people])]
        return {person.handin.student: person for person in people}, " ".join(notes)

    with ExitStack() as stack:
        yield load


@pytest.mark.parametrize(
    "typed",
    [
        "2026-10-13 20:03",
        "2026-10-13T20:03:00",
        "2026/10/13 8:03 pm",
        "13.10.2026 20:03",
        "13.10.2026, 20.03 Uhr",
        "10/13/26 8:03 PM",
        "13/10/2026 20h03",
        "13-Oct-2026 20:03",
        "Oct 13 at 8:03pm",
        "Tuesday, 13 October 2026, 8:03 PM",
        "8:03 p.m. October 13th, 2026",
        "46308.8354166667",
    ],
)
def test_times_as_people_type_them(typed):
    assert parse_typed_time(typed, set(), DUE) == (datetime(2026, 10, 13, 20, 3), True)


@pytest.mark.parametrize("typed", ["2026-10-13T20:00:00-07:00", "Oct 13, 2026 8pm PDT"])
def test_a_typed_zone_counts(typed):
    assert parse_typed_time(typed, set(), DUE).time.isoformat() == "2026-10-13T20:00:00-07:00"


@pytest.mark.parametrize(
    "rows, cause",
    [
        ("a,,10/11/2026 9:00", "line 2: In '10/11/2026', either the day or the month"),
        ("a,,yesterday", "line 2: The time 'yesterday' was not understood"),
        ("a,,13/10/2026 9:00 or so", "was not understood"),
        ("a,,2026-10-11 9:00 CST", "The zone CST"),
        ("a,x,\nb,X,", "line 3: 'X' already stands for a"),
        ("a,x,\nx,,", "line 3: 'x' already stands for a"),
        (",x,", "line 2: The row has no student"),
        ("a,,2026-10-11 9:00\na,,2026-10-12 9:00", "another time"),
    ],
)
def test_a_roster_in_doubt_is_refused(load, rows, cause):
    with pytest.raises(UserError, match=cause):
        load({"a/maze.py": OLD}, roster=f"student,alias,submitted\n{rows}")


def test_github_classroom(load):
    roster = (
        '"identifier","github_username","github_id","name"\n'
        '"4821","Ann-Codes","1","Ann"\n"4822","codes","2",""\n"4823","","",""\n'
    )
    handles = ("ann-codes", "codes", "cy-codes")
    clones = {f"hw-1-submissions/hw-1-{handle}/exercises/maze.py": OLD for handle in handles}
    people, notes = load(clones, roster=roster)
    assert {id: person.handin.doubts for id, person in people.items()} == dict.fromkeys(
        ["4821", "4822", "hw-1-cy-codes"], ()
    )
    assert "no hand-in fits: 4823 on line 4" in notes
    assert "Not found in roster.csv: hw-1-cy-codes" in notes


@pytest.mark.slow
def test_a_roster_from_the_command_to_the_upload(tmp_path):
    files = {
        "lms/ashann_LATE_4821_99310_maze.py": FIRST_TWO,
        "lms/birchbo_LATE_4822_99311_maze.py": FIRST_TWO,
        "mail/ann@example.edu/maze.py": FIRST_THREE,
        "sheet.csv": 'Student,ID,Section,A (1)\n"Ash, Ann",4821,,\n"Birch, Bo",4822,,\n',
        "roster.csv": "Student;Alias;Alias;Section;Submitted\n"
        "aash;4821;ann@example.edu;T;13/10/2026 9:00\nbbirch;4822;bo99;F;12/10/2026 9:00\n",
        "marks.csv": "student,item,points\nbo99,bfs,2\n",
        "course.toml": "due = 2026-10-11T23:59:00\n[late]\npercent_per_day = 10\n"
        "[extensions]\nbo99 = 2026-10-13T00:00:00\n",
    }
    write_files(tmp_path, files)
    flags = {"sheet": "sheet.csv", "roster": "roster.csv", "marks": "marks.csv"}
    flags |= {"config": "course.toml", "out": "out"}
    given = (f"--{flag}={tmp_path / name}" for flag, name in flags.items())
    said, errors = start(tmp_path / "lms", tmp_path / "mail", *given).communicate()
    assert "Canvas applies its own late policy" in said, errors
    rows = rows_in(tmp_path / "out")
    assert {id: (row["total"], row["section"]) for id, row in rows.items()} == {
        "aash": ("27.2", "T"),
        "bbirch": ("20", "F"),
    }
    assert '4821,,27.2\n"Birch, Bo",4822,,20' in (tmp_path / "out/upload-sheet.csv").read_text()


@pytest.mark.parametrize(
    "path, text",
    [("solutions/maze.py", NEW), ("maze_old.py", NEW), ("notes.py", "x = 1"), ("a.ipynb", "{")],
)
def test_a_correction_that_is_not_graded_replaces_nothing(load, path, text):
    people, _ = load({"ashann_4821_99310_maze.py": OLD}, {f"4821/{path}": text})
    work = people["4821"].work(WANTED)
    assert (work.files, work.notes) == ({"maze.py": OLD.encode()}, [])
    assert f"replaced nothing: {path} was not used" in work.doubts[0]


def test_a_correction_that_is_graded_in_part(load):
    mail = {"4821/maze.py": f"import aid\n{NEW}", "4821/aid.py": "", "4821/solutions/b.py": ""}
    work = load({"ashann_4821_99310_maze.py": OLD}, mail)[0]["4821"].work(WANTED)
    assert work.notes == ["The work in mail replaced that in lms."]
    assert "only in part: solutions/b.py was not used" in work.doubts[0]


def test_a_moodle_override_is_the_students_deadline(load):
    sheet = (
        "Identifier,Full name,Status,Due date,Grade,Maximum Grade,Last modified (submission)\n"
        "Participant 1,A,Submitted,11 October 2026 11:59 PM,,100,10 October 2026 9:00 AM\n"
        "Participant 2,B,Submitted,15 October 2026 11:59 PM,,100,14 October 2026 9:00 AM\n"
        "Participant 3,C,Submitted - 9 hours 1 min late,15 October 2026 11:59 PM,,100,"
        "16 October 2026 9:00 AM\n"
    )
    files = {f"{who}_assignsubmission_file/maze.py": OLD for who in ("A_1", "B_2", "C_3")}
    handins = [person.handin for person in load(files, sheet=sheet)[0].values()]
    accounts = [account_of(one, POLICY) for one in handins]
    assert [one.percent_off for one in accounts] == [0, 0, 10]
    assert [one.extension for one in accounts] == ["", *["Extension until 2026-10-15 23:59"] * 2]
    assert not any(one.doubts for one in handins)


@pytest.mark.slow
def test_a_moodle_team_page_cannot_reach_a_stranger(tmp_path):
    files = {f"lms/{team}_assignsubmission_file/maze.py": "" for team in ("Owls_2", "Bats_7")}
    files["sheet.csv"] = (
        "Identifier,Full name,Group,Grade,Maximum Grade\n"
        "Participant 1,Ann Ash,Owls,,100\nParticipant 2,Bo Birch,Bats,,100\n"
    )
    write_files(tmp_path, files)
    run = start(tmp_path / "lms", "--sheet", tmp_path / "sheet.csv", "--out", tmp_path / "out")
    said = " ".join(run.communicate()[0].split())
    assert "the zip leaves out Owls" in said and "fresh worksheet" in said
    with zipfile.ZipFile(tmp_path / "out/return.zip") as returned:
        assert returned.namelist() == ["Bats_7_assignsubmission_file/feedback.html"]


def test_canvas_groups_are_told_once(load):
    sheet = 'Student,ID,Section,A (1)\n"Ash, Ann",4821,,\n"Birch, Bo",4822,,\n'
    files = {"owls_4821_99310_maze.py": OLD, "bats_4822_99311_maze.py": OLD}
    people, notes = load(files, sheet=sheet)
    assert notes.count("group assignment") == 1
    assert [(p.label, p.handin.doubts) for p in people.values()] == [
        ("Ann Ash (4821)", ()),
        ("Bo Birch (4822)", ()),
    ]


ANONYMOUS = "0b1c2d3e-1111-4222-8333-444455556666 anonymous"


@pytest.mark.parametrize(
    "folder, header, row",
    [
        ("Owls (g-1)", "Group,ID,Users,grade,Submission date,Late submission", "Owls,g-1,a;b,{},,"),
        (
            ANONYMOUS,
            "Display ID,ID,Last Name,First Name,grade,Submission date,Late submission",
            f"{ANONYMOUS},{ANONYMOUS},anonymous,anonymous,{{}},,",
        ),
    ],
)
def test_sakai_groups_and_anonymous_marking(load, folder, header, row):
    text = f"Mazes,Points\n\n{header}\n{row}\n"
    files = {f"Mazes/{folder}/Submission attachment(s)/maze.py": OLD}
    (person,) = load(files, sheet=text.format(""))[0].values()
    one = person.handin
    assert (one.listed_in, one.doubts) == (("sheet.csv",), ())
    grade = Grade(one.student, one.name, one.aliases, 34, 100, "")
    assert (
        fill(GradeSheet(text.format("").encode()), [grade], True).data == text.format(34).encode()
    )


def test_a_file_that_blackboard_renamed_is_found_by_its_receipt(load):
    receipt = "Name: Ann Ash (aash)\r\n\r\nFiles:\r\n\tOriginal filename: maze.py\r\n\tFilename: "
    files = {"Mazes_aash_attempt_2026-10-11-20-03-09.txt": f"{receipt}a1f3.py\r\n", "a1f3.py": NEW}
    assert load(files)[0]["aash"].handin.read() == {"maze.py": NEW.encode()}
