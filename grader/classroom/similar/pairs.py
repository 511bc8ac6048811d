"""Which sets of fingerprints are alike, found through an index in time near linear."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Fingerprints = NDArray[np.int64]  # each once

LEAST_SHARED = 150  # about half of what a solved file has
LEAST_SHARE = 0.7
_MOST_HOLDERS = 100  # that the index keeps for a fingerprint
_MOST_CANDIDATES = 100


def share_of(shared: int, one: int, other: int) -> float:
    """Of the smaller set, so that a part of a file can be a copy. 0 if too little is shared."""
    return shared / min(one, other) if shared >= LEAST_SHARED else 0.0


def matches(
    sets: Sequence[Fingerprints], first: int, related: Callable[[int, int], bool]
) -> Iterator[dict[int, float]]:
    """For each set from `first` on, the unrelated ones before it that are alike, with the share.

    The index only proposes candidates. Whether two are alike depends on those two alone, so the
    size of the class changes nothing, and a source that many share is not taken for common.
    """
    index = _Index(sets)
    for later in range(first, len(sets)):
        found = {}
        for earlier, shared in index.candidates(later):
            share = share_of(shared, len(sets[earlier]), len(sets[later]))
            if share >= LEAST_SHARE and not related(earlier, later):
                found[earlier] = share
        yield found


class _Index:
    def __init__(self, sets: Sequence[Fingerprints]) -> None:
        sizes = [len(each) for each in sets]
        _, numbers, self._counts = np.unique(
            np.concatenate(sets), return_inverse=True, return_counts=True
        )
        self._numbers = np.split(numbers, np.cumsum(sizes)[:-1])
        self._holders = np.repeat(np.arange(len(sets)), sizes)[np.argsort(numbers, kind="stable")]
        self._starts = np.cumsum(self._counts) - self._counts
        self._held = np.zeros(len(self._counts), dtype=bool)

    def candidates(self, later: int) -> list[tuple[int, int]]:
        """The sets before this one that share its rarest fingerprints, and how many in all."""
        own = self._numbers[later]
        if len(own) < LEAST_SHARED:
            return []
        kept = np.minimum(self._counts[own], _MOST_HOLDERS)
        offsets = np.arange(kept.sum()) - np.repeat(np.cumsum(kept) - kept, kept)
        holders = self._holders[np.repeat(self._starts[own], kept) + offsets]
        votes = np.bincount(holders, np.repeat(1 / self._counts[own], kept))[:later]
        voted = np.flatnonzero(votes)
        best = voted[np.argsort(-votes[voted], kind="stable")[:_MOST_CANDIDATES]].tolist()
        self._held[own] = True
        found = [(n, int(np.count_nonzero(self._held[self._numbers[n]]))) for n in best]
        self._held[own] = False
        return found
