"""A hand-in of the one-notebook edition, as the code and the report that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from a4kit.assignment import Assignment
from a4kit.errors import A4Error
from a4kit.runner.submission.notebooks import NotebookCode, code_in_edition, edition_in
from grading.gradebook.store import FileStore
from grading.reading.typesetting import report_from
from grading.reading.work import PARSING
from grading.rules.facts import Kind


@dataclass(frozen=True)
class Extract:
    kind: Kind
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


def read_edition(files: Mapping[str, bytes], assignment: Assignment, store: FileStore) -> Edition:
    """`files` are all that bear the name of some assignment's edition, by path."""
    edition, codes = Edition(), dict[str, NotebookCode]()
    for path, content in files.items():
        try:
            if (owner := edition_in(content)) and owner != assignment:
                raise A4Error(f"it is the notebook of {owner.name}")
            with PARSING:
                codes[path] = code_in_edition(content, assignment)
        except A4Error as error:
            edition.unusable.append(f"{path} was refused: {error.message}")
    if not codes:
        return edition

    path = edition.path = max(codes, key=lambda each: (codes[each].n_worked_on, len(files[each])))
    code, doubts = codes[path], list(codes[path].doubts)
    doubts += [
        f"{other} differs, and is not used" for other in codes if files[other] != files[path]
    ]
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
    edition.doubts = doubts
    return edition
