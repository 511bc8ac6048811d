"""This checkout's speed over another install's: python -m tests.evidence.against ITS_GRIDWALK

The failing work is the solutions with one function replaced by a wrong one from the tables.
"""

import argparse
import statistics
import tempfile
from pathlib import Path
from random import Random

from tests.conftest import write_files
from tests.evidence.speed import BARE, GRIDWALK, line, seconds, variant
from tests.tables import WRONG

ROUNDS = 15


def failing(number, entries):
    files, entry = variant(number), entries[number]
    (file,) = entry.files
    return files | {file: f"{files[file]}\n\n{entry.source}"}


def checks(folder, other, entries):
    """In turns, so that a change in the machine's mood hits all alike."""
    rounds = []
    for number in range(ROUNDS):
        right = write_files(folder / f"right-{number}", variant(number))
        wrong = write_files(folder / f"wrong-{number}", failing(number, entries))
        ours, theirs = (seconds(*kit, "check", right, cwd=folder) for kit in (GRIDWALK, other))
        rounds.append((seconds(*BARE), ours, theirs, seconds(*GRIDWALK, "check", wrong, code=1)))
    bare, ours, theirs, failure = map(statistics.median, zip(*rounds, strict=True))
    line("a passing check", f"{ours:.2f} s", f"{ours / theirs:.2f}x the other", "1x")
    line(
        "a failing check, with its search",
        f"{failure:.2f} s",
        f"{failure / bare:.2f}x bare",
        "1.5x",
    )


def a_class(folder, other, work, title, target):
    for number, files in enumerate(work):
        write_files(folder / "class" / f"made-up-{number}", files)
    times = {GRIDWALK: 0, other: 0}
    for number, kit in enumerate((GRIDWALK, other, other, GRIDWALK)):
        times[kit] += seconds(
            *kit, "grade", "class", "--out", f"out-{number}", "--seed", 1, cwd=folder
        )
    ours = times[GRIDWALK]
    line(title, f"{ours / 2:.1f} s", f"{ours / times[other]:.2f}x the other", target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("--students", type=int, default=36)
    asked = parser.parse_args()
    other, size = (str(asked.other.resolve()),), asked.students
    required = [entry for entry in WRONG if entry.exercise != "dead_end"]
    entries = Random(1).sample(required, max(size, ROUNDS))
    with tempfile.TemporaryDirectory() as scratch:
        checks(Path(scratch), other, entries)
        right = [variant(number) for number in range(size)]
        a_class(Path(scratch, "right"), other, right, f"a class of {size}, all passing", "1x")
        mixed = [files if n % 3 else failing(n, entries) for n, files in enumerate(right)]
        a_class(Path(scratch, "mixed"), other, mixed, "  with a third of them failing", "1.3x")
