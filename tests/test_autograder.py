"""Gradescope's run when its time runs out. The alarm is rung by the test, so nothing is timed."""

import json
import signal

import pytest

from grader.cli import gradescope
from grader.config.courses import default_course
from grader.engine.answer_key import key_for
from grader.engine.scoring import Grading
from tests.conftest import write_files
from tests.grading import edited


@pytest.fixture
def run(tmp_path, confined, monkeypatch):
    stack = edited("maze.py", ("queue.popleft()", "queue.pop()"))["maze.py"]
    work = stack.split("def path_oracle")[0]
    write_files(tmp_path, {"submission/maze.py": work, "source/key.json": ""})
    monkeypatch.setattr(gradescope, "load_key", lambda _: key_for(default_course(), None))

    def results():
        gradescope.run_autograder(default_course(), tmp_path)
        return json.loads((tmp_path / "results/results.json").read_text())

    return results


def ring():
    assert 0 < signal.getitimer(signal.ITIMER_REAL)[0] < 600
    signal.raise_signal(signal.SIGALRM)


def test_the_scores_are_written_before_any_search_and_outlast_it(run, tmp_path, monkeypatch):
    before = []

    def search(*_):
        before.append(json.loads((tmp_path / "results/results.json").read_text()))
        ring()

    monkeypatch.setattr(Grading, "with_repairs", search)
    assert [run()] == before and before[0]["score"] == 18


def test_no_more_searches_are_made_than_are_allowed(run, monkeypatch):
    assert "One change there" in str(run())
    monkeypatch.setattr(gradescope, "MOST_SEARCHES", 0)
    assert "One change there" not in str(run())


def test_scoring_that_is_cut_short_keeps_what_was_earned_and_says_so(run, monkeypatch):
    verdict = Grading.verdict
    monkeypatch.setattr(Grading, "verdict", lambda g, id: ring() if id == "bfs" else verdict(g, id))
    results = run()
    assert results["score"] == 18
    assert ["time ran out" in test["output"] for test in results["tests"][1:3]] == [False, True]
