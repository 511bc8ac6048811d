"""A second check, and a second visit: python -m tests.evidence.again [--other ITS_GRIDWALK]

Each ratio is of medians, from runs that take turns. With `--other`, the time until the site's
Python is ready on a return visit is compared with that install's.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.conftest import write_files
from tests.evidence.speed import GRIDWALK, line, seconds, variant
from tests.site_visit import Visit, served

IN_BFS = "    queue = deque([start])\n"


def with_bfs_edited(files):
    assert IN_BFS in files["maze.py"]
    return files | {"maze.py": files["maze.py"].replace(IN_BFS, f"{IN_BFS}    opened = 0\n")}


def report(title, rounds, whose, target):
    before, after = map(statistics.median, zip(*rounds, strict=True))
    line(title, f"{after:.2f} s", f"{after / before:.2f}x {whose} {before:.2f} s", target)


def in_a_terminal(scratch, count):
    def check(number, files):
        work = write_files(scratch / f"work-{number}", files)
        return seconds(*GRIDWALK, "check", work, cache=scratch / f"cache-{number}")

    rounds = [(check(n, variant(n)), check(n, with_bfs_edited(variant(n)))) for n in range(count)]
    report("a check after an edit to bfs", rounds, "the first's", "0.35x")


@contextmanager
def visiting(playwright, profile, address):
    """Starts the browser anew, and gives the visit with the seconds until Python was ready."""
    launch = playwright.chromium.launch_persistent_context
    with launch(profile, executable_path=shutil.which("chromium")) as context:
        began = time.perf_counter()
        visit = Visit(context, address)
        visit.until_loaded()
        yield visit, time.perf_counter() - began
        visit.page.wait_for_selector("#offline:has-text('offline')", state="attached")


def check_all(visit, files):
    visit.write("maze.py", files["maze.py"])
    began = time.perf_counter()
    visit.page.click("#check-all")
    visit.page.wait_for_function("() => document.querySelector('#score').textContent")
    taken = time.perf_counter() - began
    assert "100/100" in visit.text("score")
    return taken


def on_the_site(scratch, other, count):
    with sync_playwright() as playwright, ExitStack() as stack:
        sites = []
        for number, kit in enumerate([GRIDWALK, *([(other,)] if other else [])]):
            seconds(*kit, "site", scratch / f"site-{number}", cwd=scratch)
            address = stack.enter_context(served(scratch / f"site-{number}"))
            sites.append((playwright, scratch / f"profile-{number}", address))
            with visiting(*sites[-1]) as (_, ready):
                line(f"a first visit{', to the other' * number}", f"{ready:.2f} s", "", "none")
        checks, returns = [], []
        for files in map(variant, range(count)):
            with visiting(*sites[0]) as (visit, ready):
                visit.write("knight.py", files["knight.py"])
                checks.append((check_all(visit, files), check_all(visit, with_bfs_edited(files))))
            for site in sites[1:]:
                with visiting(*site) as (_, theirs):
                    returns.append((theirs, ready))
    report("Check all after an edit to bfs", checks, "the first's", "0.35x")
    if returns:
        report("ready on a return visit", returns, "the other's", "0.5x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", type=Path)
    parser.add_argument("--only", choices=["terminal", "site"])
    parser.add_argument("--rounds", type=int, default=3, help="the terminal gets 3 times more")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if asked.only != "site":
            in_a_terminal(Path(folder), 3 * asked.rounds)
        if asked.only != "terminal":
            on_the_site(Path(folder), asked.other and asked.other.resolve(), asked.rounds)
