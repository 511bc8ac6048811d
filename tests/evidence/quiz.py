"""Make a quiz for a made-up class, and say what it costs beside grading and how its sheets are.

    python -m tests.evidence.quiz [--students 200] [--keep FOLDER]

The students are pairs of programs from the table of correct ones. The times need an idle
machine. Every key is checked by a plain run, and every sheet is printed in Chromium.
"""

import argparse
import io
import json
import re
import shutil
import tempfile
import time
from collections import Counter
from contextlib import redirect_stdout
from itertools import cycle
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.conftest import gridwalk, write_files
from tests.quiz_keys import agrees
from tests.tables import CORRECT


def seconds(*command, cwd):
    begun = time.monotonic()
    gridwalk(*command, cwd=cwd, code=0, timeout=None)
    return time.monotonic() - begun


def measure(folder, size):
    tables = [cycle([e.source for e in CORRECT if e.table == name]) for name in ("maze", "knight")]
    work = {
        f"made-up-{number}": {"maze.py": f"{maze}\nNUMBER = {number}\n", "knight.py": knight}
        for number, maze, knight in zip(range(size), *tables, strict=False)
    }
    for student, files in work.items():
        write_files(folder / "class" / student, files)
    grading = seconds("grade", "class", "--out", "out", cwd=folder)
    quizzing = seconds("quiz", "out", "--out", "quiz", cwd=folder)
    print(f"Grading took {grading:.0f} s, and the quiz {quizzing / grading:.2f} of that.")

    key = json.loads((folder / "quiz/key.json").read_text())
    sheets = [json.dumps(questions) for questions in key.values() if questions]
    print(f"{len(sheets)} sheets, of which {len(set(sheets))} are different.")
    print("Students by their number of questions:", dict(Counter(map(len, key.values()))))
    asked = [(student, question) for student in key for question in key[student]]
    with redirect_stdout(io.StringIO()):
        wrong = [each for each in asked if not agrees(work[each[0]], each[1])]
    print(f"{len(wrong)} of {len(asked)} answers differ from a plain run.", *wrong, sep="\n")
    for kind in sorted({question["kind"] for _, question in asked}):
        answers = Counter(str(each["answer"]) for _, each in asked if each["kind"] == kind)
        ((commonest, times),) = answers.most_common(1)
        print(f"{kind}: {answers.total()} questions, of which {commonest} answers {times}.")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((folder / "quiz/all.html").as_uri())
        for paper in ("A4", "Letter"):
            pages = re.findall(rb"/Type /Page\b", page.pdf(format=paper))
            print(f"They print on {len(pages)} pages of {paper}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--keep", type=Path)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        measure((asked.keep or Path(temporary)).resolve(), asked.students)
