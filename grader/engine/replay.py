"""Film a student's search, with its variables and first wrong step, beside a right one."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from grader.engine.faults import describe_fault
from grader.engine.harness import Harness
from grader.errors import GraderError, UserError, authors_error
from grader.model import limits
from grader.model.answers import counted, written
from grader.model.picture import Film, Moment, WrongStep, pack
from grader.model.result import ExerciseResult, Result
from grader.model.trial import Arguments, Case, Trial, Unusable
from grader.sandbox.runner import TimeBudget
from grader.spec.exercise import Exercise, TooCostly
from grader.spec.replay import Options, Replay

if TYPE_CHECKING:
    from grader.engine.scoring import Grading

SLOW_TO_REPEAT = ("timeout", "asleep", "memory", "overtime", "died", "garbled")

_MOST_EXAMPLE_STEPS = 3000
_LINES_AROUND = 2
_LONGEST_LINE = 120


@dataclass(frozen=True)
class Showing:
    """The films that a student asked for, theirs first, and what there is to say about them."""

    title: str
    searches: tuple[Film, ...] = ()
    remarks: tuple[str, ...] = ()


def show(grading: "Grading", exercise: Exercise, options: Options) -> Showing:
    """Replay the input that `options` ask for, or else the one that fails, or else an example."""
    if exercise.replay is None:
        raise UserError(
            f"{exercise.id} is not a search that can be replayed. "
            f"To see it run: gridwalk debug {exercise.id}"
        )
    try:
        return _show(grading, exercise.id, exercise.replay, options)
    except (UserError, GraderError, OSError):
        raise
    except Exception as error:
        raise UserError(
            f"The exercise's own replay failed, which costs you nothing: {authors_error(error)}."
        ) from None


def _show(grading: "Grading", id: str, replay: Replay, options: Options) -> Showing:
    remarks: list[str] = []
    arguments = replay.arguments(options, grading.cases(id), remarks.append)
    result, harness = grading.verdict(id), grading.harness(id)
    if harness is None:
        return Showing(id, remarks=(f"There is nothing to replay yet. {result.summary}",))
    remarks += [f"The reference's {name} stands in for yours." for name in result.stand_ins]
    budget = limits.REPLAY_STEPS
    failing = not options and result.details.arguments
    if failing:
        arguments = result.details.arguments
        remarks.append(f"This is the input that the check fails on. {result.summary}")
    trial = noted_run(harness, _unjudged(arguments, budget), budget)
    if trial.ended_by("runaway") and not failing:
        remarks.append(
            f"A replay stops at {budget} steps. The work of a search can grow so fast with its "
            "input that a large one would not finish in any reasonable time. Try a smaller one."
        )
    elif trial.fault and not failing:
        remarks.append(describe_fault(trial.seen, harness.program, id)[0])
    found = films(harness, trial, budget, known_right=result.status == "passed" and not options)
    if failing and not (found and found[0].wrong):
        remarks += filter(None, [result.details.first_wrong_step])
        if found and not trial.fault and not result.details.first_wrong_step:
            remarks.append("No wrong step was found, so look at how the answer is worked out.")
    if len(found) == 1:
        remarks.append(
            "There is no right search to show for an input of your own. The examples and the "
            "check's inputs have one."
        )
    if not found and not trial.fault and harness.exercise.step_points:
        remarks.append(f"There is nothing to replay: {replay.advice}")
    return Showing(id, found, tuple(remarks))


def with_passing_replays(grading: "Grading", result: Result) -> Result:
    """Add to each passing search a film of it on its example, which takes one short run."""
    return replace(result, exercises=tuple(_with_replay(grading, e) for e in result.exercises))


def _with_replay(grading: "Grading", result: ExerciseResult) -> ExerciseResult:
    harness = grading.harness(result.id)
    if result.status != "passed" or harness is None or harness.exercise.replay is None:
        return result
    with suppress(Exception):  # the score is settled, and no slip in a replay may lose it
        example = harness.exercise.replay.arguments({}, grading.cases(result.id), lambda _: None)
        case = _unjudged(example, _MOST_EXAMPLE_STEPS)
        theirs = films(harness, noted_run(harness, case, case.budget), case.budget, True)[:1]
        return replace(result, details=replace(result.details, searches=theirs))
    return result


def _unjudged(arguments: Arguments, most_steps: int) -> Case:
    return Case(arguments, None, (0, most_steps), most_steps)


def noted_run(harness: Harness, case: Case, most_steps: int, around: int = 0) -> Trial:
    """Run one case again, on time of its own, and note the variables at its steps."""
    reach = limits.REPLAY_STEPS_AROUND
    steps = [*range(1, limits.REPLAY_FIRST_STEPS + 1), *range(around - reach, around + reach + 1)]
    job = replace(harness.job([case], most_steps), noted_steps=steps)
    with closing(harness.runner.run(job, TimeBudget(harness.budget.seconds))) as observations:
        return harness.exercise.judge(case, next(observations))


def films(
    harness: Harness, trial: Trial, most_steps: int, known_right: bool = False
) -> tuple[Film, ...]:
    """Return the student's film and, if a right search is known, that one's. There may be none."""
    exercise, replay = harness.exercise, harness.exercise.replay
    if replay is None:
        return ()
    wrong = None if known_right else _wrong_step(replay, trial) or _crash(trial)
    trial = _with_variables(harness, trial, most_steps, wrong.step if wrong else 1)
    film = replay.film(trial)
    if film is None or not film.steps:
        return ()
    theirs = replace(
        film,
        title="Your search",
        outcome=_outcome(trial),
        wrong=wrong and replace(wrong, step=min(wrong.step, len(film.steps))),
        packed_moments=pack([*_moments(harness, trial)]) if trial.seen.moments else "",
    )
    from grader.engine.recording import right_search  # a passing check does without it

    seen = right_search(exercise, trial.arguments, most_steps)
    beside = seen and replay.right_film(Trial(trial.case, seen, Unusable(), True, True), trial)
    if not seen or not beside:
        return (theirs,)
    stopped = f"It was stopped after {most_steps} steps."
    outcome = stopped if seen.fault else _answered(seen.returned, seen.steps)
    return theirs, replace(beside, title="The reference", outcome=outcome)


def first_wrong_step(exercise: Exercise, trial: Trial) -> str:
    """Return a sentence on the first wrong step, for a failure's message."""
    replay = exercise.replay
    wrong = _wrong_step(replay, trial) if replay and not replay.complaint_says_why else None
    return wrong.why if wrong else ""


def _wrong_step(replay: Replay, trial: Trial) -> WrongStep | None:
    try:
        return replay.wrong_step(trial)
    except TooCostly:
        return None


def _crash(trial: Trial) -> WrongStep | None:
    if trial.ended_by("crash") and trial.steps == len(trial.positions):
        return WrongStep(trial.steps, f"After step {trial.steps} it failed with an error.")
    return None


def _with_variables(harness: Harness, trial: Trial, most_steps: int, step: int) -> Trial:
    """Run the trial again if it lacks the variables at this step."""
    step = min(step, len(trial.positions))
    lacking = step and step not in {moment.step for moment in trial.seen.moments}
    if lacking and not trial.ended_by(*SLOW_TO_REPEAT):
        with suppress(GraderError, OSError):  # the pictures are of use without the variables
            again = noted_run(harness, trial.case, most_steps, step)
            if again.positions == trial.positions:  # or they would be another search's
                return again
    return trial


def _outcome(trial: Trial) -> str:
    if not trial.fault:
        return _answered(trial.seen.returned, trial.steps)
    ending = "was stopped" if trial.ended_by("runaway") else "failed"
    return f"It {ending} after {counted(min(trial.steps, trial.case.budget), 'step')}."


def _moments(harness: Harness, trial: Trial) -> Iterator[Moment]:
    texts = harness.program.texts
    frames = {noted.frame for noted in trial.seen.moments if noted.frame.file in texts}
    excerpts = {frame: _excerpt(texts[frame.file], frame.line) for frame in frames}
    for step, frame, values in trial.seen.moments:
        if frame in excerpts:
            place = f"{frame.file}, line {frame.line}, in {frame.function}"
            yield Moment(step, place, excerpts[frame], dict(values))


def _excerpt(text: str, line: int) -> list[str]:
    first = max(line - _LINES_AROUND, 1)
    rows = [
        row.expandtabs(4).rstrip() for row in text.split("\n")[first - 1 : line + _LINES_AROUND]
    ]
    indent = min((len(row) - len(row.lstrip()) for row in rows if row), default=0)
    return [
        f"{'>' if number == line else ' '} {number:3} {row[indent:][:_LONGEST_LINE]}"
        for number, row in enumerate(rows, first)
    ]


def _answered(answer: object, steps: int) -> str:
    text = written(answer)
    what = (
        text
        if len(text) < 50 or not isinstance(answer, tuple | list)
        else f"a list of {len(answer)}"
    )
    after = f" after {counted(steps, 'step')}" if steps else ""
    return f"It answered {what}{after}."
