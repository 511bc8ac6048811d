"""The runs whose every print goes to the page: of one case, a whole file or a lesson's example."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.engine.explain import TRACE_SIZE
from grader.engine.scoring import Grading
from grader.feedback import debugging
from grader.feedback.text import Line
from grader.model import limits
from grader.model.observation import Fault, Frame
from grader.sandbox.inside import loader
from grader.sandbox.runner import Call, Job, Runner, StatementSource, TimeBudget
from grader.site import example, script
from grader.spec.course import Course
from grader.spec.driver import Driver

_STEPS_FOR_A_FILE = 100_000  # it has the time of a search as long as the lessons' longest
_STOPPED_FOR = {
    "timeout": "running too long",
    "asleep": "sleeping or waiting too long",
    "memory": f"using more than {limits.MEMORY_BYTES >> 20} MB of memory",
    "recursion": "recursing too deeply",
}
_NO_INPUT = (
    "Nobody can type an answer to input() on this page, or while your work is graded. Put the "
    "value in your code instead, as in size = 5."
)


class Commentary(NamedTuple):
    """What is said before the prints and after them, and the line at which a file stopped."""

    before: list[Line]
    after: list[Line]
    stopped_at: Sequence[Frame] = ()


def run_case(grading: Grading, id: str, echoing: Runner) -> Commentary:
    result, run = grading.verdict(id), grading.test_run(id)
    if run is None:
        return Commentary([Line(f"There is nothing to run yet. {result.summary}")], [])
    harness = run.harness.afresh()
    cases = debugging.cases_to_debug(harness, run.trials, result.details.arguments)
    fails = not all(trial.passed for trial in run.trials)
    *_, trial = replace(harness, runner=echoing).trials(cases, TRACE_SIZE)
    calls = (line for case in cases for line in debugging.call_lines(harness.exercise, case))
    return Commentary(
        [*debugging.introduction(result, fails, len(cases)), Line(), *calls],
        [*debugging.outcome(harness, trial, fails)][1:],
    )


def run_file(course: Course, texts: Mapping[str, str], file: str, echoing: Runner) -> Commentary:
    # The driver does the loading. The job names the files only so that their lines are reported.
    sources = [StatementSource(name, 1, "def run(): pass") for name in texts]
    stand_ins = {id: exercise.stand_in() for id, exercise in course.known.items()}
    call = Call((dict(texts), file, inspect.getsource(loader), stand_ins), 0, _STEPS_FOR_A_FILE)
    job = Job({"<run>": sources}, "<run>", "run", Driver.of(script).source, [call])
    (seen,) = echoing.run(job, TimeBudget(limits.SUBMISSION_SECONDS))
    stopped_at = seen.fault.frames[-1:] if seen.fault else ()
    return Commentary([Line(f"python {file}", "bold")], [*_ending(seen.fault)], stopped_at)


def run_example(source: str, earlier: Sequence[str], echoing: Runner) -> str:
    """Return why it was stopped, if it was. `earlier` is the code that stands above it."""
    program = {"<run>": [StatementSource("<run>", 1, "def run(): pass")]}
    call = Call((source, tuple(earlier)), 0, _STEPS_FOR_A_FILE)
    job = Job(program, "<run>", "run", Driver.of(example).source, [call])
    (seen,) = echoing.run(job, TimeBudget(limits.SUBMISSION_SECONDS))
    return next(_ending(seen.fault)).text if seen.fault else ""


def _ending(fault: Fault | None) -> Iterator[Line]:
    if fault is None:
        yield Line("It has ended.", "dim")
        return
    where = "".join(f" at {frame.file}, line {frame.line}" for frame in fault.frames[-1:])
    if fault.kind == "crash":
        yield Line(f"It crashed{where}: {fault.text}", "red")
        if fault.text.startswith("EOFError: EOF when reading a line"):
            yield Line(_NO_INPUT)
        return
    why = f", for {_STOPPED_FOR[fault.kind]}" if fault.kind in _STOPPED_FOR else ""
    yield Line(f"It was stopped{where}{why}.", "red")
