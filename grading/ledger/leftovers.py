"""In git and on Moodle, a student's earlier files stay beside their later ones."""

import posixpath
from collections.abc import Container, Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from a4kit.assignment import Assignment
from grading.reading.parts import candidates, copy_number, named_for, plausibility
from grading.rules.facts import PARTS, File, Upload


def without_leftovers(snapshots: Iterable[Upload]) -> Iterator[Upload]:
    """Moodle dates all of a student's files by their last change. Each keeps only what is new."""
    last: dict[str, tuple[File, ...]] = {}
    for upload in sorted(snapshots, key=lambda each: (each.latest, each.seen)):
        before, last[upload.sender] = last.get(upload.sender, ()), upload.files
        yield replace(upload, files=tuple(file for file in upload.files if file not in before))


def rivals(
    uploads: list[Upload], assignment: Assignment, repaired: Container[str]
) -> Iterator[tuple[Upload, File, File]]:
    """Each unused file that may be meant to replace the newest code or report, with that one."""
    since: dict[str, datetime] = {}
    for upload in uploads:
        for file in upload.files:
            since[file.digest] = min(upload.latest, since.get(file.digest, upload.latest))
    files = [(upload, file) for upload in uploads for file in upload.files]
    used = [
        file for _, file in sorted(files, key=lambda each: each[0].latest) if file.kind in PARTS
    ]
    newest, known = {file.kind: file for file in used}, {file.digest for file in used}
    imported = {name for _, file in files for name in file.uses}
    for upload, file in files:
        old = newest.get("code" if file.kind == "module" else "report")
        if old is None or old.digest in repaired or file.digest in known or file.name in imported:
            continue
        is_later = since[file.digest] > since[old.digest]
        if file.kind == "module":
            is_rival = is_later and _may_be_code(file, assignment)
        else:
            is_as_late = since[file.digest] == since[old.digest]
            is_unordered = is_as_late and copy_number(file.path) >= copy_number(old.path)
            least = 1 if is_later else 2
            is_rival = (is_later or is_unordered) and _as_report(file, upload, assignment) >= least
        if is_rival:
            yield upload, file, old


def _may_be_code(file: File, assignment: Assignment) -> bool:
    return file.path.endswith(".py") and assignment.name in named_for(posixpath.basename(file.path))


def _as_report(file: File, upload: Upload, assignment: Assignment) -> int:
    """A repository holds much else, and a PDF that we made from a notebook has its own case."""
    if upload.doubts or file.kind != "other" or not candidates([file.path], ".pdf", assignment):
        return 0
    chance = plausibility(file.path, assignment)
    return 0 if upload.commit and chance < 2 and not named_for(file.path) else chance
