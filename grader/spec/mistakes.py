"""Rules that name a mistake from how a program behaved. They say nothing rather than guess."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from grader.model.result import Repair
from grader.model.trial import Trial

Test = Callable[[Trial], Any]

_ENOUGH_PASSES = 8
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?]) (?=[A-Z`])")


def every(trials: Iterable[Trial], test: Test) -> bool:
    """Work like `all`, but return False when there are no trials."""
    trials = list(trials)
    return bool(trials) and all(map(test, trials))


@dataclass(frozen=True)
class Evidence:
    trials: Sequence[Trial]  # the graded run, smallest first
    traced: Sequence[Trial]  # its first failures, run again with their steps recorded
    passes_alone: bool = False  # the failure that is shown went away in a fresh process

    @cached_property
    def light(self) -> list[Trial]:
        """The trials that are cheap to model, failures first so that a wrong model fails fast."""
        return sorted((t for t in self.trials if not t.case.heavy), key=lambda t: t.passed)

    @cached_property
    def failing(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.passed]

    @cached_property
    def wrong(self) -> list[Trial]:
        """Trials without the right answer, for whatever reason."""
        return [trial for trial in self.trials if not trial.right_answer]

    @cached_property
    def with_trace(self) -> list[Trial]:
        return [trial for trial in self.traced if trial.trace]

    def first_wrong(self, test: Test) -> Trial | None:
        """Return the smallest wrong answer of the right type that passes `test`."""
        return next((trial for trial in self.wrong if trial.usable and test(trial)), None)

    def first_failing(self, test: Test) -> Trial | bool:
        """Return the smallest failure that passes `test`, to show a mistake on, or else True."""
        return next((trial for trial in self.failing if test(trial)), True)

    def each_wrong(self, test: Test) -> bool:
        """Return whether every wrong answer is of the right type and passes `test`."""
        return every(self.wrong, lambda trial: trial.usable and test(trial))

    def answers_like(self, model: Test) -> bool:
        """Return whether the model predicts every answer, some of which are wrong."""
        explains_a_failure = any(t.usable and not t.right_answer for t in self.light)
        in_full = (trial for trial in self.light if not trial.ended_by("endless"))
        return explains_a_failure and every(in_full, lambda t: t.answer == model(t))

    def counts_like(self, model: Test) -> bool:
        """Return whether the model predicts every step count, some of which are wrong."""
        explains_a_failure = any(not trial.right_steps for trial in self.light)
        return explains_a_failure and every(
            self.light, lambda t: not t.fault and t.steps == model(t)
        )

    def fails_only_when(self, condition: Test) -> bool:
        """Return whether every failure meets `condition`, and enough others passed to tell."""
        others = sum(trial.passed and not condition(trial) for trial in self.trials)
        return others >= _ENOUGH_PASSES and every(self.failing, condition)

    def search_is_right(self) -> bool:
        """Return whether every step count is right, so that the fault is not in the search."""
        return len(self.trials) > _ENOUGH_PASSES and all(trial.right_steps for trial in self.trials)

    def answers_are_right(self) -> bool:
        """Return whether every answer is right, so that only the steps are at fault."""
        return not self.wrong

    def wrong_just_when(self, condition: Test) -> bool:
        """Return whether the answer is wrong on just those inputs that meet `condition`."""
        enough = len(self.trials) - len(self.wrong) >= _ENOUGH_PASSES and bool(self.wrong)
        return enough and all(t.right_answer != bool(condition(t)) for t in self.trials)


Rule = Callable[[Evidence], Any]


@dataclass(frozen=True)
class Mistake:
    name: str
    explanation: str
    applies: Rule
    names_an_error: bool = False  # the student reads the sentence for the exception instead
    edit: str = ""  # the kinds of proven edit that show it, between "|", where no rule does
    change: str = ""  # a pattern that one of that edit's lines has, each after "- " or "+ "
    instead_of: tuple[str | None, ...] = ()  # what the rules make of such a program
    asks: tuple[tuple[str, str], ...] = ()  # words of a question, and the pattern that it needs

    def is_shown_by(self, repair: Repair) -> bool:
        """Return whether the repair is the one edit that removes this mistake."""
        of_its_kind = len(repair.kinds) == 1 and repair.kinds[0] in self.edit.split("|")
        return of_its_kind and any(re.search(self.change, line) for line in repair.change)

    def explanation_for(self, code: str) -> str:
        """Return the explanation without its sentences about things that this code lacks."""
        lacking = [words for words, pattern in self.asks if not re.search(pattern, code)]
        kept: list[str] = []
        for sentence in _BETWEEN_SENTENCES.split(self.explanation):
            if any(words in sentence for words in lacking):
                continue
            if lacking and sentence.startswith("Or ") and not (kept and kept[-1].endswith("?")):
                sentence = sentence[3].upper() + sentence[4:]
            kept.append(sentence)
        return " ".join(kept)


def diagnose(
    mistakes: Iterable[Mistake], evidence: Evidence
) -> tuple[Mistake | None, Trial | None]:
    """Return the first mistake whose rule applies, and any trial that the rule points at."""
    for mistake in mistakes:
        if found := mistake.applies(evidence):
            return mistake, found if isinstance(found, Trial) else None
    return None, None


class Mistakes:
    """Rules in the order in which they are tried.

    A rule is a function: its name is the mistake's, and its docstring is what the student
    reads. It says what the program was seen to do, and only asks about the code, which it has
    not seen. Instead of True, a rule may return the failing trial that shows its mistake best.
    """

    def __init__(self) -> None:
        self._mistakes: list[Mistake] = []

    def __iter__(self) -> Iterator[Mistake]:
        return iter(self._mistakes)

    def __call__(self, rule: Rule) -> Rule:
        self.add(rule.__name__.replace("_", "-"), rule.__doc__ or "", rule)
        return rule

    def asks(self, patterns: Mapping[str, str]) -> Callable[[Rule], Rule]:
        """Add a rule, and tie sentences of its docstring to things in the student's code.

        The sentence that holds a key's words is left out unless its regular expression is found.
        """

        def add(rule: Rule) -> Rule:
            self(rule)
            mistake = self._mistakes.pop()
            for words, pattern in patterns.items():
                re.compile(pattern)  # so that the author meets a bad one, and not the student
                if not any(words in s for s in _BETWEEN_SENTENCES.split(mistake.explanation)):
                    raise ValueError(f"no sentence of {mistake.name} holds the words {words!r}")
            self._mistakes.append(replace(mistake, asks=tuple(patterns.items())))
            return rule

        return add

    def add(self, name: str, explanation: str, rule: Rule) -> None:
        self._mistakes.append(Mistake(name, " ".join(explanation.split()), rule))

    def add_proven(
        self,
        name: str,
        explanation: str,
        edit: str,
        instead_of: tuple[str | None, ...],
        change: str = "",
    ) -> None:
        """A mistake that has no rule: it is named once an edit of this kind has repaired it."""
        unruled = Mistake(name, explanation, lambda _: False)
        self._mistakes.append(replace(unruled, edit=edit, change=change, instead_of=instead_of))

    def include(self, others: Iterable[Mistake]) -> None:
        self._mistakes.extend(others)


@dataclass(frozen=True)
class Finding:
    """A mistake whose rule applies. It is asked again, of other evidence, to see why it does."""

    mistake: Mistake
    evidence: Evidence

    def example(self, failing: Sequence[Trial]) -> Trial:
        """Return the first failure if the rule explains it, or else the one that makes it true."""
        traced = {trial.case.id: trial for trial in self.evidence.traced if not trial.passed}
        failing = [traced.get(trial.case.id, trial) for trial in failing]
        if self.explains(failing[0]):
            return failing[0]
        enough = bisect(range(len(failing) - 1), False, key=lambda n: self._given(failing[: n + 1]))
        return failing[enough]

    def explains(self, trial: Trial) -> bool:
        """Return whether the rule holds with this failure alone, or only while this one fails."""
        if self._given([trial]):
            return True
        return self._holds(self._with(trial)) and not self._holds(self._with(_as_if_right(trial)))

    def is_about_steps(self, trial: Trial) -> bool:
        """Return whether the rule would explain this failure even if the answer were right."""
        return not trial.right_steps and self.explains(_with_right_answer(trial))

    def _given(self, failures: Sequence[Trial]) -> bool:
        passing = [trial for trial in self.evidence.trials if trial.passed]
        rerun = {trial.case.id for trial in self.evidence.traced}
        traced = [trial for trial in failures if trial.seen.trace or trial.case.id in rerun]
        return self._holds(Evidence([*passing, *failures], traced))

    def _with(self, trial: Trial) -> Evidence:
        def put_in(trials: Sequence[Trial]) -> list[Trial]:
            return [*(t for t in trials if t.arguments != trial.arguments), trial]

        return Evidence(put_in(self.evidence.trials), put_in(self.evidence.traced))

    def _holds(self, evidence: Evidence) -> bool:
        try:
            return bool(self.mistake.applies(evidence))
        except (LookupError, ValueError, TypeError):  # a rule may count on cases that are left out
            return False


def _with_right_answer(trial: Trial) -> Trial:
    seen = replace(trial.seen, answer=trial.expected, fault=None)
    return replace(trial, seen=seen, answer=trial.expected, right_answer=True)


def _as_if_right(trial: Trial) -> Trial:
    repaired = _with_right_answer(trial)
    if trial.right_steps:
        return repaired
    return replace(
        repaired, seen=replace(repaired.seen, steps=trial.case.steps[0]), right_steps=True
    )
