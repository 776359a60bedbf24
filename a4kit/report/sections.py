"""Each answer as it will be drawn. This needs no Typst, which a student's kernel may lack."""

from dataclasses import dataclass, field
from textwrap import shorten

from a4kit.assignment import Assignment
from a4kit.markup.markdown import macros_in
from a4kit.report.answers import Answer, Answers
from a4kit.report.cells import Cells
from a4kit.report.images import Images
from a4kit.report.nodes import Node, element

NO_ANSWER = "No answer."
ELSEWHERE = "Notes outside the questions"
MAX_GAPS = 5  # that are named for one answer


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
    has_unrun_code: bool = False

    @property
    def gaps(self) -> list[str]:
        """What a marker cannot see of the answer."""
        found = ["a code cell was never run"] if self.has_unrun_code else []
        found += [f"an image could not be read: {image}" for image in self.lost_images]
        return [shorten(gap, 120) for gap in dict.fromkeys(found + self.flaws)][:MAX_GAPS]


def draw_sections(assignment: Assignment, answers: Answers, images: Images) -> list[Section]:
    sections = [Section(question.number, question.heading) for question in assignment.questions]
    if answers.elsewhere:
        sections.append(Section(None, ELSEWHERE))
    macros = macros_in(answers.all_text)
    for section in sections:
        _draw(section, answers.of(section.number), Cells(images, macros))
    return sections


def _draw(section: Section, answer: Answer, cells: Cells) -> None:
    images = cells.images
    lost = len(images.unreadable)
    if answer.prompt:
        section.prompt = cells.draw(answer.prompt)
    figures = images.count
    section.body = [cells.draw(cell) for cell in answer.cells]
    section.body = section.body or [element("remark", NO_ANSWER)]
    section.figures, section.lost_images = images.count - figures, images.unreadable[lost:]
    section.flaws, section.has_unrun_code = cells.flaws, answer.has_unrun_code
