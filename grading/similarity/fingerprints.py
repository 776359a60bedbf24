"""Code and prose as hashes of short runs of words, each with the lines that it stands on."""

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import mmh3
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# The words in a run. "shape" is code with its names left out, so that renaming changes nothing.
LENGTHS = {"shape": 16, "code": 8, "comments": 5, "prose": 6}
GIVEN = -1  # in place of the line of a word that the student did not write

_TOKEN = re.compile(
    r"""(?P<comment>\#.*|(?P<quotes>"{3}|'{3})(?s:.*?)(?P=quotes))"""
    r"""|(?P<quote>["'])(?:\\.|[^\\\n]){0,300}?(?P=quote)|\.?\w+|[^\s\w()\\]"""
)
# Numbers and formulas are results, which right answers share.
_WORD = re.compile(r"[^\W\d_\U0001d400-\U0001d7ff]{2,}")
_FIXED_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])
_MIXER = np.random.default_rng(0).integers(2**63, size=max(LENGTHS.values())) | 1

# Its text, its line, and the statement, comment or sentence that it is in. No run spans two.
Word = tuple[str, int, int]


@dataclass(frozen=True)
class Runs:
    length: int
    lines: np.ndarray  # of each word, or GIVEN
    starts: np.ndarray  # the first word of each run
    hashes: np.ndarray

    def only(self, wanted: np.ndarray) -> "Runs":
        return replace(self, starts=self.starts[wanted], hashes=self.hashes[wanted])

    def without(self, given: np.ndarray) -> "Runs":
        """Also without the runs that are mostly given, as where one given text follows another."""
        words = self.starts[:, None] + np.arange(self.length)
        is_given = np.zeros(len(self.lines), bool)
        is_given[words[is_among(self.hashes, given)]] = True
        own = self.only(is_given[words].sum(axis=1) <= self.length / 2)
        return replace(own, lines=np.where(is_given, GIVEN, self.lines))


Prints = dict[str, Runs]  # by kind


def fingerprints(code: str, sentences: list[str]) -> Prints:
    tokens, comments = _tokens_and_comments(code)
    prose = [(word, at, at) for at, text in enumerate(sentences) for word in words_in(text)]
    words = {"shape": tokens, "code": tokens, "comments": comments, "prose": prose}
    return {kind: _runs(kind, words[kind]) for kind in LENGTHS}


def hashes_in(texts: Iterable[str]) -> np.ndarray:
    """All runs that can be taken from these texts, as code or as prose. They are sorted."""
    runs = (each for text in texts for each in fingerprints(text, [text]).values())
    return np.unique(np.concatenate([np.empty(0, np.int64), *(each.hashes for each in runs)]))


def is_among(hashes: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """As `np.isin`, which would sort `ordered` again for each hand-in."""
    return np.searchsorted(ordered, hashes, "right") > np.searchsorted(ordered, hashes)


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _tokens_and_comments(code: str) -> tuple[list[Word], list[Word]]:
    """Python's own tokenizer would stop at the first error."""
    tokens: list[Word] = []
    comments: list[Word] = []
    line = statement = last = 0
    for token in _TOKEN.finditer(code):
        line, last = line + code.count("\n", last, token.start()), token.start()
        if token["comment"]:
            for at, text in enumerate(token[0].split("\n"), line):
                comments += [(word, at, len(tokens)) for word in words_in(text)]
        else:
            statement += code[last - 1] == "\n" and token[0].isidentifier()
            tokens.append((token[0].replace("'", '"'), line, statement))
    return tokens, comments


def _runs(kind: str, words: list[Word]) -> Runs:
    length = LENGTHS[kind]
    if len(words) < length:
        return Runs(length, *np.empty((3, 0), np.int64))
    texts, lines, parts = zip(*words, strict=True)
    numbers = np.array([mmh3.hash64(text.encode(errors="replace"))[0] for text in texts])
    runs = sliding_window_view(numbers, length)
    if kind == "shape":  # a name stands for how far back it was last used, if within the run
        gaps = sliding_window_view(np.fromiter(_gaps(texts), np.int64), length)
        runs = np.where(gaps < 0, runs, np.where(gaps <= np.arange(length), gaps, 0))
    starts = np.flatnonzero(np.equal(parts[: len(runs)], parts[length - 1 :]))
    return Runs(length, np.array(lines), starts, runs[starts] @ _MIXER[:length])


def _gaps(tokens: Iterable[str]) -> Iterator[int]:
    """For a name, how many tokens ago it last came, or 0. For any other token, -1."""
    seen: dict[str, int] = {}
    for at, token in enumerate(tokens):
        is_name = token.isidentifier() and token not in _FIXED_NAMES
        yield at - seen.get(token, at) if is_name else -1
        seen[token] = at
