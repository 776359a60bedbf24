"""A hand-in as hashes of short runs of words, each with the lines that it stands on."""

import keyword
import re
from collections.abc import Iterator

import mmh3

from grading.similarity.works import Work

# For each kind: the words in a run, and how many rare runs must be shared to mean much.
KINDS = {
    "code": (12, 150),
    "comments": (4, 15),
    "names": (1, 10),
    "mistakes": (1, 6),
    "prose": (4, 60),
}

_TOKEN = re.compile(r"\.?\w+|[^\s\w]")
_WORD = re.compile(r"[^\W\d_]+")  # numbers are results, which right answers share
_KEYWORDS = frozenset(keyword.kwlist)

Words = list[tuple[str, int]]  # each with its line
Prints = dict[str, dict[int, list[int]]]  # by kind: the lines of each hash


def fingerprints(work: Work, given_lines: frozenset[str] = frozenset()) -> Prints:
    words: dict[str, Words] = {kind: [] for kind in KINDS}
    for number, line in enumerate(work.code.splitlines()):
        if line.strip() not in given_lines:
            code, _, comment = line.partition("#")
            tokens = _TOKEN.findall(code)
            words["comments"] += [(word, number) for word in _WORD.findall(comment.lower())]
            words["names"] += [(token, number) for token in tokens if _is_name(token)]
            # Renaming must change nothing here.
            words["code"] += [("x" if _is_name(token) else token, number) for token in tokens]
    for number, line in enumerate(work.prose.lower().splitlines()):
        words["prose"] += [(word, number) for word in _WORD.findall(line)]
    words["mistakes"] = [(mistake, number) for number, mistake in enumerate(work.mistakes)]
    return {kind: dict(_runs(words[kind], length)) for kind, (length, _) in KINDS.items()}


def _is_name(token: str) -> bool:
    return token.isidentifier() and token not in _KEYWORDS


def _runs(words: Words, length: int) -> Iterator[tuple[int, list[int]]]:
    texts, lines = [text for text, _ in words], [line for _, line in words]
    for at in range(len(words) - length + 1):
        run = " ".join(texts[at : at + length]).encode(errors="replace")
        yield mmh3.hash64(run)[0], lines[at : at + length]
