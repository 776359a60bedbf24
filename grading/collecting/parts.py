"""Finding the report and the notebook among a student's files."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from a4kit.assignment import Assignment, assignments
from a4kit.files import walk
from grading.tables import fold

_ASSIGNMENT_WORDS = "assignment homework lab opdracht aufgabe"
_REPORT_WORDS = "report answers submission verslag rapport bericht informe"
_VERSION_WORDS = "pdf my final version new copy revised updated fixed corrected draft"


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


def _words(text: str) -> set[str]:
    return set(map(fold, re.findall(r"[^\W\d_]{2,}", text)))


def plausibility(path: str, assignment: Assignment, author: str = "") -> int:
    """By its name, a PDF is the report (2), may be it (1), or shows no sign of it (0)."""
    name = PurePosixPath(path).name
    words, signs = own_words(name, assignment), _words(f"{_REPORT_WORDS} {author}")
    if not (named_for(name) or words & signs or re.search(r"(?i)(?<![a-z])s\d{4}", name)):
        return 0
    return 1 if words - signs - _words(_VERSION_WORDS) else 2


def is_copy_of(one: str, other: str) -> bool:
    """Whether the names differ only as `Mine.pdf`, `mine (2).pdf` and `mine_final.pdf` do."""
    return _words(one) - _words(_VERSION_WORDS) == _words(other) - _words(_VERSION_WORDS)


def candidates(paths: Iterable[str], suffix: str, assignment: Assignment) -> list[str]:
    """The files that may be this assignment's, the likeliest first."""

    def likelihood(path: str) -> tuple[object, ...]:
        name = PurePosixPath(path.lower()).name
        copy = re.search(r"(?:\((\d{1,3})\)|[-_ ]v?(\d{1,2}))\.", name)  # "A4 (2).pdf" is later
        return (
            plausibility(path, assignment) == 2,
            name.startswith(assignment.stem.lower()),
            bool(named_for(path)),
            "report" in name,
            -path.count("/"),
            int(copy[1] or copy[2]) if copy else 0,
        )

    fitting = [
        path
        for path in paths
        if path.lower().endswith(suffix) and assignment.name in (named_for(path) or assignments())
    ]
    return sorted(fitting, key=likelihood, reverse=True) if fitting[1:] else fitting


def find_report(folder: Path, assignment: Assignment) -> Path | None:
    return _find(folder, ".pdf", assignment)


def find_notebook(folder: Path, assignment: Assignment) -> Path | None:
    return _find(folder, ".ipynb", assignment)


def _find(folder: Path, suffix: str, assignment: Assignment) -> Path | None:
    if folder.is_symlink() or not folder.is_dir():
        return None
    files = (pair for pair in walk(folder) if pair[1].is_file(follow_symlinks=False))
    paths = [path for path, entry in files if entry.stat().st_size]
    return next((folder / path for path in candidates(paths, suffix, assignment)), None)
