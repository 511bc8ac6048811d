"""Diagrams, predictions and examples, in Chromium."""

import random
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from grader.config import builtin
from grader.feedback.lesson import as_page
from tests.browsing import tab_to
from tests.site_visit import Visit
from tests.tables import ROOT, SOLUTIONS

pytestmark = pytest.mark.slow


@pytest.fixture
def opened(visit, tmp_path):
    def go(*blocks):
        text = "\n".join(f"```{block}\n```\n" for block in blocks)
        (tmp_path / "page.html").write_text(as_page(replace(builtin.lesson(1), text=text)), "utf-8")
        return visit(tmp_path / "page.html")

    return go


def cell(diagram, row, column):
    return diagram.locator(f'.squares [aria-label^="({row}, {column})"]').first


def drag(page, diagram, *cells):
    cell(diagram, *cells[0]).hover()
    page.mouse.down()
    for each in cells[1:]:
        cell(diagram, *each).hover()
    page.mouse.up()


def solved(name, *arguments):
    """The reference's answer and its count of steps."""
    names, counts = {}, []
    for file in ("maze.py", "knight.py", "routes.py"):
        source = (ROOT / "solutions" / file).read_text("utf-8")
        exec(re.sub(r"(?m)^from maze import .*", "", source), names)
    arguments = [names.get(each, each) if isinstance(each, str) else each for each in arguments]
    return names[name](*arguments, SimpleNamespace(count=counts.append)), len(counts)


def test_the_searches_agree_with_the_solutions(opened):
    chance, blocks, wanted = random.Random(1), [], []
    for _ in range(30):
        marks = ["S", *chance.choices(".#29", (6, 3, 1, 2), k=14), "T"]
        grid = tuple("".join(marks[at : at + 4]) for at in range(0, 16, 4))
        ties, ends = chance.choice(("oldest", "newest", "nearest")), (grid, (0, 0), (3, 3))
        searches = "breadth-first, all-paths, dijkstra, a-star"
        blocks.append("\n".join(["maze", *grid, f"search: {searches}", f"ties: {ties}"]))
        length, _ = solved("bfs", *ends)
        (paths, _), steps = solved("path_oracle", *ends)
        route, _ = solved("dijkstra", *ends)
        cost = sum(int(grid[r][c]) if grid[r][c].isdigit() else 1 for r, c in (route or ())[1:])
        wanted += [f"has {length} cells" if route else "no route"]
        wanted += [rf"^{steps} steps?\. It found {paths} path"]
        wanted += [rf"costs {cost}\." if route else "no route"] * 2
    for start, board in (((0, 0), (3, 4)), ((0, 0), (4, 4)), ((2, 0), (5, 5))):
        rows = ["".join(".N"[(r, c) == start] for c in range(board[1])) for r in range(board[0])]
        blocks.append("\n".join(["board", *rows, "search: tour, warnsdorff"]))
        for order in ("knight_moves", "warnsdorff_order"):
            tour, steps = solved("find_tour", start, board, order)
            ending = "It found a tour" if tour else "There is no tour"
            wanted.append(rf"^{steps} steps\. {ending}" if steps <= 200_000 else "unfinished")
    outcomes = opened(*blocks).locator("figcaption").all_inner_texts()
    for pattern, outcome in zip(wanted, outcomes, strict=True):
        assert re.search(pattern, outcome)


def test_a_maze_is_redrawn_by_mouse_and_keyboard_and_stepped_through(opened):
    page = opened("maze\nS...\n.#..\n...T\nsearch: breadth-first, a-star")
    outcome, step = page.locator("figcaption").first, page.locator(".step").first
    drag(page, page, (2, 3), (1, 1), (0, 2))
    assert "has 3 cells" in outcome.inner_text()
    assert page.locator('.squares [data-mark="#"]').count() == 2  # on both, though T crossed it
    drag(page, page, (0, 1), (1, 0))
    assert "no route" in outcome.inner_text()
    page.keyboard.press("Space")
    assert "has 3 cells" in outcome.inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    assert cell(page, 1, 1).get_attribute("aria-label") == "(1, 1): open"

    page.get_by_role("button", name="Reset").click()
    tab_to(page, page.get_by_role("button", name="First step"))
    page.keyboard.press("Enter")
    page.keyboard.press("ArrowRight")
    assert " ".join(step.inner_text().split()) == (
        "Step 2 of 11: open (1, 0), after 1 move. Queue: (0, 1), (2, 0)."
    )


def test_ties_change_the_steps_and_the_widest_maze_fits_a_phone(opened):
    wide = f"maze\nS{'.' * 28}T\nsearch: waves"
    page = opened("maze\nS...\n....\n...T\nsearch: a-star", wide, f"maze\n{'#' * 30}")
    assert page.locator("figcaption").first.inner_text().startswith("12 steps")
    page.get_by_label("Ties go to").select_option("nearest")
    assert page.locator("figcaption").first.inner_text().startswith("6 steps")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_reader_on_the_site_predicts_runs_an_example_and_tries_their_own_search(site, profile):
    visit = Visit(profile, site[1])
    page, lesson = visit.page, visit.page.locator("#lesson-1")
    form, answer = lesson.locator(".predict").first, lesson.locator(".predict + details").first
    form.locator("button").click()
    assert answer.is_hidden()
    form.locator("input").fill("<b>5</b>")
    page.keyboard.press("Enter")
    assert form.inner_text() == "You predicted: <b>5</b>" and answer.locator("p").first.is_visible()

    page.evaluate(
        "for (const d of document.querySelectorAll('details')) d.hidden = !(d.open = true)"
    )
    lesson.get_by_role("button", name="Change and run").nth(1).click()
    editor, shown = lesson.locator(".example").nth(1), lesson.locator(".example + pre").nth(1)
    before = shown.inner_text()
    for code, place, words in (
        ("while True: pass", editor, "stopped"),
        ("len(grid) * 7", shown, ">>> len(grid) * 7\n21"),
    ):
        editor.locator("textarea").fill(code)
        page.keyboard.press("Control+Enter")
        visit.until_idle()
        assert words in place.inner_text()
    editor.get_by_role("button", name="Put back").click()
    assert shown.inner_text() == before

    visit.write("maze.py", SOLUTIONS["maze.py"])
    diagram = lesson.locator("[data-exercise=bfs]").first
    diagram.get_by_label("Target", exact=True).check()
    cell(diagram, 0, 1).click()
    lesson.get_by_role("button", name="Run my bfs on this").first.click()
    visit.until_idle()
    film = lesson.locator("[data-exercise=bfs] + * + .own-search").first
    assert re.search(r"answered 2\b", film.locator("figcaption").first.inner_text())
    assert visit.problems == []
