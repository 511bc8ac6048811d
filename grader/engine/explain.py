"""Turn failing trials into one failure, told in full: the input, the cause, and what to try."""

import ast
import json
import textwrap
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from grader.engine.faults import clues, definition, describe_fault, why_missing
from grader.engine.harness import Harness
from grader.engine.replay import SLOW_TO_REPEAT, films, first_wrong_step
from grader.model.answers import counted, written
from grader.model.result import Details
from grader.model.trial import Case, Trial, to_json
from grader.spec.exercise import Exercise
from grader.spec.general_mistakes import with_general
from grader.spec.hints import needless
from grader.spec.mistakes import Evidence, Finding, diagnose
from grader.spec.python_errors import facts, in_plain_words, missed_return
from grader.spec.symptoms import in_common, of_steps

TRACE_SIZE = 3000
_MOST_TRACED = 40
_LINES_WATCHED = 20_000  # of a call that does not end
_READABLE_SIZE = 25  # cells: a larger failing input is shrunk
_UNENDING = ("runaway", "timeout", "asleep", "endless", "memory")


class Explanation(NamedTuple):
    summary: str
    mistake: str | None
    details: Details


def explain(harness: Harness, trials: Sequence[Trial]) -> Explanation:
    exercise = harness.exercise
    failing = sorted((t for t in trials if not t.passed), key=lambda trial: trial.right_answer)
    shown = failing[0]
    traced: list[Trial] = []
    if shown.seen.stuck_at:
        summary, details = tell(harness, shown)
        return Explanation(summary, None, details)
    if not shown.ended_by(*SLOW_TO_REPEAT):
        others = [t for t in failing[1:] if not t.case.heavy and not t.ended_by(*SLOW_TO_REPEAT)]
        spread = others[:: len(others) // _MOST_TRACED + 1]
        traced = list(harness.trials([trial.case for trial in (shown, *spread)], TRACE_SIZE))
    passes_alone = bool(traced) and traced[0].passed
    # The cause comes from stored cases alone, so the student release finds the same one.
    evidence = Evidence(trials, traced, passes_alone)
    mistake, example = diagnose(with_general(exercise.mistakes), evidence)
    finding = Finding(mistake, evidence) if mistake and not passes_alone else None

    earlier: list[Trial] = []
    if passes_alone:
        earlier = _history(harness, trials, shown)
    else:
        if finding:
            shown = example or finding.example(failing)
        shown = _to_show(harness, shown, traced, finding)
    summary, details = tell(harness, shown, earlier)
    details = replace(details, needless_hints=needless(exercise.hints, evidence))
    watched = [*harness.trials([t.case for t in (*earlier, shown)], 1)][-1] if earlier else shown
    proven = facts(watched, passes_alone)
    notes, cause = details.notes, details.cause
    if finding and not shown.right_answer and not shown.fault and finding.is_about_steps(shown):
        notes += (f"It also takes {_steps_taken(exercise, shown)}",)
    is_specific = shown.fault and any(why_missing(shown.seen, harness.program, exercise.id))
    code = harness.program.code_of(exercise.id, exercise.needs)
    rule = mistake.explanation_for(code) if mistake else ""
    if is_specific:
        said = [cause]
    elif mistake and passes_alone and proven:
        said = [rule.partition(". ")[0] + ".", *proven]
    elif proven:  # a general rule could only guess at what these say
        is_own = mistake in [*exercise.mistakes] and not shown.fault
        said = [*proven, rule if is_own else ""]
    elif mistake is None:
        common = in_common(shown, trials, _parameters(harness))
        said = [cause or _observed(exercise, shown), missed_return(shown, exercise.id), common]
    elif mistake.names_an_error and cause:
        said = [cause]
    else:
        notes += (_capitalised(cause),) if shown.ended_by("crash") else ()
        said = [rule]
    said = [sentence for sentence in said if sentence]
    cause = " ".join([*said[:1], *map(_capitalised, said[1:])])
    return Explanation(
        summary, mistake.name if mistake else None, replace(details, notes=notes, cause=cause)
    )


def _capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def _parameters(harness: Harness) -> list[str]:
    """Return the student's names for the arguments, unless a driver makes others of them."""
    exercise = harness.exercise
    versions = harness.program.module.versions(exercise.id)
    if not versions or exercise.driver.source != Exercise.driver.source:
        return []
    return [parameter.arg for parameter in cast(ast.FunctionDef, versions[-1].node).args.args]


def _to_show(
    harness: Harness, trial: Trial, traced: Sequence[Trial], finding: Finding | None
) -> Trial:
    """Return the failure with its steps recorded, or a smaller one with the same cause."""
    if trial.ended_by("timeout", "memory"):
        return _with_first_lines_watched(harness, trial)
    if trial.ended_by(*SLOW_TO_REPEAT):
        return trial
    known = [each for each in traced if each.case == trial.case]
    (again,) = known[:1] or harness.trials([trial.case], TRACE_SIZE)
    return trial if again.passed else _smallest(harness, again, finding)


def _with_first_lines_watched(harness: Harness, trial: Trial) -> Trial:
    """Add what the start of a call shows, since the whole of it is too slow to trace."""
    job = harness.job([trial.case], trace_size=1)
    job = replace(job, calls=[job.calls[0]._replace(fuel=_LINES_WATCHED)])
    (seen,) = harness.runner.run(job, harness.afresh().budget)
    return replace(trial, seen=replace(trial.seen, noticed=seen.noticed))


def _observed(exercise: Exercise, trial: Trial) -> str:
    """Say what is wrong with the example, where nothing says why."""
    if trial.fault:
        return "it does not come to an end." if trial.ended_by(*_UNENDING) else ""
    told = symptoms(exercise, trial)[:3]
    return f"it {', and '.join(told)}." if told else ""


def symptoms(exercise: Exercise, trial: Trial) -> list[str]:
    """Return how the answer and the steps differ from the right ones."""
    if trial.fault:
        return []
    if trial.usable:
        of_answer = () if trial.right_answer else exercise.symptoms(trial)
    else:
        of_answer = [f"returns {'None' if trial.raw is None else 'the wrong type of value'}"]
    return [*dict.fromkeys([*of_answer, *of_steps(trial)])]


def tell(harness: Harness, trial: Trial, earlier: Sequence[Trial] = ()) -> tuple[str, Details]:
    """Return a summary and the details of what went wrong on one input."""
    exercise, program = harness.exercise, harness.program
    details = Details(
        pictures=tuple(exercise.pictures(trial)),
        first_wrong_step=first_wrong_step(exercise, trial),
        printed=trial.seen.printed,
        notes=tuple(clues(trial.seen, program)),
        try_it=_try_it(harness, [*earlier, trial]),
        input=json.dumps(to_json(trial.arguments)),
        searches=films(harness, trial, TRACE_SIZE),
    )
    if trial.fault:
        summary, places = describe_fault(trial.seen, program, exercise.id)
        details = Details() if trial.ended_by("undefined") or trial.seen.stuck_at else details
        missing = " ".join(why_missing(trial.seen, program, exercise.id))
        return summary, replace(
            details, places=places, cause=missing or in_plain_words(trial.fault)
        )
    if not trial.usable:
        theirs, right = written(trial.seen.returned), written(trial.case.returned)
        wanted = exercise.returns or f"of the same kind as {right}"
        details = replace(details, places=definition(program, exercise.id))
        if trial.author_error:
            note = f"The exercise's own code could not judge it: {trial.author_error}."
            details = replace(details, notes=(*details.notes, note))
        return f"The answer is {theirs}, but it should be {wanted}.", details
    if not trial.right_answer or not exercise.step_points:
        return exercise.complaint(trial), details
    return f"Right answer, in {_steps_taken(exercise, trial)}", details


def _steps_taken(exercise: Exercise, trial: Trial) -> str:
    fewest, most = trial.case.steps
    right = f"{fewest} to {most}" if most > fewest else str(most)
    took = counted(trial.steps, "step")
    return f"{took}; it should take {right} (a step is {exercise.step_is})."


def earlier_calls(harness: Harness, trials: Sequence[Trial], failing: Trial) -> list[Trial]:
    """Return the calls that have to come first for this one to fail. Mostly there are none."""
    if failing.ended_by(*SLOW_TO_REPEAT) or failing.seen.stuck_at:
        return []
    (alone,) = harness.trials([failing.case])
    return _history(harness, trials, failing) if alone.passed else []


def _history(harness: Harness, trials: Sequence[Trial], shown: Trial) -> list[Trial]:
    """Find the few earlier calls after which this one fails."""
    before = list(trials[: trials.index(shown)])

    def fails_after(earlier: Sequence[Trial]) -> bool:
        return not [*harness.trials([trial.case for trial in (*earlier, shown)])][-1].passed

    too_late = bisect(range(len(before)), False, key=lambda at: not fails_after(before[at:]))
    needed = before[max(too_late - 1, 0) :]
    return needed[:1] if fails_after(needed[:1]) else needed


def _smallest(harness: Harness, trial: Trial, finding: Finding | None) -> Trial:
    exercise = harness.exercise
    large = exercise.size(trial.arguments)[0] > _READABLE_SIZE
    if not (large and exercise.solutions and exercise.simplify(trial.arguments, lambda: True)):
        return trial
    from grader.engine.case_generation import shrink  # Hypothesis is slow to import

    def fails_alike(case: Case) -> Trial | None:
        (smaller,) = harness.trials([case], TRACE_SIZE)
        alike = (smaller.right_answer, bool(smaller.fault)) == (
            trial.right_answer,
            bool(trial.fault),
        )
        if smaller.passed or not alike:
            return None
        return smaller if finding is None or finding.explains(smaller) else None

    return shrink(exercise, trial, fails_alike)


def _try_it(harness: Harness, trials: Sequence[Trial]) -> tuple[str, ...]:
    exercise = harness.exercise
    # The stub's own counter, while the file still has it. A Mock counts calls anywhere.
    stubs_counter = any(
        "class Steps:" in text and "self.total += 1" in text
        for text in harness.program.module.texts.values()
    )
    make, total = (
        ("Steps()", "steps.total") if stubs_counter else ("Mock()", "steps.count.call_count")
    )
    lines = ["from unittest.mock import Mock"] if exercise.step_points and not stubs_counter else []
    for trial in trials[-12:]:
        *setup, call = exercise.call(trial)
        setup = [line for line in setup if not (line.startswith("from ") and line in lines)]
        if trial.ended_by("runaway", "timeout", "asleep"):
            lines.append("# This may not end by itself, so be ready to stop it.")
        if exercise.step_points:
            lines += [*setup, f"steps = {make}", f"print({call})", f'print({total}, "steps")']
        else:
            lines += [*setup, f"print({call})"]
        lines += exercise.after_call(trial)
    used = sorted({name for trial in trials for name in trial.seen.stand_ins})
    # A driver's own definitions could replace the student's, so grading must not run them either.
    if used or any(line.startswith(("def ", "class ")) for line in lines):
        body = [line for line in lines if not line.startswith("from __future__")]
        lines = ['if __name__ == "__main__":', *_indented(_with_stand_ins(harness, used, body))]
    return tuple(lines)


def _with_stand_ins(harness: Harness, names: Sequence[str], lines: list[str]) -> list[str]:
    def call(name: str) -> str:
        types = harness.stand_ins[name].types
        own_types = "" if types == ("list", "tuple") else f", {json.dumps(types)}"
        return f'stand_in("{name}"{own_types})'

    opening = ["from grader import stand_in", f"with {', '.join(map(call, names))}:"]
    return [*opening, *_indented(lines)] if names else lines


def _indented(lines: Sequence[str]) -> list[str]:
    return [textwrap.indent(line, "    ") for line in lines]
