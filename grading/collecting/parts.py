"""Finding the report and the notebook among a student's files."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from a4kit.assignment import Assignment, assignments
from a4kit.files import walk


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


def candidates(paths: Iterable[str], suffix: str, assignment: Assignment) -> list[str]:
    """The files that may be this assignment's, the likeliest first."""

    def likelihood(path: str) -> tuple[object, ...]:
        name = PurePosixPath(path.lower()).name
        copy = re.search(r"(?:\((\d{1,3})\)|[-_ ]v?(\d{1,2}))\.", name)  # "A4 (2).pdf" is later
        return (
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
    return sorted(fitting, key=likelihood, reverse=True)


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
