"""The site keeps a student's work, and itself, whatever happens to the page."""

import json
import shutil
from contextlib import suppress

import pytest

from tests.commands import called
from tests.conftest import wait_until, write_files
from tests.site_visit import Visit, served
from tests.tables import ROOT, SOLUTIONS

pytestmark = pytest.mark.slow


def test_the_lesson_and_the_editor_do_not_wait_for_python(site, profile):
    held = []
    profile.route("**/interpreter.bin", lambda route: held.append(route))
    visit = Visit(profile, site[1])
    visit.write("maze.py", SOLUTIONS["maze.py"])
    assert "a grid is a graph" in visit.text("lesson")
    visit.page.click("#check")
    while not held:
        visit.page.wait_for_timeout(50)
    assert visit.page.is_visible("#loading") and "Loading Python" in visit.text("activity")
    held[0].continue_()
    visit.until_idle()
    assert "passed" in visit.text("outcome")


def test_a_failed_download_is_told_and_tried_again(site, profile):
    profile.route("**/grader.zip", lambda route: route.fulfill(body="<h1>Log in</h1>"))
    visit = Visit(profile, site[1])
    visit.until_loaded()
    assert "Python could not be loaded" in visit.text("message")
    profile.unroute("**/grader.zip")
    assert "0/8" in visit.check("neighbours")


def test_typing_survives_a_reload_and_a_crash(site, profile):
    visit = Visit(profile, site[1])
    visit.write("maze.py", "# one")
    visit.page.reload()
    assert visit.code("maze.py") == "# one"
    visit.write("knight.py", "# two")
    visit.page.wait_for_selector("#saved:has-text('Saved')")
    with visit.page.expect_event("crash"), suppress(Exception):
        visit.page.goto("chrome://crash")
    again = Visit(profile, site[1])
    assert (again.code("maze.py"), again.code("knight.py")) == ("# one", "# two")


def test_ticks_are_back_before_python_is_and_go_with_an_edit(site, profile):
    visit = Visit(profile, site[1])
    visit.write("maze.py", SOLUTIONS["maze.py"])
    visit.check("bfs")
    profile.add_init_script("Worker.prototype.postMessage = () => {}")  # so it never loads
    visit.page.reload()
    visit.page.wait_for_selector("#progress:has-text('1 of 9')")
    visit.write("maze.py", SOLUTIONS["maze.py"].replace("Counter, deque", "Counter"))
    assert visit.text("progress") == "0 of 9 passed"


def test_a_return_visit_starts_from_snapshots_and_replaces_a_damaged_one(site, profile):
    snapshots = """async (damage) => {
        const cache = await caches.open((await caches.keys())[0]);
        const kept = (await cache.keys()).filter(({ url }) => url.includes(".snapshot"));
        if (damage) await cache.put(kept[0], new Response("half of one"));
        return Promise.all(kept.sort((a, b) => a.url.localeCompare(b.url)).map(async (request) => {
            const bytes = await (await cache.match(request)).arrayBuffer();
            const digest = await crypto.subtle.digest("SHA-1", bytes);
            return [bytes.byteLength, new Uint32Array(digest)[0]];
        }));
    }"""

    def whole_snapshots():
        found = visit.page.evaluate(snapshots)
        return len(found) == 2 and min(found)[0] > 1e6 and found

    visit = Visit(profile, site[1])
    visit.write("maze.py", SOLUTIONS["maze.py"])
    visit.until_loaded()
    first = wait_until(whole_snapshots)
    for damage in (False, True):
        visit.page.evaluate(snapshots, damage)
        visit = Visit(profile, site[1])
        assert "16/16" in visit.check("bfs")
        assert (wait_until(whole_snapshots) == first) != damage


def test_text_that_is_pasted_over_is_kept(site, profile):
    visit = Visit(profile, site[1])
    visit.write("maze.py", SOLUTIONS["maze.py"])
    visit.write("maze.py", SOLUTIONS["knight.py"] * 2)
    visit.press("more")
    assert visit.page.text_content("#versions pre") == SOLUTIONS["maze.py"]


def test_a_second_tab_follows_the_first_and_loses_nothing(site, profile):
    first, second = Visit(profile, site[1]), Visit(profile, site[1])
    first.write("maze.py", "# first")
    second.page.wait_for_selector(".cm-line:has-text('# first')")
    second.write("knight.py", "# other file")
    second.write("maze.py", "# second")
    first.page.wait_for_selector(".cm-line:has-text('# second')")
    second.page.close()
    first.page.reload()
    assert (first.code("maze.py"), first.code("knight.py")) == ("# second", "# other file")
    first.press("more")
    assert first.page.text_content("#versions pre") == "# first"


@pytest.mark.parametrize(
    "failing", ["IDBFactory.prototype.open", "IDBObjectStore.prototype.put"], ids=["open", "full"]
)
def test_a_browser_that_cannot_store_says_so(site, profile, failing):
    profile.add_init_script(f"{failing} = () => {{ throw new DOMException('', 'Refused') }}")
    visit = Visit(profile, site[1])
    visit.write("maze.py", "# mine")
    assert "is not storing your work" in visit.text("unsaved")
    assert visit.code("maze.py") == "# mine"


def test_it_works_offline_and_takes_up_a_new_version(site, profile, tmp_path):
    folder = shutil.copytree(site[0], tmp_path / "site")
    with served(folder) as address:
        visit = Visit(profile, address)
        visit.write("maze.py", SOLUTIONS["maze.py"])
        visit.page.wait_for_selector("#offline:has-text('offline')", state="attached")
        visit.page.close()
    visit = Visit(profile, address)
    assert "16/16" in visit.check("bfs")

    write_files(tmp_path, {"course.toml": "[points]\nbfs = 20"})
    called("site", folder, "--config", "course.toml", cwd=tmp_path, code=0)
    with served(folder, port=int(address.split(":")[2].strip("/"))):
        visit.page.reload()
        assert "20/20" in visit.check("bfs")
        visit.page.wait_for_selector("#offline:has-text('offline')", state="attached")
    visit.page.reload()
    assert "20/20" in visit.check("bfs")


def test_what_version_1_stored_opens(site, profile):
    page = profile.new_page()
    page.goto(f"{site[1]}offline.js")
    store = """(sample) => new Promise((resolve) => {
        const request = indexedDB.open(`gridwalk ${new URL(".", location.href).pathname}`, 1);
        request.onupgradeneeded = () => {
            const keys = { versions: ["stretch", "file"], progress: "name" };
            for (const [name, keyPath] of Object.entries(keys)) {
                const store = request.result.createObjectStore(name, { keyPath });
                for (const record of sample[name]) store.put(record);
            }
        };
        request.onsuccess = () => resolve(request.result.close());
    })"""
    page.evaluate(store, json.loads((ROOT / "tests/samples/browser-1.json").read_bytes()))
    visit = Visit(profile, site[1])
    assert (visit.text("check"), visit.text("progress")) == ("Check bfs", "1 of 9 passed")
    assert visit.page.locator("#hints-seen li").count() == 2
    assert visit.text("files") == "maze.py knight.py"
    assert visit.code("maze.py") == "def waves(): pass\n"
    visit.press("more")
    visit.page.wait_for_selector("#versions summary")
    earlier = visit.page.locator("#versions pre").all_text_contents()
    assert earlier[:2] == ["# closed since\n", "# an earlier try\n"]
