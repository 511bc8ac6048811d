"""The pages, in a real browser."""

import re

import pytest

from tests.commands import called, with_cases
from tests.conftest import write_files
from tests.grading import appended, edited
from tests.tables import SOLUTIONS


@pytest.fixture
def visit(browser):
    page = browser.new_page()
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("dialog", lambda dialog: problems.append("a dialog") or dialog.dismiss())
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url),
    )

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert problems == []


def replay(visit, tmp_path, files, *command):
    called("show", *command, "--html", "page.html", cwd=write_files(tmp_path, files), code=0)
    page = visit(tmp_path / "page.html")
    page.get_by_text("Step 1 of").first.wait_for()
    return page


def boards(page):
    return [
        [cell.strip() for cell in b.locator("span").all_text_contents()]
        for b in page.locator(".replay .board").all()
    ]


def test_replay_plays_pauses_steps_and_slides_by_keyboard(visit, tmp_path):
    page = replay(visit, tmp_path, SOLUTIONS, "bfs")
    assert page.locator("h4").all_inner_texts() == ["Your search", "The reference"]
    for key, step in (("ArrowRight", 2), ("ArrowRight", 3), ("ArrowLeft", 2), ("End", 9)):
        page.keyboard.press(key)
        assert page.locator(".step").first.inner_text().startswith(f"Step {step} of 9")
    assert ["".join(board) for board in boards(page)] == ["01#51234#3#5"] * 2
    page.keyboard.press("Space")
    page.get_by_text(re.compile("Step [1-8] of")).first.wait_for()  # it plays from the start
    page.get_by_role("button", name="Pause").press("Enter")
    assert page.locator(".play").inner_text() == "Play"
    page.get_by_role("slider").fill("4")
    page.get_by_role("button", name="Step on").click()
    assert page.locator(".step").first.inner_text() == "Step 5 of 9: (2, 1), 3 moves away."
    assert page.locator(".now").first.evaluate("e => getComputedStyle(e).outlineStyle") == "solid"


def test_long_search_makes_a_small_page_that_ends_on_the_tour(visit, tmp_path):
    page = replay(visit, tmp_path, SOLUTIONS, "find_tour", "--board", "5x5", "--start", "0,2")
    assert (tmp_path / "page.html").stat().st_size < 300_000
    page.keyboard.press("End")
    assert page.locator(".step").first.inner_text().startswith("Step 101718 of 101718")
    assert [sorted(map(int, board)) for board in boards(page)] == [list(range(1, 26))] * 2


def test_class_pages_keep_students_text_as_text(visit, tmp_path, confined):
    name = "<img src=x onerror=alert(1)> \u674e"
    markup = "</pre></script><script>alert(2)</script>"
    noisy = appended(
        "maze.py", f"def waves(g, s):\n    print({markup!r})\n    raise ValueError({markup!r})"
    )
    stack = edited("maze.py", ("queue.popleft()", "queue.pop()"))
    write_files(
        tmp_path / "class",
        {f"{name}/maze.py": noisy["maze.py"], "made-up/maze.py": stack["maze.py"]},
    )
    called("grade", tmp_path / "class", "--out", with_cases(tmp_path / "out"), code=0)

    page = visit(tmp_path / "out/report.html")
    assert "stack-for-queue" in page.inner_text("body")
    page.get_by_role("link", name=name).first.click()
    assert page.inner_text("h1") == name and markup in page.inner_text("body")
    page.go_back()
    page.get_by_role("link", name="made-up").first.click()
    page.get_by_text("Step 1 of").first.wait_for()
    assert "One change there" in page.inner_text("body") and "popleft" not in page.content()
