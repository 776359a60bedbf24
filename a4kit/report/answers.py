"""Find each question's answer in a notebook, whatever has happened to its cells.

What the student sees decides: an answer is all that they put between a question and the lesson's
next heading. What a cell was made for only helps out where that says nothing.
"""

import re
from dataclasses import dataclass, field

from a4kit.assignment import Assignment, Question
from a4kit.notebooks.cells import ends_an_answer, identify, is_edited, role_of
from a4kit.notebooks.file import Cell, source_of

# The picture that a plot question asks for must never pass for the student's own.
_TARGET = re.compile(
    r"^\*\*Target\.\*\*.*?up to you\.|!\[.*\]\(attachment:[\w-]+-\d+-\d+\.png\)"
    r'|^!\[.*\]\(data:\S+ "Target"\)',  # in the one-notebook edition
    re.M,
)
_PLACEHOLDER = re.compile(
    r"^[ \t]*(?:\*Your answer here\.\*|Your answer here\.|# Your code here[ \t]*$)[ \t]*", re.M
)


@dataclass
class Answer:
    prompt: Cell | None = None
    cells: list[Cell] = field(default_factory=list)
    is_in_the_question: bool = False  # its own cell was typed in, and so is among `cells`

    @property
    def has_unrun_code(self) -> bool:
        code = (cell for cell in self.cells if cell["cell_type"] == "code")
        return any(cell.get("execution_count") is None and not cell.get("outputs") for cell in code)


@dataclass
class Answers:
    by_question: dict[int, Answer]
    elsewhere: list[Cell] = field(default_factory=list)  # the student's text under no question
    left_out: list[Cell] = field(default_factory=list)  # their code under no question
    all_text: list[str] = field(default_factory=list)  # of the notebook, for its LaTeX macros
    can_tell_own_cells: bool = True

    def of(self, question: int | None) -> Answer:
        return Answer(cells=self.elsewhere) if question is None else self.by_question[question]


def find_answers(cells: list[Cell], assignment: Assignment) -> Answers:
    questions = {question.number: question for question in assignment.questions}
    found = Answers({number: Answer() for number in questions})
    found.all_text = [source_of(cell) for cell in cells if cell["cell_type"] == "markdown"]
    identities = list(identify(cells, assignment))
    found.can_tell_own_cells = any(each.role or each.original for each in identities)
    started = {each.starts for each in identities}
    current: Answer | None = None
    is_under_prompt = False  # and not under a heading that the student typed into the lesson
    for cell, identity in zip(cells, identities, strict=True):
        if identity.starts in found.by_question:
            current, is_under_prompt = found.by_question[identity.starts], identity.given
            text = _without_heading(source_of(cell), questions[identity.starts])
            is_question = identity.role == "question" or identity.given
            text = _TARGET.sub("", text) if is_question else text
            is_typed_in = identity.given and is_edited(cell)
            current.is_in_the_question |= is_typed_in
            cell = {**cell, "cell_type": "markdown", "source": text}
            if current.prompt is None and is_question and not is_typed_in:
                current.prompt = cell
            elif current.prompt is None or text != source_of(current.prompt):
                _add(cell, current.cells)
        elif identity.given:
            if ends_an_answer(cell, identity):
                current = None
            if is_edited(cell) or (current and is_under_prompt and _was_moved_here(cell)):
                _add(cell, current.cells if current else found.elsewhere)
        elif identity.role == "answer" and identity.made_for in found.by_question:
            own = found.by_question[identity.made_for]
            if identity.original and identity.made_for not in started:
                current = own  # its question's cell was deleted
            _add(cell, (current or own).cells)
        elif current:
            _add(cell, current.cells)
        elif cell["cell_type"] == "code":
            _add(cell, found.left_out)
        elif found.can_tell_own_cells:
            _add(cell, found.elsewhere)
    return found


def _was_moved_here(cell: Cell) -> bool:
    """The handout marks those of the lesson's cells that stand under a question by design."""
    marks = cell.get("metadata", {}).get("a4", {})
    return cell["cell_type"] == "code" and not marks.get("follows_question")


def _without_heading(text: str, question: Question) -> str:
    """The report has its own heading. One that says anything more stays."""
    first, _, rest = text.lstrip().partition("\n")
    bare = question.heading.lower().rstrip("."), f"question {question.number}"
    return rest if first.strip("#:. ").lower() in bare else text


def _add(cell: Cell, cells: list[Cell]) -> None:
    written = _PLACEHOLDER.sub("", source_of(cell))
    if written.strip() or cell.get("outputs"):
        cells.append({**cell, "source": written if role_of(cell) == "answer" else source_of(cell)})
