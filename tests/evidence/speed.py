"""Speed and memory, as ratios within one run: python -m tests.evidence.speed [--help]"""

import argparse
import csv
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

from grader.cores import cores
from grader.engine.cache import FOLDER_VARIABLE
from tests.conftest import write_files
from tests.tables import ROOT, SOLUTIONS

GRIDWALK = (sys.executable, "-m", "grader")
BARE = (sys.executable, "-m", "tests.evidence.bare")
ROUNDS = 15


def seconds(*command, cwd=ROOT, code=0, cache=None):
    """Each check is a first one, unless it is given the `cache` of an earlier one."""
    with tempfile.TemporaryDirectory() as empty:
        env = os.environ | {FOLDER_VARIABLE: str(cache or empty)}
        began = time.perf_counter()
        done = subprocess.run(
            [*map(str, command)], cwd=cwd, env=env, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return time.perf_counter() - began


def line(work, measured, ratio, target):
    print(f"{work:<46}{measured:>12}  {ratio:>16}  target {target}", flush=True)


def variant(number):
    """The solutions with other names inside, so that no two submissions are the same code."""
    inner = r"\b(beside|on_path|landings?|found|tally|completes|explore)\b"
    return {file: re.sub(inner, rf"\1_{number}", text) for file, text in SOLUTIONS.items()}


def totals(out):
    with open(out / "grades.csv", encoding="utf-8") as file:
        return [row["total"] for row in csv.DictReader(file)]


def self_check(folder):
    """In turns, so that a change in the machine's mood hits all three alike."""
    times = []
    for number in range(ROUNDS):
        right = write_files(folder / f"right-{number}", variant(number))
        stack = variant(number)["maze.py"].replace("queue.popleft()", "queue.pop()")
        wrong = write_files(folder / f"wrong-{number}", {"maze.py": stack})
        failing = (*GRIDWALK, "check", wrong, "--only", "bfs")
        times.append(
            (seconds(*BARE), seconds(*GRIDWALK, "check", right), seconds(*failing, code=1))
        )
    bare, check, failure = map(statistics.median, zip(*times, strict=True))
    print(f"bare: {bare:.2f} s, the median of {ROUNDS}, on {cores()} cores")
    line(
        "one correct submission, bonus included",
        f"{check:.2f} s",
        f"{check / bare:.2f}x bare",
        "1.25x",
    )
    line("check --only bfs, failing", f"{failure:.2f} s", f"{failure / bare:.2f}x bare", "0.6x")
    return bare


def lesson_three(folder):
    """Both checks read a config, and neither has a cache."""
    routes = {"routes.py": (ROOT / "solutions/routes.py").read_text(), "c.toml": "lessons = [3]"}
    works = (
        write_files(folder / "3", routes),
        write_files(folder / "1-2", SOLUTIONS | {"c.toml": ""}),
    )
    times = [
        [seconds(*GRIDWALK, "check", work, "--config", work / "c.toml") for work in works]
        for _ in range(ROUNDS)
    ]
    three, default = map(statistics.median, zip(*times, strict=True))
    line("a passing check of lesson 3", f"{three:.2f} s", f"{three / default:.2f}x default", "1.2x")


def stock_nbgrader(course, size):
    """Seconds for each submission, with assert cells on the published numbers alone."""

    def notebook(files):
        def cell(id, source, **flags):
            metadata = {
                "schema_version": 3,
                "grade_id": id,
                "grade": False,
                "solution": False,
                "locked": False,
            }
            return nbformat.v4.new_code_cell(source, metadata={"nbgrader": metadata | flags})

        asserts = re.sub(r"from solutions.*\n", "", (ROOT / "tests/evidence/bare.py").read_text())
        cells = [cell(file[:-3], text, solution=True) for file, text in files.items()]
        cells.append(cell("tables", asserts, grade=True, locked=True, points=100))
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        return nbformat.writes(
            nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
        )

    write_files(course, {f"submitted/s{n}/ps/ps.ipynb": notebook(variant(n)) for n in range(size)})
    write_files(course, {"source/ps/ps.ipynb": notebook(SOLUTIONS)})
    nbgrader = (sys.executable, "-m", "nbgrader")
    seconds(*nbgrader, "generate_assignment", "ps", cwd=course)
    taken = seconds(*nbgrader, "autograde", "ps", cwd=course)
    seconds(*nbgrader, "export", cwd=course)
    with open(course / "grades.csv") as file:
        assert [row["score"] for row in csv.DictReader(file)] == ["100.0"] * size
    return taken / size


def whole_class(folder, bare, size):
    for number in range(size):
        write_files(folder / "class" / f"made-up-{number}", variant(number))
    command = (*GRIDWALK, "grade", folder / "class", "--out", folder / "out")
    first, again = seconds(*command), seconds(*command)
    assert totals(folder / "out") == ["100"] * size
    each = first / size
    line(
        f"a class of {size}, for each submission",
        f"{each:.2f} s",
        f"{each * cores() / bare:.2f}x bare a core",
        "1.4x",
    )
    theirs = stock_nbgrader(folder / "course", size)
    line(
        "  stock nbgrader on the same class",
        f"{theirs:.2f} s",
        f"{theirs / each:.1f}x as long",
        "5x",
    )
    line(
        "  the same class again, unchanged",
        f"{again:.2f} s",
        f"{again / first:.1%} of the first",
        "5%",
    )


def at_scale(folder, size):
    """Three exercises each, a tenth with a mistake: light work, so overhead shows most.

    The time is the CPU time of all the run's processes, and the memory their sum.
    """
    for number in range(size):
        text = variant(number)["maze.py"].split("def path_oracle")[0]
        text = text if number % 10 else text.replace("queue.popleft()", "queue.pop()")
        write_files(folder / "class", {f"made-up-{number}/maze.py": text})
    used, peak = {}, 0
    run = psutil.Popen(
        [*GRIDWALK, "grade", folder / "class", "--out", folder / "out"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while run.poll() is None:
        with suppress(psutil.Error):  # one has just ended
            workers = run.children()
            lasting = [run, *workers, *(server for w in workers for server in w.children())]
            # A sandbox's time holds that of the students' processes, which it has waited for.
            used |= {p.pid: sum(p.cpu_times()[: 2 if p is run else 4]) for p in lasting}
            peak = max(peak, sum(p.memory_info().rss for p in (run, *run.children(True))))
        time.sleep(0.25)
    assert Counter(totals(folder / "out")) == {"18": size // 10, "34": size - size // 10}
    return sum(used.values()), peak / 1e6


def seconds_to_open(page):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        began = time.perf_counter()
        tab.goto(page.as_uri())
        tab.screenshot()
        return time.perf_counter() - began


def scale(folder):
    (small, _), (large, peak) = at_scale(folder / "300", 300), at_scale(folder / "3000", 3000)
    line("3000 submissions against 300", f"{large:.0f} s CPU", f"{large / small:.1f}x", "11x")
    line("  all its processes at their largest", f"{peak:.0f} MB", "", "1000 MB")
    report = folder / "3000/out/report.html"
    line(
        f"  its report ({report.stat().st_size / 1e6:.1f} MB) opens in Chromium in",
        f"{seconds_to_open(report):.2f} s",
        "",
        "quickly",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument(
        "--scale", action="store_true", help="instead, 3000 submissions against 300"
    )
    parser.add_argument("--lesson-3", action="store_true", help="instead, a check of lesson 3")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.scale:
            scale(Path(scratch))
        elif options.lesson_3:
            lesson_three(Path(scratch))
        else:
            whole_class(Path(scratch), self_check(Path(scratch)), options.students)
