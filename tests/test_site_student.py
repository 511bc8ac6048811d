"""A student on the site, in Chromium."""

import io
import json
import zipfile

import pytest
from platformdirs import user_cache_path

from grader.site.packages import fetched
from tests.class_runs import rows_in
from tests.commands import called, with_cases
from tests.conftest import write_files
from tests.grading import appended, edited
from tests.own_exercise import BACKWARDS, EXAMPLE, RIGHT
from tests.site_visit import Visit
from tests.tables import ROOT, SOLUTIONS

STACK = SOLUTIONS | edited("maze.py", ("queue.popleft()", "queue.pop()"))
MARKUP = "<img src=x onerror=alert(1)>"
pytestmark = pytest.mark.slow


def test_from_an_empty_browser_to_a_file_that_grade_scores_the_same(
    site, profile, tmp_path, confined
):
    asked = []
    profile.on("request", lambda request: asked.append(request.url))
    visit = Visit(profile, site[1])
    work = dict(sorted(SOLUTIONS.items()))  # a pack keeps the order in which files were saved
    for file, text in work.items():
        visit.write(file, text)
    visit.press("check-all")
    assert visit.text("score") == "Score: 100/100, and 10 bonus points"
    assert "3604" in visit.text("overview")
    write_files(tmp_path, {"class/made-up.zip": visit.download("pack")})
    assert "100/100" in visit.text("message")

    called("pack", cwd=write_files(tmp_path / "work", work), code=0)
    (packed,) = (tmp_path / "work").glob("*.zip")
    assert packed.read_bytes() == (tmp_path / "class/made-up.zip").read_bytes()
    called("grade", "class", "--out", with_cases(tmp_path / "out"), cwd=tmp_path, code=0)
    assert [row["total"] for row in rows_in(tmp_path / "out").values()] == ["100"]
    assert [url for url in asked if not url.startswith((site[1], "blob:"))] == []
    assert visit.problems == []


@pytest.fixture
def student(shared):
    shared.open(STACK)
    yield shared
    problems, shared.problems[:] = [*shared.problems], []
    assert problems == []


def test_a_failure_has_its_example_its_line_and_its_hints(student):
    assert "The answer is 5, but a path of 3 cells exists." in student.check("bfs")
    assert student.page.inner_text("#editor .proven").strip() == "cell = queue.pop()"
    student.press("hints-tab")
    while student.page.is_visible("#hint"):
        assert "cell = queue.popleft()" not in student.text("hints")
        student.press("hint")
    assert "cell = queue.popleft()" in student.text("hints")


def test_a_result_says_when_the_code_has_changed_since(student):
    student.press("check-all")
    assert "84/100" in student.text("score")
    student.write("maze.py", SOLUTIONS["maze.py"])
    student.turn_to("bfs")
    assert student.text("score") == ""
    assert student.page.is_visible("#outdated")
    assert student.page.locator("#editor .proven").count() == 0


def test_a_tick_goes_when_its_code_changes_and_the_others_stay(student):
    student.open(SOLUTIONS)
    student.press("check-all")
    assert student.text("progress") == "9 of 9 passed"
    student.write("maze.py", STACK["maze.py"])
    status = {
        id: student.page.get_attribute(f"#exercises [data-id={id}]", "data-status")
        for id in ("bfs", "neighbours", "find_tour")
    }
    assert status == {"bfs": "", "neighbours": "passed", "find_tour": "passed"}


def test_what_is_shown_follows_the_engines_fingerprints(student):
    def after(old, new):
        student.write("maze.py", SOLUTIONS["maze.py"].replace(old, new))
        views = ("tables", "watch")
        hidden = (student.page.get_attribute(f"#{v}-outdated", "hidden") for v in views)
        return student.text("progress"), *(each is not None for each in hidden)

    student.open(SOLUTIONS)
    student.press("check-all")
    student.turn_to("bfs")
    student.press("tables-tab", "tabulate")
    student.press("watch-tab", "watch-example")
    assert after("dict(tally)", "dict(tally)\n# note") == ("9 of 9 passed", True, True)
    assert "100/100" in student.text("score")
    assert after("Cell = ", "\nCell = ") == ("9 of 9 passed", True, False)  # a replay has lines
    assert after("Counter, deque", "Counter") == ("8 of 9 passed", False, False)
    assert student.text("score") == ""


def test_old_tables_are_not_current_after_stop(student):
    student.press("tables-tab", "tabulate")
    student.write("maze.py", STACK["maze.py"] + "\ndef bfs(*_):\n    while True: pass")
    student.page.click("#tabulate")
    student.page.wait_for_selector("#activity:has-text('Making')")
    student.press("stop")
    assert student.page.is_visible("#tables-outdated")
    student.until_loaded()


def test_the_worker_knows_an_ipad_as_the_page_does(site, profile):
    profile.add_init_script(
        """Object.defineProperty(navigator, "platform", { value: "MacIntel" });
        Object.defineProperty(navigator, "maxTouchPoints", { value: 5 });"""
    )
    visit = Visit(profile, site[1])
    visit.write("maze.py", SOLUTIONS["maze.py"])
    assert "16/16" in visit.check("bfs")
    seen = visit.page.workers[0].evaluate("[navigator.platform, navigator.maxTouchPoints]")
    assert seen == ["MacIntel", 5]


def test_typing_goes_on_in_its_place_when_a_check_ends(student):
    student.page.click("#check-all")
    student.write("knight.py", "# typed")
    student.until_idle()
    student.page.keyboard.type(" on")
    assert student.code("knight.py") == "# typed on"
    assert student.code("maze.py") == STACK["maze.py"]


def test_prints_of_a_case_and_of_a_file(student):
    student.open(
        appended("maze.py", "def bfs(grid, *_):\n    print('rows', len(grid))\nprint('top')\n1 / 0")
    )
    student.turn_to("bfs")
    student.press("prints-tab", "debug")
    assert student.text("printed").startswith("rows ")
    student.press("run")
    assert student.text("printed").startswith("top Traceback")
    assert student.text("printed").endswith("ZeroDivisionError: division by zero")
    assert "It crashed at maze.py" in student.text("after-prints")


@pytest.mark.parametrize("line", ["x = 1 / 0", "x = (1 2)", "x = input('Size? ')"])
def test_a_crash_under_run_file_marks_its_line_until_it_is_mended(student, line):
    student.write("knight.py", f"y = 0\n{line}\nz = 0")
    student.write("maze.py", "import knight")
    student.press("run")
    assert "It crashed at knight.py, line 2" in student.text("after-prints")
    assert ("Nobody can type" in student.text("after-prints")) == ("input" in line)
    assert student.page.inner_text("#editor .pointed") == line
    student.page.click("#editor .pointed")
    student.page.keyboard.press("Home")
    student.page.keyboard.type("# ")
    student.press("run")
    assert student.page.locator("#editor .pointed").count() == 0


def test_a_search_runs_on_a_drawn_maze_and_from_a_picked_square(student):
    student.open(SOLUTIONS)
    student.turn_to("bfs")
    student.press("watch-tab", "watch-sketch")
    assert "It answered 6 after" in student.text("film")
    student.page.click("#sketch [aria-label='(1, 1): open']")
    student.press("watch-sketch")
    assert "It answered None after 3 steps" in student.text("film")
    student.turn_to("find_tour")
    student.page.click("#sketch [aria-label='(2, 2): open']")
    student.page.check("#sketch [value=warnsdorff]")
    student.press("watch-sketch")
    assert "Step 1 of 25: (2, 2)" in student.text("film")


def test_the_tables_come_from_the_students_code(student):
    student.open(SOLUTIONS)
    student.press("tables-tab", "tabulate")
    theirs = student.page.locator("#tabled b").all_inner_texts()
    assert {"3604", "29976", "104"} <= set(theirs)
    student.open(STACK)
    student.press("tables-tab", "tabulate")
    assert "3604" not in student.page.locator("#tabled b").all_inner_texts()


def test_stop_ends_an_endless_loop_and_the_page_stays_alive(student):
    student.open(appended("maze.py", "def bfs(*_):\n    return sum(iter(int, 1))"))
    student.page.click("#check-all")
    student.page.wait_for_selector("#activity:has-text('Checking bfs')")
    student.write("maze.py", SOLUTIONS["maze.py"])
    student.press("stop")
    assert "16/16 passed" in student.check("bfs")


def test_a_students_text_stays_text(student):
    failing = f"def bfs(*_):\n    print({MARKUP!r})\n    raise ValueError({MARKUP!r})"
    assert MARKUP in student.open({f"{MARKUP}.py": "x = 1"} | appended("maze.py", failing))
    assert MARKUP in student.check("bfs")
    student.press("prints-tab", "debug")
    assert MARKUP in student.text("printed") and MARKUP in student.text("after-prints")
    student.press("watch-tab", "watch-example", "tables-tab", "tabulate")
    assert student.page.locator("main img").count() == 0
    student.page.get_by_role("button", name=f"{MARKUP}.py").click()
    student.press("more", "close-file")
    assert student.text("files") == "maze.py knight.py"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


MINE = f"# Zoë\n{SOLUTIONS['maze.py']}"


@pytest.mark.parametrize(
    "files",
    [
        {"maze.py": MINE.replace("\n", "\r\n").encode("utf-16")},
        {"Maze (1).PY.txt": MINE.encode("utf-8-sig")},
        {"work.ZIP": zipped({"my work/maze.py": MINE, "__MACOSX/._maze.py": "\0"})},
    ],
    ids=lambda files: next(iter(files)),
)
def test_files_open_as_people_save_them(student, files):
    assert "Opened maze.py." in student.open(files)
    assert student.code("maze.py") == MINE


@pytest.mark.parametrize("name", ["work.zip", "essay.docx", "maze.py"])
def test_a_file_that_cannot_be_opened_is_named_and_changes_nothing(student, name):
    assert f"{name} was not opened" in student.open({name: b"PK\x03\x04\0\0\xff\xfe\0"})
    assert student.code("maze.py") == STACK["maze.py"]


def test_a_file_with_nothing_begun_does_not_replace_work(student):
    stub = (ROOT / "exercises/maze.py").read_bytes()
    assert "no exercise begun" in student.open({"maze.py": stub})
    assert "It is empty" in student.open({"maze.py": ""})
    assert student.code("maze.py") == STACK["maze.py"]


def test_starting_again_keeps_what_was_there(student):
    student.turn_to("bfs")
    student.press("more", "reset")
    assert "Not started" in student.check("bfs")
    assert "passed" in student.check("waves")
    student.press("more")
    student.page.click("#versions summary")
    student.page.click("#versions button")
    assert student.code("maze.py") == STACK["maze.py"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 1366), ("light", 390)])
def test_axe_finds_nothing_serious_and_nothing_is_too_wide(student, scheme, width):
    manifest = json.loads((ROOT / "grader/site/package.json").read_bytes())
    version = manifest["devDependencies"]["axe-core"]
    axe = fetched({"axe-core": version}, user_cache_path("gridwalk") / "axe", print)["axe-core"]
    student.page.evaluate(axe["axe.min.js"].decode())
    student.page.emulate_media(color_scheme=scheme)
    student.page.set_viewport_size({"width": width, "height": 800})
    views = ("check-all", "hints-tab", "prints-tab debug", "watch-tab watch-sketch")
    findings = []
    for buttons in (*views, "tables-tab tabulate", "lesson-tab-2", "more", "erase"):
        student.press(*buttons.split())
        findings += [
            (buttons, finding["id"], finding["nodes"][0]["html"])
            for finding in student.page.evaluate("axe.run()")["violations"]
            if finding["impact"] in ("serious", "critical")
        ]
        assert student.page.evaluate("document.documentElement.scrollWidth") == width
    student.page.keyboard.press("Escape")
    assert findings == []


def test_the_keyboard_checks_and_leaves_the_editor(student):
    student.turn_to("bfs")
    student.page.focus(".cm-content")
    student.page.keyboard.press("Control+Enter")
    student.until_idle()
    assert "0/16" in student.text("outcome")
    student.page.keyboard.press("Escape")
    student.page.keyboard.press("Tab")
    assert student.page.evaluate("document.activeElement.id") == "check"


def test_a_config_and_an_own_exercise_reach_the_site(site, profile, tmp_path):
    config = f"reveal_edits = false\nleave_out = ['dead_end']\n{EXAMPLE['course.toml']}"
    write_files(tmp_path, EXAMPLE | {"course.toml": config})
    called("site", site[0].with_name("own"), "--config", "course.toml", cwd=tmp_path, code=0)
    visit = Visit(profile, f"{site[1]}../own/")
    assert "dead_end" not in visit.text("exercises")
    visit.open(BACKWARDS | {"maze.py": STACK["maze.py"]})
    assert "wire-backwards" in visit.check("wire")
    assert "Lee's router" in visit.text("lesson")
    assert "One change there" in visit.check("bfs")
    visit.press("hints-tab")
    while visit.page.is_visible("#hint"):
        visit.press("hint")
    assert "cell = queue.popleft()" not in visit.text("hints")
    visit.open(SOLUTIONS | {"wire.py": RIGHT["wire.py"]})
    visit.press("check-all")
    assert visit.text("score") == "Score: 112/112"
    assert visit.problems == []


def test_a_wrong_answer_in_the_quiz_opens_the_replay_at_its_step(student):
    student.turn_to("bfs")
    student.press("quiz-tab", "new-quiz")
    assert "does not pass yet" in student.text("message")
    student.open(SOLUTIONS)
    student.turn_to("bfs")
    student.press("quiz-tab", "new-quiz")
    first = student.page.locator("#questions form").first
    step = first.inner_text().partition("at step ")[2][0]
    first.locator("input").fill("(9, 9)")
    first.locator("input").press("Enter")
    assert first.locator("input[type=range]").input_value() == step
    assert "The answer is (" in first.inner_text()
