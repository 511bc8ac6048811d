"""Scores under many keys."""

import functools
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from grader.config.courses import default_course
from grader.cores import cores
from grader.engine.answer_key import key_for
from grader.sandbox.launch import Sandbox
from grader.sandbox.runner import TimeBudget
from tests.grading import grading_of

sandbox = functools.cache(Sandbox)


@functools.cache
def key(seed):
    return key_for(default_course(), seed)


def scores(files, id, seeds):
    """The exercise's score under the public key and under each seed.

    The lessons' cases are the costly ones and the same in every key, so they are run once.
    """
    grading = grading_of(sandbox(), files)
    public, harness = grading.verdict(id).score, grading.harness(id)
    if harness is None:
        return [public] * (1 + len(seeds))
    last = grading.test_run(id).trials[-1]
    if last.fault and last.case.origin == "fixed":
        return [public, *[0] * len(seeds)]  # a fault on a case that every key has loses every point

    def run(cases):
        return replace(harness, budget=TimeBudget(harness.budget.seconds)).graded(cases)

    lesson = [case for case in key(None)[id] if case.origin == "lesson"]
    shared = run(lesson) if lesson else []
    own = (run([case for case in key(seed)[id] if case.origin != "lesson"]) for seed in seeds)
    parts = (harness.exercise.parts([*shared, *trials]) for trials in own)
    return [public, *(sum(part.score for part in each) for each in parts)]


def scores_of_all(programs, seeds):
    """`programs` holds (files, exercise id) pairs."""
    with ProcessPoolExecutor(cores()) as pool:
        list(pool.map(key, seeds))  # drawn once, into the cache
        return list(pool.map(functools.partial(scores, seeds=seeds), *zip(*programs, strict=True)))
