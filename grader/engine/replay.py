"""Film a student's search, with its variables and first wrong step, beside a right one."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from grader.engine.faults import describe_fault
from grader.engine.harness import Harness
from grader.errors import GraderError, UserError, authors_error
from grader.model import limits
from grader.model.answers import counted, listed, written
from grader.model.picture import Film, Moment, WrongStep, pack
from grader.model.result import ExerciseResult, Result
from grader.model.trial import Arguments, Case, Trial, Unusable
from grader.sandbox.inside.plain import fresh
from grader.sandbox.runner import TimeBudget
from grader.spec.exercise import Exercise, TooCostly
from grader.spec.replay import Comparison, Options, Replay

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
    budget = limits.REPLAY_STEPS
    failing = not options and result.details.arguments
    if failing:
        arguments = result.details.arguments
        remarks = [f"This is the input that the check fails on. {result.summary}"]
    trial = noted_run(harness, _unjudged(arguments, budget), budget)
    right = _comparison(harness.exercise, replay, trial, budget)
    if right and right.is_right is not None and not right.steps:
        right = right._replace(steps=_step_range(harness.exercise, grading.cases(id), trial))
    known_right = result.status == "passed" and not options
    theirs = _their_film(harness, replay, trial, budget, known_right)
    helpers = _whose_helpers(harness, replay, trial)
    for name in _helpers_replaced(replay, trial) or harness.exercise.needs:
        if grading.verdict(name).status != "passed":
            helpers += f" Your `{name}` does not pass yet."
    verdict, is_right = "", None
    wrong = theirs.wrong if theirs else None
    if failing:
        if not wrong:
            remarks += filter(None, [result.details.first_wrong_step])
            if theirs and not trial.fault and not result.details.first_wrong_step:
                remarks.append("No step is out of order, so look at the values that it keeps.")
    else:
        if trial.fault and not trial.ended_by("runaway"):
            remarks.append(describe_fault(trial.seen, harness.program, id)[0])
        is_right, verdict = _verdict(harness.exercise, trial, right, wrong)
        if is_right and result.status == "failed":
            verdict += " The check fails on another."
        if is_right and _has_stand_in(harness, replay, trial):
            is_right, verdict = None, verdict.replace("Your", "With a stand-in's help, your")
    if theirs:
        theirs = replace(theirs, helpers=helpers, verdict=verdict, is_right=is_right)
        return Showing(id, _beside(theirs, right), tuple(remarks))
    if not trial.fault and harness.exercise.step_points:
        remarks.append(f"There is nothing to replay: {replay.advice}")
    return Showing(id, (), tuple(filter(None, [verdict, *remarks, helpers])))


def _step_range(exercise: Exercise, cases: Sequence[Case], trial: Trial) -> tuple[int, int] | None:
    """Return the fewest and the most right steps. A handout knows them only for its cases."""
    if not exercise.solutions:
        return next((case.steps for case in cases if case.arguments == trial.arguments), None)
    steps = exercise.solve(trial.arguments, trial.case.budget).steps
    return exercise.step_range(fresh(trial.arguments), steps)


def _verdict(
    exercise: Exercise, trial: Trial, right: Comparison | None, wrong: WrongStep | None
) -> tuple[bool | None, str]:
    """Return whether the search is right on this input, if that is known, and a sentence on it."""
    stopped = f"A replay stops at {trial.case.budget} steps"
    if trial.fault and not trial.ended_by("runaway"):
        return False, "Your search gave no answer."
    if right is None or right.is_right is None:
        why = (
            f"{stopped}, and even a right search needs more here"
            if right
            else "There is no right search to compare with on an input of your own"
        )
        if wrong:
            return False, f"{why}, but yours takes a wrong step."
        if trial.fault:
            return None, f"{why if right else stopped}. Try another input."
        return None, f"{why}, so your answer was not checked."
    if trial.fault:
        return False, f"Your search gave no answer. {stopped}, and a right search ends sooner."
    if not trial.usable:
        kind = exercise.returns or "another kind of value"
        return False, f"Your answer is wrong: it should be {kind}."
    if not right.is_right:
        return False, f"Your answer is wrong. {right.complaint}"
    fewest, most = right.steps or (trial.steps, trial.steps)
    if wrong or (exercise.step_points and not fewest <= trial.steps <= most):
        return False, "Your answer is right on this input, but the steps are not."
    return True, "Your answer is right on this input."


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
        trial = noted_run(harness, case, case.budget)
        theirs = _their_film(harness, harness.exercise.replay, trial, case.budget, True)
        return replace(
            result, details=replace(result.details, searches=(theirs,) if theirs else ())
        )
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
    if replay and (theirs := _their_film(harness, replay, trial, most_steps, known_right)):
        return _beside(theirs, _comparison(exercise, replay, trial, most_steps))
    return ()


def _their_film(
    harness: Harness, replay: Replay, trial: Trial, most_steps: int, known_right: bool
) -> Film | None:
    wrong = None if known_right else _wrong_step(replay, trial) or _crash(trial)
    trial = _with_variables(harness, trial, most_steps, wrong.step if wrong else 1)
    film = replay.film(trial)
    if film is None or not film.steps:
        return None
    has_stand_in = _has_stand_in(harness, replay, trial)
    return replace(
        film,
        title="Yours, with a stand-in" if has_stand_in else "Your search",
        outcome=_outcome(trial),
        wrong=wrong and replace(wrong, step=min(wrong.step, len(film.steps))),
        packed_moments=pack([*_moments(harness, trial)]) if trial.seen.moments else "",
        helpers=_whose_helpers(harness, replay, trial),
    )


def _beside(theirs: Film, right: Comparison | None) -> tuple[Film, ...]:
    if right is None or right.film is None:
        return (theirs,)
    return theirs, replace(right.film, title="The reference", outcome=right.outcome)


def _comparison(
    exercise: Exercise, replay: Replay, trial: Trial, most_steps: int
) -> Comparison | None:
    """Compare with the solution or a recording of it, or else with what the replay works out."""
    from grader.engine.recording import right_search  # a passing check does without it

    seen = right_search(exercise, trial.arguments, most_steps)
    if seen is None:
        right = replay.compare(replace(trial, case=_unjudged(trial.arguments, most_steps)))
    else:
        film = replay.right_film(Trial(trial.case, seen, Unusable(), True, True), trial)
        right = Comparison(film, _answered(seen.returned, seen.steps), None)
        if not seen.fault:
            case = replace(trial.case, answer=exercise.read(seen.answer), sent=seen.sent)
            judged = exercise.judge(case, trial.seen)
            is_wrong = judged.usable and not judged.right_answer
            right = right._replace(
                is_right=judged.right_answer,
                complaint=exercise.complaint(judged) if is_wrong else "",
            )
    if right and right.is_right is None:
        return right._replace(outcome=f"It was stopped after {most_steps} steps.")
    return right


def _helpers_replaced(replay: Replay, trial: Trial) -> list[str]:
    return [*dict.fromkeys([*trial.seen.stand_ins, *replay.supplied(trial.arguments)])]


def _has_stand_in(harness: Harness, replay: Replay, trial: Trial) -> bool:
    return any(name in harness.stand_ins for name in _helpers_replaced(replay, trial))


def _whose_helpers(harness: Harness, replay: Replay, trial: Trial) -> str:
    replaced = _helpers_replaced(replay, trial)
    names = listed(f"`{name}`" for name in replaced or harness.exercise.needs)
    if _has_stand_in(harness, replay, trial):
        return f"A stand-in took the place of your {names}."
    if replaced:
        return f"As in the check, your search was given the grader's {names}."
    return f"Only your own code ran, with no stand-in for {names}." if names else ""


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
