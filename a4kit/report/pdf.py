"""Typeset a report with Typst, which comes as a Python package and needs nothing else."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import typst

from a4kit.assignment import Assignment
from a4kit.html_tree import printable
from a4kit.notebook_file import Cell, source_of
from a4kit.report.answers import Answer, Answers
from a4kit.report.cells import Cells
from a4kit.report.fonts import families_for, fonts
from a4kit.report.images import Images
from a4kit.report.nodes import Node, as_typed, element

NO_ANSWER = "No answer."
ELSEWHERE = "Notes outside the questions"
_KEYWORD = "made-by-a4-report"


@dataclass
class Section:
    """One question's part of the report, or with `number` None, the notes at its end."""

    number: int | None
    heading: str
    prompt: Node = ""
    body: list[Node] = field(default_factory=list)
    figures: int = 0
    lost_images: list[str] = field(default_factory=list)
    flaws: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Report:
    pdf: bytes
    sections: list[Section]
    letters_without_font: str


def render_pdf(
    assignment: Assignment, student: str, answers: Mapping[int, str], *, name: str = ""
) -> bytes:
    """Make a report from each question's Markdown, by number. Images go in as `data:` links."""
    by_question = {question.number: Answer() for question in assignment.questions}
    for number, text in answers.items():
        by_question[number].cells.append({"cell_type": "markdown", "source": text})
    return typeset(assignment, student, Answers(by_question), name=name).pdf


def typeset(
    assignment: Assignment,
    student: str,
    answers: Answers,
    *,
    name: str = "",
    folder: Path | None = None,
) -> Report:
    """Make the report. Images that are linked by a path are looked for in `folder`."""
    parts: list[tuple[int | None, str, Answer]] = [
        (question.number, question.heading, answers.by_question[question.number])
        for question in assignment.questions
    ]
    if answers.elsewhere:
        parts.append((None, ELSEWHERE, Answer(cells=answers.elsewhere)))

    with TemporaryDirectory() as temporary:
        store = Path(temporary)
        for file in Path(__file__).parent.glob("*.typ"):
            shutil.copyfile(file, store / file.name)  # Typst reads only this folder
        compiler = typst.Compiler(store / "report.typ", font_paths=fonts())
        images = Images(store, folder)
        author = byline(student, name)

        sections = [_section(*part, Cells(images, answers.macros)) for part in parts]
        families, boxes = families_for(author + _as_json(sections))

        def compile_(sections: list[Section]) -> bytes:
            front = {"title": assignment.title, "author": author, "fonts": families}
            document = _as_json({**front, "keyword": _KEYWORD, "sections": sections})
            (store / "report.json").write_text(document, encoding="utf-8")
            return cast(bytes, compiler.compile())

        def compiles(node: Node) -> bool:
            try:
                return bool(compile_([Section(None, "", body=[node])]))
            except typst.TypstError:
                return False

        try:
            pdf = compile_(sections)
        except typst.TypstError:  # such as a damaged SVG: one cell must not cost the whole report
            for section, (_, _, answer) in zip(sections, parts, strict=True):
                if answer.prompt and not compiles(section.prompt):
                    section.prompt = _fallback(answer.prompt, section)
                for index, cell in enumerate(answer.cells):
                    if not compiles(section.body[index]):
                        section.body[index] = _fallback(cell, section)
            pdf = compile_(sections)
        numbered = {section.number: section for section in sections}
        for unfit in json.loads(compiler.query("<unfit>", field="value")):
            flaw = f"this formula does not fit, so it is shown as typed: {unfit['typed']}"
            numbered[unfit["section"]].flaws.append(flaw)
    return Report(pdf, sections, boxes)


def byline(student: str, name: str) -> str:
    return printable(f"{name} ({student})" if name else student)


def is_typeset_here(pdf: bytes) -> bool:
    """Tell a report that can be made again from one that a student made in some other way."""
    return _KEYWORD.encode() in pdf or not pdf


def _as_json(document: object) -> str:
    return printable(json.dumps(document, default=vars, ensure_ascii=False))


def _section(number: int | None, heading: str, answer: Answer, cells: Cells) -> Section:
    section, images = Section(number, heading), cells.images
    lost = len(images.unreadable)
    if answer.prompt:
        section.prompt = cells.draw(answer.prompt)
    figures = images.count
    section.body = [cells.draw(cell) for cell in answer.cells]
    section.body = section.body or [element("remark", NO_ANSWER)]
    section.figures, section.lost_images = images.count - figures, images.unreadable[lost:]
    section.flaws = cells.flaws
    return section


def _fallback(cell: Cell, section: Section) -> Node:
    section.flaws.append("a cell cannot be typeset, so it is shown as typed, without outputs")
    return as_typed(source_of(cell), block=True)
