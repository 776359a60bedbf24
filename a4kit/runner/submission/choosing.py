"""Choose the file to grade."""

import posixpath
import re
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.material import PACKAGE
from a4kit.runner.submission.companions import gather
from a4kit.runner.submission.folder import Folder, shown
from a4kit.runner.submission.model import Submission
from a4kit.runner.submission.notebooks import choose_edition, edition_in
from a4kit.runner.submission.program import Program, plain_lines
from a4kit.runner.submission.provided import is_course_file
from a4kit.runner.submission.remarks import with_remarks

MAX_CANDIDATES = 40
MAX_NOTEBOOKS = 5

_PYTHON_FILE = r"(?:\.py)+(?: ?\(\d+\))?(?:\.txt)?"


def read_submission(path: Path, assignment: Assignment) -> Submission | None:
    """Read a file, or the file in a folder that holds the work. None means: there is no code."""
    try:
        if path.is_symlink():
            return None
        if path.is_file():
            path = path.absolute()
            root = path.parent.parent if path.parent.name == PACKAGE else path.parent
            file = path.relative_to(root).as_posix()
            folder = Folder.on_disk(root, around=file)
            if folder.is_edition(file) and edition_in(folder.read(file)) is not assignment:
                return None
            return with_remarks(gather(folder, file, assignment))
        return _in_folder(Folder.on_disk(path), assignment) if path.is_dir() else None
    except OSError as error:
        raise A4Error(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def editions_at(path: Path) -> dict[str, bytes]:
    """The copies of the one-notebook edition in a folder, or the one that this file is."""
    if path.is_symlink() or not path.exists():
        return {}
    if path.is_dir():
        return Folder.on_disk(path).editions()
    return Folder({path.name: path.stat().st_size}, lambda _: path.read_bytes()).editions()


def _in_folder(folder: Folder, assignment: Assignment) -> Submission | None:
    """As in `collect`, a file with work in it goes before the one notebook."""
    found = find_submission(folder, assignment)
    if found and _work_done(found):
        return found
    choice = choose_edition(folder.editions(), assignment)
    if choice.code is None or (found and not choice.code.n_worked_on):
        return found
    folder.take(choice.path, choice.code)
    submission, file = gather(folder, choice.path, assignment), shown(choice.path)
    flags = (f"{file} {folder.remarks[choice.path]}",) if choice.code.doubts else ()
    notes = (f"Your code was found in {file}.", *submission.notes)
    return with_remarks(replace(submission, notes=notes, flags=flags))


def parse_submission(source: str, file: str, assignment: Assignment) -> Submission:
    """Make a submission of one file's text."""
    return with_remarks(Submission(assignment, Program(plain_lines(source), file)))


def find_submission(folder: Folder, assignment: Assignment) -> Submission | None:
    """The file with the most work in it, with its companions. The one notebook is left out."""
    files = [f for f in folder.sizes if not is_course_file(f) and "tests" not in f.split("/")[:-1]]
    stems = f"(?:{re.escape(assignment.stem)}|{assignment.module})"
    usual = re.compile(rf"{stems}(?: ?\(\d+\)|[ -]\d)?(?:{_PYTHON_FILE}|\.txt)", re.IGNORECASE)
    named = [file for file in files if usual.fullmatch(posixpath.basename(file))]
    named.sort(key=lambda file: _preference(file, assignment))
    named = [file for file in named[:MAX_CANDIDATES] if not folder.is_edition(file)]
    read = {file: gather(folder, file, assignment) for file in named}
    work = {file: _work_done(submission) for file, submission in read.items()}
    # Perhaps it is in a module with a name of the student's own or, failing that, in a notebook.
    for ending, most in ((_PYTHON_FILE, MAX_CANDIDATES), (r"\.ipynb", MAX_NOTEBOOKS)):
        if any(work.values()):
            break
        others = [f for f in files if re.search(f"{ending}$", f, re.I) and f not in read]
        for file in filterfalse(folder.is_edition, others[:most]):
            if any(word in folder.text(file) for word in ("import *", *assignment.functions)):
                read[file] = gather(folder, file, assignment)
        work |= {file: count for file in read if (count := _work_done(read[file]))}
    if not work:
        return None
    submission = read[max(work, key=work.__getitem__)]

    notes, flags = [], []
    if submission.file not in (assignment.file, f"{assignment.stem}.py"):
        notes.append(f"Your code was found in {submission.file}.")
    rivals = [
        read[other].file
        for other in work
        if work[other]
        and read[other].source != submission.source
        and read[other].file not in submission.paths
    ]
    if rivals:
        flags.append(f"{submission.file} was graded, but there is work in {', '.join(rivals)} too.")
        notes.append(flags[-1])
    flags += [f"{shown(file)} {folder.remarks[file]}" for file in folder.unread[:5]]
    links = [shown(link) for link in folder.links if link.endswith(".py")]
    flags += [f"{link} is a link, and was not followed." for link in links[:5]]
    return with_remarks(replace(submission, notes=(*notes, *submission.notes), flags=tuple(flags)))


def _preference(file: str, assignment: Assignment) -> tuple[bool, int, int]:
    """Among files with equal work: the handout's, then the least deep, then the latest copy."""
    copy = re.search(r"[ (-](\d+)", posixpath.basename(file))
    is_handouts = f"/{file}".endswith(f"/{assignment.file}")
    return not is_handouts, file.count("/"), -int(copy[1]) if copy else 0


def _work_done(submission: Submission) -> int:
    return sum(not submission.is_stub(name) for name in submission.assignment.functions)
