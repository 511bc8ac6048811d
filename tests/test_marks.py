"""Credit, marks, and the account that makes a total. All students are made up."""

import csv
import shutil
from dataclasses import replace

import pytest

from grader.classroom.marks import MarkRow, read_marks, settle
from grader.config.courses import default_course
from grader.errors import UserError
from grader.intake.files import Files
from grader.model.result import ExerciseResult
from grader.spec.credit import Credit
from tests.class_runs import FIRST_THREE, rows_in, stored
from tests.commands import called, loaded
from tests.conftest import write_files
from tests.tables import ROOT

COURSE = """
lessons = [1]
show_edits = true
due = 2026-10-11
[credit]
one_edit = 75
two_edits = 50
[credit.causes]
misspelt-name = 90
same-answer-every-time = 100
[late]
percent_per_day = 10
"""
HEADER = "student,item,points,comment\n"
TWO = FIRST_THREE.split("def bfs")[0]
BFS = "def bfs(grid, start, target, steps):\n"
WORK = {
    "right": FIRST_THREE,
    "007": FIRST_THREE + "\n",
    "one": FIRST_THREE.replace("{start: 1}", "{start: 0}"),
    "slip": FIRST_THREE.replace("    queue =", "    if start == target: return 0\n    queue ="),
    "constant": f"{TWO}{BFS}    return 42\n",
    "table": f"{TWO}{BFS}    return {{('S.#.', '....', '#.#T'): 6}}.get(grid)\n",
    "stub": f"{TWO}{BFS}    raise NotImplementedError\n",
    "misspelt": FIRST_THREE.replace("neighbours", "neighbors"),
    "misspelt-constant": "def neighbors(cell, grid):\n    return []\n",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marks")
    files = {f"class/{name}/maze.py": text for name, text in WORK.items()}
    write_files(folder, {**files, "course.toml": COURSE})
    called("grade", "class", "--out", "out", "--config", "course.toml", cwd=folder, code=0)
    return folder


@pytest.fixture
def regrade(graded, tmp_path):
    shutil.copytree(graded, tmp_path, dirs_exist_ok=True)

    def run(*marks, config="[marked]\nstyle = 5\n", more=()):
        names = {f"marks-{n}.csv": text for n, text in enumerate(marks)}
        write_files(tmp_path, {**names, "course.toml": COURSE + config})
        flags = ["--config", "course.toml", *more, *(["--marks", *names] if names else [])]
        said = called("grade", "class", "--out", "out", *flags, cwd=tmp_path, code=0).stdout
        return rows_in(tmp_path / "out"), " ".join(said.split())

    return run


def test_only_real_attempts_earn_credit(graded):
    rows = rows_in(graded / "out")
    bfs = {name: rows[name]["bfs"] for name in ("slip", "constant", "table", "stub")}
    assert bfs == {"slip": "12", "constant": "0", "table": "0", "stub": "0"}
    assert (rows["misspelt"]["neighbours"], rows["misspelt-constant"]["total"]) == ("7.2", "0")
    assert "misspelt-name" in rows["misspelt-constant"]["look"]
    page = (graded / "out/feedback/slip.html").read_text()
    assert "Credit for bfs (one edit from right)" in page and 'class="out"' in page


def test_a_search_that_the_clock_cut_is_a_doubt():
    cut = ExerciseResult("bfs", "failed", 0, 16, search_ended="clock")
    assert "clock" in Credit(one_edit=75).doubt(cut)
    assert not Credit().doubt(cut)
    assert not Credit(one_edit=75).doubt(replace(cut, search_ended="budget"))


def test_every_front_shows_the_same_account_and_no_code_is_run(regrade, tmp_path):
    before = stored(tmp_path / "out")
    config = """[marked]\nstyle = 5\n[extensions]\nslip = 1\n[adjustments]
slip = [{points = 2, reason = "Helped"}, {points = -0.5}, {days_late = 2}]"""
    rows, said = regrade(HEADER + "slip,style,4,<b>Clear</b>\nslip,waves,9,\n", config=config)
    assert stored(tmp_path / "out") == before
    assert (rows["slip"]["total"], rows["slip"]["waves"], rows["slip"]["style"]) == (
        "27.9",
        "9",
        "4",
    )
    assert "right lacks style" in said and "slip lacks" not in said
    page = (tmp_path / "out/feedback/slip.html").read_text()
    assert "&lt;b&gt;Clear" in page
    review = called("review", "out", "slip", cwd=tmp_path, code=0).stdout
    for shown in (page, (tmp_path / "out/report.html").read_text(), review):
        for text in ("Extension until 2026-10-12", "20% of 33", "-6.6", "+12", "-0.5", "27.9"):
            assert text in shown and text in rows["slip"]["total_explained"]


def test_doubtful_marks_are_reported(regrade):
    first = HEADER + "right,style,4,\none,style,6,\nnobody,style,1,\nstub,stlye,1,\n7,Style,3,\n"
    rows, said = regrade(first, HEADER + "right,style,3,\n007,style,3.0,\n")
    assert "style disagree" in rows["right"]["look"] and rows["right"]["style"] == ""
    assert "from 0 to 5" in rows["one"]["look"] and rows["one"]["style"] == ""
    assert "Did you mean 'style'" in rows["stub"]["look"]
    assert (rows["007"]["style"], rows["007"]["look"]) == ("3", "")
    assert "'nobody' (marks-0.csv, line 4)" in said
    assert "The last run had --marks" in regrade()[1]


def test_a_mark_for_replaced_work_is_flagged_until_it_is_given_again(regrade, tmp_path):
    regrade(HEADER + "right,style,4,\n")
    write_files(tmp_path, {"class/right/maze.py": FIRST_THREE + "# again\n"})
    for _ in range(2):
        assert "since been replaced" in regrade(HEADER + "right,style,4,\n")[0]["right"]["look"]
    assert regrade(HEADER + "right,style,4,Seen again\n")[0]["right"]["look"] == ""


def test_the_upload_has_only_the_marked_and_its_scaling_is_told(regrade, tmp_path):
    sheet = "Student,ID,Section,Mazes (1)\nPoints Possible,,,78\nright,right,A,\none,one,A,\n"
    write_files(tmp_path, {"canvas.csv": sheet})
    config = "[marked]\nstyle = 5\n[adjustments]\nright = 3\n"
    rows, said = regrade(HEADER + "right,style,4,\n", config=config, more=["--sheet", "canvas.csv"])
    with open(tmp_path / "out/upload-canvas.csv") as upload:
        assert [(row[1], row[3]) for row in csv.reader(upload)][2:] == [("right", "82")]
    assert "an item is not marked: one" in said
    assert "above the maximum of 39" in rows["right"]["look"]
    assert rows["right"]["total_explained"].endswith("the 78 points in Canvas: 82.")


@pytest.mark.parametrize(
    "data",
    [
        "Marks, week 1\n\nStudent;ITEM;Points;Comment\n\nann;style;4,5;Ok\n;;;\n".encode("utf-16"),
        b"\xef\xbb\xbfmarker\tcomment\tpoints\titem\tstudent\r\nbo\tOk\t4,5\tstyle\tann\r\n",
    ],
)
def test_marks_are_read_as_spreadsheets_save_them(tmp_path, data):
    write_files(tmp_path, {"m.csv": data})
    assert [row[:4] for row in read_marks([tmp_path / "m.csv"])] == [("ann", "style", "4,5", "Ok")]


def test_a_stray_comma_is_refused(tmp_path):
    write_files(tmp_path, {"m.csv": HEADER + "ann,style,4,5,Clear\n"})
    with pytest.raises(UserError, match="Line 2 has more cells"):
        read_marks([tmp_path / "m.csv"])


def test_a_members_comment_keeps_the_teams_points():
    team = MarkRow("A", "bfs", "14", "", "", "line 2", by="team")
    own = MarkRow("ann", "bfs", "", "Nice", "", "line 3")
    marks, doubts = settle([team, own], Files(), default_course(), {})
    assert (marks["bfs"][:2], doubts) == ((14, "Nice"), [])


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ("[credit]\none_edit = 0.75", "in per cent, such as 75"),
        ("[credit]\none_edit = 175", "from 0 to 100"),
        ("[credit.causes]\nbfs.stop-on-enqueue = 5", "'bfs.stops-on-enqueue'"),
        ("[marked]\nbfs = 5", "cannot have an item called 'bfs'"),
        ("[adjustments]\nann = [{grade = 3}, {points = 1}]", "no `grade`"),
    ],
)
def test_a_bad_config_names_its_cause(config, says):
    with pytest.raises(UserError, match=says):
        loaded(config)


def test_a_results_folder_of_version_2_opens():
    said = called("review", ROOT / "tests/samples/marked-2", "slip", code=0).stdout
    assert "+4  style (of 5), marked by hand: Clear" in said
    assert "34  Total, of 39" in said
