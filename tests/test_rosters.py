"""A download with its sheet: teams, lateness, names, and the way back. Every student is made up."""

import io
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from grader.intake.downloads import open_download

from grader.classroom.sheets import fill_sheet, with_sheets
from grader.intake.files import Unreadable
from grader.lms.returns import return_zip
from grader.lms.sheet import Grade, GradeSheet
from tests.lms import write_zip

ENGLISH = (
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
FINNISH = "Tunniste,Nimi,Vaihe,Porukka,Arvosana,Enintään,Muutettavissa,Aika (a),Aika (b),Palaute"
NAMES = {11: "Ann Ash", 12: "Ben Birch", 13: "Cy Cho", 14: "Di Doe"}
DUE = datetime.fromisoformat("2026-10-11T23:59-07:00")
HOUR = timedelta(hours=1)


def row(
    number, team="", status="Submitted for grading", time="11 October 2026, 8:03 PM", lock="Yes"
):
    return f'Participant {number},{NAMES[number]},"{status}","{team}",,100,{lock},"{time}",-,'


def worksheet(*rows, header=ENGLISH):
    return "\n".join([header, *rows]).encode()


@pytest.fixture
def load(tmp_path):
    """Each prefix hands in one file, which holds that prefix."""

    def load(prefixes, sheet=None, due=None):
        source = write_zip(tmp_path, {f"{one}maze.py": one.encode() for one in prefixes})
        with open_download(source) as download:
            download = with_sheets(download, [GradeSheet(sheet)], due) if sheet else download
            return download, {one.student: work_of(one) for one in download.handins}

    return load


def work_of(handin):
    try:
        return handin.read()["maze.py"].decode().partition("_assign")[0]
    except Unreadable as reason:
        return str(reason)


def moodle(*owners):
    return [f"{owner}_assignsubmission_file/" for owner in owners]


@pytest.mark.parametrize("header", [ENGLISH, FINNISH])
@pytest.mark.parametrize(
    ("group", "folder"),
    [
        ("Team A", "Team A_12"),
        ("a_b: é?", "a b e_12"),
        ("R&D", "Ramp;D_12"),
        ("Ben Birch", "Ben Birch_12"),
        ("Default group", "Default group"),
    ],
)
def test_every_member_gets_the_teams_work(load, header, group, folder):
    sheet = worksheet(row(11, group), row(12, "Owls"), row(13, group), row(14, "X"), header=header)
    download, work = load(moodle(folder, "Owls_11", "Renamed_14"), sheet)
    assert work == {"11": folder, "12": "Owls_11", "13": folder, "Renamed (group 14)": "Renamed_14"}
    ann, _, _, renamed = download.handins
    assert (ann.name, ann.team, bool(ann.doubts)) == ("Ann Ash", group, group == "Default group")
    assert "nobody gets its grade" in renamed.doubts[0]


def test_a_student_in_two_teams_gets_neither_grade(load):
    sheet = worksheet(row(11, "Owls, Cats"), row(12, "Owls"), row(13, "Cats"))
    _, work = load(moodle("Owls_1", "Cats_2"), sheet)
    assert (work["12"], work["13"]) == ("Owls_1", "Cats_2")
    assert "several teams" in work["11"]


def test_teams_whose_names_were_made_alike_go_to_nobody(load):
    _, work = load(moodle("AB_11", "AB_12"), worksheet(row(11, "A/B"), row(12, "A:B")))
    assert list(work) == ["AB (group 11)", "AB (group 12)"]


def test_people_are_not_taken_for_their_groups(load):
    download, work = load(moodle("Ash Ann_11"), worksheet(row(11, "Owls"), row(12, "Owls")))
    assert work == {"11": "Ash Ann_11"}
    assert download.handins[0].team == ""


def test_without_a_sheet_a_team_is_doubted(load):
    download, _ = load(moodle("Ann Ash_11", "Team A_12"))
    assert [bool(one.doubts) for one in download.handins] == [False, True]
    assert "--sheet" in download.notes[0]


@pytest.mark.parametrize(("team", "grades"), [("Team A", ["70", "", "90"]), ("", ["", "", "90"])])
def test_filling_a_sheet_never_takes_a_teams_number_for_a_student(team, grades):
    sheet = worksheet(row(11, team), row(12, team and "Team B"), row(13, team))
    given = [Grade("12", "Team A", (), 70, 100, ""), Grade("13", "Cy Cho", (), 90, 100, "")]
    rows = fill_sheet(sheet, given).data.decode().splitlines()[1:]
    assert [line.split(",")[4] for line in rows] == grades


@pytest.mark.parametrize("header", [ENGLISH, FINNISH])
@pytest.mark.parametrize(
    ("status", "hours"),
    [
        ("Submitted for grading - Graded", 0),
        ("Submitted for grading - 1 day 12 hours late - Graded", 36),
        ("Submitted for grading - 2 hours early", 0),
        ("No submission - Assignment is overdue by: 3 days 2 hours", 0),
        ("Submitted - Extension granted until: Friday, 16 October 2026, 11:59 PM", 0),
        ("Submitted - 3 hours late - Extension granted until: 16 October 2026, 11:59 PM", 3),
        ("Zur Bewertung abgegeben - 2 Tage 1 Stunde später", 49),
        ("Remis pour évaluation - En retard de 1 heure 30 min", 1.5),
        ("Enviado para calificar - 1 día 3 horas después", 27),
        ("提出済み - 1 日 2 時間 遅く提出", 26),
        ("Submitted - 3 blorps late", None),
    ],
)
def test_lateness_in_the_status(load, header, status, hours):
    [ann] = load(moodle("Ann Ash_11"), worksheet(row(11, "", status), header=header))[0].handins
    assert ann.late_by == (None if hours is None else hours * HOUR)
    assert (ann.late, bool(ann.doubts)) == (hours != 0, hours is None)


@pytest.mark.parametrize(
    ("late", "time", "hours", "doubted"),
    [
        (" - 3 hours late", "Monday, 12 October 2026, 2:59 AM", 3, False),
        (" - 3 hours late", "Montag, 12. Oktober 2026, 02:59", 3, False),
        (" - 1 day late", "Tuesday, 13 October 2026, 12:29 AM", 24.5, False),
        (" - 3 hours late", "Monday, 12 October 2026, 11:59 AM", 3, True),
        ("", "Monday, 12 October 2026, 5:00 AM", 0, True),
        (" - Extension granted until: 16 October 2026", "15 October 2026, 5:00 AM", 0, False),
        ("", "Thursday, 15 October 2026, 5:00 AM", None, True),
        (" - 2 days late", "Sunday, 11 October 2026, 8:00 PM", None, True),
    ],
)
def test_moodles_count_and_the_configs_due(load, late, time, hours, doubted):
    sheet = worksheet(row(11, "", f"Submitted{late}", time))
    [ann] = load(moodle("Ann Ash_11"), sheet, DUE)[0].handins
    assert (ann.late_by, bool(ann.doubts)) == (None if hours is None else hours * HOUR, doubted)


@pytest.mark.parametrize("header", [ENGLISH, FINNISH])
def test_drafts_locks_and_other_names_get_a_word(load, header):
    rows = row(11, status="Luonnos (ei palautettu)"), row(12, lock="No"), row(13), row(14)
    owners = moodle("Ann Ash_11", "Ben Birch_12", "Ed Eng_13", "Di Doe_14")
    ann, ben, cy, di = load(owners, worksheet(*rows, header=header))[0].handins
    assert "Luonnos" in ann.doubts[0]
    assert "locked" in ben.doubts[0]
    assert "Ed Eng" in cy.doubts[0]
    assert di.doubts == ()


def test_canvas_sheet_gives_names_sections_and_ids(load):
    sheet = (Path(__file__).parent / "samples/sheets/canvas.csv").read_bytes()
    [jane] = load(["doejane_4821_99310_"], sheet)[0].handins
    assert (jane.name, jane.section, jane.doubts) == ("Jane Doe", "Made-up class", ())
    assert jane.aliases == ("S001", "jdoe")


@pytest.mark.parametrize(
    ("prefix", "path"),
    [
        ("A_B_11_assignsubmission_file_", "A B_11_assignsubmission_file/"),
        ("team_1_LATE_4821_99310_", "team_4821_99310_"),
        ("4-77 - Ann Ash - Oct 9, 2026 915 AM/", "4-77 - Ann Ash/"),
        ("L/Ash, Ann(a)/Submission attachment(s)/", "L/Ash, Ann(a)/Feedback Attachment(s)/"),
        ("ann/", "ann/"),
        ("T_ann_attempt_2026-10-09-09-15-00_", None),
        ("ash_ann10001_question_815_4738_", None),
        ("Default group_assignsubmission_file/", None),
    ],
)
def test_return_zip(load, tmp_path, prefix, path):
    page, target = tmp_path / "page.html", io.BytesIO()
    page.write_text("84")
    returned = return_zip([(one, page) for one in load([prefix])[0].handins], target)
    if path is None:
        assert (returned.pages, target.getvalue()) == (0, b"")
        assert returned.notes[0].startswith("There is no return.zip")
    else:
        assert zipfile.ZipFile(target).read(f"{path}feedback.html") == b"84"


def test_a_teams_feedback_goes_to_the_groups_number_once(load, tmp_path):
    page, target = tmp_path / "page.html", io.BytesIO()
    page.write_text("84")
    sheet = worksheet(row(11, "Owls"), row(13, "Owls"), row(14, "Cats"))
    handins = [*load(moodle("Owls_12"), sheet)[0].handins, *load(["14/"], sheet)[0].handins]
    returned = return_zip([(one, page) for one in handins], target)
    assert zipfile.ZipFile(target).namelist() == ["Owls_12_assignsubmission_file/feedback.html"]
    assert "Di Doe (14)" in returned.notes[1]
