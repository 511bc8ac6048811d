"""How often a line is proven, on tables of wrong programs: `python -m tests.evidence.repairs DIR`.

Lines that end in `# here` are those that the programs' writer marked as the mistake.
"""

import argparse
import statistics
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from grader.feedback.text import message
from grader.sandbox.launch import Sandbox
from tests.grading import grading_of
from tests.tables import TABLES, entries


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=TABLES / "wrong")
    parser.add_argument("--only", default="", help="programs with this in their name or [kind]")
    parser.add_argument("--in-full", action="store_true", help="print each whole message")
    asked = parser.parse_args()
    tally, seconds = Counter(), []
    with Sandbox() as sandbox:
        for entry in entries(asked.folder.resolve()):
            if asked.only not in f"{entry} [{entry.fields.get('kind')}]":
                continue
            ((_, marked),) = entry.files.items()
            here = {n for n, row in enumerate(marked.decode().split("\n"), 1) if "# here" in row}
            unmarked = replace(entry, source=entry.source.replace("  # here", ""))
            grading = grading_of(sandbox, unmarked.files)
            result = grading.result(entry.graded)
            begun = time.monotonic()
            (exercise,) = grading.with_repairs(result).exercises
            seconds.append(time.monotonic() - begun)
            repair, kind = exercise.next_edit, entry.fields.get("kind", "any")
            lines = [spot.line for spot in (*repair.spots, *repair.elsewhere)] if repair else []
            hit = "none" if not lines else "marked" if here.intersection(lines) else "unmarked"
            tally[kind, hit] += 1
            print(
                f"{entry} [{kind}] {seconds[-1]:.2f}s {hit} {lines} {exercise.mistake}", flush=True
            )
            if asked.in_full:
                print(entry.fields.get("why"), entry.source, message(exercise), sep="\n")
            for row in repair.change if repair and (asked.in_full or hit != "marked") else ():
                print("   ", row)
    for kind in sorted({kind for kind, _ in tally}):
        print(kind, {hit: tally[kind, hit] for hit in ("marked", "unmarked", "none")})
    print(f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
