"""One case in the foreground: every print shows, and a debugger stops where it is asked to."""

import pdb
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path

from grader.cli.console import say, show
from grader.engine.attempt import Attempt
from grader.engine.checking import grading_of
from grader.engine.debugging import cases_to_debug, real_paths
from grader.engine.explain import TRACE_SIZE, tell
from grader.feedback.text import Line, broken_up, drawn, wrapped
from grader.model.answers import WrongType, counted, listed, written
from grader.model.observation import MappingOf, Observation
from grader.model.result import ExerciseResult
from grader.model.trial import Case, Trial
from grader.sandbox.foreground import Foreground, Ran, Stopped, debugger_attached
from grader.sandbox.launch import Sandbox
from grader.spec.course import Course
from grader.spec.exercise import Exercise

_POST_MORTEM = "You are in the debugger, at the crash. `p NAME` prints, `up` goes up, `q` quits."


def run(course: Course, id: str, path: Path, seed: int | None) -> int:
    exercise = course.exercise_named(id)
    by_an_editor = debugger_attached()
    # An editor's debugger would follow into the sandbox's processes, which cannot answer it.
    unfollowed = getattr(sys.modules.get("pydevd"), "skip_subprocess_arg_patch", nullcontext)
    with unfollowed(), Sandbox() as sandbox:
        graded = grading_of(course, path, sandbox, seed).outcome(exercise.id)
        result, tried = graded.result, graded.tried or graded.unfinished
        if tried is None:
            say(f"There is nothing to run yet. {result.summary}")
            return 1
        attempt = graded.attempt or tried.attempt
        cases = cases_to_debug(attempt, tried.trials, result.details.arguments)
    fails = not all(trial.passed for trial in tried.trials)
    show(_introduction(result, fails, len(cases)))
    ran = _run(attempt, cases, path)
    trial = exercise.judge(cases[-1], ran.seen)
    if ran.error:
        show(_traceback(ran.error))
    show(_outcome(attempt, trial, fails))
    at_a_terminal = sys.stdin.isatty() and sys.stdout.isatty() and not by_an_editor
    crashed = trial.ended_by("crash", "recursion")
    if crashed and at_a_terminal and ran.error and ran.error.__traceback__:
        say(_POST_MORTEM, "yellow")
        pdb.post_mortem(ran.error.__traceback__)
    return 0 if trial.passed and not fails else 1


def _introduction(result: ExerciseResult, fails: bool, calls: int) -> Iterator[Line]:
    what = "the case that fails" if fails else "no case fails, so this is an example"
    after = f", after {counted(calls - 1, 'earlier call')}" if calls > 1 else ""
    yield from wrapped(f"{result.id}: {what}{after}.", style="bold")
    if result.stand_ins:
        yield from wrapped(f"A stand-in answers for your {listed(result.stand_ins)}.", style="dim")


def _run(attempt: Attempt, cases: list[Case], path: Path) -> Ran:
    program = attempt.program
    job = attempt.job(cases, TRACE_SIZE)
    with closing(Foreground(job, program.texts, real_paths(program, path)).run()) as runs:
        for case in cases:
            call = attempt.exercise.call(attempt.exercise.judge(case, Observation()))
            rows = [Line(f"    {row}", "cyan") for source in call for row in broken_up(source)]
            show([Line(), *rows, Line()])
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


def _outcome(attempt: Attempt, trial: Trial, fails: bool) -> Iterator[Line]:
    yield Line()
    if trial.ended_by("stopped"):
        yield Line("You stopped it.", "bold")
    elif trial.passed and fails:
        yield from wrapped(
            "This run is right, though the check's was not. Does your code depend on files, "
            "on time, or on the order of a set of strings?",
            style="yellow",
        )
    elif trial.passed:
        yield Line("That is right.", "green")
    else:
        summary, details = tell(attempt, trial)
        yield from (*wrapped(summary, style="bold"), Line(), *drawn(details.pictures))
        yield from wrapped(details.first_wrong_step)
    yield from _comparison(attempt.exercise, trial)


def _comparison(exercise: Exercise, trial: Trial) -> Iterator[Line]:
    if type(exercise).judge is not Exercise.judge:  # it has no one right answer
        return
    fewest, most = trial.case.steps
    right = f"{fewest} to {most} steps" if fewest < most else counted(most, "step")
    rows = [("Expected: ", _as_returned(exercise, trial.expected), right)]
    if not trial.fault:
        rows.insert(0, ("Returned: ", trial.raw, counted(trial.steps, "step")))
    for label, value, steps in rows:
        text = f"{written(value)}, in {steps}" if exercise.step_points else written(value)
        yield from wrapped(text, " " * len(label), first=label)


def _as_returned(exercise: Exercise, answer: object) -> object:
    """A case keeps a mapping as its pairs, which a function may not return in its place."""
    try:
        exercise.read(answer)
    except WrongType:
        return MappingOf(answer) if isinstance(answer, tuple) else answer
    return answer
