"""Choose the file to grade, and gather the student's own modules that it imports."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.runner.submission import libraries
from a4kit.runner.submission.course_copies import differs_from_course
from a4kit.runner.submission.folder import Folder
from a4kit.runner.submission.model import (
    PACKAGE,
    Submission,
    imported_names,
    package_of,
    plain_lines,
)
from a4kit.runner.submission.remarks import with_remarks

MAX_CANDIDATES = 40
MAX_MODULES = 40
MAX_IMPORTS = 500

_PYTHON_FILE = r"(?:\.py)+(?: ?\(\d+\))?(?:\.txt)?"


def read_submission(path: Path, assignment: Assignment) -> Submission | None:
    """Read a file, or the file in a folder that holds the work. None means: there is no code."""
    try:
        if path.is_symlink():
            return None
        if path.is_file():
            path = path.absolute()
            root = path.parent.parent if path.parent.name == PACKAGE else path.parent
            file = PurePosixPath(path.relative_to(root).as_posix())
            return with_remarks(_read(Folder(root), file, assignment))
        return _choose(Folder(path), assignment) if path.is_dir() else None
    except OSError as error:
        raise A4Error(f"Cannot read {error.filename or path}: {error.strerror}.") from error


def parse_submission(source: str, file: str) -> Submission:
    """Make a submission of one file's text."""
    return with_remarks(Submission(file, plain_lines(source)))


def code_files(folder: Path, assignment: Assignment) -> list[Path]:
    """Return the graded file, then its helper modules."""
    submission = read_submission(folder, assignment)
    if submission is None:
        return []
    helpers = (path for module, path in submission.paths.items() if submission.modules[module])
    return [folder / path for path in dict.fromkeys([submission.file, *helpers])]


def _choose(folder: Folder, assignment: Assignment) -> Submission | None:
    files = [file for file in folder.files() if not _is_course_file(file)]
    stems = f"(?:{assignment.stem}|{assignment.module})"
    usual = re.compile(rf"{stems}(?: ?\(\d+\)|[ -]\d)?(?:{_PYTHON_FILE}|\.txt)", re.IGNORECASE)
    named = [file for file in files if usual.fullmatch(file.name)]
    named.sort(key=lambda file: _preference(file, assignment))
    work = _work_done(folder, named, assignment)
    if not any(work.values()):  # perhaps it is in a file with a name of the student's own
        others = [f for f in files if re.search(f"{_PYTHON_FILE}$", f.name, re.I) and f not in work]
        work |= {file: n for file, n in _work_done(folder, others, assignment).items() if n}
    if not work:
        return None
    file = max(work, key=work.__getitem__)
    submission = _read(folder, file, assignment)
    notes, flags = [], []
    if str(file) not in (f"{PACKAGE}/{assignment.module}.py", f"{assignment.stem}.py"):
        notes.append(f"Your code was found in {submission.file}.")
    rivals = [
        _shown(other)
        for other in work
        if work[other]
        and folder.text(other) != submission.source
        and _shown(other) not in submission.paths.values()
    ]
    if rivals:
        flags.append(f"{submission.file} was graded, but there is work in {', '.join(rivals)} too.")
        notes.append(flags[-1])
    flags += [f"{_shown(unread)} {folder.remarks[unread]}" for unread in folder.unread[:5]]
    links = [_shown(link) for link in folder.links if link.suffix == ".py"]
    flags += [f"{link} is a link, and was not followed." for link in links[:5]]
    return with_remarks(replace(submission, notes=(*notes, *submission.notes), flags=tuple(flags)))


def _preference(file: PurePosixPath, assignment: Assignment) -> tuple[bool, int, int]:
    """Among files with equal work: the handout's, then the least deep, then the latest copy."""
    copy = re.search(r"[ (-](\d+)", file.name)
    is_handouts = file.parts[-2:] == (PACKAGE, f"{assignment.module}.py")
    return not is_handouts, len(file.parts), -int(copy[1]) if copy else 0


def _work_done(
    folder: Folder, files: list[PurePosixPath], assignment: Assignment
) -> dict[PurePosixPath, int]:

    functions = [name for exercise in assignment.exercises for name in exercise.functions]
    work = {}
    for file in files[:MAX_CANDIDATES]:
        text = folder.text(file)
        if "import *" in text or any(name in text for name in functions):
            submission = _read(folder, file, assignment)
            work[file] = sum(not submission.is_stub(name) for name in functions)
        else:
            work[file] = 0
    return work


def _is_course_file(file: PurePosixPath) -> bool:
    parts = file.with_suffix("").parts
    if PACKAGE not in parts[:-1]:
        return "tests" in parts[:-1]
    inside = parts[len(parts) - 1 - parts[-2::-1].index(PACKAGE) :]
    return "tests" in inside[:-1] or libraries.is_provided(f"{PACKAGE}.{inside[0]}")


def _read(folder: Folder, file: PurePosixPath, assignment: Assignment) -> Submission:
    source = folder.text(file)
    found: dict[str, PurePosixPath] = {}
    modules: dict[str, str] = {}
    notes: list[str] = []
    seen = {f"{PACKAGE}.{assignment.module}"}
    pending = [(source, file, PACKAGE)]
    for text, importer, package in pending:
        imports = imported_names(folder.parsed[text, _shown(importer)].imports(package))
        for module in sorted({parent for name in imports for parent in _lineage(name)} - seen):
            if len(seen) > MAX_IMPORTS:
                break
            seen.add(module)
            path = _locate(folder, module, [importer.parent, *file.parents], found)
            if path is None or path == file or len(found) >= MAX_MODULES:
                continue
            if libraries.is_provided(module):
                notes += _ignored(folder, module, path)
                continue
            found[module] = path
            modules[module] = folder.text(path) if folder.has(path) else ""
            pending.append((modules[module], path, package_of(module, str(path))))
    read = dict.fromkeys([file, *found.values()])
    notes += [f"{_shown(path)} {folder.remarks[path]}" for path in read if path in folder.remarks]
    paths = {module: _shown(path) for module, path in found.items()}
    return Submission(
        _shown(file), source, modules, tuple(notes), paths=paths, parsed=folder.parsed
    )


def _lineage(module: str) -> list[str]:
    """Return a, a.b and a.b.c for a.b.c."""
    parts = module.split(".", 8)
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def _locate(
    folder: Folder, module: str, places: list[PurePosixPath], found: dict[str, PurePosixPath]
) -> PurePosixPath | None:
    parent, _, name = module.rpartition(".")
    if module == PACKAGE:
        return None
    if parent == PACKAGE:  # `from . import name`, or a new file in a4/
        places = [places[1], *(place / PACKAGE for place in places)]
    elif parent in found and found[parent].name == "__init__.py":
        places = [found[parent].parent]
    elif libraries.is_course_module(parent):
        places = [place / parent.replace(".", "/") for place in places]
    elif parent:
        return None
    places = [
        place for place in places if not folder.names_in(place).isdisjoint((name, f"{name}.py"))
    ]
    for place in places:
        if folder.has(place / f"{name}.py"):
            return place / f"{name}.py"
    for place in places:
        if not libraries.is_provided(module) and folder.has(place / name, folder=True):
            return place / name / "__init__.py"
    return None


def _ignored(folder: Folder, module: str, path: PurePosixPath) -> list[str]:
    if libraries.is_library(module):
        return [f"{_shown(path)} is ignored: `{module}` means the library. Rename your file."]
    if libraries.is_course_module(module) and differs_from_course(module, folder.text(path)):
        return [f"Your {_shown(path)} differs from the course's. The grader uses its own."]
    return []


def _shown(path: PurePosixPath) -> str:
    """A file name may hold bytes that are not text."""
    return str(path).encode(errors="replace").decode()
