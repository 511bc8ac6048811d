"""A beam search for a whole repair: the likeliest edits first, on the smallest failing case."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import combinations, islice, takewhile

from grader.engine.repair import evidence
from grader.engine.repair.bench import Workbench
from grader.engine.repair.candidates import Candidate, Change, with_only
from grader.engine.repair.catalogue import edits_of
from grader.engine.repair.evidence import outcome, progress
from grader.intake.statements import Statement
from grader.model import limits
from grader.model.trial import Case, Trial

_WIDTHS = (1, 6, 4, 3)  # how many versions get a first, a second, a third and a fourth edit
_MOST_EDITS = 8000  # that are made of one statement
_MOST_WAITING = 3000  # versions that are held at once; the budget reaches no more
_AS_GOOD = 0.45  # an edit that costs no more than this over the best is a rival to it
_FURTHEST_LATER_EDIT = 2.65
_TO_FINISH = 200_000  # lines past the budget, for those that have passed their first case
_MOST_PLACES = 3


class Search:
    def __init__(
        self,
        bench: Workbench,
        editable: Sequence[Statement],
        trials: Sequence[Trial],
        cases: Sequence[Case],
        example: Trial,
    ) -> None:
        """`trials` is the graded run, and `cases` holds the spare ones too."""
        self._bench, self._editable = bench, editable
        self._all = sorted(cases, key=lambda case: case.heavy)
        self._light = [case for case in cases if not case.heavy]
        self._steps = {trial.case: trial.steps for trial in trials if trial.right_steps}
        self._skipped = trials[0].seen.skipped
        self._screen = evidence.telling_cases(trials, example)
        self._history = [*takewhile(self._screen[0].__ne__, (t.case for t in trials))][-3:]
        self._wary = any(trial.ended_by("timeout", "asleep", "memory") for trial in trials)
        self._promising: dict[Candidate, float] = {}  # each with its gain on one case
        self._failures: Counter[Case] = Counter()  # of those that had passed their first case
        self._hard: list[Case] = []  # that a candidate failed when it had passed the screen
        self._written: list[Trial] = []  # the survey of the program as the student wrote it
        self._bases: list[Candidate] = []  # whose further edits have been tried
        self.beginnings: list[Candidate] = []  # the single edits that get furthest

    def repairs(self) -> list[Candidate]:
        """Return the best whole repair, and for one edit the best at each other place too."""
        beam = [Candidate({})]
        for depth, width in enumerate(_WIDTHS):
            lines = limits.REPAIR_LINES // max(depth, 1)
            if depth:
                beam = self._furthest(self._bench.work + lines // 3)
            if depth == 1:
                self.beginnings = beam
            until, left = self._bench.work + lines, width
            for base in beam[: 3 * width]:
                share = (until - self._bench.work) // min(left, 3)
                surveyed = self.survey(base, [*self._screen, *self._hard[-2:]])
                self._written = self._written or surveyed
                if all(t.passed for t in surveyed) or self._dead_code(base, surveyed):
                    continue
                self._bases.append(base)
                if found := self._after(base, surveyed, self._bench.work + share):
                    return [self._minimal(found[0])] if depth else _makers_first(found)
                if not (left := left - 1):
                    break
        return []

    def _after(self, base: Candidate, surveyed: Sequence[Trial], until: int) -> list[Candidate]:
        """Return the whole repairs that are one edit away from `base`."""
        failing = [trial for trial in surveyed if not trial.passed]
        opening = self._opening(failing[0].case, base, until)
        ranked = self._successors(base, surveyed, fails_alone=len(opening) == 1)
        waiting = [each for _, each in nsmallest(_MOST_WAITING, ranked, key=lambda pair: pair[0])]
        # A version that gives up at once passes many cases, but not the one with most to do.
        busiest = sorted((t for t in surveyed if t.passed), key=lambda t: t.seen.lines_run)[-1:]
        self._failures.update(trial.case for trial in (*busiest, *failing[-1:]))
        found: list[Candidate] = []
        size = 400 if base.changes else 120
        while waiting and self._bench.work < until and not self._bench.broken:
            batch, waiting, size = waiting[:size], waiting[size:], min(2 * size, 400)
            batch = self._sift(batch, opening, until, failing[0])
            deadliest = [case for case, _ in self._failures.most_common(3) if case not in opening]
            for cases in (deadliest[:2], [*self._screen, *self._hard[-4:]]):
                batch = self._sift(batch, cases, until + _TO_FINISH)
            for candidate in sorted(batch, key=lambda c: c.cost):
                rivals = _rivals([*found, candidate])
                if candidate in rivals and self._proven(candidate):
                    found = rivals
                    if base.changes:
                        return found
            if found:
                waiting = [c for c in waiting if c.cost <= found[0].cost + _AS_GOOD]
        return found

    def _minimal(self, repair: Candidate) -> Candidate:
        """Return the repair without the edits that it does not need."""
        sizes = range(1, len(repair.changes))
        parts = (with_only(some) for size in sizes for some in combinations(repair.changes, size))
        passing = self._sift([*filter(None, parts)], self._screen, self._soon)
        return next(filter(self._proven, passing), repair)

    @property
    def _soon(self) -> int:
        return self._bench.work + _TO_FINISH

    def _proven(self, candidate: Candidate) -> bool:
        """Return whether every case passes in a run as it is graded, with no code left dead."""
        if self._bench.broken or self.leaves_dead_code(candidate):
            self._promising.pop(candidate, None)
            return False
        trials: list[Trial] = []
        if self._wary:  # a run in full would wait for an endless loop, and few of them are allowed
            trials = next(self._bench.screen([candidate.texts], self._light, self._soon), [])
        if all(trial.passed for trial in trials):
            trials = self._bench.confirm(candidate.texts, self._all)
        if failed := next((trial.case for trial in trials if not trial.passed), None):
            self._hard += [] if failed.heavy else [failed]
            self._wary = True
            return False
        if self._searches_on(candidate, trials):
            return False
        parts = self._bench.harness.exercise.parts([t for t in trials if t.case.origin != "spare"])
        loads = len(trials[0].seen.skipped) <= len(self._skipped)
        return (
            loads and len(trials) == len(self._all) and all(p.score == p.max_score for p in parts)
        )

    def _searches_on(self, candidate: Candidate, trials: Sequence[Trial]) -> bool:
        """Return whether it removes a `break` that ended the search in time.

        A range of right step counts can hide the extra steps, so no case would fail.
        """
        removes = any(
            new.count("break") < s.source.count("break") for s, new in candidate.texts.items()
        )
        return removes and any(t.steps > self._steps.get(t.case, t.steps) > 0 for t in trials)

    def leaves_dead_code(self, candidate: Candidate) -> bool:
        """Return whether a line that is new, or that ran before, now runs on no case."""
        some = self.survey(candidate, self._screen)
        return self._dead_code(candidate, some) and self._dead_code(
            candidate, self.survey(candidate, self._light)
        )

    def _dead_code(self, candidate: Candidate, surveyed: Sequence[Trial]) -> bool:
        for statement in self._editable:
            before = self._bench.lines_run(statement, self._written)
            after = self._bench.lines_run(statement, surveyed)
            text, written = candidate.text_of(statement), statement.source
            dead = evidence.dead_lines(text, after) - evidence.dead_lines(written, before)
            is_idle = text != written and evidence.idle_parts(text) > evidence.idle_parts(written)
            if is_idle or (dead and (before or after)):
                return True
        return False

    def _sift(
        self,
        candidates: list[Candidate],
        cases: Sequence[Case],
        until: int,
        before: Trial | None = None,
    ) -> list[Candidate]:
        """Return those that pass. Those that get anywhere new from `before` are kept in mind."""
        if not cases:
            return candidates
        results = self._bench.screen([candidate.texts for candidate in candidates], cases, until)
        passing = []
        for trials, candidate in zip(results, candidates, strict=False):
            if all(trial.passed for trial in trials):
                passing.append(candidate)
            elif len(cases) > 2:
                self._failures.update(trial.case for trial in trials if not trial.passed)
            if before and (gain := progress(trials[-1]) - progress(before)) >= 0:
                differs = outcome(trials[-1]) != outcome(before)
                classic = candidate.changes[-1].edit.cost < 1.35  # it may tell on another case
                respelt = candidate.changes[-1].edit.kind == "misspelling"
                if gain or respelt or differs or (classic and not before.fault):
                    self._promising[candidate] = gain
        return passing

    def survey(self, version: Candidate, cases: Sequence[Case]) -> list[Trial]:
        trials = next(self._bench.screen([version.texts], cases, self._soon, survey=True), [])
        for trial in trials:
            if not evidence.was_stopped(trial):
                self._bench.fuel[trial.case] = 3 * trial.seen.lines_run
        return trials

    def _opening(self, case: Case, base: Candidate, until: int) -> list[Case]:
        """Return the first failing case, after some others if it fails only then."""
        passes_alone = self._sift([base], [case], until)
        return [*self._history, self._screen[0], case] if passes_alone else [case]

    def _successors(
        self, base: Candidate, surveyed: Sequence[Trial], fails_alone: bool
    ) -> Iterator[tuple[float, Candidate]]:
        """Yield each version that is one edit further, after its rank. The lowest goes first."""
        seen = evidence.what_was_seen(self._bench.harness.exercise.id, surveyed, self._editable)
        suspicion = evidence.suspicion_of(surveyed)
        first = next(trial for trial in surveyed if not trial.passed)
        unloaded = evidence.unloaded(self._editable, self._skipped, first)
        for statement in [s for s in unloaded if s not in base.texts] or self._editable:
            text, label = base.text_of(statement), self._bench.label(statement)
            error = unloaded.get(statement) or evidence.error_in(label, first)
            blamed = evidence.blamed_lines(label, first)
            reached = self._bench.lines_run(statement, [first] if fails_alone else surveyed)
            runs_in_calls = text.lstrip().startswith(("def", "@", "class"))
            costs = {hash(text): 0.0, hash(statement.source): 0.0}  # the texts would fill memory
            for edit in islice(edits_of(text, replace(seen, error=error)), _MOST_EDITS):
                unreached = runs_in_calls and edit.reaches and reached.isdisjoint(edit.reaches)
                too_far = base.changes and edit.cost > _FURTHEST_LATER_EDIT
                if unreached or too_far or costs.get(hash(edit.text), 9) <= edit.cost:
                    continue
                costs[hash(edit.text)] = edit.cost
                cost = edit.cost - (_AS_GOOD if edit.line in blamed else 0)
                rank = cost - 0.6 * suspicion.get((label, edit.line), 0.5)
                yield rank, base.then(Change(statement, text, edit), cost)

    def _furthest(self, until: int) -> list[Candidate]:
        """Return the promising versions, the best first, and no two that behave alike."""
        gains, self._promising = self._promising, {}
        candidates = sorted(gains, key=lambda c: c.cost - min(gains[c], 1))
        cases = [*self._screen[::2], *self._screen[-1:], *self._hard[-2:]]
        versions = [*self._bases, *candidates]
        results = self._bench.screen([version.texts for version in versions], cases, until)
        runs = dict(zip(versions, results, strict=False))
        merits = {c: _merit(c, evidence.gains(runs[versions[0]], run)) for c, run in runs.items()}
        best: dict[object, Candidate] = {}
        for version in sorted(runs, key=lambda c: (c in gains, -merits[c])):
            best.setdefault((*map(outcome, runs[version]),), version)
        return [c for c in best.values() if c in gains]


def _merit(candidate: Candidate, gains: Sequence[float]) -> float:
    """A right edit seldom makes a case worse, and one that fits by chance often does."""
    net = sum(gain if gain > 0 else 2 * gain for gain in gains) / max(len(gains), 1)
    return net - 0.25 * candidate.cost


def _rivals(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the cheapest, and then the cheapest at each other place that is as good."""
    ranked = sorted(candidates, key=lambda candidate: candidate.cost)
    kept: list[Candidate] = []
    for candidate in ranked:
        rival = candidate.cost <= ranked[0].cost + _AS_GOOD and len(kept) < _MOST_PLACES
        if rival and not any(_same_mistake(candidate, other) for other in kept):
            kept.append(candidate)
    return kept


def _same_mistake(one: Candidate, other: Candidate) -> bool:
    """At one line, or one missing statement put into either of two gaps."""
    (statement, _, edit), (its_statement, _, its) = one.changes[-1], other.changes[-1]
    same_lines = sorted(edit.text.split()) == sorted(its.text.split())
    return statement is its_statement and (edit.line == its.line or same_lines)


def _makers_first(rivals: list[Candidate]) -> list[Candidate]:
    """Put last an edit that only adds code below a rival's line: it undoes the mistake there."""

    def undoes(candidate: Candidate) -> bool:
        late = candidate.changes[0]
        return late.only_adds and any(
            early.statement is late.statement
            and early.edit.line < late.edit.line
            and not early.only_adds
            for early in (rival.changes[0] for rival in rivals)
        )

    return sorted(rivals, key=undoes)
