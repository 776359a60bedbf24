"""Writing a file that the instructor named, but never over one that holds something else."""

import ast
import io
import os
import zipfile
from pathlib import Path

from a4kit.basics.files import digest
from a4kit.errors import A4Error
from grading.course import Course
from grading.files import write_atomically
from grading.gradebook.database import Connection, connect
from grading.gradebook.facts import COURSE_WIDE
from grading.gradebook.kinds import OUTPUTS


def write_output(course: Course, path: Path, content: bytes) -> None:
    """Only an earlier output of ours is replaced, and only if nobody has edited it."""
    course.refuse_as_output(path)
    name = ascii(os.path.relpath(path.resolve(), course.root))
    with connect(course) as db:
        ours = OUTPUTS.load(db, COURSE_WIDE, name).get(name)
    try:
        old = path.read_bytes() if path.exists() else b""
    except OSError as error:
        raise A4Error(f"Cannot replace {path}: {error.strerror}.") from None
    is_ours = digest(old) in ours if ours else _kind(old) == _kind(content)
    if old and old != content and not is_ours:
        raise A4Error(f"{path} exists, and may hold marks. Choose another name, or remove it.")
    with connect(course, write=True) as db:  # first, so that a kill leaves a file that we know
        OUTPUTS.add(db, COURSE_WIDE, {name: [digest(old), digest(content)]})
    write_atomically(path, content)


def outputs(course: Course, db: Connection) -> dict[Path, bool]:
    """The files that we wrote and that still exist, and whether each is as we left it."""
    written = OUTPUTS.load(db, COURSE_WIDE).items()
    paths = {(course.root / ast.literal_eval(name)).resolve(): ours for name, ours in written}
    return {p: digest(p.read_bytes()) in ours for p, ours in paths.items() if p.is_file()}


def _kind(content: bytes) -> object:
    """For a file that is not on record: a table's header, or the types of a zip's files."""
    try:
        return {Path(name).suffix for name in zipfile.ZipFile(io.BytesIO(content)).namelist()}
    except zipfile.BadZipFile:
        return content.partition(b"\n")[0]
