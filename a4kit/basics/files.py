"""Listing, reading and recognising files that students control. No link is ever followed."""

import hashlib
import os
import stat
from collections import deque
from collections.abc import Iterator
from pathlib import Path

MEGABYTE = 2**20
MAX_DEPTH = 12

_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_CLUTTER |= {"__pycache__", "venv", "site-packages", "node_modules"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


def is_clutter(name: str) -> bool:
    """Whether a system or a tool made this file or folder, rather than a person."""
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def walk(folder: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each entry with its path within `folder`, the least deep first, without clutter.

    A folder is listed only if it is not entered, because it is closed or lies too deep.
    """
    pending = deque([""])
    while pending:
        prefix = pending.popleft()
        with os.scandir(folder / prefix) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        if prefix and any(entry.name in _ENVIRONMENT_MARKS for entry in entries):
            continue
        for entry in entries:
            if is_clutter(entry.name):
                continue
            enters = prefix.count("/") < MAX_DEPTH and entry.is_dir(follow_symlinks=False)
            if enters and os.access(entry, os.R_OK | os.X_OK):
                pending.append(f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry


def regular_files(folder: Path) -> list[str]:
    """The paths within `folder` of what is neither a link, a pipe nor a device."""
    return [path for path, entry in walk(folder) if entry.is_file(follow_symlinks=False)]


def read_start(path: Path, size: int) -> bytes | None:
    """Up to `size` bytes of a regular file. None for a link, a pipe or nothing at all."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    with open(path, "rb", opener=_open_no_link) as file:
        return file.read(min(size, status.st_size))


def _open_no_link(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
