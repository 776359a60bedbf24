"""Ranking pairs by how much they share of what is rare in the class."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from grading.similarity.fingerprints import Prints, fingerprints, hashes_in, is_among
from grading.similarity.works import Writing

# What a run is worth that two hand-ins have, and no other. docs/benchmarks.md says how these
# numbers were chosen.
_WORTH = {"shape": 1, "code": 0.25, "comments": 0.5, "prose": 0.5}
_CHANCE = 15  # a score that honest pairs seldom pass
_TIMES_USUAL = 4  # where all work is alike, chance is this many times the usual score
_SMALL_CLASS = 10  # in a smaller one, a few who copy would set what is usual
_MOST_HOLDERS = 12  # what more hand-ins have says nothing about any two of them
_OWN_RUNS = 20  # with fewer, a file is hardly more than the handout

Indices = tuple[int, int]


@dataclass(frozen=True)
class Pair:
    works: tuple[Writing, Writing]
    identical: tuple[str, ...]  # "code files", "reports", both or neither


class Ranking:
    def __init__(
        self, works: list[Writing], handout: Iterable[str], answers: Iterable[str] = ()
    ) -> None:
        """Both texts are left out. But files that are identical may hold just the `answers`."""
        self._works, self._handout = works, hashes_in(handout)
        self._given = np.union1d(self._handout, hashes_in(answers))
        self._rare: dict[str, np.ndarray] = {}  # by kind: the hashes that a few have
        self._scores: dict[Indices, float] = defaultdict(float)
        hashes = defaultdict(list)
        for work in works:
            for kind, runs in _own_runs(work, self._given).items():
                hashes[kind].append(np.unique(runs.hashes))
        for kind, each in hashes.items():
            self._compare(kind, each)

    def _compare(self, kind: str, hashes: list[np.ndarray]) -> None:
        size = len(hashes)
        holders = np.repeat(np.arange(size), [len(own) for own in hashes])
        values, run, counts = np.unique(
            np.concatenate(hashes), return_inverse=True, return_counts=True
        )
        is_rare = counts <= min(_MOST_HOLDERS, max(3, size // 4))
        self._rare[kind] = values[is_rare & (counts > 1)]
        weights = is_rare / np.maximum(counts - 1, 1)
        totals = np.bincount(holders, weights[run], size)

        shared = np.flatnonzero((is_rare & (counts > 1))[run])
        shared = shared[np.argsort(run[shared], kind="stable")]
        run, holders = run[shared], holders[shared]
        numbers, gains = [], []
        for gap in range(1, _MOST_HOLDERS):  # a run's holders now stand next to each other
            at = np.flatnonzero(run[gap:] == run[:-gap])
            numbers.append(holders[at] * size + holders[at + gap])
            gains.append(weights[run[at]])
        pairs, which = np.unique(np.concatenate(numbers), return_inverse=True)
        ones, others = divmod(pairs, size)
        amounts = np.bincount(which, np.concatenate(gains))
        if kind in ("shape", "code"):  # long programs share more by chance, so the share counts too
            amounts = amounts**2 / np.sqrt(totals[ones] * totals[others])
        for one, other, amount in zip(ones.tolist(), others.tolist(), amounts, strict=True):
            self._scores[one, other] += _WORTH[kind] * amount

    def ranked(self) -> list[Pair]:
        """The pairs with identical files, and then the others that share more than chance."""
        identical, chance = self._identical(), self._chance()
        found = identical.keys() | {pair for pair, score in self._scores.items() if score > chance}
        order = sorted(found, key=lambda p: (p not in identical, -self._scores.get(p, 0), p))
        return [
            Pair((self._works[one], self._works[other]), tuple(identical.get((one, other), ())))
            for one, other in order
            if self._works[one].is_apart_from(self._works[other])
        ]

    def _chance(self) -> float:
        """The usual score is that with the second nearest, since the nearest may be a copy."""
        if len(self._works) < _SMALL_CLASS:
            return _CHANCE
        nearest = [[0.0, 0.0] for _ in self._works]
        for (one, other), score in self._scores.items():
            nearest[one].append(score)
            nearest[other].append(score)
        usual = float(np.median([sorted(scores)[-2] for scores in nearest]))
        return max(_CHANCE, _TIMES_USUAL * usual)

    def _identical(self) -> dict[Indices, list[str]]:
        """Each later holder of a file is paired with the first, however many they are."""
        holders = defaultdict(list)
        for at, work in enumerate(self._works):
            holders["code files", "code", work.code_digest].append(at)
            holders["reports", "prose", work.report_digest].append(at)
        found = defaultdict(list)
        for (name, kind, digest), (first, *later) in holders.items():
            if digest and later and self._is_worked_on(self._works[first], kind):
                for other in later:
                    found[first, other].append(name)
        return found

    def _is_worked_on(self, work: Writing, kind: str) -> bool:
        is_scanned = kind == "prose" and not work.has_text
        return is_scanned or len(_own_runs(work, self._handout)[kind].hashes) >= _OWN_RUNS

    def rare_runs(self, work: Writing) -> Prints:
        own = _own_runs(work, self._given).items()
        return {kind: runs.only(is_among(runs.hashes, self._rare[kind])) for kind, runs in own}


def _own_runs(work: Writing, given: np.ndarray) -> Prints:
    prints = fingerprints(work.code, work.sentences)
    return {kind: runs.without(given) for kind, runs in prints.items()}
