"""Questions are about things that the code has, and hints about what is still wrong."""

import re

import pytest

from grader import Mistakes, patterns
from grader.cli.hint import next_hint
from grader.config.courses import default_course
from grader.feedback.text import as_text
from grader.notebook.views import checked
from tests.grading import graded
from tests.tables import WRONG


def result_of(sandbox, name, before=""):
    (entry,) = (entry for entry in WRONG if str(entry) == name)
    files = {file: before.encode() + data for file, data in entry.files.items()}
    return graded(sandbox, files, entry.graded)[entry.exercise]


def test_a_question_needs_its_thing_in_code_that_the_exercise_uses(sandbox):
    unused = "def unused(start):\n    return set(start)\n"
    lacks = result_of(sandbox, "bfs/start-not-marked", unused)
    has = result_of(sandbox, "bfs/set-of-start")
    assert lacks.mistake == has.mistake == "start-not-marked"
    assert lacks.details.cause.endswith("from the beginning?")
    assert "`set(start)`" in has.details.cause


def test_a_question_that_is_left_alone_does_not_begin_with_or():
    mistakes = Mistakes()

    @mistakes.asks({"stack": patterns.STACK})
    def dives(evidence):
        """it dives. Is there a stack? Or is the order wrong?"""

    (mistake,) = mistakes
    assert mistake.explanation_for("todo.pop()") == mistake.explanation
    assert mistake.explanation_for("todo.pop(0)") == "it dives. Is the order wrong?"
    with pytest.raises(ValueError, match="no sentence of dives holds the words 'heap'"):
        mistakes.asks({"heap": "heapq"})(dives)


def test_a_call_is_recursion_only_inside_the_function_itself():
    nested = "def outer():\n\n    def inner():\n        {}\n    inner()\n"
    assert re.search(patterns.RECURSION, nested.format("inner()"))
    assert not re.search(patterns.RECURSION, nested.format("pass"))


def test_hints_about_what_is_right_are_skipped_and_come_back(sandbox, tmp_path):
    course = default_course()
    queue, lengths, counting, _ = hints = course.exercises["bfs"].hints

    def ask(result):
        return " ".join(as_text(next_hint(course, "bfs", tmp_path, result)).split())

    only_steps_wrong = result_of(sandbox, "bfs/stops-on-enqueue")
    first = ask(only_steps_wrong)
    assert "hint 1 of 2" in first and counting in first
    assert queue not in first and lengths not in first
    assert "Hint 1 of 2" in checked(only_steps_wrong, 16, hints=hints).html
    assert "hint 4 of 4" in ask(None)
