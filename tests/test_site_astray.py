"""No work goes astray on the site: wrong files, the download, and erasing on a shared computer."""

import io
import re
import zipfile

import pytest

from grader.config import builtin
from tests.commands import called
from tests.conftest import write_files
from tests.site_visit import Visit
from tests.tables import SOLUTIONS

pytestmark = pytest.mark.slow

EVERYTHING = "\n".join(SOLUTIONS.values())
ONLY_BFS = "def bfs(*_):\n    return 3\n"
BEGUN = "def neighbours(cell, grid):\n    return []\n"
ALL_THAT_IS_STORED = """async () => {
    const done = (request) => new Promise((ok) => { request.onsuccess = () => ok(request.result) });
    const found = [{ ...localStorage }, { ...sessionStorage }];
    for (const { name } of await indexedDB.databases()) {
        const database = await done(indexedDB.open(name));
        for (const store of database.objectStoreNames) {
            found.push(await done(database.transaction(store).objectStore(store).getAll()));
        }
        database.close();
    }
    for (const name of await caches.keys()) {
        const kept = (await (await caches.open(name)).keys()).map(({ url }) => url);
        found.push(...kept.filter((url) => !/\\/app-\\w+\\/|\\/$/.test(url)));
    }
    return JSON.stringify(found);
}"""


@pytest.fixture
def student(shared):
    shared.open(SOLUTIONS)
    assert shared.text("files") == "maze.py knight.py"
    yield shared
    assert shared.problems == []


def names_in(pack):
    return sorted(zipfile.ZipFile(io.BytesIO(pack)).namelist())


def go_back(visit, file):
    visit.press("more")
    version = visit.page.locator("#versions details", has_text=f"{file},").first
    version.locator("summary").click()
    version.locator("button").click()


@pytest.mark.parametrize("wrong", [EVERYTHING, ONLY_BFS], ids=["everything", "one exercise"])
def test_going_back_stops_grading_and_packing_a_wrong_file(student, wrong):
    student.write("maze.py", BEGUN)
    student.open({"theirs.py": wrong, **({"maze.py": f"{BEGUN}#"} if wrong == ONLY_BFS else {})})
    assert "theirs.py" in student.text("files")
    go_back(student, "maze.py")
    assert "theirs.py was closed" in student.text("message")
    assert student.text("files") == "maze.py knight.py"
    assert (student.code("maze.py"), student.code("knight.py")) == (BEGUN, SOLUTIONS["knight.py"])
    assert "0/16" in student.check("bfs")
    assert names_in(student.download("pack")) == ["knight.py", "maze.py"]


@pytest.mark.parametrize("way", ["Undo", "Close theirs.py"])
def test_the_work_that_a_wrong_file_replaced_comes_back(student, way):
    student.open({"theirs.py": EVERYTHING})
    assert student.text("files") == "theirs.py"
    if way != "Undo":
        student.press("more")
    student.page.get_by_role("button", name=way).click()
    assert student.text("files") == "maze.py knight.py"
    assert {file: student.code(file) for file in SOLUTIONS} == SOLUTIONS


def test_going_back_leaves_a_file_that_was_there_then(student):
    student.open({"maze.py": BEGUN, "search.py": ONLY_BFS})
    student.write("maze.py", f"{BEGUN}# later")
    go_back(student, "maze.py")
    assert (student.code("maze.py"), student.code("search.py")) == (BEGUN, ONLY_BFS)


def test_the_download_names_and_offers_what_it_leaves_out(student):
    student.open({"notes.py": "x = 1"})
    assert names_in(student.download("pack")) == ["knight.py", "maze.py"]
    assert "It leaves out notes.py" in student.text("message")
    with student.page.expect_download() as copy:
        student.page.get_by_role("button", name="Save a copy of notes.py").click()
    assert copy.value.path().read_text() == "x = 1"
    student.page.click("#files button:text-is('notes.py')")
    student.press("more", "close-file")


def test_a_message_says_where_its_button_is(student):
    student.write("maze.py", "def neighbours(cell, grid):\n    return 1 / 0")
    said = student.check("neighbours") + student.open(SOLUTIONS)
    editor = student.page.locator("#editor").bounding_box()
    places = {*re.findall(r"“([^”]+)”, (\w+) the editor", said)}
    assert {"Run file", "More…"} <= {name for name, _ in places}
    for name, place in places:
        button = student.page.locator("#code").get_by_role("button", name=name).bounding_box()
        assert place == ("above" if button["y"] < editor["y"] else "below")


def test_the_stubs_docstrings_fit_the_editor_at_1280_px(site, profile):
    visit = Visit(profile, site[1])
    visit.page.set_viewport_size({"width": 1280, "height": 720})
    stubs = "".join(builtin.STUBS.joinpath(f).read_text() for f in (*SOLUTIONS, "routes.py"))
    lines = "\n".join(re.findall(r'^ *""".*?"""', stubs, re.S | re.M)).splitlines()
    visit.write("maze.py", "x\n" * 100 + "\n".join(sorted(lines, key=len)[-20:]))
    # Chromium hides its scrollbars when it has no window. Windows draws them 17 px wide.
    visit.page.add_style_tag(content=".cm-scroller { margin-right: 17px }")
    heights = "(lines) => lines.map((line) => Math.round(line.getBoundingClientRect().height))"
    visit.page.wait_for_selector(".cm-line:has-text('steps')")
    assert len({*visit.page.locator(".cm-line").evaluate_all(heights)}) == 1


@pytest.mark.parametrize("granted", [True, False])
def test_it_asks_once_for_persistent_storage_and_tells_of_a_refusal(site, profile, granted):
    ask = f"async () => {{ window.asked += 1; return {int(granted)} > 0 }}"
    profile.add_init_script(f"window.asked = 0; StorageManager.prototype.persist = {ask}")
    visit = Visit(profile, site[1])
    assert visit.page.evaluate("asked") == 0
    visit.write("maze.py", "# one")
    visit.write("knight.py", "# two")
    visit.press("more")
    visit.page.wait_for_selector("#versions summary")
    assert visit.page.evaluate("asked") == 1
    assert visit.page.is_hidden("#evictable") == granted


def test_erasing_offers_a_download_and_leaves_nothing_in_any_tab(site, profile, tmp_path):
    write_files(tmp_path, {"course.toml": "[marked]\nordering = 5"})
    called("site", site[0].with_name("lab"), "--config", "course.toml", cwd=tmp_path, code=0)
    elsewhere = Visit(profile, site[1])
    elsewhere.write("maze.py", "# another course")
    elsewhere.page.wait_for_selector("#saved:has-text('Saved')")
    elsewhere.page.close()
    visit = Visit(profile, f"{site[1]}../lab/")
    visit.turn_to("bfs")
    visit.turn_to("neighbours")
    untouched = visit.page.evaluate(ALL_THAT_IS_STORED)
    earlier_week = "indexedDB.open(`gridwalk ${location.pathname} 3`).onsuccess = (event) => "
    visit.page.evaluate(f"void ({earlier_week} event.target.result.close())")
    visit.open(SOLUTIONS | {"notes.py": "x = 1"})
    visit.write("answers.md", "## ordering\nMine.")
    assert "passed" in visit.check("bfs")
    visit.press("hints-tab", "hint", "watch-tab")
    visit.page.click("#sketch [aria-label='(1, 1): open']")
    visit.press("watch-sketch")
    other = Visit(profile, visit.page.url)

    pack = visit.download("more", "erase", "erase-download")
    assert names_in(pack) == ["answers.md", "knight.py", "maze.py"]
    assert "Save a copy of notes.py" in visit.text("erase-status")
    assert visit.page.is_visible("#other-lessons")
    visit.page.click("#erase-now")
    for tab in (visit, other):
        tab.page.wait_for_selector("#message:has-text('was erased')")
        tab.page.wait_for_selector("#files button")
        assert tab.text("files") == "maze.py knight.py answers.md"
        assert "raise NotImplementedError" in tab.code("maze.py")
        assert tab.problems == []
    assert other.page.evaluate(ALL_THAT_IS_STORED) == untouched
    assert other.page.evaluate("indexedDB.databases().then((all) => all.length)") == 2
    assert "another course" in untouched
