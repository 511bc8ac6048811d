"""Scores under many keys, without the diagnosis, which no score depends on."""

import functools
from concurrent.futures import ProcessPoolExecutor

from grader.cores import cores
from grader.course import EXERCISES, FILES, two_lessons
from grader.engine.answer_key import key_for
from grader.engine.attempt import Attempt
from grader.engine.scoring import Grading
from grader.intake.submission import read_files
from grader.sandbox.launch import Sandbox

sandbox = functools.cache(Sandbox)
key = functools.cache(key_for)


def scores(files, id, seeds):
    """The exercise's score under the public key and under each seed.

    The lessons' cases are the costly ones and the same in every key, so they are run once.
    """
    exercise = EXERCISES[id]
    attempt = Attempt(
        exercise, Grading(two_lessons(), read_files(files, FILES), key(None), sandbox()).program(id)
    )
    public = attempt.graded(key(None)[id])
    if public[-1].fault and public[-1].case.origin == "fixed":
        return [0] * (1 + len(seeds))  # a fault on a case that every key has loses every point
    lesson = [case for case in key(None)[id] if case.origin == "lesson"]
    shared = attempt.graded(lesson) if lesson else []
    own = ([case for case in key(seed)[id] if case.origin != "lesson"] for seed in seeds)
    runs = [public, *([*shared, *attempt.graded(cases)] for cases in own)]
    return [sum(part.score for part in exercise.parts(trials)) for trials in runs]


def scores_of_all(programs, seeds):
    """`programs` holds (files, exercise id) pairs."""
    with ProcessPoolExecutor(cores()) as pool:
        list(pool.map(key_for, seeds))  # drawn once, into the cache
        return list(pool.map(functools.partial(scores, seeds=seeds), *zip(*programs, strict=True)))
