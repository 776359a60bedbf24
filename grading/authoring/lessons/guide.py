"""What a marker sees beside a student's answer."""

from dataclasses import dataclass

from a4kit.assignment import Assignment
from grading.authoring.lessons.master import QuestionBlock, read_master
from grading.authoring.lessons.rubric import rubric_text
from grading.authoring.lessons.targets import read_targets
from grading.gradebook.kinds import Item


@dataclass(frozen=True)
class Guide:
    """Its texts are Markdown, with the pictures embedded."""

    prompt: str
    items: tuple[Item, ...]
    notes: str
    model_answer: str

    @property
    def rubric(self) -> str:
        return rubric_text(self.items, self.notes)


def marking_guide(assignment: Assignment) -> dict[str, Guide]:
    """The guide to each question, by the question's name."""
    return {
        block.question.name: Guide(
            block.prompt, block.items, block.notes, _model_answer(assignment, block)
        )
        for block in read_master(assignment)
        if isinstance(block, QuestionBlock)
    }


def _model_answer(assignment: Assignment, block: QuestionBlock) -> str:
    pictures = [
        f"![{target.alt}](data:image/png;base64,{target.base64})"
        for target in read_targets(assignment, block.question)
    ]
    code = [f"```python\n{cell.source}\n```" for cell in block.code]
    return "\n\n".join([block.model_answer, *pictures, *code])
