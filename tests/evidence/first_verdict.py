"""How soon `gridwalk watch` gives its first verdict: python -m tests.evidence.first_verdict

"Bare" is the solution run on the exercise's scored cases in this process, with nothing judged.
"Start-up" is the time to the first verdict on a stub, where no code is run.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from grader.config.courses import default_course
from grader.engine.answer_key import key_for
from grader.workspace import remember_exercise
from tests.conftest import write_files
from tests.tables import ROOT, SOLUTIONS

COURSE = default_course()


def bare(id):
    cases = [case for case in key_for(COURSE, None)[id] if case.origin != "spare"]
    began = time.perf_counter()
    for case in cases:
        COURSE.exercises[id].solve(case.arguments, case.budget)
    return time.perf_counter() - began


def first_verdict(folder, files, id, score):
    remember_exercise(write_files(folder, files), id)
    command = [sys.executable, "-m", "grader", "watch", folder]
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as watching:
        verdict = next(line for line in watching.stdout if line.startswith(id))
        taken = time.perf_counter() - began
        watching.terminate()
    assert verdict.split()[1].startswith(f"{score}/"), verdict
    return taken


def one_round(folder, id):
    start_up = first_verdict(folder / "stubs", COURSE.stubs, id, 0)
    return bare(id), start_up, first_verdict(folder / "work", SOLUTIONS, id, COURSE.points[id])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        for id in ("bfs", "path_oracle", "find_tour"):
            times = [one_round(Path(scratch), id) for _ in range(rounds)]
            alone, start_up, watch = map(statistics.median, zip(*times, strict=True))
            print(
                f"{id:<12} bare {alone:.2f} s, start-up {start_up:.2f} s, watch {watch:.2f} s: "
                f"{watch / (alone + start_up):.2f}x, target 1.2x"
            )
