"""The answers in a one-notebook hand-in as its report.

Another process sets them, so that a notebook that hangs or crashes it costs only itself.
"""

import base64
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from a4kit.assignment import Assignment, find_assignment
from a4kit.errors import A4Error
from a4kit.files import MEGABYTE, digest
from a4kit.notebook_file import parse_notebook
from a4kit.runner.worker import Limits
from a4kit.runner.worker.child import apply_limits
from a4kit.runner.worker.process import Interpreter
from grading.files import write_atomically
from grading.gradebook.store import FileStore

MAX_SECONDS = 60
MAX_MEMORY = 2048 * MEGABYTE
MAX_PDF_BYTES = 50 * MEGABYTE

# What differs between two runs of the same answer: counts, addresses, and the ids in a table.
_OF_THE_RUN = re.compile(r'"execution_count": \d+| at 0x[\da-f]+|[\da-f]{8}-[\da-f-]{27}')


@dataclass(frozen=True)
class Report:
    digest: str  # of the PDF, in the store
    n_answered: int  # questions
    doubts: list[str]
    gaps: list[str] = field(default_factory=list)  # what the marker cannot see in it


def report_from(notebook: bytes, assignment: Assignment, store: FileStore) -> Report:
    """The same answers give the same PDF as before, so that its marks still stand."""
    by_notebook = store.folder / "typeset" / f"{assignment.name}-{digest(notebook)}"
    if known := _recalled(by_notebook, store):
        return known
    reply = _typeset_elsewhere(notebook, assignment)
    by_answers = by_notebook.with_name(f"{assignment.name}-{reply['answers']}")
    earlier = _recalled(by_answers, store)
    pdf = earlier.digest if earlier else store.put(base64.b64decode(reply["pdf"]))
    report = Report(pdf, reply["n_answered"], reply["doubts"], reply["gaps"])
    for path in (by_answers, by_notebook):
        write_atomically(path, msgspec.json.encode(report))
    return report


def _recalled(path: Path, store: FileStore) -> Report | None:
    report = msgspec.json.decode(path.read_bytes(), type=Report) if path.is_file() else None
    return report if report and store.has(report.digest) else None


def _typeset_elsewhere(notebook: bytes, assignment: Assignment) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"assignment_name": assignment.name, "scratch": scratch}
        python = Interpreter(__name__, settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        try:
            reply, _ = python.popen.communicate(notebook, MAX_SECONDS)
        except subprocess.TimeoutExpired:
            raise A4Error(f"that takes more than {MAX_SECONDS} seconds") from None
        finally:
            has_failed = python.close()
    if has_failed:
        raise A4Error("the typesetter stopped, perhaps for lack of memory")
    if problem := (found := json.loads(reply.splitlines()[-1])).get("problem"):
        raise A4Error(problem)
    return found


def main(assignment_name: str, scratch: str) -> None:
    """Run in the new process."""
    tempfile.tempdir = scratch  # which is removed even if this is killed
    try:
        reply = _typeset(sys.stdin.buffer.read(), find_assignment(assignment_name))
    except MemoryError:
        reply = {"problem": f"that needs more than {MAX_MEMORY // MEGABYTE} MB of memory"}
    except Exception as error:  # any part of the JSON may have any shape
        reply = {"problem": f"the notebook is damaged ({ascii(error)[:100]})"}
    print(f"\n{json.dumps(reply)}")  # on a line of its own, whatever an import has printed


def _typeset(notebook: bytes, assignment: Assignment) -> dict[str, Any]:
    from a4kit.html_tree import printable
    from a4kit.report.answers import find_answers
    from a4kit.report.pdf import typeset

    apply_limits(Limits(memory=MAX_MEMORY, disk=MAX_PDF_BYTES))
    answers = find_answers(parse_notebook(notebook, "it")["cells"], assignment)
    report = typeset(assignment, "", answers, folder=None)  # with no folder, no file is read
    if len(report.pdf) > MAX_PDF_BYTES:
        return {"problem": f"it would be larger than {MAX_PDF_BYTES // MEGABYTE} MB"}
    groups = [*(answer.cells for answer in answers.by_question.values()), answers.elsewhere]
    shown: list[object] = [
        [(c["cell_type"], c["source"], c.get("outputs"), c.get("attachments")) for c in cells]
        for cells in groups
    ]
    shown += [section.number for section in report.sections if section.has_unrun_code]
    n_answered = sum(map(bool, groups[:-1]))
    may_lack_some = not answers.can_tell_own_cells and n_answered < len(assignment.questions)
    return {
        "pdf": base64.b64encode(report.pdf).decode(),
        "answers": digest(_OF_THE_RUN.sub("", json.dumps(shown, sort_keys=True)).encode()),
        "n_answered": n_answered,
        "doubts": ["its cells have lost their marks, so an answer may be missing"] * may_lack_some,
        "gaps": [
            printable(f"{f'question {each.number}' if each.number else each.heading}: {gap}")
            for each in report.sections
            for gap in each.gaps
        ],
    }
