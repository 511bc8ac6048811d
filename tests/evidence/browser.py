"""The site in Chromium beside `gridwalk check`: python -m tests.evidence.browser"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from playwright.sync_api import sync_playwright

from grader.sandbox.launch import Sandbox
from tests.conftest import gridwalk, write_files
from tests.evidence.speed import GRIDWALK, line, seconds, variant
from tests.site_verdicts import Worker, facts, native_verdicts
from tests.site_visit import Visit, served
from tests.tables import CORRECT, CORRECT_ROUTES, TROUBLED, WRONG, WRONG_ROUTES

TABLES = {"correct": CORRECT, "wrong": WRONG, "troubled": TROUBLED}
TABLES |= {"correct-routes": CORRECT_ROUTES, "wrong-routes": WRONG_ROUTES}
ROUNDS = 7


def compare(worker, table, every, repairs_every):
    entries = TABLES[table][::every]
    same = scored_alike = worded_alike = searched = 0
    with Sandbox() as sandbox:
        for number, entry in enumerate(entries):
            with_repairs = "wrong" in table and repairs_every > 0 and number % repairs_every == 0
            native = native_verdicts(sandbox, entry, with_repairs)
            browser = worker.verdicts(entry, with_repairs)
            ours, theirs = facts(native), facts(browser)
            differing = [key for key in ours if ours[key] != theirs[key]]
            for key in differing:
                print(entry, *key, f"{ours[key]!s:.150} | {theirs[key]!s:.150}", flush=True)
            if not differing and native != browser:
                print(entry, "is worded differently", flush=True)
            same += not differing
            scored_alike += {"status", "score"}.isdisjoint(fact for _, fact in differing)
            worded_alike += native == browser
            searched += with_repairs
            print(f"{table} {number + 1}/{len(entries)}", end="\r", file=sys.stderr)
    print(
        f"{table}: of {len(entries)}, {scored_alike} with the same score, {same} also with the "
        f"same cause and line, {worded_alike} word for word; {searched} searched for a repair",
        flush=True,
    )
    return len(entries) - same


def time_checks(context, address, scratch):
    began = time.perf_counter()
    visit = Visit(context, address)
    line("to the editor", f"{time.perf_counter() - began:.1f} s", "", "")
    visit.until_loaded()
    line("to Python", f"{time.perf_counter() - began:.1f} s", "", "")
    for title, code in (("a passing check", 0), ("a failing check, with its search", 1)):
        rounds = []
        for number in range(ROUNDS):
            files = variant(number + code * ROUNDS)  # new to the worker's cache
            if code:
                files["maze.py"] = files["maze.py"].replace("queue.popleft()", "queue.pop()")
            folder = write_files(scratch / f"work-{code}-{number}", files)
            visit.open(files)
            began = time.perf_counter()
            visit.press("check-all")
            here = time.perf_counter() - began
            assert ("100/100" in visit.text("score")) == (code == 0)
            rounds.append((here, seconds(*GRIDWALK, "check", folder, code=code)))
        here, native = map(statistics.median, zip(*rounds, strict=True))
        line(title, f"{here:.2f} s", f"{here / native:.2f}x native", "4x")
        if not code:
            first = rounds[0][0]
            line("  the first of a visit", f"{first:.2f} s", f"{first / native:.2f}x native", "4x")


@cache
def with_routes(scratch):
    write_files(scratch, {"all.toml": "lessons = [1, 2, 3]"})
    gridwalk("site", scratch / "all", "--config", scratch / "all.toml", code=0)
    return scratch / "all"


def main():
    parts = [*TABLES, "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--every", type=int, default=1, help="take every nth program")
    parser.add_argument("--repairs", type=int, default=1, help="prove lines for every nth; 0: none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        site = Path(scratch, "site")
        gridwalk("site", site, code=0)
        size = sum(file.stat().st_size for file in site.rglob("*") if file.is_file())
        line("the whole site", f"{size / 1e6:.1f} MB", "", "15 MB")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with served(site) as address:
            if "speed" in options.only:
                time_checks(browser.new_context(), address, Path(scratch))
        differing = []
        for table in (table for table in TABLES if table in options.only):
            folder = with_routes(Path(scratch)) if "routes" in table else site
            with served(folder) as address, browser.new_context() as context:
                worker = Worker(context, address, folder)
                differing.append(compare(worker, table, options.every, options.repairs))
    return 1 if any(differing) else 0


if __name__ == "__main__":
    sys.exit(main())
