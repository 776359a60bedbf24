"""All that the students did not write, and that therefore says nothing about them."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import docx

from a4kit.assignment import Assignment
from a4kit.basics.files import MEGABYTE, regular_files
from a4kit.basics.text import decode
from a4kit.errors import A4Error
from a4kit.material import PACKAGE, material_root
from a4kit.notebooks.file import parse_notebook, printed_by, source_of
from a4kit.report.template import template_docx
from a4kit.runner.submission.exercise_cells import pieces_of
from a4kit.runner.submission.program import Program
from a4kit.workspace.git import Repository
from grading.authoring.answers import known_answers
from grading.authoring.files import filled
from grading.authoring.lessons.master import QuestionBlock, read_master
from grading.authoring.lessons.notebooks import student_notebook
from grading.authoring.lessons.single import single_notebook
from grading.authoring.libraries import KIT
from grading.reference import solution_with, stub_source
from grading.similarity.pdf_text import pdf_texts
from grading.similarity.works import Writing, own_code, sentences_in

MAX_GIVEN_BYTES = 20 * MEGABYTE  # of text
_TEXTS = (".py", ".md", ".txt", ".tex", ".rst", ".html", ".ipynb", ".docx")
_NOT_IN_PRINT = re.compile(r"\$\$?[^$]{1,500}\$\$?|\]\([^)\s]*\)")  # formulas and links' addresses


def handout_texts(assignment: Assignment) -> list[str]:
    """Both editions, the template, the packages with their hints and messages, and older stubs."""
    root, stub = material_root(), stub_source(assignment)
    opening = (filled(f"notebook/{name}", {}) for name in ("opening.md", "start.py"))
    single = single_notebook(assignment, pieces_of(stub, assignment), *opening)
    editions = [[c.source for c in each.cells] for each in (student_notebook(assignment), single)]
    texts = [*chain(*editions), *map("\n\n".join, editions)]  # in print, cells run into each other
    texts += [stub, own_code(Program(stub, ""), assignment), *_versions(root, [assignment.file])]
    texts.append(_text_of("template.docx", template_docx(assignment, "")))
    sources = (path for top in (root / PACKAGE, KIT) for path in top.rglob("*.py"))
    return [*_also_as_printed(texts), *(path.read_text("utf-8", "replace") for path in sources)]


def answer_texts(assignment: Assignment) -> list[str]:
    """The reference, the other known answers, and the model answers with their rubrics."""
    known = (a.code for each in assignment.exercises for a in known_answers(assignment, each))
    texts = [solution_with(assignment), *known]
    for block in _questions(assignment):
        texts += [block.model_answer, block.notes, *(cell.source for cell in block.code)]
        texts += [f"{item.text} {item.sentence}" for item in block.items]
    return _also_as_printed(texts)


def reference_work(assignment: Assignment) -> Writing:
    code = own_code(Program(solution_with(assignment), ""), assignment)
    answers = "\n\n".join(block.model_answer for block in _questions(assignment))
    return Writing("the reference", code, sentences=sentences_in(_NOT_IN_PRINT.sub(" ", answers)))


def texts_under(path: Path, assignment: Assignment) -> list[str]:
    """Of a file or a folder. A repository also gives the assignment's earlier versions."""
    files = [path / name for name in regular_files(path)] if path.is_dir() else [path]
    texts = [text or "" for text in pdf_texts([f for f in files if f.suffix.lower() == ".pdf"])]
    for file in (file for file in files if file.suffix.lower() in _TEXTS):
        try:
            texts.append(_text_of(file.name, file.read_bytes()))
        except (OSError, BadZipFile, KeyError, ValueError, A4Error) as error:
            raise A4Error(f"Cannot read {file}, which is under --given: {error}") from None
        if sum(map(len, texts)) > MAX_GIVEN_BYTES:
            raise A4Error(f"{path} has over {MAX_GIVEN_BYTES // MEGABYTE} MB of text. Give less.")
    if not any(text.strip() for text in texts):
        raise A4Error(f"{path} holds no text. --given reads {', '.join(_TEXTS)} and .pdf files.")
    return _also_as_printed([*texts, *_versions(path, [assignment.file, assignment.notebook])])


def _versions(folder: Path, names: list[str]) -> Iterator[str]:
    repository = Repository(folder)
    for name in names if (folder / ".git").exists() else ():
        commits = (repository.ask("rev-list", "--all", "--", name) or "").split()
        for content in set(filter(None, repository.contents(name, commits))):
            yield _text_of(name, content)


def _text_of(name: str, content: bytes) -> str:
    match Path(name).suffix.lower():
        case ".ipynb":
            cells = parse_notebook(content, name)["cells"]
            outputs = (output for cell in cells for output in cell.get("outputs", ()))
            return "\n\n".join([*map(source_of, cells), *map(_shown_by, outputs)])
        case ".docx":
            paragraphs = docx.Document(BytesIO(content)).element.xpath("//w:p")  # in tables too
            return "\n\n".join(each.text for each in paragraphs)
    return decode(content)


def _shown_by(output: dict[str, Any]) -> str:
    texts = (text for kind, text in output.get("data", {}).items() if kind.startswith("text/"))
    return printed_by(output) or "\n\n".join(map("".join, texts))


def _also_as_printed(texts: Iterable[str]) -> list[str]:
    return [*{version for text in texts for version in (text, _NOT_IN_PRINT.sub(" ", text))}]


def _questions(assignment: Assignment) -> list[QuestionBlock]:
    return [block for block in read_master(assignment) if isinstance(block, QuestionBlock)]
