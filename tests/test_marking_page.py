"""mark.html in a real browser. All students are made up."""

import csv
import json
import shutil

import pytest

from tests.class_runs import rows_in, stored
from tests.conftest import write_files
from tests.marking import MARKERS, export, grade, mark_section, press, uploaded, write_class
from tests.tables import ROOT

SAMPLES = ROOT / "tests/samples/marking-1"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    write_class(folder, 8)
    assert "Mark:      out/mark.html" in grade(folder).replace("\\", "/")
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "copy")


@pytest.fixture
def page(visit, folder):
    return visit(folder / "out/mark.html")


def marks_in(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["student"]]
    return {(row["student"], row["item"]): (row["points"], row["comment"]) for row in rows}


def points_in(path):
    return {student: points for (student, _), (points, _) in marks_in(path).items()}


def open_file(page, path):
    page.evaluate("document.getElementById('message').textContent = ''")
    page.set_input_files("#file", path)
    page.wait_for_selector("#message:not(:empty)")
    return page.inner_text("#message")


def test_two_markers_files_reach_the_upload_sheet(browser, folder):
    files, before = [], stored(folder / "out")
    for marker in MARKERS:
        with browser.new_page() as page:
            page.goto((folder / "out/mark.html").as_uri())
            mark_section(page, marker)
            for colleagues in files:
                assert "by Ann" in open_file(page, colleagues)
            files.append(export(page, folder))
    assert not marks_in(files[0]).keys() & marks_in(files[1]).keys()
    assert marks_in(files[0])["102", "queue"] == ("3", "'=Say why")
    grade(folder, *files)
    assert [*map(float, uploaded(folder).values())] == [39, 39, 33, 33] * 2
    assert not any(row["look"] for row in rows_in(folder / "out").values())
    assert "=Say why" in (folder / "out/feedback/103.html").read_text()
    assert stored(folder / "out") == before


def test_the_work_is_shown_as_text_and_names_can_be_hidden(page, folder):
    press(page, "j")
    page.wait_for_selector("#work :text('It is <b>faster</b>.')")
    assert "A model answer" in page.inner_text("#beside")
    assert "faster" in (folder / "out" / page.get_attribute("#work a", "href")).read_text()
    page.select_option("#item", "bfs")
    page.select_option("#grouping", "repair")
    assert "{start: 0}" in page.inner_text("#work .here")
    assert "<img src=x" in page.inner_text("#work")
    assert "{start: 1}" in page.inner_text("#beside .in")
    assert "{start: 1}" in page.inner_text("#who")
    assert "102" in page.inner_text("#list")
    page.check("#hide")
    page.wait_for_selector("#beside :text('Shown: Student')")
    assert "made up" not in page.inner_text("body").lower()


def test_an_exception_keeps_its_mark_and_bad_points_are_refused(page, folder):
    page.fill("#marker", "Ann")
    press(page, "Escape", "l", "l", "p", "1", "Escape", "h", "h", "p", "4", "Escape")
    assert "3 students, with 1 exception" in page.inner_text("#reach")
    press(page, "x", "u", "j", "p", "1", "7", "Enter")
    assert "from 0 to 5" in page.inner_text("#message")
    page.reload()
    assert page.inner_text("#progress") == "4 of 8 marked for queue."
    assert points_in(export(page, folder)) == {"100": "4", "101": "1", "104": "4", "105": "4"}


def test_marks_survive_a_regrade_and_replaced_work_is_marked_again(page, folder):
    mark_section(page, "Ann")
    write_files(folder, {"class/madeup100_100_1002_answers.md": "## queue\n\nNo idea.\n"})
    write_files(folder, {"typed.csv": "student,item,points\n101,queue,2\n"})
    grade(folder, "typed.csv")
    page.reload()
    page.select_option("#item", "queue")
    page.select_option("#section", "")
    assert page.inner_text("#progress") == "4 of 8 marked for queue."
    page.click("#list button:has-text('replaced')")
    press(page, "Escape", "Enter")
    assert page.inner_text("#progress") == "5 of 8 marked for queue."
    assert ("101", "queue") not in marks_in(export(page, folder))
    assert "replaced" not in grade(folder, "marks-Ann.csv")


@pytest.mark.parametrize("source", ["file", "browser"])
def test_a_stored_comment_still_changes_for_all_who_got_it(page, folder, source):
    if source == "file":
        page.fill("#marker", "Ann")
        open_file(page, SAMPLES / "marks-Ann.csv")
    else:
        id = json.loads((folder / "out/gridwalk-results.json").read_text())["marking"]
        kept = [f"gridwalk marks {id}", (SAMPLES / "browser.json").read_text()]
        page.evaluate("([key, text]) => localStorage.setItem(key, text)", kept)
        page.reload()
        page.select_option("#item", "queue")
    page.fill("#comments [aria-label='Its points']", "-0,5")
    page.fill("#comments textarea", "Why?")
    marks = marks_in(export(page, folder))
    assert marks["102", "queue"] == marks["106", "queue"] == ("4.5", "Why?")
    assert marks["102", "bfs"] == ("12", 'Count cells, not "moves"')


def test_a_typed_file_opens_and_overwrites_nothing_unasked(page, folder):
    page.fill("#marker", "Ann")
    press(page, "Escape", "l", "p", "1")
    typed = "Week 1\n\nStudent;Item;Points\n100;Queue;2,5\n101;queue;3/5\n9;queue;1\n102;queue;6\n"
    write_files(folder, {"typed.csv": typed, "other.csv": "a,b\n"})
    assert "needs a header row" in open_file(page, folder / "other.csv")
    said = open_file(page, folder / "typed.csv")
    assert "9 queue (unknown id); 102 queue (points out of range)" in said
    assert points_in(export(page, folder)) == {"100": "1", "101": "3"}
    page.click("#take")
    assert points_in(export(page, folder)) == {"100": "2.5", "101": "3"}
