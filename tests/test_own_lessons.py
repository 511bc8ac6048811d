"""Lessons of many kinds as a new instructor writes them, and the slips that such a person makes."""

import io
from contextlib import redirect_stdout

import pytest

from grader import config
from grader.engine.answer_key import draw_key, load_key
from grader.engine.case_generation import draw_public
from grader.engine.scoring import Grading
from grader.errors import UserError
from grader.intake.submission import read_files
from grader.model import limits
from tests.conftest import write_files
from tests.own_exercise import COUNTING, small_lesson


def course_in(folder, **parts):
    return config.load(write_files(folder, small_lesson(**parts)) / "course.toml").course


def graded(course, sandbox, work):
    key = {id: draw_public(exercise) for id, exercise in course.exercises.items()}
    submission = read_files({"tidy.py": work.encode()}, course.files)
    return Grading(course, submission, key, sandbox).verdict("tidy")


def returning(expression):
    return f"def tidy(items):\n    return {expression}\n"


def slip(method, says, **parts):
    return pytest.param({"method": method, **parts}, says, id=says[:40])


LINE_7, INPUT = "exercise.py, line 7: ", "The input was ([2, 1])."


@pytest.mark.parametrize(
    "parts, says",
    [
        slip("def draw(self, rng): return (rng.choice([]),)", LINE_7 + "IndexError"),
        slip("def draw(self): return ([1],)", LINE_7 + "TypeError"),
        slip("def draw(self, rng): return [1]", LINE_7 + "an input must be a tuple"),
        slip("def draw(self, rng): pass", LINE_7 + "`draw` gives None every time"),
        slip("def draw(self, rng): return ([5],)", LINE_7 + "`draw` gives the same input"),
        slip("fixed_inputs = [([1],)]", LINE_7 + "`fixed_inputs` must be a method"),
        slip("pass", "exercise.py, line 5: TypeError", inputs="None"),
        slip("def read(self, answer): return iter(answer)", LINE_7 + "what `read` returns"),
        slip("def accept(self, *_): return True", LINE_7 + "`accept` is never used"),
        slip(
            "def accepts(self, *_): pass",
            LINE_7 + f"`accepts` refuses the solution's own answer, [1, 2]. {INPUT}",
        ),
        slip(
            "def accepts(self, *_): return self.reference", LINE_7 + "this also runs in the handout"
        ),
        slip(
            "def step_range(self, _, n): return n", LINE_7 + "`step_range` returns 1,", **COUNTING
        ),
        slip(
            "def step_range(self, _, n): return 2, 0",
            LINE_7 + "`step_range` returns (2, 0)",
            **COUNTING,
        ),
        slip(
            "def step_range(self, _, n): return 0, 1e99",
            LINE_7 + "`step_range` returns (0, 1e+99)",
            **COUNTING,
        ),
        slip("hints = (1,)", LINE_7 + "`hints` must hold texts"),
        slip(
            "pass",
            f"solution.py, line 2: SystemExit: 1. {INPUT}",
            solution=returning("__import__('sys').exit(1)"),
        ),
        slip(
            "pass",
            f"solution.py, line 1: its answer is longer than a student's may be. {INPUT}",
            solution=returning("range(10**6)"),
        ),
        slip(
            "pass",
            "stub.py, line 1: tidy takes (items, n)",
            stub="def tidy(items, n):\n    raise NotImplementedError",
        ),
        slip(
            "pass", "driver.py, line 1: drive_tidi is never used", driver="def drive_tidi(): pass"
        ),
    ],
)
def test_a_slip_in_making_cases_names_the_authors_line(tmp_path, parts, says):
    with pytest.raises(UserError) as refusal:
        draw_public(course_in(tmp_path, **parts).exercises["tidy"])
    assert says in str(refusal.value)


@pytest.mark.parametrize(
    "call, says",
    [
        ("time.sleep(60)", "line 2: it was stopped after 0.5 s."),
        ("sum(range(10**12))", "line 2: it was stopped after 0.5 s."),
        ("os._exit(1)", "line 1: it ended the process."),
    ],
)
def test_a_solution_that_never_returns_is_named(tmp_path, monkeypatch, call, says):
    monkeypatch.setattr(limits, "SOLUTION_SECONDS", 0.5)
    with pytest.raises(UserError) as refusal:
        draw_key(course_in(tmp_path, solution=f"{returning(call)}import os, time\n"), None)
    assert f"solution.py, {says} {INPUT}" in str(refusal.value)


@pytest.mark.parametrize(
    "method",
    [
        "def complaint(self, trial): return 1 / 0",
        "def complaint(self, trial): pass",
        "def pictures(self, trial): return ['a drawing']",
        "def pictures(self, trial): pass",
        "def accepts(self, _, answer, expected): return answer == expected or exit()",
        "def read(self, answer): return (answer[0], answer[1])",
        "mistakes = __import__('grader').Mistakes(); mistakes.add('x', 'x.', lambda e: e.nope)",
    ],
)
def test_a_slip_in_judging_or_explaining_leaves_the_score(tmp_path, sandbox, method):
    course = course_in(tmp_path, method=method, **COUNTING)
    result = graded(course, sandbox, COUNTING["solution"].replace("sorted(items)", "[]"))
    assert (result.status, result.score) == ("failed", 4)
    assert LINE_7 in " ".join(result.details.notes)


def test_a_question_without_its_heading_is_not_dropped_in_silence(tmp_path):
    write_files(tmp_path, {"own/questions.md": "### cost (2 points)\n\nWhy?\n\nAnswer: So.\n"})
    with pytest.raises(UserError, match="each question needs a heading"):
        course_in(tmp_path)


def test_a_range_of_steps_may_have_fractions(tmp_path):
    course = course_in(tmp_path, method="def step_range(self, _, n): return 0.5, 2.5", **COUNTING)
    assert {case.steps for case in draw_public(course.exercises["tidy"])} == {(1, 2)}


@pytest.mark.parametrize(
    "right, also_right, wrong, says",
    [
        ("sorted(items)", "iter(sorted(items))", "items", "is [2, 1], but it should be [1, 2]."),
        ("{n: {n} for n in items}", "{n: {n} for n in items[::-1]}", "{}", "{2: {2}, 1: {1}}."),
        ("'ab' * 5000", "'abab' * 2500", "'ab' * 4000 + 'ba' * 1000", "answer[8000] is 'b'"),
        ("10**500", "100**250", "10**500 + 7", "too high by 7."),
    ],
)
def test_answers_of_many_types(tmp_path, sandbox, right, also_right, wrong, says):
    course = course_in(tmp_path, solution=returning(right))
    assert graded(course, sandbox, returning(also_right)).status == "passed"
    assert says in graded(course, sandbox, returning(wrong)).summary


def test_try_it_makes_the_call_of_a_driver(tmp_path, sandbox):
    driver = "def drive(function, bench, items):\n    function(items)\n    return items\n"
    course = course_in(tmp_path, solution=returning("items.sort()"), driver=driver)
    work = returning("items.reverse()")
    result = graded(course, sandbox, work)
    with redirect_stdout(io.StringIO()) as printed:
        exec("\n".join([work, *result.details.try_it]), {"__name__": "__main__"})
    assert printed.getvalue() == "[2, 1, 3]\n"
    assert result.summary == "The answer is [2, 1, 3], but it should be [1, 2, 3]."


def test_a_driver_that_trips_on_an_answer_does_not_blame_the_def_line(tmp_path, sandbox):
    driver = "def drive(function, bench, items):\n    return function(items)[:]\n"
    result = graded(course_in(tmp_path, driver=driver), sandbox, returning("None"))
    assert result.status == "failed" and result.mistake != "wrong-parameters"


@pytest.mark.slow
def test_a_corrected_draw_replaces_the_cases_of_an_earlier_key(tmp_path, confined):
    method = "def draw(self, rng): return ([rng.randint({}, 999)],)"
    before = draw_key(course_in(tmp_path, method=method.format(-999)), 1)
    after = draw_key(course_in(tmp_path, method=method.format(100)), 1, before)
    lowest = [
        min(case.arguments[0][0] for case in load_key(key)["tidy"] if case.origin == "drawn")
        for key in (before, after)
    ]
    assert lowest[0] < 100 <= lowest[1]
