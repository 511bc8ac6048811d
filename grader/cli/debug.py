"""One case in the foreground: every print shows, and a debugger stops where it is asked to."""

import pdb
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path

from grader.cli.console import say, show
from grader.engine.checking import grading_of
from grader.engine.explain import TRACE_SIZE
from grader.engine.harness import Harness
from grader.feedback.debugging import call_lines, cases_to_debug, introduction, outcome, real_paths
from grader.feedback.text import Line
from grader.model.trial import Case
from grader.sandbox.foreground import CallResult, Foreground, Stopped, debugger_attached
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course

_POST_MORTEM = "You are in the debugger, at the crash. `p NAME` prints, `up` goes up, `q` quits."


def run(course: Course, id: str, path: Path, seed: int | None) -> int:
    exercise = course.exercise_named(id)
    by_an_editor = debugger_attached()
    # An editor's debugger would follow into the sandbox's processes, which cannot answer it.
    unfollowed = getattr(sys.modules.get("pydevd"), "skip_subprocess_arg_patch", nullcontext)
    with unfollowed(), Sandbox() as sandbox:
        grading = grading_of(course, path, sandbox, seed)
        result, run = grading.verdict(exercise.id), grading.test_run(exercise.id)
        if run is None:
            say(f"There is nothing to run yet. {result.summary}")
            return 1
        harness = run.harness.afresh()
        cases = cases_to_debug(harness, run.trials, result.details.arguments)
    fails = not all(trial.passed for trial in run.trials)
    show(introduction(result, fails, len(cases)))
    ran = _run(harness, cases, path)
    trial = exercise.judge(cases[-1], ran.seen)
    if ran.error:
        show(_traceback(ran.error))
    show(outcome(harness, trial, fails))
    at_a_terminal = sys.stdin.isatty() and sys.stdout.isatty() and not by_an_editor
    crashed = trial.ended_by("crash", "recursion")
    if crashed and at_a_terminal and ran.error and ran.error.__traceback__:
        say(_POST_MORTEM, "yellow")
        pdb.post_mortem(ran.error.__traceback__)
    return 0 if trial.passed and not fails else 1


def _run(harness: Harness, cases: list[Case], path: Path) -> CallResult:
    program = harness.program
    job = harness.job(cases, TRACE_SIZE)
    with closing(Foreground(job, program.texts, real_paths(program, path)).run()) as runs:
        for case in cases:
            show([Line(), *call_lines(harness.exercise, case), Line()])
            ran = next(runs)
            if isinstance(ran.error, Stopped | BdbQuit):
                break
    return ran


def _traceback(error: BaseException) -> Iterator[Line]:
    if isinstance(error, Stopped | BdbQuit):
        parts = ["It was stopped here:\n", *traceback.format_tb(error.__traceback__)]
    else:
        parts = traceback.format_exception(error)
    yield Line()
    yield from (Line(row, "red") for row in "".join(parts).splitlines())
