"""Telling a student's own work from what the handout gave them."""

import re
import threading
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.runner.submission import Submission, parse_submission
from a4kit.runner.submission.folder import MAX_FILE_BYTES
from grading.reading.entries import Refused, Unpacker, file_entry, folder_entries, is_zip
from grading.reference import stub_source

# Repositories are read in threads, and some releases of Python 3.11 cannot parse in two at once.
PARSING = threading.Lock()

_UNFINISHED = b"NotImplementedError"


@cache
def handout_stub(assignment: Assignment) -> bytes:
    return stub_source(assignment).encode()


def is_untouched(submission: Submission) -> bool:
    """Whether no exercise holds any work."""
    return all(map(submission.looks_unstarted, submission.assignment.exercises))


def is_handouts(version: bytes, assignment: Assignment) -> bool:
    """Whether a version from a repository's history is some edition of the stub."""
    # Counting first spares a long history most of the parsing.
    unfinished = version.count(_UNFINISHED) >= len(assignment.exercises)
    return unfinished and len(version) < MAX_FILE_BYTES and _parses_as_stub(version, assignment)


@lru_cache(maxsize=64)
def _parses_as_stub(version: bytes, assignment: Assignment) -> bool:
    with PARSING:
        return is_untouched(parse_submission(version.decode(errors="replace"), "", assignment))


def unzipped(path: Path, scratch: Path) -> Path:
    """If `path` is or holds a zip, a copy in `scratch` with the zips opened as `collect` does."""
    entries = folder_entries(path) if path.is_dir() else [file_entry(path, path.name)]
    if path.is_symlink() or not any(is_zip(entry.path) for entry in entries):
        return path
    scratch.mkdir()
    for entry in Unpacker().unpack(entries):
        with suppress(Refused, FileExistsError, IsADirectoryError, NotADirectoryError):
            (scratch / entry.path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / entry.path).write_bytes(entry.read())
    return scratch


def lines(code: bytes) -> list[bytes]:
    return [line.rstrip() for line in code.splitlines() if line.strip()]


def own_lines(code: bytes, given: set[bytes]) -> bytes:
    """What is left of a graded file without the lines that any edition of the stub has."""
    return b"\n".join(line for line in lines(code) if line not in given or _UNFINISHED in line)


def used_part(helper: bytes, users: bytes, assignment: Assignment) -> bytes:
    """A helper module without its imports, and without the definitions that `users` never name.

    Two assignments may share a helper, and adding to it for one is no change to the other.
    """
    with PARSING:
        module = parse_submission(helper[:MAX_FILE_BYTES].decode(errors="replace"), "", assignment)
    statements = module.program.statements
    names = set(re.findall(r"\w+", users.decode(errors="replace")))
    names.update(*(each.names for each in statements if not each.is_inert))
    names |= module.uses(names)
    if any(each.error for each in statements):
        return helper
    unused = (s for s in statements if s.is_import or (s.is_inert and not s.binds & names))
    spans = [(s.line, s.node.end_lineno or s.line) for s in unused if s.node]
    dropped = {number for first, last in spans for number in range(first, last + 1)}
    kept = (line for n, line in enumerate(helper.splitlines(), start=1) if n not in dropped)
    return b"\n".join(line for line in lines(b"\n".join(kept)) if not line.startswith(b"#"))
