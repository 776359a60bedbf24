"""Ranking pairs by how much they share of what is rare in the class."""

from dataclasses import dataclass

import numpy as np

from grading.similarity.fingerprints import KINDS, fingerprints
from grading.similarity.works import Work

STRONG = 0.35  # benchmarks/similar.py shows the scores on the class that this was chosen on
_MOST_HOLDERS = 12  # what more hand-ins have says nothing about any two of them


@dataclass(frozen=True)
class Pair:
    works: tuple[Work, Work]
    score: float  # from 0 to 1
    shares: dict[str, float]  # by kind

    @property
    def is_strong(self) -> bool:
        return self.score >= STRONG


class Comparison:
    def __init__(self, works: list[Work], handout: Work) -> None:
        self._works, self._rare = works, dict[str, set[int]]()
        self._given_lines = frozenset(line.strip() for line in handout.code.splitlines())
        given = fingerprints(handout)
        hashes: dict[str, list[np.ndarray]] = {kind: [] for kind in KINDS}
        for work in works:
            for kind, own in fingerprints(work, self._given_lines).items():
                hashes[kind].append(np.fromiter((h for h in own if h not in given[kind]), np.int64))
        self._shares = {kind: self._compare(kind, hashes[kind]) for kind in KINDS}

    def _compare(self, kind: str, hashes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The pairs that share anything rare, each as one number, and their shares."""
        size = len(hashes)
        holders = np.repeat(np.arange(size), [len(own) for own in hashes])
        values, run, counts = np.unique(
            np.concatenate(hashes), return_inverse=True, return_counts=True
        )
        is_rare = counts <= min(_MOST_HOLDERS, max(3, size // 4))
        self._rare[kind] = set(values[is_rare & (counts > 1)].tolist())
        weights = is_rare / np.sqrt(np.maximum(counts - 1, 1))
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
        # In a small class, even a usual way to write an answer has few holders.
        doubt = np.clip(np.sqrt(300 / size), 1, 3.5) if kind in ("code", "names") else 1
        smaller = np.minimum(totals[pairs // size], totals[pairs % size])
        return pairs, np.bincount(which, np.concatenate(gains)) / (smaller + KINDS[kind][1] * doubt)

    def ranked(self, top: int) -> list[Pair]:
        """The `top` pairs, and all strong ones. Each has someone in the class, and is no team."""
        numbers = np.unique(np.concatenate([pairs for pairs, _ in self._shares.values()]))
        shares = np.zeros((len(numbers), len(KINDS)))
        for column, (pairs, values) in enumerate(self._shares.values()):
            shares[np.searchsorted(numbers, pairs), column] = values
        # Squared, so that one clear sign outweighs several faint ones.
        scores = np.sqrt(1 - np.prod(1 - shares**2, axis=1))
        found: list[Pair] = []
        for at in np.argsort(-scores, kind="stable"):
            if len(found) >= top and scores[at] < STRONG:
                break
            one, other = (self._works[index] for index in divmod(numbers[at], len(self._works)))
            if (one.team or other.team) and one.team.isdisjoint(other.team):
                found.append(
                    Pair((one, other), scores[at], dict(zip(KINDS, shares[at], strict=True)))
                )
        return found

    def shared_lines(self, pair: Pair) -> list[dict[str, set[int]]]:
        """For each of the two, by kind, the lines that hold something rare that both have."""
        one, other = prints = [fingerprints(work, self._given_lines) for work in pair.works]
        rare = {kind: one[kind].keys() & other[kind].keys() & self._rare[kind] for kind in KINDS}
        return [{k: {line for h in rare[k] for line in own[k][h]} for k in KINDS} for own in prints]
