"""What an exercise gets without saying anything, and what its driver may hold."""

import ast
import subprocess
import sys

import pytest

from grader.course import EXERCISES
from grader.model.answers import literal
from grader.model.observation import MappingOf, Observation, Other, SetOf
from grader.model.trial import Case
from grader.spec.exercise import Exercise
from tests.grading import graded
from tests.tables import SOLUTIONS


class Bare(Exercise):
    id, file, points = "bare", "bare.py", 1

    def draw(self, rng):
        return (rng.randint(0, 9),)


def tried(answer, right):
    return Bare().judge(Case((), Bare().read(right)), Observation(answer=answer))


@pytest.mark.parametrize(
    ("answer", "right", "passes"),
    [
        (SetOf((10, None, 2.0)), SetOf((2, 10, None)), True),
        (MappingOf((("b", 1), ("a", 2))), MappingOf((("a", 2), ("b", 1))), True),
        ((2, 1), (1, 2), False),
        ((Other("Node"),), (1,), False),
    ],
)
def test_only_sets_and_mappings_are_read_in_any_order(answer, right, passes):
    assert tried(answer, right).passed == passes


def test_a_complaint_shows_the_difference_however_late_it_comes():
    right = tuple(range(40))
    assert Bare().complaint(tried(3, 4)) == "The answer is 3, but it should be 4."
    late = Bare().complaint(tried((*right[:-1], 0), right))
    assert late == "The answer[39] is 0, but it should be 39."
    assert Bare().complaint(tried(right[:-1], right)) == "The answer has 39 items, not 40."


@pytest.mark.parametrize("value", [("it's",), ('a "b"', "c\\"), ("'\"", (1, None)), ()])
def test_an_input_is_written_as_python_that_gives_it_back(value):
    assert ast.literal_eval(literal(value)) == value


def test_one_and_nought_serve_for_true_and_false_with_a_note(sandbox):
    wrapper = "\n_verify = verify_tour\ndef verify_tour(p, b):\n    return {} * _verify(p, b)\n"
    ones, twos = (
        graded(sandbox, {"knight.py": SOLUTIONS["knight.py"] + wrapper.format(n)}, ["verify_tour"])
        for n in (1, 2)
    )
    assert (ones.score, twos.score) == (10, 0)
    assert [*Bare().notes([tried(1, True)])] == [
        "bare returns 1 or 0, which was read as True or False."
    ]
    assert [*Bare().notes([tried(True, True), tried(1, 1)])] == []


def test_the_searches_can_be_replayed():
    replayable = [id for id, exercise in EXERCISES.items() if exercise.replay]
    assert replayable == ["waves", "bfs", "path_oracle", "paths_by_length", "find_tour"]
    assert not Bare().replay


def test_every_driver_runs_on_the_standard_library_alone():
    sources = {exercise.driver.source for exercise in EXERCISES.values()}
    program = f"for source in {sources!r}:\n    exec(source, {{}})"
    subprocess.run([sys.executable, "-I", "-S", "-c", program], check=True)


def test_the_modules_that_came_with_the_released_package_are_still_there():
    names = (
        "c.answers.number, c.diagnosis.Mistakes, c.exercise.Exercise, c.trial.Trial, c.boards.drive"
    )
    subprocess.run([sys.executable, "-c", f"import grader.course as c; {names}"], check=True)
