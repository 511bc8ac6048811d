"""Credit for nearly right work: the share of an exercise's points that a failure still earns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.result import ExerciseResult


class Share(NamedTuple):
    percent: float
    reason: str


@dataclass(frozen=True)
class Credit:
    """The config's `[credit]`, in per cent."""

    one_edit: float = 0
    two_edits: float = 0
    causes: dict[str, float] = field(default_factory=dict)  # by "mistake" or "exercise.mistake"

    def share(self, result: ExerciseResult) -> Share | None:
        """Return the highest share that applies, if that is more than the exercise has scored."""
        best = max(self._shares(result), default=None) if result.is_attempt else None
        return best if best and best.percent * result.max_score > 100 * result.score else None

    def doubt(self, result: ExerciseResult) -> str:
        """Say why the exercise may deserve credit that could not be given."""
        most = max(self.one_edit, self.two_edits) * result.max_score
        if result.search_ended == "clock" and most > 100 * result.score:
            return (
                f"{result.id}: the clock cut the search for a repair short, so credit may be due."
            )
        if not result.is_attempt and self._for_cause(result):
            return (
                f"{result.id}: {result.mistake} has credit in the config, but the code was not "
                "shown to be a real attempt, so none was given."
            )
        return ""

    def _shares(self, result: ExerciseResult) -> Iterator[Share]:
        if result.edits_needed == 1:
            yield Share(max(self.one_edit, self.two_edits), "one edit from right")
        if result.edits_needed == 2:
            yield Share(self.two_edits, "two edits from right")
        yield Share(self._for_cause(result), f"the mistake is {result.mistake}")

    def _for_cause(self, result: ExerciseResult) -> float:
        names = (f"{result.id}.{result.mistake}", result.mistake or "")
        return max(self.causes.get(name, 0) for name in names)
