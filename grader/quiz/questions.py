"""Choose a quiz's questions. Each has an input of its own, so that none gives another away."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal

from grader.engine.answer_key import Key
from grader.engine.repair.mutants import Mutant
from grader.engine.scoring import Grading
from grader.model.answers import written
from grader.model.picture import Picture
from grader.model.trial import Case, Trial
from grader.quiz.subject import LAST_STEP, CodeLine, Subject
from grader.spec.driver import Driver
from grader.spec.exercise import Exercise

_QUESTIONS = 5
_ENOUGH = 4  # no further function is printed for the sake of a fifth
_MOST_ROWS = 70  # of code that fit on the page, once long lines are wrapped
_ROW_LETTERS = 58
_DEEPEST_INDENT = 28
_LONGEST_ANSWER = 45
_LONGEST_CALL = 130
_TALLEST_PICTURE = 5
_FIRST_STEP = 3  # the earlier ones can be guessed


@dataclass(frozen=True)
class Shown:
    """One input, as the sheet shows it."""

    call: str
    picture: Picture | None
    case: Case = field(compare=False)


@dataclass(frozen=True)
class QuizQuestion:
    exercise: str
    kind: Literal["step", "index", "variable", "break", "expose"]
    text: str
    inputs: tuple[Shown, ...]  # three are lettered as choices
    answer: str
    explanation: str
    step: int = 0  # that it is about
    facts: dict[str, Any] = field(default_factory=dict)  # for key.json

    def accepts(self, typed: str) -> bool:
        """Brackets, quotes and spaces do not matter, nor does the order within a set or dict."""
        theirs, right = (re.findall(r"-?[\w.]+", text.lower()) for text in (typed, self.answer))
        theirs = [word.rstrip(".") for word in theirs if word != "deque"]
        return sorted(theirs) == sorted(right) if self.answer[0] == "{" else theirs == right


@dataclass(frozen=True)
class Quiz:
    code: tuple[CodeLine, ...] = ()
    questions: tuple[QuizQuestion, ...] = ()


def make_quiz(grading: Grading, key: Key, passing: Iterable[str], rng: Random) -> Quiz:
    """Ask about as few of the passing functions as give enough questions and fit on a page."""
    exercises = [grading.course.exercises[id] for id in passing]
    rng.shuffle(exercises)
    exercises.sort(key=lambda each: (not _is_a_plain_search(each), each.driver != Driver()))
    code: dict[CodeLine, None] = {}
    questions: list[QuizQuestion] = []
    for exercise in (each for each in exercises if not each.ranked_by):
        harness = grading.harness(exercise.id)
        # A stand-in's code is not the student's, and is not on the sheet.
        if harness is None or grading.verdict(exercise.id).stand_ins:
            continue
        subject = Subject(harness, key[exercise.id], rng)
        more = code | dict.fromkeys(subject.lines)
        rows = sum(_rows(line.text) for line in more)
        if rows > _MOST_ROWS or subject.mentions(r"\brandom\b"):
            continue
        if asked := _Asker(subject, rng).questions(_QUESTIONS - len(questions)):
            code, questions = more, questions + asked
        if len(questions) >= _ENOUGH:
            break
    return Quiz(tuple(sorted(code)), tuple(questions))


def _rows(line: str) -> int:
    """Return how many rows it takes on the sheet, where a line that is wrapped hangs inwards."""
    indent = min(len(line) - len(line.lstrip()) + 4, _DEEPEST_INDENT)
    return len(textwrap.wrap(line, _ROW_LETTERS, subsequent_indent=" " * indent))


def _is_a_plain_search(exercise: Exercise) -> bool:
    return bool(exercise.step_points) and exercise.driver == Driver()


class _Asker:
    def __init__(self, subject: Subject, rng: Random) -> None:
        self._subject, self._exercise, self._rng = subject, subject.exercise, rng
        self._used: set[object] = set()  # inputs and changed lines
        self._calls: dict[Case, str] = {}

    def questions(self, most: int) -> list[QuizQuestion]:
        kinds: list[Callable[[], Iterator[QuizQuestion]]]
        kinds = [self._expose, self._break, self._step, self._variable, self._break, self._step]
        found: list[QuizQuestion] = []
        for kind in (*kinds, self._expose, self._break):
            answers = {question.answer for question in found}  # so that no guess serves twice
            fresh = (question for question in kind() if question.answer not in answers)
            if len(found) < most and (question := next(fresh, None)):
                self._used |= {question.facts.get("line", each.case) for each in question.inputs}
                self._used |= {each.case for each in question.inputs}
                found.append(question)
        return sorted(found, key=lambda question: (not question.step, question.kind == "expose"))

    def _is_free(self, trial: Trial) -> bool:
        return trial.case not in self._used and len(self._call(trial)) <= _LONGEST_CALL

    def _call(self, trial: Trial) -> str:
        if trial.case not in self._calls:
            self._calls[trial.case] = "\n".join(self._exercise.call(trial))
        return self._calls[trial.case]

    def _shown(self, trial: Trial) -> Shown:
        film = self._exercise.replay.film(trial) if self._exercise.replay else None
        fits = film and len(film.ground) <= _TALLEST_PICTURE
        return Shown(
            self._call(trial), Picture("", film.ground) if film and fits else None, trial.case
        )

    def _steps_to_ask(self) -> Iterator[tuple[Trial, int]]:
        """Yield a step from the middle of each search. The last one is often just the target."""
        for trial in self._subject.trials if _is_a_plain_search(self._exercise) else ():
            last = min(trial.steps - 1, LAST_STEP)
            if last >= _FIRST_STEP and self._is_free(trial):
                yield trial, self._rng.randint(_FIRST_STEP, last)

    def _step(self) -> Iterator[QuizQuestion]:
        for trial, step in self._steps_to_ask():
            if not trial.positions or trial.positions[step - 1] in trial.arguments:
                continue
            counted = [_position(each) for each in trial.positions[:step]]
            yield QuizQuestion(
                self._exercise.id,
                "step" if trial.trace else "index",
                f"The first call of `steps.count` is step 1. What is it given at step {step}?",
                (self._shown(trial),),
                counted[-1],
                f"Steps 1 to {step} count {', then '.join(counted)}.",
                step,
                {"answer": [*trial.positions[step - 1]]},
            )

    def _variable(self) -> Iterator[QuizQuestion]:
        if self._subject.mentions(r"heap|Priority"):  # a heap's layout is not for working by hand
            return
        for trial, step in self._steps_to_ask():
            moments = {moment.step: dict(moment.values) for moment in trial.seen.moments}
            for name, value in moments.get(step, {}).items():
                before = moments.get(step - 1, {}).get(name, value)
                # A name that two functions share would leave open whose variable is meant.
                if value[0] == "[" and value != before and _is_short(value) and self._is_one(name):
                    yield QuizQuestion(
                        self._exercise.id,
                        "variable",
                        f"What does `{name}` hold, in order, at the moment when `steps.count` is "
                        f"called for the {step}{'rd' if step == 3 else 'th'} time?",
                        (self._shown(trial),),
                        value,
                        f"One step earlier it held {before}.",
                        step,
                        {"variable": name},
                    )

    def _is_one(self, name: str) -> bool:
        setting = re.compile(rf"\b{re.escape(name)}\b *(:[^=]+)?=(?!=)|def .*\b{re.escape(name)}\b")
        return sum(bool(setting.search(line.text)) for line in self._subject.lines) <= 1

    def _mutants(self) -> Iterator[tuple[Mutant, list[tuple[Trial, Trial]]]]:
        for mutant, runs in self._subject.mutant_runs:
            if _facts(mutant)["line"] not in self._used:
                yield mutant, [pair for pair in runs if self._is_free(pair[0])]

    def _break(self) -> Iterator[QuizQuestion]:
        for mutant, runs in self._mutants():
            for before, after in sorted(runs, key=lambda pair: -pair[1].seen.lines_run):
                answer, right = written(after.seen.returned), written(before.seen.returned)
                # Nothing, 0, 1 and the opposite of a yes or no would be good guesses.
                is_open = after.raw and after.raw != 1 and answer != right and _is_short(answer)
                if is_open and self._subject.holds_in_any_order(mutant, [after]):
                    yield QuizQuestion(
                        self._exercise.id,
                        "break",
                        f"{_change(mutant)} What does this call now return?",
                        (self._shown(before),),
                        answer,
                        f"Without the change, it returns {right}.",
                        facts=_facts(mutant),
                    )

    def _expose(self) -> Iterator[QuizQuestion]:
        for mutant, runs in self._mutants():
            changed = [pair for pair in runs if pair[1].seen.returned != pair[0].seen.returned]
            wrong = [pair for pair in changed if pair[1].usable and not pair[1].right_answer]
            if not wrong:
                continue
            odd = min(wrong, key=lambda pair: pair[0].seen.lines_run)
            # The others are as like it as can be, so that its looks do not give it away.
            same = [pair for pair in runs if pair not in changed and _is_like(pair[0], odd[0])]
            same.sort(key=lambda pair: abs(pair[0].seen.lines_run - odd[0].seen.lines_run))
            choices = [odd, *same[:2]]
            self._rng.shuffle(choices)
            lines = sum(after.seen.lines_run for _, after in choices)
            if len(choices) < 3 or lines > 2 * self._subject.most_lines:
                continue
            if self._subject.holds_in_any_order(mutant, [after for _, after in choices]):
                letter = "ABC"[[pair is odd for pair in choices].index(True)]
                right, now = (written(trial.seen.returned) for trial in odd)
                yield QuizQuestion(
                    self._exercise.id,
                    "expose",
                    f"{_change(mutant)} Which one of these calls shows that the change is wrong, "
                    "by returning another answer than before?",
                    tuple(self._shown(before) for before, _ in choices),
                    letter,
                    f"{letter} now returns {now}, and not {right}. The others are unchanged.",
                    facts=_facts(mutant),
                )


def _is_like(one: Trial, other: Trial) -> bool:
    """Return whether both found something, or neither did."""
    return ("None" in written(one.seen.returned)) == ("None" in written(other.seen.returned))


def _position(indices: Sequence[int]) -> str:
    return str(tuple(indices) if len(indices) > 1 else indices[0])


def _is_short(answer: str) -> bool:
    return 0 < len(answer.strip("[]")) <= _LONGEST_ANSWER and not re.search(
        r"\.\.\.|<|\w\(", answer
    )


def _facts(mutant: Mutant) -> dict[str, Any]:
    at, _, new = mutant.change()
    return {"file": mutant.statement.file, "line": mutant.statement.line + at, "changed_to": new}


def _change(mutant: Mutant) -> str:
    file, line, new = _facts(mutant).values()
    code = new.partition("  #")[0]
    return f"For this question, line {line} of {file} is " + (
        f"changed to `{code}`." if code else "deleted."
    )


def as_data(question: QuizQuestion) -> dict[str, Any]:
    """Return the question as key.json has it."""
    calls = [each.call for each in question.inputs]
    if len(calls) > 1:
        calls = [f"{letter}: {call}" for letter, call in zip("ABC", calls, strict=True)]
    inputs = [_as_arrays(each.case.arguments) for each in question.inputs]
    return {
        "exercise": question.exercise,
        "kind": question.kind,
        "question": "\n".join([question.text, *calls]),
        "answer": question.answer,
        "explanation": question.explanation,
        **({"arguments": inputs[0]} if len(inputs) == 1 else {"choices": inputs}),
        **({"step": question.step} if question.step else {}),
        **question.facts,
    }


def _as_arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return [_as_arrays(pair) for pair in value.items()]
    if isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    return [*map(_as_arrays, value)] if isinstance(value, tuple | list) else value
