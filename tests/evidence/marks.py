"""What adding marks costs beside a first run, and two markers at work in Chromium.

    python -m tests.evidence.marks [--students 200]
    python -m tests.evidence.marks --browser [--students 200]

The first grades copies of the demo's made-up class with the default course. Times are CPU seconds
of the whole command, with its workers and sandboxes. The second has two different programs in
lesson 1, and copies their results to the students who share them.
"""

import argparse
import resource
import shutil
import tempfile
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from grader.classroom.store import open_store, read_last_run
from grader.cli.demo import write_sample_class
from grader.config.courses import default_course
from tests import marking
from tests.class_runs import rows_in, stored
from tests.commands import loaded
from tests.conftest import gridwalk, write_files


def cpu_seconds(folder, *options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = ("grade", "class", "--out", "out", "--config", "course.toml", *options)
    gridwalk(*command, cwd=folder, code=0, timeout=None)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cost(folder, size):
    (folder / "demo").mkdir()
    write_sample_class(folder / "demo", default_course())
    sources = sorted((folder / "demo").iterdir())[:10]  # those with work in them
    marks = "student,item,points\n"
    for number, source in enumerate(islice(cycle(sources), size)):
        for file in source.iterdir():
            text = f"{file.read_text()}\nNUMBER = {number}\n"
            write_files(folder, {f"class/made-up-{number}/{file.name}": text})
        marks += f"made-up-{number},style,4\n"
    write_files(folder, {"course.toml": "[marked]\nstyle = 5\n", "marks.csv": marks})
    first = cpu_seconds(folder)
    results = stored(folder / "out")
    second = cpu_seconds(folder, "--marks", "marks.csv")
    assert len(results) == size
    assert stored(folder / "out") == results, "a student's code was run again"
    assert {row["style"] for row in rows_in(folder / "out").values()} == {"4"}
    print(f"{size} students: {first:.1f} s, then {second:.1f} s with marks ({second / first:.1%})")


def two_markers(folder, size):
    marking.write_class(folder, 4)
    marking.grade(folder)
    entries = read_last_run(folder / "out").entries
    with open_store(folder / "out", loaded(marking.CONFIG).course) as store:
        for number, twin in enumerate(islice(cycle(entries), size)):
            store.save(str(100 + number), twin.fingerprint, store.load(twin.student, None))
    marking.write_class(folder, size)
    marking.grade(folder)
    results, files = stored(folder / "out"), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for marker in marking.MARKERS:
            page = browser.new_page()
            page.goto((folder / "out/mark.html").as_uri())
            marking.mark_section(page, marker)
            files.append(marking.export(page, folder))
    marking.grade(folder, *files)
    assert stored(folder / "out") == results, "a student's code was run again"
    totals = [*map(float, marking.uploaded(folder).values())]
    assert totals == [*islice(cycle([39, 39, 33, 33]), size)]
    print(f"All {len(totals)} totals in the upload sheet are as the two markers marked them.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--browser", action="store_true")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (two_markers if asked.browser else cost)(Path(temporary), asked.students)
