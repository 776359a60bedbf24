"""A hand-in of the one-notebook edition, as the code and the report that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from a4kit.assignment import Assignment
from a4kit.basics.files import digest
from a4kit.checks.passes import saved_passes
from a4kit.checks.results import Passes
from a4kit.errors import A4Error
from a4kit.runner.submission.notebooks import choose_edition
from a4kit.runner.submission.program import GIVEN_CODE, Program, parts_of
from grading.digests import digest_of
from grading.files import write_atomically
from grading.gradebook.store import FileStore
from grading.reading.typesetting import report_from
from grading.reading.work import PARSING
from grading.rules.facts import FileKind


@dataclass(frozen=True)
class Extract:
    kind: FileKind
    name: str
    content: bytes
    is_blank: bool


@dataclass
class Edition:
    """What one hand-in holds of it."""

    path: str = ""  # of the notebook that counts, if any does
    extracts: list[Extract] = field(default_factory=list)
    unusable: list[str] = field(default_factory=list)  # why the others do not count
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what its report lacks
    passes: Passes = ()


def read_edition(files: Mapping[str, bytes], assignment: Assignment, store: FileStore) -> Edition:
    """`files` are all that bear the name of some assignment's edition, by path."""
    with PARSING:
        choice = choose_edition(files, assignment)
        path, code, edition = choice.path, choice.code, Edition(unusable=choice.unusable)
        if code is None:
            return edition
        edition.passes = saved_passes(files[path], Program(code.source, ""), assignment)
    edition.path, doubts = path, list(code.doubts)
    name, module = f"{assignment.stem}.py", _as_first_read(code.source, files[path], store)
    edition.extracts.append(Extract("code", name, module, not code.n_worked_on))
    if assignment.questions:
        try:
            report = report_from(files[path], assignment, store)
        except A4Error as error:
            doubts.append(f"its answers could not be made into a report: {error.message}")
        else:
            name, pdf = f"{assignment.stem}_notebook.pdf", store.get(report.digest)
            edition.extracts.append(Extract("report", name, pdf, not report.n_answered))
            doubts += report.doubts
            edition.notes = report.gaps
    edition.doubts = doubts
    return edition


def _as_first_read(source: str, notebook: bytes, store: FileStore) -> bytes:
    """A correction of the given code makes no new work of an old notebook. Grading restores it."""
    cells = sorted(text.strip() for name, text in parts_of(source) if name != GIVEN_CODE)
    note = store.folder / "modules" / digest_of(digest(notebook), cells)
    if note.is_file() and store.has(first := note.read_text()):
        return store.get(first)
    write_atomically(note, digest(source.encode()).encode())
    return source.encode()
