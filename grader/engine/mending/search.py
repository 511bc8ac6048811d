"""Try the likeliest edits first, on the smallest failing case first, and prove what is left."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from grader.engine.mending.bench import Texts, Workbench
from grader.engine.mending.catalogue import edits_of
from grader.engine.mending.scope import Seen
from grader.engine.mending.source import Edit
from grader.intake.salvage import Statement
from grader.model import limits
from grader.model.trial import Case, Trial

_MOST_EDITS_OF_A_STATEMENT = 8000
_AS_GOOD = 0.45  # an edit that costs no more than this over the best is a rival to it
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
        self._screen = _telling_cases(trials)
        self._history = [t.case for t in trials[: [t.passed for t in trials].index(False)]][-3:]
        self._characters = _characters(case.arguments for case in self._screen)
        self._promising: list[Candidate] = []
        self._hard: list[Case] = []  # that a candidate failed when it had passed the screen

    def mends(self) -> list[Candidate]:
        """The best, and then the best at each other place that is as good."""
        if found := self._after(Candidate({}), limits.MEND_LINES, _MOST_PLACES):
            return found
        until = self._bench.work + limits.MEND_LINES
        firsts = self._best_beginnings(self._bench.work + limits.MEND_LINES // 4)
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
        more = [t.case for t in (*failing[1::2][:2], *[t for t in surveyed if t.passed][-1:])]
        found: list[Candidate] = []
        size = 120
        while waiting and self._bench.work < until and not self._bench.broken:
            batch, waiting, size = waiting[:size], waiting[size:], min(2 * size, 400)
            batch = self._sift(batch, opening, until, None if base.edits else failing[0])
            batch = self._sift(self._sift(batch, more, until), self._screen, until)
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
        if self._bench.broken or not self._sift([candidate], self._hard[-4:], until + 10**5):
            return False
        trials = self._bench.confirm(candidate.texts, self._all)
        if not trials[-1].passed:
            self._hard += [trials[-1].case] if not trials[-1].case.heavy else []
            self._promising.append(candidate)
            return False
        exercise = self._bench.attempt.exercise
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
        """Those that pass. Those that get anywhere new from `before` may be half of a mend."""
        if not cases:
            return candidates
        results = self._bench.screen([candidate.texts for candidate in candidates], cases, until)
        passing = []
        for trials, candidate in zip(results, candidates, strict=False):
            if all(trial.passed for trial in trials):
                passing.append(candidate)
            differs = before and _outcome(trials[-1]) != _outcome(before)
            if before and differs and _progress(trials[-1]) >= _progress(before):
                self._promising.append(candidate)
        return passing

    def _survey(self, base: Candidate, until: int) -> list[Trial]:
        cases = [*self._screen, *self._hard[-2:]]
        surveys = list(self._bench.screen([base.texts], cases, until, survey=True))
        trials = surveys[0] if surveys else []
        for trial in trials:
            if not trial.fault:
                self._bench.fuel[trial.case] = 3 * trial.seen.lines_run
        return trials

    def _opening(self, base: Candidate, case: Case, until: int) -> list[Case]:
        """The first failing case, after those before it if it fails only then."""
        if not self._sift([base], [case], until):
            return [case]
        return (
            [*self._history, *self._screen[: self._screen.index(case)][-2:], case, case]
            if case in self._screen
            else [case]
        )

    def _candidates(
        self, base: Candidate, surveyed: Sequence[Trial], fails_alone: bool
    ) -> Iterator[Candidate]:
        seen = _seen(surveyed, self._characters)
        suspicion = _suspicion(surveyed)
        failing = [trial for trial in surveyed if not trial.passed]
        reached = {line for t in (failing[:1] if fails_alone else surveyed) for line in _lines(t)}
        for statement in self._editable:
            text = base.texts.get(statement, statement.source)
            runs_in_calls = text.lstrip().startswith(("def", "@", "class"))
            best: dict[str, Edit] = {}
            for edit in islice(edits_of(text, seen), _MOST_EDITS_OF_A_STATEMENT):
                lines = [(statement.file, statement.line + line - 1) for line in edit.reaches]
                if lines and runs_in_calls and reached.isdisjoint(lines):
                    continue
                if edit.text not in best or edit.cost < best[edit.text].cost:
                    best[edit.text] = edit
            for edit in best.values():
                if edit.text not in (text, statement.source):
                    yield Candidate(
                        {**base.texts, statement: edit.text},
                        (*base.edits, (statement, edit)),
                        suspicion.get((statement.file, statement.line + edit.line - 1), 0.5),
                    )

    def _best_beginnings(self, until: int) -> list[Candidate]:
        """The single edits that get furthest, no two of which behave alike."""
        candidates = sorted(dict.fromkeys(self._promising), key=lambda candidate: candidate.cost)
        cases = [*self._screen[::2], *self._hard[-2:]]
        results = self._bench.screen([{}, *(c.texts for c in candidates)], cases, until)
        unedited = sum(map(_progress, next(results, [])))
        behaviours: dict[object, tuple[float, Candidate]] = {}
        for trials, candidate in zip(results, candidates, strict=False):
            gain = sum(map(_progress, trials)) - unedited
            if gain >= 0:
                merit = gain / len(cases) - 0.25 * candidate.cost
                behaviours.setdefault(tuple(map(_outcome, trials)), (merit, candidate))
        ranked = sorted(behaviours.values(), key=lambda pair: -pair[0])
        return [candidate for _, candidate in ranked[:_FIRST_EDITS]]


def _same_mistake(one: Candidate, other: Candidate) -> bool:
    """At one line, or one missing statement put into either of two gaps."""
    (statement, edit), (its_statement, its) = one.edits[-1], other.edits[-1]
    same_lines = sorted(edit.text.split()) == sorted(its.text.split())
    return statement is its_statement and (edit.line == its.line or same_lines)


def _outcome(trial: Trial) -> tuple[object, ...]:
    return trial.raw, trial.steps, trial.fault and trial.fault.text


def _progress(trial: Trial) -> float:
    stages = (
        (0.5, not trial.fault),
        (0.25, trial.usable),
        (1, trial.right_answer),
        (1, trial.right_steps),
    )
    return sum(worth for worth, reached in stages if reached)


def _telling_cases(trials: Sequence[Trial]) -> list[Case]:
    """The smallest that fails, then a spread of small ones that fail and that pass."""
    failing = [trial.case for trial in trials if not trial.passed]
    small = [trial for trial in trials if trial.case.steps[1] <= 150]
    others = [t.case for t in small if not t.passed and t.case is not failing[0]]
    passing = [trial.case for trial in small if trial.passed]
    return [failing[0], *_spread(others, 6), *_spread(passing, 5)]


def _spread(cases: list[Case], count: int) -> list[Case]:
    """Over the smaller two thirds: the largest are slow to run, and add little."""
    smaller = cases[: max(count, len(cases) * 2 // 3)]
    return smaller[:: math.ceil(len(smaller) / count) or 1]


def _lines(trial: Trial) -> Collection[tuple[str, int]]:
    return _pairs(trial, "lines", int)


def _pairs(trial: Trial, name: str, second: type) -> list[Any]:
    """The student's process wrote them, so they may be anything."""
    noted = trial.seen.facts.get(name)
    pairs = [p for p in noted if type(p) is tuple] if type(noted) is tuple else []
    return [pair for pair in pairs if [*map(type, pair)] == [str, second]]


def _suspicion(trials: Sequence[Trial]) -> dict[tuple[str, int], float]:
    """Ochiai's measure: high for a line that failing cases run and passing ones do not."""
    failures = sum(not trial.passed for trial in trials)
    in_any = Counter(line for trial in trials for line in _lines(trial))
    in_failing = Counter(line for t in trials if not t.passed for line in _lines(t))
    return {line: in_failing[line] / math.sqrt(failures * count) for line, count in in_any.items()}


def _seen(trials: Sequence[Trial], characters: Sequence[str]) -> Seen:
    shapes: dict[str, str] = {}
    for name, shape in (pair for trial in trials for pair in _pairs(trial, "shapes", str)):
        known = shapes.get(name, "NoneType")
        if known == "NoneType" or (shape != "NoneType" and len(shape) > len(known)):
            shapes[name] = shape
    names = dict(pair for trial in trials for pair in _pairs(trial, "globals", str))
    return Seen(names | shapes, frozenset(filter(str.isidentifier, names)), characters)


def _characters(values: Iterable[object]) -> list[str]:
    found: Counter[str] = Counter()
    unread = list(values)
    while unread:
        value = unread.pop()
        if isinstance(value, str):
            found.update(value)
        elif isinstance(value, tuple):
            unread += value
    return [c for c, _ in found.most_common(4) if c.isprintable() and c not in '"\\']
