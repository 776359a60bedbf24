"""What a pair shares, as lines that a person can count and compare."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from grading.similarity.fingerprints import GIVEN, Runs
from grading.similarity.ranking import Pair, Ranking

_QUOTED = 70  # characters

LinePair = tuple[int, int]  # a line of the one, and the line of the other that goes with it


@dataclass(frozen=True)
class SideBySide:
    """The code or the report of both."""

    sides: tuple[list[str], list[str]]
    rows: list[LinePair]

    def is_identical(self, row: LinePair) -> bool:
        one, other = ("".join(side[at].split()) for side, at in zip(self.sides, row, strict=True))
        return one == other

    def counted(self, noun: str) -> list[str]:
        same = sum(map(self.is_identical, self.rows))
        counts = {"identical": same, "similar": len(self.rows) - same}
        return [f"{n} {how} {noun}{'' if n == 1 else 's'}" for how, n in counts.items() if n]


class Evidence:
    def __init__(self, ranking: Ranking, pair: Pair) -> None:
        self.pair, (one, other) = pair, pair.works
        first, second = map(ranking.rare_runs, pair.works)
        shared = {kind: _shared_words(first[kind], second[kind]) for kind in first}
        code = one.code.split("\n"), other.code.split("\n")
        self.code = SideBySide(code, _rows(shared["shape"] + shared["code"] + shared["comments"]))
        self.report = SideBySide((one.sentences, other.sentences), _rows(shared["prose"]))
        self._most_shared = {
            "comment": [code[0][at].split("#", 1)[-1] for at in _fullest(shared["comments"])],
            "sentence": [one.sentences[at] for at in _fullest(shared["prose"])],
        }

    @property
    def counts(self) -> str:
        files = [f"identical {name}" for name in self.pair.identical]
        return ", ".join([*files, *self.code.counted("line"), *self.report.counted("sentence")])

    @property
    def quotes(self) -> list[str]:
        """The comment and the sentence of which most is shared, as the first of the two has it."""
        texts = ((noun, t.strip()) for noun, own in self._most_shared.items() for t in own)
        return [
            f'the {noun} "{text if len(text) <= _QUOTED else text[:_QUOTED].rstrip() + "..."}"'
            for noun, text in texts
        ]


def _shared_words(one: Runs, other: Runs) -> Counter[LinePair]:
    """For any two lines, how many of their words are in a run that both have."""
    _, here, there = np.intersect1d(one.hashes, other.hashes, return_indices=True)
    starts = zip(one.starts[here], other.starts[there], strict=True)
    words = {(a + step, b + step) for a, b in starts for step in range(one.length)}
    rows = Counter((int(one.lines[a]), int(other.lines[b])) for a, b in words)
    # A run may end just inside a line that is otherwise different.
    enough = {at: min(one.length, size / 2) for at, size in Counter(one.lines.tolist()).items()}
    return Counter({row: n for row, n in rows.items() if GIVEN not in row and n >= enough[row[0]]})


def _rows(shared: Counter[LinePair]) -> list[LinePair]:
    """Each line goes with the one that it shares most with, so that none is counted twice."""
    rows: dict[int, int] = {}
    taken: set[int] = set()
    for one, other in _most_first(shared):
        if one not in rows and other not in taken:
            rows[one] = other
            taken.add(other)
    return sorted(rows.items())


def _most_first(shared: Counter[LinePair]) -> list[LinePair]:
    return sorted(shared, key=lambda row: (-shared[row], row))


def _fullest(shared: Counter[LinePair]) -> list[int]:
    return [one for one, _ in _most_first(shared)[:1]]
