"""Choose the failure to show beside a cause: one that the cause's own rule rests on."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.model.trial import Trial
from grader.spec.diagnosis import Evidence, Mistake


@dataclass(frozen=True)
class Finding:
    """A mistake whose rule applies. It is asked again, of other evidence, to see why it does."""

    mistake: Mistake
    evidence: Evidence

    def example(self, failing: Sequence[Trial]) -> Trial:
        """The first of `failing` if it will do, or else the one with which the rule comes true."""
        traced = {trial.arguments: trial for trial in self.evidence.traced if not trial.passed}
        failing = [traced.get(trial.arguments, trial) for trial in failing]
        if self.explains(failing[0]):
            return failing[0]
        enough = bisect(range(len(failing) - 1), False, key=lambda n: self._given(failing[: n + 1]))
        return failing[enough]

    def explains(self, trial: Trial) -> bool:
        """The rule holds with this as the only failure, or holds only while this one fails."""
        if self._given([trial]):
            return True
        return self._holds(self._with(trial)) and not self._holds(self._with(_as_if_right(trial)))

    def is_about_steps(self, trial: Trial) -> bool:
        """It would explain this failure even if the answer were right."""
        return not trial.right_steps and self.explains(_with_right_answer(trial))

    def _given(self, failures: Sequence[Trial]) -> bool:
        passing = [trial for trial in self.evidence.trials if trial.passed]
        rerun = {trial.arguments for trial in self.evidence.traced}
        traced = [trial for trial in failures if trial.seen.trace or trial.arguments in rerun]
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
    mended = _with_right_answer(trial)
    if trial.right_steps:
        return mended
    return replace(mended, seen=replace(mended.seen, steps=trial.case.steps[0]), right_steps=True)
