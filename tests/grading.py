from copy import copy

from grader.course import EXERCISES, FILES, two_lessons
from grader.engine.answer_key import public_key
from grader.engine.scoring import Grading
from grader.intake.submission import read_files
from tests.tables import SOLUTIONS


def graded(sandbox, files, only=EXERCISES, key=None):
    files = copy(files)
    files.update({name: data.encode() for name, data in files.items() if isinstance(data, str)})
    return Grading(
        two_lessons(), read_files(files, FILES), key or public_key(two_lessons()), sandbox
    ).result(only)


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
