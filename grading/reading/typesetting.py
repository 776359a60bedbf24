"""The answers in a one-notebook hand-in as its report."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

import msgspec

from a4kit.assignment import Assignment, find_assignment
from a4kit.basics.files import MEGABYTE, digest
from a4kit.errors import A4Error
from a4kit.notebooks.file import parse_notebook
from grading.elsewhere import MAX_FILE_BYTES, call_elsewhere
from grading.files import write_atomically
from grading.gradebook.store import FileStore

MAX_SECONDS = 60

# What differs between two runs of the same answer: counts, addresses, and the ids in a table.
_OF_THE_RUN = re.compile(r'"execution_count": \d+| at 0x[\da-f]+|[\da-f]{8}-[\da-f-]{27}')
_STORING = Lock()  # so that the same answers never get two PDFs


@dataclass(frozen=True)
class StoredReport:
    digest: str  # of the PDF
    n_answered: int  # questions
    doubts: list[str]
    gaps: list[str] = field(default_factory=list)  # what the marker cannot see in it


def report_from(notebook: bytes, assignment: Assignment, store: FileStore) -> StoredReport:
    """The same answers give the same PDF as before, so that its marks still stand."""
    by_notebook = store.folder / "typeset" / f"{assignment.name}-{digest(notebook)}"
    if known := _recalled(by_notebook, store):
        return known
    report, pdf, answers = call_elsewhere(_typeset, notebook, assignment.name, seconds=MAX_SECONDS)
    by_answers = by_notebook.with_name(f"{assignment.name}-{answers}")
    with _STORING:
        earlier = _recalled(by_answers, store)
        report = replace(report, digest=earlier.digest if earlier else store.put(pdf))
        for path in (by_answers, by_notebook):
            write_atomically(path, msgspec.json.encode(report))
    return report


def _recalled(path: Path, store: FileStore) -> StoredReport | None:
    report = msgspec.json.decode(path.read_bytes(), type=StoredReport) if path.is_file() else None
    return report if report and store.has(report.digest) else None


def _typeset(notebook: bytes, assignment_name: str) -> tuple[StoredReport, bytes, str]:
    """The report, its PDF, and a digest of the answers in it."""
    from a4kit.markup.html_tree import without_controls
    from a4kit.report.answers import find_answers
    from a4kit.report.pdf import typeset

    assignment = find_assignment(assignment_name)
    answers = find_answers(parse_notebook(notebook, "it")["cells"], assignment)
    report = typeset(assignment, "", answers, folder=None)  # with no folder, no file is read
    if len(report.pdf) > MAX_FILE_BYTES:
        raise A4Error(f"it would be larger than {MAX_FILE_BYTES // MEGABYTE} MB")
    groups = [*(answer.cells for answer in answers.by_question.values()), answers.elsewhere]
    shown: list[object] = [
        [(c["cell_type"], c["source"], c.get("outputs"), c.get("attachments")) for c in cells]
        for cells in groups
    ]
    shown += [section.number for section in report.sections if section.has_unrun_code]
    n_answered = sum(map(bool, groups[:-1]))
    doubts = []
    if not answers.can_tell_own_cells:
        doubts.append("its cells have lost their marks, so text may be missing")
    gaps = [
        without_controls(f"{f'question {each.number}' if each.number else each.heading}: {gap}")
        for each in report.sections
        for gap in each.gaps
    ]
    return (
        StoredReport(digest(report.pdf), n_answered, doubts, gaps),
        report.pdf,
        digest(_OF_THE_RUN.sub("", json.dumps(shown, sort_keys=True)).encode()),
    )
