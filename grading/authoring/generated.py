"""The files in `a4` that are made from other sources: an assignment's stubs and its records."""

import ast
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

from a4kit.assignment import Assignment, Question
from a4kit.checks.records import record_path
from a4kit.errors import A4Error
from a4kit.material import explained, material_root
from a4kit.runner.submission import parse_submission
from a4kit.runner.submission.program import Program
from a4kit.runner.submission.statements import Statement
from grading.authoring.files import Files
from grading.authoring.lessons.master import QuestionBlock, read_master
from grading.authoring.records import record_text
from grading.material import questions_digest
from grading.reference import STUB_LINE, solution_path, stub_source
from grading.scoring.cases import reference


def generated_files(assignment: Assignment) -> Files:
    """Worked out from the sources. What an earlier build wrote is never read."""
    questions = {
        "digest": questions_digest(assignment),
        "questions": [asdict(question) for question in questions_of(assignment)],
    }
    texts = {
        assignment.file: _stubs(assignment),
        **_records(assignment),
        relative(assignment.questions_file): json.dumps(questions, indent=1) + "\n",
    }
    if starters := _starters(assignment):
        texts[relative(assignment.starters_file)] = json.dumps(starters, indent=1) + "\n"
    return {name: text.encode() for name, text in texts.items()}


def questions_of(assignment: Assignment) -> list[Question]:
    return [part.question for part in read_master(assignment) if isinstance(part, QuestionBlock)]


def records_on_disk(assignment: Assignment) -> list[str]:
    return [relative(path) for path in sorted(assignment.questions_file.parent.glob("*.json"))]


def relative(path: Path) -> str:
    return path.relative_to(material_root()).as_posix()


@cache  # Python, too, imports the checks and the reference only once
def _records(assignment: Assignment) -> dict[str, str]:
    if not assignment.exercises:
        raise A4Error(f"{assignment.folder} holds no exercise.")
    records = {}
    for exercise in assignment.exercises:
        if record_path(exercise) == assignment.questions_file:
            raise A4Error(f"{exercise.label}: that name is taken. Choose another.")
        if all(check.optional for check in exercise.checks):
            raise A4Error(f"{exercise.label} has no check that counts.")
        if not all(check.weight > 0 for check in exercise.checks):
            raise A4Error(f"{exercise.label}: a weight must be above 0. Or set optional=True.")
        with explained(f"{exercise.label}, of {assignment.name}"):
            records[relative(record_path(exercise))] = record_text(assignment, exercise)
    return records


def _stubs(assignment: Assignment) -> str:
    source, path = stub_source(assignment), solution_path(assignment)
    with explained(relative(path)):
        defined = vars(reference(assignment))
    if missing := [name for name in assignment.functions if name not in defined]:
        raise A4Error(f"{path} does not define `{missing[0]}`, which has checks.")
    lines = source.split("\n")
    for name, node in _definitions(source, assignment).items():
        methods = assignment.methods_of(name)
        parts = [each for each in getattr(node, "body", ()) if getattr(each, "name", "") in methods]
        for part in parts or [node]:
            if not any(STUB_LINE in line for line in lines[part.lineno : part.end_lineno]):
                raise A4Error(
                    f"{path}: students would get the answer to `{name}`. Put what they write "
                    "between '# BEGIN SOLUTION' and '# END SOLUTION'. In a class, do so for each "
                    "of its `methods`."
                )
    return source


def _definitions(source: str, assignment: Assignment) -> dict[str, ast.stmt]:
    program = Program(source, assignment.file)
    found = {name: program.definition(name) for name in assignment.functions}
    return {name: each.node for name, each in found.items() if each and each.node}


def _starters(assignment: Assignment) -> dict[str, str]:
    """The stubs that have code in them, which must not count as a student's work."""
    source, starters = stub_source(assignment), {}
    for name, node in _definitions(source, assignment).items():
        if not Statement(node.lineno, node).is_stub(assignment.methods_of(name)):
            starters[name] = ast.unparse(node)
    return starters


def written_in(source: str, assignment: Assignment) -> list[str]:
    """The exercises' functions that are more than a stub in this module."""
    module = parse_submission(source, assignment.file, assignment)
    return [name for name in assignment.functions if not module.is_stub(name)]
