"""Typeset a report with Typst, which comes as a Python package and needs nothing else."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import typst

from a4kit.assignment import Assignment
from a4kit.markup.html_tree import without_controls
from a4kit.notebooks.file import Cell, source_of
from a4kit.report.answers import Answers
from a4kit.report.fonts import families_for, fonts
from a4kit.report.images import Images
from a4kit.report.nodes import Node, as_typed, element
from a4kit.report.sections import ELSEWHERE, NO_ANSWER, Section, draw_sections
from a4kit.report.style import KEYWORD

__all__ = ["ELSEWHERE", "NO_ANSWER", "Report", "byline", "is_typeset_here", "typeset"]


@dataclass(frozen=True)
class Report:
    pdf: bytes
    sections: list[Section]
    letters_without_font: str


def typeset(
    assignment: Assignment,
    student: str,
    answers: Answers,
    *,
    name: str = "",
    folder: Path | None = None,
) -> Report:
    """Make the report. Images that are linked by a path are looked for in `folder`."""
    with TemporaryDirectory() as temporary:
        store = Path(temporary)
        for file in Path(__file__).parent.glob("*.typ"):
            shutil.copyfile(file, store / file.name)  # Typst reads only this folder
        compiler = typst.Compiler(store / "report.typ", font_paths=fonts())
        author = byline(student, name)

        sections = draw_sections(assignment, answers, Images(store, folder))
        families, boxes = families_for(author + _as_json(sections))

        def compile_(sections: list[Section]) -> bytes:
            front = {"title": assignment.title, "author": author, "fonts": families}
            document = _as_json({**front, "keyword": KEYWORD, "sections": _with_gaps(sections)})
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
            for section in sections:
                answer = answers.of(section.number)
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
    return without_controls(f"{name} ({student})" if name else student)


def is_typeset_here(pdf: bytes) -> bool:
    """Tell a report that can be made again from one that a student made in some other way."""
    return KEYWORD.encode() in pdf or not pdf


def _as_json(document: object) -> str:
    return without_controls(json.dumps(document, default=vars, ensure_ascii=False))


def _with_gaps(sections: list[Section]) -> list[Section]:
    """Below each answer, the marker reads where it is not as the student meant it."""
    noted = []
    for section in sections:
        gaps = [element("paragraph", element("remark", f"[Note: {gap}]")) for gap in section.gaps]
        noted.append(replace(section, body=[*section.body, *gaps]))
    return noted


def _fallback(cell: Cell, section: Section) -> Node:
    section.flaws.append("a cell cannot be typeset, so it is shown as typed, without outputs")
    return as_typed(source_of(cell), block=True)
