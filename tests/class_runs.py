"""Made-up classes, and helpers that start `gridwalk grade` and read what it wrote."""

import csv
import subprocess
import sys

import psutil

from tests.conftest import write_files
from tests.tables import SOLUTIONS

FIRST_THREE = SOLUTIONS["maze.py"].split("def path_oracle")[0]  # quick to grade: 34 points
FIRST_TWO = FIRST_THREE.split("def bfs")[0]  # 18 points


def student(number, extra=""):
    return {f"made-up-{number:02}/maze.py": f"{FIRST_TWO}\nNUMBER = {number}\n{extra}\n"}


def make_class(folder, size, faults=()):
    for number in range(size):
        faulty = faults and number % 3 == 0
        write_files(
            folder, student(number, f"def waves(*_):\n    {faults[number // 3]}" if faulty else "")
        )
    return folder


def rows_in(out):
    with open(out / "grades.csv", encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def stored(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("private/results/*.json")}


def start(*arguments):
    command = [sys.executable, "-m", "grader", "grade", *map(str, arguments)]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
