import contextlib
import io
import json
from copy import copy

from grader.config.courses import default_course
from grader.course import EXERCISES
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.feedback.text import broken_up, message
from grader.intake.submission import read_files
from tests.tables import ALL_LESSONS, SOLUTIONS


def grading_of(sandbox, files, key=None):
    files = copy(files)
    files.update({name: data.encode() for name, data in files.items() if isinstance(data, str)})
    course = ALL_LESSONS if "routes.py" in files else default_course()
    return Grading(course, read_files(files, course.files), key or public_key(course), sandbox)


def graded(sandbox, files, only=EXERCISES, key=None):
    return grading_of(sandbox, files, key).result(only)


def edited(file, *replacements):
    """The solution in `file`, with each (old, new) replaced."""
    text = SOLUTIONS[file]
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return {file: text}


def appended(file, source):
    return {file: f"{SOLUTIONS[file]}\n{source}\n"}


def statuses(result):
    return {exercise.id: exercise.status for exercise in result.exercises}


def check_troubled(entry, sandbox):
    result = graded(sandbox, entry.files, ["waves", entry.exercise])
    verdict = result[entry.exercise]
    assert result["waves"].status == "passed"
    assert verdict.status == entry.fields["status"], message(verdict)
    if verdict.status != "passed":
        assert verdict.mistake == entry.mistake
        assert entry.fields["says"] in " ".join(message(verdict).split())
    (source,) = entry.files.values()
    for number, line in enumerate(source.decode().split("\n"), 1):
        if line.endswith("# here"):
            assert f"maze.py, line {number}" in message(verdict)


OWN_MOVES = """
MOVES = [(0, 1), (1, 0), (0, -1), (-1, 0)]
def fits(r, c, grid): return 0 <= r < len(grid) and 0 <= c < len(grid[0]) and grid[r][c] != "#"
def neighbours(cell, grid):
    return [(cell[0] + r, cell[1] + c) for r, c in MOVES if fits(cell[0] + r, cell[1] + c, grid)]
"""


def notebook_of(*cells):
    return {"n.ipynb": json.dumps({"cells": [{"source": source} for source in cells]})}


def pasted_from(result):
    return "\n".join(row for line in result.details.try_it for row in broken_up(line))


def printed_by(source):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(source, {"__name__": "__main__"})
    return output.getvalue()
