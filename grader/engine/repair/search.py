"""Try the likeliest edits first, on the smallest failing case first, and prove what is left."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from grader.engine.repair.bench import Texts, Workbench
from grader.engine.repair.catalogue import edits_of
from grader.engine.repair.evidence import (
    characters_in,
    error_in,
    lines_run,
    outcome,
    progress,
    suspicion_of,
    telling_cases,
    what_was_seen,
)
from grader.engine.repair.source import Edit
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.trial import Case, Trial
from grader.sandbox.inside.variants import STOPPED

_MOST_EDITS_OF_A_STATEMENT = 8000
_AS_GOOD = 0.45  # an edit that costs no more than this over the best is a rival to it
_FURTHEST_SECOND_EDIT = 2.65
_TO_FINISH = 200_000  # lines past the budget, for those that have passed their first case
_MOST_PLACES = 3
_FIRST_EDITS = 5  # that a second is looked for after


@dataclass(frozen=True, eq=False)
class Candidate:
    texts: Texts
    edits: tuple[tuple[Statement, Edit], ...] = ()
    suspicion: float = 0  # of the last edit's line, from 0 to 1

    @property
    def cost(self) -> float:
        return self.edits[-1][1].cost

    @property
    def rank(self) -> float:
        return self.cost - 0.6 * self.suspicion

    @property
    def place(self) -> tuple[Statement, int]:
        return self.edits[-1][0], self.edits[-1][1].line


class Search:
    def __init__(
        self,
        bench: Workbench,
        editable: Sequence[Statement],
        trials: Sequence[Trial],
        scored: Sequence[Case],
        spare: Sequence[Case],
    ) -> None:
        self._bench, self._editable, self._scored = bench, editable, scored
        self._skipped = {skipped[:2] for skipped in trials[0].seen.skipped}
        self._all = sorted([*scored, *spare], key=lambda case: case.heavy)
        self._screen = telling_cases(trials)
        self._first = next(trial for trial in trials if not trial.passed)
        self._history = [t.case for t in trials[: [t.passed for t in trials].index(False)]][-3:]
        self._characters = characters_in(case.arguments for case in self._screen)
        self._promising: dict[Candidate, float] = {}  # each with its gain on one case
        self._failures: Counter[Case] = Counter()  # of those that had passed their first case
        self._hard: list[Case] = []  # that a candidate failed when it had passed the screen

    def repairs(self) -> list[Candidate]:
        """The best, and then the best at each other place that is as good."""
        if found := self._after(Candidate({}), limits.REPAIR_LINES, _MOST_PLACES):
            return found
        until = self._bench.work + limits.REPAIR_LINES
        firsts = self._best_beginnings(self._bench.work + limits.REPAIR_LINES // 4)
        for left, first in zip(range(len(firsts), 0, -1), firsts, strict=True):
            share = (until - self._bench.work) // min(left, 3)
            if found := self._after(first, self._bench.work + share, 1):
                return found
        return []

    def _after(self, base: Candidate, until: int, places: int) -> list[Candidate]:
        surveyed = self._survey(base, until)
        failing = [trial for trial in surveyed if not trial.passed]
        if not failing:
            return []
        opening = self._opening(base, failing[0].case, until)
        waiting = sorted(self._candidates(base, surveyed, len(opening) == 1), key=lambda c: c.rank)
        # A version that gives up at once passes many cases, but not the one with most to do.
        busiest = sorted((t for t in surveyed if t.passed), key=lambda t: t.seen.lines_run)[-1:]
        self._failures.update(trial.case for trial in (*busiest, *failing[-1:]))
        found: list[Candidate] = []
        size = 120
        while waiting and self._bench.work < until and not self._bench.broken:
            batch, waiting, size = waiting[:size], waiting[size:], min(2 * size, 400)
            batch = self._sift(batch, opening, until, None if base.edits else failing[0])
            deadliest = [case for case, _ in self._failures.most_common(3) if case not in opening]
            for cases in (deadliest[:2], self._screen):
                batch = self._sift(batch, cases, until + _TO_FINISH)
            for candidate in sorted(batch, key=lambda c: c.cost):
                found = self._with(candidate, found, until, places)
            if found:
                waiting = [c for c in waiting if c.cost <= found[0].cost + _AS_GOOD and places > 1]
        return found

    def _with(
        self, new: Candidate, found: list[Candidate], until: int, places: int
    ) -> list[Candidate]:
        """`found`, with `new` if it is proven and either better or a rival."""
        ranked = sorted([*found, new], key=lambda candidate: candidate.cost)
        kept: list[Candidate] = []
        for candidate in ranked:
            rival = candidate.cost <= ranked[0].cost + _AS_GOOD and len(kept) < places
            if rival and not any(_same_mistake(candidate, other) for other in kept):
                kept.append(candidate)
        return kept if new in kept and self._proven(new, until) else found

    def _proven(self, candidate: Candidate, until: int) -> bool:
        if self._bench.broken or not self._sift(
            [candidate], self._hard[-4:], until + 2 * _TO_FINISH
        ):
            return False
        trials = self._bench.confirm(candidate.texts, self._all)
        if not trials[-1].passed:
            self._hard += [trials[-1].case] if not trials[-1].case.heavy else []
            self._promising[candidate] = 3
            return False
        exercise = self._bench.harness.exercise
        parts = exercise.parts([trial for trial in trials if trial.case.origin != "spare"])
        loads = len(trials[0].seen.skipped) <= len(self._skipped)
        return (
            loads and len(trials) == len(self._all) and all(p.score == p.max_score for p in parts)
        )

    def _sift(
        self,
        candidates: list[Candidate],
        cases: Sequence[Case],
        until: int,
        before: Trial | None = None,
    ) -> list[Candidate]:
        """Those that pass. Those that get anywhere new from `before` may be half of a repair."""
        if not cases:
            return candidates
        results = self._bench.screen([candidate.texts for candidate in candidates], cases, until)
        passing = []
        for trials, candidate in zip(results, candidates, strict=False):
            if all(trial.passed for trial in trials):
                passing.append(candidate)
            elif len(cases) > 2:
                self._failures.update(trial.case for trial in trials if not trial.passed)
            if before and progress(trials[-1]) >= progress(before):
                differs = outcome(trials[-1]) != outcome(before)
                if differs or (candidate.cost < 1.35 and not before.fault):
                    self._promising[candidate] = progress(trials[-1]) - progress(before)
        return passing

    def _survey(self, base: Candidate, until: int) -> list[Trial]:
        cases = [*self._screen, *self._hard[-2:]]
        surveys = list(self._bench.screen([base.texts], cases, until, survey=True))
        trials = surveys[0] if surveys else []
        for trial in trials:
            if not (trial.fault and trial.fault.text == STOPPED):
                self._bench.fuel[trial.case] = 3 * trial.seen.lines_run
        return trials

    def _opening(self, base: Candidate, case: Case, until: int) -> list[Case]:
        """The first failing case, after some others if it fails only then."""
        passes_alone = self._sift([base], [case], until)
        return [*self._history, self._screen[0], case] if passes_alone else [case]

    def _candidates(
        self, base: Candidate, surveyed: Sequence[Trial], fails_alone: bool
    ) -> Iterator[Candidate]:
        seen = what_was_seen(surveyed, self._characters, self._editable)
        suspicion = suspicion_of(surveyed)
        failing = [trial for trial in surveyed if not trial.passed]
        reached = {
            line for t in (failing[:1] if fails_alone else surveyed) for line in lines_run(t)
        }
        for statement in self._editable:
            text = base.texts.get(statement, statement.source)
            runs_in_calls = text.lstrip().startswith(("def", "@", "class"))
            best: dict[str, Edit] = {}
            seen = replace(
                seen, error=error_in(statement, text, failing[0] if base.edits else self._first)
            )
            for edit in islice(edits_of(text, seen), _MOST_EDITS_OF_A_STATEMENT):
                lines = [(statement.file, statement.line + line - 1) for line in edit.reaches]
                if lines and runs_in_calls and reached.isdisjoint(lines):
                    continue
                if edit.text not in best or edit.cost < best[edit.text].cost:
                    best[edit.text] = edit
            for edit in best.values():
                too_far = base.edits and edit.cost > _FURTHEST_SECOND_EDIT
                if edit.text not in (text, statement.source) and not too_far:
                    yield Candidate(
                        {**base.texts, statement: edit.text},
                        (*base.edits, (statement, edit)),
                        suspicion.get((statement.file, statement.line + edit.line - 1), 0.5),
                    )

    def _best_beginnings(self, until: int) -> list[Candidate]:
        """The single edits that get furthest, no two of which behave alike."""
        candidates = sorted(self._promising, key=lambda c: c.cost - min(self._promising[c], 1))
        cases = [*self._screen[::2], *self._hard[-2:]]
        results = self._bench.screen([{}, *(c.texts for c in candidates)], cases, until)
        unedited = next(results, [])
        behaviours: dict[object, tuple[float, Candidate]] = {}
        for trials, candidate in zip(results, candidates, strict=False):
            gain = sum(map(progress, trials)) - sum(map(progress, unedited))
            if gain > 0 or (gain == 0 and [*map(outcome, trials)] != [*map(outcome, unedited)]):
                merit = gain / len(cases) - 0.25 * candidate.cost
                behaviours.setdefault(tuple(map(outcome, trials)), (merit, candidate))
        ranked = sorted(behaviours.values(), key=lambda pair: -pair[0])
        return [candidate for _, candidate in ranked[:_FIRST_EDITS]]


def _same_mistake(one: Candidate, other: Candidate) -> bool:
    """At one line, or one missing statement put into either of two gaps."""
    (statement, edit), (its_statement, its) = one.edits[-1], other.edits[-1]
    same_lines = sorted(edit.text.split()) == sorted(its.text.split())
    return statement is its_statement and (edit.line == its.line or same_lines)
