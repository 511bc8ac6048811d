"""Linux's sandbox and WebAssembly's, side by side: python -m tests.evidence.runners"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader.cli.demo import write_sample_class
from grader.config.courses import default_course
from grader.feedback.text import message
from grader.sandbox.launch import Sandbox
from grader.sandbox.wasm import WasmRunner
from grader.sandbox.wasm.build import prepare
from tests.grading import grading_of
from tests.tables import CORRECT, ROOT, TROUBLED, WRONG

TABLES = {"correct": CORRECT, "wrong": WRONG, "troubled": TROUBLED}
NEED_CTYPES = [entry for entry in TROUBLED if "import ctypes" in entry.source]


def verdicts(runner, entry, with_repairs=False):
    """What must be the same on both runners, by exercise, and then the words."""
    grading = grading_of(runner, entry.files)
    result = grading.result(entry.graded)
    if with_repairs:
        result = grading.with_repairs(result)
    facts = {}
    for each in result.exercises:
        run = grading.test_run(each.id)
        facts[each.id, "status"] = each.status
        facts[each.id, "score"] = each.score
        facts[each.id, "cause"] = each.mistake
        facts[each.id, "places"] = [(at.file, at.line) for at in each.details.places[-1:]]
        facts[each.id, "proven"] = each.repair and each.repair.spots
        facts[each.id, "steps"] = run and [trial.steps for trial in run.trials]
    return facts, [message(each) for each in result.exercises]


def compare(tables, every, repairs_every):
    differing = 0
    with Sandbox() as native, WasmRunner() as wasm:
        for table in tables:
            entries = [entry for entry in TABLES[table] if entry not in NEED_CTYPES][::every]
            same = worded_alike = searched = 0
            for number, entry in enumerate(entries):
                with_repairs = (
                    table == "wrong" and repairs_every > 0 and number % repairs_every == 0
                )
                ours, our_words = verdicts(native, entry, with_repairs)
                theirs, their_words = verdicts(wasm, entry, with_repairs)
                for key in (key for key in ours if ours[key] != theirs[key]):
                    print(entry, *key, f"{ours[key]!s:.150} | {theirs[key]!s:.150}", flush=True)
                if ours == theirs and our_words != their_words:
                    print(entry, "is worded differently", flush=True)
                same += ours == theirs
                worded_alike += our_words == their_words
                searched += with_repairs
                print(f"{table} {number + 1}/{len(entries)}", end="\r", file=sys.stderr)
            print(
                f"{table}: {same} of {len(entries)} the same, {worded_alike} word for word, "
                f"{searched} searched for a repair",
                flush=True,
            )
            differing += len(entries) - same
    return differing


def class_run(folder, sandbox):
    """Wall seconds, CPU seconds, the largest process in MB, and the grades."""
    out = folder / sandbox
    options = ["--out", out, "--seed", "1", "--jobs", "1", "--sandbox", sandbox]
    command = [sys.executable, "-m", "grader", "grade", folder / "class", *options]
    began, peak, used = time.perf_counter(), 0, {}
    run = psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.Error):  # one has just ended
            workers = run.children()
            lasting = [run, *workers, *(server for w in workers for server in w.children())]
            # A sandbox's time holds that of the students' processes, which it has waited for.
            used |= {p.pid: sum(p.cpu_times()[: 2 if p is run else 4]) for p in lasting}
            peak = max(peak, *(p.memory_info().rss for p in lasting))
        time.sleep(0.1)
    assert run.returncode == 0
    grades = (out / "grades.csv").read_bytes()
    return time.perf_counter() - began, sum(used.values()), peak / 1e6, grades


def time_the_class():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "class").mkdir()
        write_sample_class(folder / "class", default_course())
        runs = {sandbox: class_run(folder, sandbox) for sandbox in ("linux", "wasm")}
    for sandbox, (wall, cpu, peak, _) in runs.items():
        print(f"{sandbox}: {wall:.0f} s, {cpu:.0f} s of CPU, largest process {peak:.0f} MB")
    native, wasm = runs.values()
    print(f"{wasm[0] / native[0]:.2f}x the time, {wasm[1] / native[1]:.2f}x the CPU (target 3.5x)")
    print("grades.csv is the same" if native[3] == wasm[3] else "grades.csv DIFFERS")
    return native[3] != wasm[3]


def main():
    parts = [*TABLES, "class"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--every", type=int, default=1, help="take every nth program")
    parser.add_argument("--repairs", type=int, default=1, help="prove lines for every nth; 0: none")
    options = parser.parse_args()
    prepare(print)
    tables = [table for table in TABLES if table in options.only]
    differing = compare(tables, options.every, options.repairs)
    if "class" in options.only:
        differing += time_the_class()
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
