"""The pages, in a real browser."""

import json
import re
from dataclasses import replace

import pytest

from grader.classroom.grades import ExerciseSummary, StudentGrade
from grader.classroom.summary import summarise
from grader.config.courses import default_course
from grader.feedback import listing
from grader.feedback.pages import render
from grader.feedback.text import as_text, overview
from grader.model.result import ExerciseResult, Result
from tests.browsing import fits_a_phone, tab_to
from tests.commands import called, with_cases
from tests.conftest import require, write_files
from tests.grading import appended, edited

NAME = "<img src=x onerror=alert(1)> \u674e"
MARKUP = "</pre></script><script>alert(2)</script>"
LONG = "w" * 120


@pytest.fixture(scope="module")
def out(tmp_path_factory, sandbox):
    """The results of a made-up class."""
    require(not sandbox.confinement.lacking, f"the sandbox: {sandbox.confinement.lacking}")
    folder = tmp_path_factory.mktemp("pages")
    noise = f"def waves(g, s):\n    print({MARKUP!r})\n    raise ValueError({MARKUP + LONG!r})"
    stack = edited("maze.py", ("queue.popleft()", "queue.pop()"))["maze.py"]
    code = stack.split("def path_oracle")[0].replace("def waves", "def wavess")
    cells = [{"cell_type": "code", "source": source} for source in code.split("\n\n\n")]
    work = {
        f"{NAME}/maze.py": appended("maze.py", noise)["maze.py"].replace("def path", "def no"),
        f"made-up/{LONG}.ipynb": json.dumps({"cells": cells[:3]}),
        f"{LONG}/maze.pdf": "",
    }
    write_files(folder / "class", work)
    write_files(folder / "mail", {f"made-up/{LONG}.ipynb": json.dumps({"cells": cells})})
    called("grade", folder / "class", folder / "mail", "--out", with_cases(folder / "out"), code=0)
    return folder / "out"


def test_class_pages_keep_students_text_as_text(visit, out):
    page = visit(out / "report.html")
    page.get_by_role("link", name=NAME).first.click()
    assert page.inner_text("h1") == NAME and MARKUP in page.inner_text(".exercise")
    assert MARKUP in page.locator("pre.lines").last.inner_text()


def test_every_class_page_fits_a_phone_and_shows_no_backtick(visit, out):
    pages = [out / "report.html", *out.glob("feedback/*.html")]
    assert len(pages) == 4
    for page in map(visit, pages):
        assert fits_a_phone(page), page.url
        assert "`" not in "".join(page.locator("p, td, li").all_inner_texts())


def test_the_keyboard_leads_from_the_table_to_the_proven_line(visit, out):
    page = visit(out / "report.html")
    assert "1 misspelt" in page.inner_text("body") and "Not started" not in page.content()
    tab_to(page, page.get_by_role("searchbox"))
    page.keyboard.type("MADE")
    tab_to(page, page.get_by_role("link", name="code", exact=True))
    page.keyboard.press("Enter")
    page.wait_for_url("**/made-up.html#code")
    assert page.inner_text("td.misspelt") == "misspelt" and "popleft" not in page.content()
    tab_to(page, page.get_by_role("link", name="why: bfs"))
    page.keyboard.press("Enter")
    cell, line = re.search(r"cell (\d+), line (\d+)", page.inner_text(":target .proof")).groups()
    tab_to(page, page.get_by_role("link", name=f"See line {line} in your code"))
    page.keyboard.press("Enter")
    marked = page.locator(".here:target")
    assert marked.inner_text().split()[:5] == [">", line, "cell", "=", "queue.pop()why:"]
    assert marked.evaluate("e => e.parentNode.previousElementSibling.innerText") == f"cell {cell}"


def test_the_table_tells_whose_work_was_replaced(visit, out):
    page = visit(out / "report.html")
    page.select_option("[name=status]", "Work replaced (1)")
    assert "mail replaced that in class" in page.locator("#everyone tbody tr").inner_text()


def made_up_row(number):
    """One in three fails bfs, and one in ten has a part of the bonus."""
    ids = default_course().points
    marks, fails = dict.fromkeys(ids, ExerciseSummary("passed", None, None)), number % 3 == 0
    if fails:
        marks["bfs"] = ExerciseSummary("failed", "stack-for-queue", None)
    marks["dead_end"] = ExerciseSummary("todo" if number % 10 else "failed", None, None)
    scores = {**ids, "dead_end": 0 if number % 10 else 3}
    row = StudentGrade(f"s{number}", f"Made Up{number}", (), f"s{number}.html", (), (), True)
    section = f"Lab {number % 2}"
    return replace(row, total=84 if fails else 100, exercises=marks, scores=scores, section=section)


@pytest.fixture(scope="module")
def large_report(tmp_path_factory):
    rows = [made_up_row(number) for number in range(3000)]
    rows[7] = replace(rows[7], name="Zo\u00eb Ash", total=9, concerns=("A guess.",))
    path = tmp_path_factory.mktemp("large") / "report.html"
    path.write_text(render("report.html", summary=summarise(rows, default_course(), [])), "utf-8")
    return path


def test_a_large_class_is_searched_filtered_and_sorted(visit, large_report):
    assert large_report.stat().st_size < 1_500_000
    page = visit(large_report)
    rows, count = page.locator("#everyone tbody tr"), page.locator("#count")
    assert rows.count() == 50 and fits_a_phone(page)
    assert "300 partly earned" in page.content() and "no known cause" not in page.content()
    page.get_by_role("button", name="Total").press("Enter")
    assert "Ash" in rows.first.inner_text()
    page.keyboard.press("Space")
    assert rows.first.locator(".number").first.inner_text() == "100"
    page.select_option("[name=section]", "Lab 1 (1500)")
    page.select_option("[name=cause]", "bfs: stack-for-queue (1000)")
    page.locator("#more").press("Enter")
    assert (rows.count(), count.inner_text()) == (500, "500 of 3000 students")
    page.locator("[type=reset]").press("Enter")
    count.filter(has_text="3000 of 3000").wait_for()
    page.fill("[name=search]", "ash, zoe")
    page.select_option("[name=status]", "Needs a look (1)")
    assert rows.count() == 1 and "A guess." in rows.inner_text()


def test_a_search_finds_a_name_before_a_status(visit, tmp_path):
    rows = [made_up_row(number) for number in range(9)]
    rows[4] = replace(rows[4], name="Ed Elm")
    path = tmp_path / "report.html"
    path.write_text(render("report.html", summary=summarise(rows, default_course(), [])), "utf-8")
    page = visit(path)
    shown = page.locator("#everyone tbody tr")
    assert shown.filter(has_text="Not passed").count() > 1
    page.fill("[name=search]", "ed")
    assert shown.count() == 1 and "Ed Elm" in shown.inner_text()


def test_without_javascript_the_report_lists_everyone(browser, out):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((out / "report.html").as_uri())
        assert page.locator("#everyone tbody tr:visible").count() == 3
        assert page.locator("input:visible, button:visible").count() == 0


def test_the_terminal_tells_a_misspelt_name_and_a_part_of_the_bonus_apart():
    exercises = (
        ExerciseResult("waves", "todo", 0, 10, mistake="misspelt-name"),
        ExerciseResult("bfs", "failed", 8, 16),
        ExerciseResult("dead_end", "failed", 3, 10, bonus=True),
    )
    lines = as_text(overview(Result(exercises))).split("\n")
    assert [line.split()[2] for line in lines] == ["misspelt", "failed", "partial"]


def test_a_listing_is_bounded_and_says_what_it_leaves_out():
    files = {"a.ipynb": b"{", "b.py": b"x\n" * (listing.MOST_LINES + 5)}
    files |= {f"more/{n}.py": b"x" for n in range(listing.MOST_FILES)}
    code = listing.CodeListing(files, None)
    broken, long, *_ = code.files
    assert "not a readable notebook" in broken.remark and "5 more lines" in long.remark
    assert (len(long.blocks[0].lines), code.files_left_out) == (listing.MOST_LINES, 2)
