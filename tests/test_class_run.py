"""`gridwalk grade`: what comes out, and what survives."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from dataclasses import asdict

import psutil
import pytest
from grader.classroom.run import Request, grade_class

from grader.classroom import store as store_module
from grader.classroom.store import open_store
from grader.config.courses import default_course
from tests.class_runs import FIRST_THREE, make_class, rows_in, start, stored, student
from tests.commands import called, with_cases
from tests.conftest import gridwalk, wait_until, write_files
from tests.grading import edited
from tests.tables import ROOT, SOLUTIONS

pytestmark = pytest.mark.usefixtures("confined")

FAULTS = (
    "while True: pass",
    "while True: print('x' * 9999)",
    "kept = b'x' * (600 << 20)",  # at once, so that it cannot meet the short time limit first
    "import os; os._exit(0)",
)


@pytest.fixture
def out(tmp_path):
    return with_cases(tmp_path / "out")


def test_canvas_zip_to_grades_sheet_and_pages(tmp_path):
    stack = edited("maze.py", ("queue.popleft()", "queue.pop()"))["maze.py"]
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as archive:
        archive.writestr("madeupann_11_901_maze.py", stack)
        archive.writestr("madeupann_11_905_maze-1.py", SOLUTIONS["maze.py"])
        archive.writestr("madeupann_11_902_knight.py", SOLUTIONS["knight.py"])
        archive.writestr("madeupann_LATE_12_903_Maze (1).py", stack)
        archive.writestr("\u674e_13_904_work.ipynb", "{broken")
    write_files(tmp_path, {
        "sheet.csv": "Student,ID,Section,gridwalk (77)\nPoints Possible,,,10\n"
        "Ann,11,A,\nAnn,12,A,\nLi,13,A,\nAbsent,14,A,\n",
        "config.toml": "due = 2026-10-11\n[late]\npercent_per_day = 10\n",
    })  # fmt: skip
    command = (
        "grade",
        "submissions.zip",
        "--out",
        "out",
        "--sheet",
        "sheet.csv",
        "--config",
        "config.toml",
    )
    output = gridwalk(*command, cwd=tmp_path, code=0).stdout

    rows = rows_in(tmp_path / "out")
    assert [(r["status"], r["total"], r["bfs"], r["bonus"]) for r in rows.values()] == [
        ("graded", "100", "16", "10"),
        ("graded", "36", "0", "0"),
        ("unreadable", "", "", ""),
    ]
    assert "broken JSON" in rows["13"]["note"] and rows["13"]["name"] == "Li"
    upload = (tmp_path / "out/upload-sheet.csv").read_text()
    assert "Ann,11,A,10\n" in upload and "Ann,12,A,3.6\n" in upload and "Li," not in upload
    assert "Absent" in output
    assert sorted(page.name for page in (tmp_path / "out/feedback").iterdir()) == [
        "11.html",
        "12.html",
        "13.html",
    ]
    seed = str(json.loads((tmp_path / "out/gridwalk-results.json").read_text())["seed"])
    assert not any(seed in page.read_text() for page in (tmp_path / "out").rglob("*.html"))


def test_names_stay_text_in_the_sheet_and_on_the_terminal(tmp_path, out):
    names = ["=1+1", "@cmd", "\x1b[2Jclear", "Case", "case", "con"]
    write_files(tmp_path / "class", {f"{name}/notes.txt": "" for name in names} | student(0))
    output = called("grade", "class", "--out", "out", cwd=tmp_path, code=0).stdout
    assert "\x1b" not in output + (tmp_path / "out/grades.csv").read_text()
    assert {"'=1+1", "'@cmd"} < rows_in(tmp_path / "out").keys()
    assert len({page.name.lower() for page in (tmp_path / "out/feedback").iterdir()}) == 7


@pytest.mark.slow
def test_only_what_changed_is_run_again(tmp_path, out, monkeypatch):
    source = make_class(tmp_path / "class", 3)

    def newly_graded(**options):
        return grade_class(Request(source, out, jobs=1, **options)).newly_graded

    assert (newly_graded(), newly_graded()) == (3, 0)
    write_files(source, student(1, "# changed"))
    assert newly_graded() == 1
    write_files(source, {"made-up-01/knight.pdf": ""})  # the result's notes tell of it
    assert newly_graded() == 1
    next(iter(stored(out))).write_text('{"format": 1, "finger')
    assert newly_graded() == 1
    record = next(iter(stored(out)))
    record.write_text(record.read_text().replace('"score":8', '"score":"8"'))
    assert newly_graded() == 1
    write_files(tmp_path, {"config.toml": "leave_out = ['neighbours']\n[points]\nwaves = 2.5"})
    assert newly_graded(config=tmp_path / "config.toml") == 0
    assert [rows_in(out)["made-up-00"][name] for name in ("total", "waves", "neighbours")] == [
        "2.5",
        "2.5",
        "",
    ]
    assert (newly_graded(seed=1), newly_graded()) == (3, 0)

    keys = {path: path.read_bytes() for path in out.glob("private/key-*")}
    monkeypatch.setattr(store_module, "fingerprint", lambda course: "another kit")
    assert newly_graded() == 3
    assert keys == {path: path.read_bytes() for path in out.glob("private/key-*")}


def holds(opened, saved):
    """Whether all that was saved is there. Later versions have more keys."""
    if isinstance(saved, dict):
        if "input" in opened:
            opened = {**opened, "arguments": json.loads(opened["input"])}
        return all(holds(opened[key], value) for key, value in saved.items())
    if isinstance(saved, list):
        return len(opened) == len(saved) and all(map(holds, opened, saved))
    return opened == saved


def test_stored_results_of_format_1_open_whole(tmp_path):
    out = shutil.copytree(ROOT / "tests/samples/results-1", tmp_path / "out")
    (path,) = stored(out)
    record = json.loads(path.read_text())
    with open_store(out, default_course()) as store:
        outcome = store.load(record["student"], record["fingerprint"])
        key = json.loads(store.key_text(None))
    (failure,) = (e["details"] for e in record["result"]["exercises"] if e["id"] == "bfs")
    film = failure["searches"][0]["film"]
    for details in (e["details"] for e in record["result"]["exercises"]):
        for search in details["searches"]:
            del search["film"]  # it has a new form, which is compared below
    assert holds(json.loads(json.dumps(asdict(outcome.result))), record["result"])
    assert outcome.result["bfs"].details.arguments == (("S.", "..", "T."), (0, 0), (2, 0))
    assert (outcome.result["bfs"].mistake, outcome.result.score) == ("stack-for-queue", 18)
    marks = [step.marks[0] for step in outcome.result["bfs"].details.searches[0].steps]
    assert [[mark.row, mark.column] for mark in marks] == film["cells"]
    assert [int(mark.label) for mark in marks] == film["depths"]
    (old_key,) = (ROOT / "tests/samples/results-1/private").glob("key-*")
    drawn = [case for case in json.loads(old_key.read_text())["cases"]["bfs"] if case[0] == "drawn"]
    assert drawn and drawn == [case[:5] for case in key["cases"]["bfs"] if case[0] == "drawn"]
    assert json.loads((out / "gridwalk-results.json").read_text())["seed"] == 12345


@pytest.mark.parametrize(
    "files, arguments, says",
    [
        ({"out/grades.csv": "mine"}, (), "not gridwalk's"),
        ({"out/gridwalk-results.json": '{"format": 99}'}, (), "newer gridwalk"),
        ({"out/gridwalk-results.json": "{"}, (), "damaged"),
        ({"out/gridwalk-results.json": '{"format": 1, "seed": []}'}, (), "damaged"),
        ({"out/private/key-0.json": "{}"}, (), "seed in its gridwalk-results.json is gone"),
        ({}, ("--config", "c.toml"), "c.toml: No such file"),
        ({"s.csv": "a,b\n1,2\n"}, ("--sheet", "s.csv"), "sheet"),
        ({}, ("--jobs", "0"), "1 or more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_before_anything_runs(tmp_path, files, arguments, says):
    make_class(write_files(tmp_path, files) / "class", 1)
    assert says in called("grade", "class", "--out", "out", *arguments, cwd=tmp_path, code=2).stderr
    assert not stored(tmp_path / "out")
    assert all((tmp_path / name).read_text() == text for name, text in files.items())


def test_no_sandbox_has_to_be_asked_for_and_is_recorded(tmp_path, out):
    command, unconfined = (
        ("grade", make_class(tmp_path / "class", 1), "--out", tmp_path / "out"),
        {"GRIDWALK_PORTABLE": "1"},
    )
    assert "--no-sandbox" in gridwalk(*command, "--sandbox=linux", env=unconfined, code=2).stderr
    gridwalk(*command, "--no-sandbox", env=unconfined, code=0)
    assert rows_in(tmp_path / "out")["made-up-00"]["sandboxed"] == "no"
    assert "--no-sandbox" in (tmp_path / "out/report.html").read_text()
    gridwalk(*command, code=0)
    assert rows_in(tmp_path / "out")["made-up-00"]["sandboxed"] == "yes"


def test_second_run_into_the_same_folder_is_refused(tmp_path):
    with open_store(tmp_path / "out", default_course()):
        done = called("grade", make_class(tmp_path / "class", 1), "--out", tmp_path / "out", code=2)
    assert "Another run" in done.stderr


def test_full_disk_keeps_what_was_graded(tmp_path, out, monkeypatch):
    source = make_class(tmp_path / "class", 4)
    real_open = os.open

    def fills_up(path, *arguments, **options):
        full = len(stored(out)) == 2 and str(path).endswith(".partial")
        return real_open("/dev/full" if full else path, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "open", fills_up)
        grade_class(Request(source, out, jobs=1))
    assert grade_class(Request(source, out, jobs=1)).newly_graded == 2
    assert {row["total"] for row in rows_in(out).values()} == {"18"}


@pytest.mark.slow
def test_faulty_class_gives_the_same_file_with_any_jobs_and_load(tmp_path, short_limits):
    source = make_class(tmp_path / "class", 12, FAULTS)
    called("grade", source, "--out", with_cases(tmp_path / "calm"), "--jobs", 1, code=0)
    spin = [sys.executable, "-c", "while True: pass"]
    load = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    try:
        called("grade", source, "--out", with_cases(tmp_path / "busy"), "--jobs", 8, code=0)
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert (tmp_path / "calm/grades.csv").read_bytes() == (
        tmp_path / "busy/grades.csv"
    ).read_bytes()
    assert [row["total"] for row in rows_in(tmp_path / "busy").values()] == ["8", "18", "18"] * 4


@pytest.mark.slow
def test_killing_workers_or_the_run_loses_nothing_and_leaves_nothing(tmp_path, out):
    source, rng = make_class(tmp_path / "class", 40), random.Random(1)
    for ending in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM):
        before = stored(out)
        run = start(source, "--out", out, "--jobs", 2)
        wait_until(lambda before=before: len(stored(out)) > len(before))
        time.sleep(rng.random() / 10)
        family = run.children(recursive=True)
        run.send_signal(ending)
        assert "Traceback" not in run.communicate(timeout=60)[1]
        wait_until(lambda family=family: not any(map(alive, family)))
        assert before.items() <= stored(out).items()

    write_files(source, {name: text for n in range(40, 70) for name, text in student(n).items()})
    run = start(source, "--out", out, "--jobs", 2)
    for depth in (1, 2, 3, 3):  # a worker, its sandbox, and student processes
        count = len(stored(out))
        wait_until(lambda count=count: len(stored(out)) > count)
        wait_until(lambda depth=depth: kill_one(run, depth))
    output = run.communicate(timeout=120)
    assert run.returncode == 0, output
    assert [row["total"] for row in rows_in(out).values()] == ["18"] * 70


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_one(run, depth):
    try:
        family = [child for child in run.children() if child.children()]
        for _ in range(depth - 1):
            family = [child for parent in family for child in parent.children()]
        family[0].kill()
    except (psutil.NoSuchProcess, IndexError):
        return False
    return True


@pytest.mark.slow
def test_demo(tmp_path):
    with_cases(tmp_path / "gridwalk-demo")
    output = called("demo", cwd=tmp_path, code=0).stdout
    for expected in ("made up", "3604", "29976", "104", "stops-on-enqueue", "report.html"):
        assert expected in output
    totals = [row["total"] for row in rows_in(tmp_path / "gridwalk-demo").values()]
    assert totals == ["100", "100", "100", "96", "93", "93.5", "93", "98", "89", "73.5", "0", ""]
    account = rows_in(tmp_path / "gridwalk-demo")["made-up-04"]["total_explained"]
    assert "checks: 92. Credit for bfs (one edit from right)" in account
    assert "mark.html" in output
    assert "stops-on-enqueue" in (tmp_path / "gridwalk-demo/mark.html").read_text()
    assert "Ranking for dead_end" in (tmp_path / "gridwalk-demo/report.html").read_text()


def test_the_latest_upload_counts_and_a_missing_file_is_flagged(tmp_path, out):
    older = FIRST_THREE.replace("queue.popleft()", "queue.pop()")
    write_files(
        tmp_path / "class",
        {
            "madeup_101_9001_maze.py": older,
            "madeup_101_9005_final.py": FIRST_THREE,
            "madeup_101_9006_knight.pdf": "",
            "madeup_102_9002_maze (2).py": older,
            "madeup_102_9007_maze.py": FIRST_THREE,
            "madeup_102_9008_knight.txt": SOLUTIONS["knight.py"],
        },
    )
    output = called("grade", "class", "--out", "out", cwd=tmp_path, code=0).stdout
    rows = rows_in(tmp_path / "out")
    assert [row["total"] for row in rows.values()] == ["34", "78"]
    assert "knight.pdf was not read" in rows["101"]["note"] and "madeup (101)" in output
