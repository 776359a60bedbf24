"""Finding the report and the notebook among a student's files."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from a4kit.assignment import Assignment, assignments
from grading.tables import fold

WORD_PROCESSORS = (".doc", ".docx", ".odt", ".pages", ".rtf")

_ASSIGNMENT_WORDS = "assignment homework lab opdracht aufgabe"
_REPORT_WORDS = "report answers submission verslag rapport bericht informe"
_VERSION_WORDS = "pdf my final version new copy revised updated fixed corrected draft"
_OTHER_WORDS = "figure fig plot doctor doctors medical note certificate declaration extension"


def named_for(path: str) -> set[str]:
    """The assignments that a file's name points to or, if it is silent, its nearest folder's."""
    for part in reversed(PurePosixPath(path.lower()).parts):
        words = set(re.findall(r"[a-z]+\d?(?!\d)|[a-z]+", part))
        words.update(n for n in assignments() if re.search(rf"(?<![a-z]){n}(?![a-z\d])", part))
        # A stem says less: it may also name the whole course, as the folder a4/ does.
        by_name = {a.name for a in assignments().values() if {a.name, a.module} & words}
        by_stem = {a.name for a in assignments().values() if a.stem.lower() in words}
        if by_name or (by_stem and part == PurePosixPath(path.lower()).name):
            return by_name or by_stem
    return set()


def own_words(text: str, assignment: Assignment) -> set[str]:
    """The words of a name, but for numbers, single letters and those that name the assignment."""
    stems = " ".join(each.stem for each in assignments().values())
    named = f"{stems} {assignment.name} {assignment.module} {assignment.title} {_ASSIGNMENT_WORDS}"
    return _words(text) - _words(named)


def is_item_for(item: str, assignment: Assignment) -> bool:
    """With any other word in its name, as in "quiz" or "resit", it may be something else."""
    is_named = named_for(item.replace("/", " ")) == {assignment.name}
    return is_named and not own_words(item, assignment)


def _words(text: str) -> set[str]:
    return set(map(fold, re.findall(r"[^\W\d_]{2,}", text)))


def plausibility(path: str, assignment: Assignment, author: str = "") -> int:
    """By its name, a PDF is the report (2), may be it (1), or is something else (0)."""
    name = PurePosixPath(path).name
    words, signs = own_words(name, assignment), _words(f"{_REPORT_WORDS} {author}")
    if named_for(name) or words & signs or re.search(r"(?i)(?<![a-z])s\d{4}", name):
        return 1 if words - signs - _words(_VERSION_WORDS) else 2
    return 0 if words & _words(_OTHER_WORDS) else 1


def telling_words(name: str) -> str:
    """The same for `Mine.pdf`, `mine (2).pdf` and `mine_final.pdf`."""
    return " ".join(sorted(_words(name) - _words(_VERSION_WORDS)))


def copy_number(path: str) -> int:
    """`A4 (2).pdf` and `A4_v2.pdf` are later than `A4.pdf`."""
    copy = re.search(r"(?:\((\d{1,3})\)|[-_ ]v?(\d{1,2}))\.", PurePosixPath(path.lower()).name)
    return int(copy[1] or copy[2]) if copy else 0


def candidates(paths: Iterable[str], suffix: str, assignment: Assignment) -> list[str]:
    """The files that may be this assignment's, the likeliest first."""

    def likelihood(path: str) -> tuple[object, ...]:
        name = PurePosixPath(path.lower()).name
        return (
            plausibility(path, assignment) == 2,
            name.startswith(assignment.stem.lower()),
            bool(named_for(path)),
            plausibility(path, assignment),
            "report" in name,
            -path.count("/"),
            copy_number(path),
        )

    fitting = [
        path
        for path in paths
        if path.lower().endswith(suffix) and assignment.name in (named_for(path) or assignments())
    ]
    return sorted(fitting, key=likelihood, reverse=True) if fitting[1:] else fitting
