"""What is compared: the class's work, and that of earlier years."""

import ast
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from a4kit.assignment import Assignment
from a4kit.basics.files import digest, is_clutter, regular_files
from a4kit.errors import A4Error
from a4kit.runner.submission import read_submission
from a4kit.runner.submission.program import Program, part_of_notebook
from a4kit.runner.submission.statements import DEFINITIONS
from grading.course import Course
from grading.ledger.rebuild import load_standings
from grading.reading.parts import candidates
from grading.reference import given_names
from grading.similarity.pdf_text import pdf_texts
from grading.students import student_key

_CELL_MARK = re.compile(part_of_notebook(".*", "").strip())
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n\s*\n")
_HYPHEN = re.compile("[\x02\xad\ufffe]")  # where the typesetter broke a word


@dataclass(eq=False)
class Writing:
    name: str
    code: str = ""  # with empty lines where the handout stood
    code_digest: str = ""
    report: Path | None = None
    report_digest: str = ""
    sentences: list[str] = field(default_factory=list)
    has_text: bool = True  # unless the report is a scan, or damaged
    team: frozenset[str] = frozenset()  # the owners, if they are in the class
    signatures: list[str] = field(default_factory=list)  # their names and numbers

    def is_apart_from(self, other: "Writing") -> bool:
        """Whether one of the two is in the class, and they are no team."""
        return bool(self.team or other.team) and self.team.isdisjoint(other.team)


def class_works(course: Course, assignment: Assignment) -> list[Writing]:
    """One for each student or team."""
    works: dict[object, Writing] = {}
    for each in load_standings(course, assignment).students:
        id_, team = each.student.id, frozenset((each.student.id, *each.partners))
        key = team, *(work.key for work in each.lead.works)
        if not each.facts.uploads:
            continue
        if key in works:
            works[key].name += f" + {id_}"
        else:
            work = works[key] = _read(id_, course.submitted(id_, assignment.name), assignment)
            work.report = course.file_store / each.lead.report.content if each.lead.report else None
            work.team = team
        works[key].signatures += [id_, student_key(id_), each.student.name, each.student.username]
    return list(works.values())


def earlier_works(folder: Path, assignment: Assignment) -> list[Writing]:
    """From another course folder, or from one with a subfolder or a file for each hand-in."""
    places = sorted(folder.glob(f"submitted/*/{assignment.name}")) or sorted(folder.iterdir())
    works = (_read(str(place), place, assignment) for place in places if not is_clutter(place.name))
    if not (found := [work for work in works if work.code or work.report]):
        raise A4Error(f"{folder} holds no code and no report for {assignment.name}.")
    for work in found:
        path = Path(work.name)
        work.signatures = [path.parent.name if path.name == assignment.name else path.stem]
    return found


def read_reports(works: list[Writing]) -> None:
    reports = {work: work.report for work in works if work.report}
    for (work, path), text in zip(reports.items(), pdf_texts([*reports.values()]), strict=True):
        work.sentences, work.has_text = sentences_in(text or ""), text is not None
        with suppress(OSError), path.open("rb") as file:
            work.report_digest = hashlib.file_digest(file, "sha256").hexdigest()


def sentences_in(text: str) -> list[str]:
    sentences = _SENTENCE_END.split(_HYPHEN.sub("", text))
    return [" ".join(words) for sentence in sentences if (words := sentence.split())]


def _read(name: str, place: Path, assignment: Assignment) -> Writing:
    work = Writing(name)
    if place.is_symlink() or place.parent.is_symlink():
        return work
    if place.is_file() and place.suffix.lower() == ".pdf":
        return Writing(name, report=place)
    code = read_submission(place, assignment)
    if code and not all(map(code.is_unstarted, assignment.exercises)):
        work.code = "\n".join(own_code(program, assignment) for program in code.programs)
        work.code_digest = digest(ascii([program.source for program in code.programs]).encode())
    if place.is_dir() and (reports := candidates(regular_files(place), ".pdf", assignment)):
        work.report = place / reports[0]
    return work


def own_code(program: Program, assignment: Assignment) -> str:
    """Without what is the handout's by its place, whatever the wording of that edition was.

    That is the given functions, the docstrings of the module and the exercises, and the lines
    that say which cell of a notebook comes next.
    """
    if program.is_from_cells:
        program = Program(_CELL_MARK.sub("", program.source), program.file)
    lines = program.source.split("\n")
    for node in (statement.node for statement in program.statements):
        if isinstance(node, DEFINITIONS) and node.name in assignment.functions:
            inner = (each for each in ast.walk(node) if isinstance(each, DEFINITIONS))
            given = [each.body[0] for each in inner if _is_text(each.body[0])]
        elif node and (_is_text(node) or getattr(node, "name", "") in given_names(assignment)):
            given = [node]
        else:
            continue
        for each in given:
            for at in range(each.lineno - 1, min(each.end_lineno or 0, len(lines))):
                lines[at] = ""
    return "\n".join(lines)


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
