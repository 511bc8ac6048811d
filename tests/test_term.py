"""A term: several sources, teams, what is set by hand, reviews, and the user's own files."""

import json
import shutil
import zipfile

import pytest

from grader.classroom.outputs import file_names
from tests.class_runs import FIRST_THREE, FIRST_TWO, rows_in, stored
from tests.commands import called, with_cases
from tests.conftest import ROOT, write_files
from tests.own_exercise import EXAMPLE
from tests.tables import SOLUTIONS

pytestmark = pytest.mark.usefixtures("confined")

MOVES = SOLUTIONS["knight.py"].split("def warnsdorff_order")[0]  # 8 points
LATE = "due = 2026-10-11\n[late]\npercent_per_day = 50\n"
WORKSHEET = (
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
)


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file"


def worksheet(*people):
    return WORKSHEET + "".join(
        f"Participant {number},{name},Submitted for grading,{team},,100.00,Yes,-,-,\n"
        for number, name, team in people
    )


@pytest.fixture
def grade(tmp_path):
    with_cases(tmp_path / "out")

    def run(files, *arguments, code=0):
        write_files(tmp_path, files)
        done = called("grade", *arguments, "--out", "out", "--jobs", 1, cwd=tmp_path, code=code)
        return " ".join((done.stdout + done.stderr).split())

    return run


def column(tmp_path, name):
    return {student: row[name] for student, row in rows_in(tmp_path / "out").items()}


def test_emailed_file_replaces_its_namesake_and_keeps_the_rest(tmp_path, grade):
    files = {
        "lms/ashann_LATE_21_901_maze-1.py": FIRST_TWO,
        "lms/ashann_LATE_21_902_knight.py": MOVES,
        "lms/elmed_22_903_maze.py": FIRST_TWO,
        "mail/21/maze.py": FIRST_THREE,
        "mail/22/maze.pdf": "",
        "mail/Ann Ash/maze.py": FIRST_TWO,
        "c.toml": LATE,
    }
    grade(files, "lms", "mail", "--config", "c.toml")
    assert column(tmp_path, "total") == {"21": "21", "22": "18", "Ann Ash": "18"}
    look = column(tmp_path, "look")
    assert "no time" in look["21"] and "replaced nothing" in look["22"]
    assert "(21)" in look["Ann Ash"]
    told = "The work in mail replaced that in lms, except for knight.py"
    assert told in column(tmp_path, "note")["21"]
    assert told in (tmp_path / "out/report.html").read_text()
    kept = {path.name: path.read_text() for path in (tmp_path / "out/work/21").iterdir()}
    assert kept == {"maze.py": FIRST_THREE, "knight.py": MOVES}


def test_two_people_with_one_id_get_their_own_grades(tmp_path, grade):
    files = {
        f"a/{moodle('Ann Ash', 21)}/maze.py": FIRST_THREE,
        f"b/{moodle('Ben Birch', 21)}/maze.py": FIRST_TWO,
        "mail/21/knight.py": MOVES,
        "a.csv": worksheet((21, "Ann Ash", "")),
        "b.csv": worksheet((21, "Ben Birch", "")),
    }
    sheets = ("--sheet", "b.csv", "--sheet", "a.csv")
    grade(files, "a", "b", *sheets)
    assert column(tmp_path, "section") == {"21": "a", "21 (b)": "b"}
    assert all("same id" in look for look in column(tmp_path, "look").values())
    assert ",34," in (tmp_path / "out/upload-a.csv").read_text().replace(".00", "")
    assert ",18," in (tmp_path / "out/upload-b.csv").read_text().replace(".00", "")
    assert not (tmp_path / "out/return.zip").exists()
    grade({}, "a", "b", "mail", *sheets)
    assert ",34," in (tmp_path / "out/upload-a.csv").read_text().replace(".00", "")
    assert column(tmp_path, "total") == {"21": "34", "21 (b)": "18", "21 (mail)": "8"}


def test_by_hand_and_who_sees_the_reason(tmp_path, grade):
    files = {
        f"lms/{moodle('Ann Ash', 21)}/maze.py": FIRST_TWO,
        f"lms/{moodle('Ben Birch', 22)}/maze.pdf": "",
        "s.csv": worksheet((21, "Ann Ash", ""), (22, "Ben Birch", ""), (23, "Cy Cedar", "")),
        "c.toml": LATE + "[extensions]\n211 = 1\n[adjustments]\n"
        "21 = { days_late = 1, reason = 'Agreed', private_reason = 'hospital' }\n"
        "22 = { grade = 60, private_reason = 'hospital' }\n23 = { grade = 70 }\n",
    }
    assert "Did you mean '21'" in grade(files, "lms", "--config", "c.toml", "--sheet", "s.csv")
    assert column(tmp_path, "total") == {"21": "9", "22": "60", "23": "70"}
    assert "hospital" in column(tmp_path, "note")["22"]
    out = tmp_path / "out"
    pages = [page.read_text() for page in sorted(out.glob("feedback/*"))]
    upload = (out / "upload-s.csv").read_text()
    assert "Agreed" in pages[0] and "Agreed" in upload and ",70" in upload
    report = (out / "report.html").read_text()
    assert "1 unwritten" in report and "3 unwritten" not in report  # 22 and 23 have no code
    assert "60" in pages[1] and "no grade yet" not in pages[1]
    with zipfile.ZipFile(out / "return.zip") as returned:
        packed = [returned.read(name).decode() for name in returned.namelist()]
    assert packed and "hospital" not in "".join([*pages, upload, *packed])


def test_team_is_graded_once_and_its_page_is_no_member_s(tmp_path, grade):
    files = {
        f"lms/{moodle('Team A', 12)}/maze.py": FIRST_TWO,
        "mail/Team A/maze.py": FIRST_THREE,
        "s.csv": worksheet((11, "Ann Ash", "Team A"), (13, "Cy Cedar", "Team A")),
        "c.toml": "[adjustments]\n'Team A' = 1\n13 = { points = 2, reason = 'Just for Cy' }",
    }
    grade(files, "lms", "mail", "--sheet", "s.csv", "--config", "c.toml")
    assert column(tmp_path, "total") == {"11": "35", "13": "36"}
    with zipfile.ZipFile(tmp_path / "out/return.zip") as returned:
        (name,) = returned.namelist()
        assert name.startswith("Team A_12_") and b"Just for Cy" not in returned.read(name)


def test_team_s_page_has_what_all_its_members_share(tmp_path, grade):
    late = worksheet((11, "Ann Ash", "Owls"), (13, "Cy Cedar", "Owls"))
    files = {
        f"lms/{moodle('Owls', 12)}/maze.py": FIRST_TWO,
        "s.csv": late.replace("for grading", "for grading - 3 hours late"),
        "c.toml": LATE,
    }
    arguments = ("lms", "--sheet", "s.csv", "--config", "c.toml")
    grade(files, *arguments)
    assert column(tmp_path, "total") == {"11": "9", "13": "9"}
    grade({"c.toml": LATE + "[extensions]\n11 = 1\n13 = 2"}, *arguments)
    with zipfile.ZipFile(tmp_path / "out/return.zip") as returned:
        page = returned.read(*returned.namelist()).decode()
    assert "this page has no total" in page and "Ann Ash" not in page and "Cy Cedar" not in page
    assert "Cy Cedar (13)" in called("review", "out", "owls", cwd=tmp_path, code=2).stderr


def test_each_system_gets_its_own_zip_back(tmp_path, grade):
    files = {
        f"monday/{moodle('Ann Ash', 21)}/maze.py": FIRST_TWO,
        f"monday/{moodle('Ben Birch', 22)}/maze.pdf": "",
        "tuesday/elmed_31_903_maze.pdf": "",
        "mail/23/maze.pdf": "",
        "s.csv": worksheet((21, "Ann Ash", ""), (22, "Ben Birch", ""), (23, "Cy Cedar", "")),
    }
    told = grade(files, "tuesday", "monday", "mail", "--sheet", "s.csv")
    assert "no place" not in told and "Check the id" not in told
    assert column(tmp_path, "section")["23"] == "monday"
    with zipfile.ZipFile(tmp_path / "out/return.zip") as returned:
        assert [name.split("_")[1] for name in returned.namelist()] == ["21", "22", "23"]
    with zipfile.ZipFile(tmp_path / "out/return-canvas.zip") as returned:
        assert returned.namelist() == ["elmed_31_903_feedback.html"]
    grade({}, "monday")
    assert [path.name for path in (tmp_path / "out").glob("*.zip")] == ["return.zip"]


def test_a_name_for_an_id_and_sources_in_the_wrong_order_are_pointed_out(tmp_path, grade):
    files = {
        f"lms/{moodle('Ann Ash', 21)}/maze.py": FIRST_TWO,
        "emailed/21/maze.py": FIRST_THREE,
        "c.toml": "[adjustments]\n'Ann Ash' = { grade = 50 }",
    }
    assert "If it is Ann Ash (21)" in grade(files, "emailed", "lms", "--config", "c.toml")
    assert column(tmp_path, "total") == {"21": "18"}
    assert "put its folder last in the command" in column(tmp_path, "look")["21"]


def test_the_title_heads_the_run_and_the_report(tmp_path, grade):
    files = {"class/ann/maze.pdf": "", "c.toml": "title = 'Week <3>'"}
    assert grade(files, "class", "--config", "c.toml").startswith("Week <3> 1 student")
    assert "Class report: <bdi>Week &lt;3&gt;" in (tmp_path / "out/report.html").read_text()


def test_a_stored_term_of_format_1_opens_and_is_graded_again(tmp_path):
    out = shutil.copytree(ROOT / "tests/samples/term-1", tmp_path / "out")
    told = called("review", "out", "ann@example.org", cwd=tmp_path, code=0).stdout
    assert "Total: 11/104" in told and "-9  Late, so 50% of 18" in told and "+2  Adjusted" in told
    assert "Private: Made up." in told and "stack-for-queue" in told and "was changed" not in told

    shutil.copytree(out / "work", tmp_path / "class")
    shutil.rmtree(tmp_path / "class/22")
    called("grade", "class", "--out", "out", "--jobs", 1, cwd=tmp_path, code=0)
    assert column(tmp_path, "total") == {"21": "18"}
    assert json.loads((out / "gridwalk-results.json").read_text())["seed"] == 12345
    assert not [*out.rglob("*.yours-*")] and not (out / "feedback/22.html").exists()


def test_review_explains_and_tries_without_storing(tmp_path, grade):
    files = {
        f"lms/{moodle('Ann Ash', 21)}/maze.py": FIRST_THREE.replace("popleft()", "pop()"),
        f"lms/{moodle('Ann Ash', 21)}/knight.py": MOVES,
        f"lms/{moodle('Ann Elm', 22)}/maze.pdf": "",
        "fix/maze.py": FIRST_THREE,
        "fix/knight.py": "someone else's",
        "c.toml": LATE + "[points]\nbfs = 20\n[adjustments]\n21 = { days_late = 1, points = 2 }",
    }
    grade(files, "lms", "--config", "c.toml")
    (tmp_path / "c.toml").unlink()

    def everything():
        return {p: p.read_bytes() for p in (tmp_path / "out").rglob("*") if p.is_file()}

    def review(*arguments, code=0):
        done = called("review", "out", *arguments, cwd=tmp_path, code=code)
        return done.stdout + done.stderr

    before, told = everything(), review("ash, ann")
    assert "Total: 15/104" in told and "26  Earned" in told and "stack-for-queue" in told
    assert "Total: 25/104" in review("21", "fix/maze.py")
    assert "maze.pdf" in review("22") and "Ann Elm (22)" in review("Ann", code=2)
    assert everything() == before

    (tmp_path / "out/private/run.json").unlink()  # as the release left a folder
    shutil.rmtree(tmp_path / "out/work")
    told = review("21", "fix/maze.py")
    assert "kept no files" in told and "Total: 19/100" in told


@pytest.mark.slow
def test_review_knows_the_run_s_own_exercise(tmp_path):
    files = {"c.toml": "exercises = ['wire']", "class/ann/maze.py": FIRST_TWO}
    write_files(tmp_path, EXAMPLE | files | {"maze.py": FIRST_THREE})
    called("grade", "class", "--out", "out", "--config", "c.toml", cwd=tmp_path, code=0)
    shutil.rmtree(tmp_path / "wire")
    told = called("review", "out", "ann", "maze.py", cwd=tmp_path, code=0).stdout
    assert "wire" in told and "Total: 34/" in told


def test_only_our_own_files_go(tmp_path, grade):
    out = tmp_path / "out"
    grade({f"class/{who}/maze.py": FIRST_TWO for who in ("ann", "ben", "cy")}, "class")
    mine = ["feedback/mine.html", "work/ben/notes.txt", ".a.partial", "work/ann/maze.py"]
    write_files(out, dict.fromkeys([*mine, "feedback/.12-140000.partial"], "mine"))
    for who in ("ben", "cy"):
        shutil.rmtree(tmp_path / "class" / who)
    (out / "gridwalk-results.json").unlink()
    told = grade({}, "class")
    assert "2 students graded earlier" in told
    assert "was restored" in told and "1 unchanged" in told and "maze.yours-1.py" in told
    left = {p.relative_to(out).as_posix() for p in out.glob("[fw]*/**/*") if p.is_file()}
    assert left == {"feedback/ann.html", "work/ann/maze.yours-1.py", *mine} - {".a.partial"}
    assert (out / ".a.partial").exists() and not (out / "work/cy").exists()
    assert (out / "work/ann/maze.py").read_text() == FIRST_TWO
    assert "Copy it out" in grade({}, "out/work", code=2)


@pytest.mark.parametrize("damage", [{"score": None}, {"max_score": 0}, {"id": "gone"}])
def test_damaged_result_is_named_and_graded_again(tmp_path, grade, damage):
    grade({"class/ann/maze.py": FIRST_TWO}, "class")
    (path,) = stored(tmp_path / "out")
    record = json.loads(path.read_text())
    record["result"]["exercises"][0] |= damage
    path.write_text(json.dumps(record))
    assert "damaged" in called("review", "out", "ann", cwd=tmp_path, code=2).stderr
    assert "was damaged: ann" in grade({}, "class")
    assert column(tmp_path, "total") == {"ann": "18"}


def test_kept_files_have_safe_and_distinct_names():
    paths = ["Maze.py", "maze.py", "../up.py", "/a.py", "c:\\x.py", "aux.py", "d.py", "d.py/e.py"]
    names = file_names([*paths, "\u674e" * 200 + ".py", "hw/knight.py"])
    assert len({name.casefold() for name in names.values()}) == len(names)
    assert names["hw/knight.py"] == "hw/knight.py" and "d.py" not in names.values()
    for name in names.values():
        assert not {"", "..", "aux.py"} & {*name.split("/")} and not {*":\\"} & {*name}
        assert len(name.encode()) <= 150
