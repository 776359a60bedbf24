"""Finding the report and the notebook among a student's files."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from a4kit.assignment import Assignment, assignments

MAX_DEPTH = 12

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "venv", "site-packages"}


def is_clutter(name: str) -> bool:
    """Whether a system or a tool made this file or folder, rather than the student."""
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def walk(folder: Path, depth: int = MAX_DEPTH) -> Iterator[os.DirEntry[str]]:
    """All but clutter and the folders that were entered. Links are listed, never followed."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_clutter(entry.name):
            continue
        if depth and entry.is_dir(follow_symlinks=False):
            yield from walk(Path(entry), depth - 1)
        else:
            yield entry


def named_for(path: str) -> set[str]:
    """The assignments that a file's name points to or, if it is silent, its nearest folder's."""
    for part in reversed(PurePosixPath(path.lower()).parts):
        words = set(re.findall(r"[a-z]+\d?(?!\d)|[a-z]+", part))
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
    paths = [
        Path(entry).relative_to(folder).as_posix()
        for entry in walk(folder)
        if entry.is_file(follow_symlinks=False) and entry.stat().st_size
    ]
    return next((folder / path for path in candidates(paths, suffix, assignment)), None)
