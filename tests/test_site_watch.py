"""Watch and Tables on the site, in Chromium."""

import pytest

from tests.grading import edited
from tests.site_visit import Visit
from tests.tables import SOLUTIONS

pytestmark = pytest.mark.slow


@pytest.fixture
def student(site, profile):
    visit = Visit(profile, site[1])
    visit.page.set_viewport_size({"width": 1366, "height": 768})
    yield visit
    assert visit.problems == []


def watch(student, id):
    student.turn_to(id)
    student.press("watch-tab")
    student.page.wait_for_selector("#sketch .squares")


def resize(student, rows, columns):
    for label, value in (("Rows", rows), ("Columns", columns)):
        student.page.locator("#sketch").get_by_label(label).fill(str(value))
        student.page.keyboard.press("Tab")


def drawn(student):
    squares = student.page.locator("#sketch .squares button")
    return squares.evaluate_all("all => all.map((square) => square.dataset.mark).join('')")


def is_in_view(student, part):
    box, pane = part.bounding_box(), student.page.locator("#views").bounding_box()
    return all(
        pane[at] - 1 <= box[at] and box[at] + box[size] <= pane[at] + pane[size] + 1
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_a_wrong_length_is_called_wrong_beside_a_right_search_and_the_keys_work(student):
    student.open(edited("maze.py", ("{start: 1}", "{start: 0}"), ("popleft()", "pop()")))
    watch(student, "bfs")
    for size in ((5, 7), (10, 10), (20, 6), (20, 20)):
        resize(student, *size)
        student.press("watch-sketch")
        assert "Your answer is wrong" in student.text("film")
        parts = student.page.locator("#film :is(.verdict, .controls, .board)").all()
        assert [is_in_view(student, part) for part in parts] == [True] * 4, size
        student.page.keyboard.press("ArrowRight")
        assert "Step 2 of" in student.text("film")


def test_a_drawing_survives_an_emptied_field_a_smaller_size_and_a_reload(student):
    watch(student, "bfs")
    resize(student, 5, 6)
    student.page.click("#sketch [aria-label='(4, 5): open']")
    maze = drawn(student)
    resize(student, "", "")
    assert drawn(student) == maze
    resize(student, 3, 4)
    resize(student, 5, 6)
    watch(student, "find_tour")
    student.page.click("#sketch [aria-label='(2, 2): open']")
    student.page.check("#sketch [value=warnsdorff]")
    student.page.reload()
    watch(student, "find_tour")
    assert drawn(student).index("S") == 12 and student.page.is_checked("#sketch [value=warnsdorff]")
    watch(student, "path_oracle")
    assert drawn(student) == maze and maze.endswith("#")


def test_a_start_without_a_tour_and_a_broken_order_are_told_in_view(student):
    student.open(edited("knight.py", ("key=ways_on", "key=ways_on, reverse=True")))
    watch(student, "find_tour")
    student.page.check("#sketch [value=warnsdorff]")
    student.page.click("#sketch [aria-label='(0, 1): open']")
    student.press("watch-sketch")
    for words in ("No tour starts on (0, 1)", "warnsdorff_order does not pass yet"):
        assert is_in_view(student, student.page.locator("#film").get_by_text(words))
    boards = student.page.locator("#film .board").all()
    assert [is_in_view(student, board) for board in boards] == [True, True]


def test_no_table_is_cut_off_on_a_phone(student):
    student.page.set_viewport_size({"width": 390, "height": 800})
    student.open(SOLUTIONS)
    student.press("tables-tab", "tabulate")
    assert "104" in student.page.locator("#tabled b").all_inner_texts()
    hidden = "all => all.map((table) => table.scrollWidth - table.clientWidth)"
    assert {*student.page.locator("#tabled .wide").evaluate_all(hidden)} == {0}
