"""A course is the list of lessons that its config chooses."""

import json
import pickle
from dataclasses import asdict

import pytest
from hypothesis import given, strategies

from grader import config
from grader.errors import UserError
from grader.model.answers import literal, written
from grader.model.observation import read_value
from grader.model.result import Result
from grader.model.trial import from_json, to_json
from grader.sandbox.inside.plain import Flattener
from grader.spec.settings import Settings
from tests.commands import checked
from tests.conftest import write_files

SORTING = {
    "sorting/stub.py": "def smallest(items):\n    raise NotImplementedError\n",
    "sorting/solution.py": "def smallest(items):\n    return min(items)\n",
    "sorting/lesson.md": "# Sorting\n",
    "sorting/questions.md": "## cost (2 points)\n\nWhy?\n\nAnswer: A model answer.\n",
    "sorting/exercise.py": "from grader import Exercise\n"
    "class Smallest(Exercise):\n"
    "    id, file, points = 'smallest', 'sorting.py', 5\n"
    "    def fixed_inputs(self, rng):\n        return [([2, 1],), ([3],)]\n"
    "EXERCISES = [Smallest()]\n",
}


def course_of(folder, text, files=SORTING):
    return config.load(write_files(folder, files | {"course.toml": text}) / "course.toml").course


@pytest.mark.parametrize(
    "lessons, texts, number, stubs",
    [
        ('["sorting"]', [1], 1, ["sorting.py"]),
        ('[1, "sorting"]', [1, 2], 4, ["maze.py", "sorting.py"]),
        ('["sorting", 2]', [2, 3], 11, ["maze.py", "knight.py", "sorting.py"]),
    ],
)
def test_own_lessons_follow_the_highest_that_was_chosen(tmp_path, lessons, texts, number, stubs):
    course = course_of(tmp_path, f"lessons = {lessons}")
    assert [*course.lesson_texts] == [f"lesson-{n}.md" for n in texts]
    assert (course.numbers["smallest"], [*course.stubs]) == (number, stubs)


def test_a_week_has_its_own_stubs_and_those_that_it_needs(tmp_path):
    first, second = (course_of(tmp_path, f"lessons = [{n}]") for n in (1, 2))
    assert (first.maximum, second.maximum) == (34, 66)
    assert "def bfs" in first.stubs["maze.py"] and "path_oracle" not in first.stubs["maze.py"]
    assert "def neighbours" in second.stubs["maze.py"] and "def bfs" not in second.stubs["maze.py"]
    assert "ordering" not in [question.id for question in first.questions]


@pytest.mark.parametrize(
    "text, says",
    [
        ("lessons = []", "nothing is left"),
        ("lessons = [9]", "names lesson 9"),
        ("lessons = 1", "a list of numbers and folders"),
        ('lessons = ["missing"]', "is not a folder"),
        ("lessons = [1]\n[points]\nfind_tour = 3", "'find_tour' is not known"),
        ("title = 3", "text in quotes"),
    ],
)
def test_a_wrong_choice_is_named(tmp_path, text, says):
    with pytest.raises(UserError, match=says):
        course_of(tmp_path, text)


def test_a_helper_of_an_earlier_own_week_blocks_until_it_is_brought(tmp_path, confined):
    helper = "def ordered(items):\n    return sorted(items)\n"
    work = "def smallest(items):\n    return ordered(items)[0]\n"
    module = SORTING["sorting/exercise.py"].replace("    def", "    needs = ('ordered',)\n    def")
    later = SORTING | {"sorting/solution.py": helper + work, "sorting/exercise.py": module}
    course_of(tmp_path, 'lessons = ["sorting"]', later)
    statuses = []
    for text in (work, helper + work):
        write_files(tmp_path, {"work/sorting.py": text})
        (result,) = checked("work", "--config", "course.toml", cwd=tmp_path)["exercises"]
        statuses.append(result["status"])
    assert statuses == ["blocked", "passed"]


def test_every_public_key_survives_shipping_and_travel(tmp_path, confined):
    text = 'title = "Wöche \\"3\\""\ndue = 2026-10-11\nlessons = [1, "sorting"]\nadd_bonus = true\n'
    course = course_of(tmp_path, f"{text}[points]\nbfs = 3\n[extensions]\nmade-up = 2")
    shipped = config.public_files(course)
    assert not any(secret in data for data in shipped.values() for secret in (b"made-up", b"model"))
    again = config.load(write_files(tmp_path / "handout", shipped) / config.NAME).course
    assert (again.title, again.due, again.points) == (course.title, course.due, course.points)
    assert again.settings.add_bonus and again.questions[-1].text == "Why?"
    assert Settings.from_data(json.loads(json.dumps(asdict(course.settings)))) == course.settings
    assert pickle.loads(pickle.dumps(course)) is course


_KEYS = strategies.integers() | strategies.text(max_size=3) | strategies.tuples(strategies.none())
VALUES = strategies.recursive(
    _KEYS | strategies.floats(allow_nan=False) | strategies.booleans(),
    lambda inner: strategies.one_of(
        strategies.lists(inner, max_size=3),
        strategies.lists(inner, max_size=3).map(tuple),
        strategies.dictionaries(_KEYS, inner, max_size=2),
        strategies.sets(_KEYS, max_size=2),
        strategies.frozensets(_KEYS, max_size=2),
    ),
    max_leaves=6,
)


@given(VALUES)
def test_an_argument_keeps_its_types_in_a_key_and_in_try_it(value):
    stored = to_json(value)
    assert to_json(from_json(json.loads(json.dumps(stored)))) == stored
    assert to_json(eval(literal(value))) == stored


@pytest.mark.parametrize("value", [[17, 17], (1, 2, 3), (1,), [(0, 1)], {"a": [1]}, {2}, 2**80])
def test_an_answer_is_shown_in_its_own_types(value):
    assert written(read_value(Flattener().flatten(value), list)) == repr(value)


def test_an_unknown_exercise_of_a_result_is_a_key_error():
    with pytest.raises(KeyError):
        Result(())["bfs"]
