from copy import copy

from grader.course import EXERCISES, FILES, two_lessons
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.intake.submission import read_files
from tests.tables import SOLUTIONS


def grading_of(sandbox, files, key=None):
    files = copy(files)
    files.update({name: data.encode() for name, data in files.items() if isinstance(data, str)})
    course = two_lessons()
    return Grading(course, read_files(files, FILES), key or public_key(course), sandbox)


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
