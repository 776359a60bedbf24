"""A hand-in of the one-notebook edition, as the code and the report that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from a4kit.assignment import Assignment
from a4kit.checks.passes import saved_passes
from a4kit.checks.results import Passes
from a4kit.errors import A4Error
from a4kit.runner.submission.notebooks import choose_edition
from a4kit.runner.submission.program import Program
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
    name = f"{assignment.stem}.py"
    edition.extracts.append(Extract("code", name, code.source.encode(), not code.n_worked_on))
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
