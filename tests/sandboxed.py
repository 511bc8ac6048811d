"""Run a few lines of code in a sandbox, as if they were a student's."""

import textwrap

from grader.course import EXERCISES
from grader.sandbox.runner import Call, Job, StatementSource, TimeBudget


def run(sandbox, source, id, calls, stand_ins):
    modules = {"work.maze": [StatementSource("maze.py", 1, source)]}
    driver = EXERCISES[id].driver.source
    job = Job(modules, "work.maze", id, driver, calls, exercises=EXERCISES, stand_ins=stand_ins)
    return sandbox.run(job, TimeBudget(60))


def observe(sandbox, body, stand_ins=()):
    """What comes of running `body` as graded code."""
    source = "def waves(*_):\n" + textwrap.indent(textwrap.dedent(body), "    ")
    (seen,) = run(sandbox, source, "waves", [Call((("..",), (0, 0)), budget=10)], dict(stand_ins))
    return seen


def error_of(sandbox, body):
    seen = observe(sandbox, body)
    assert seen.fault, seen.answer
    return seen.fault.text
