"""Find each question's answer in a notebook, whatever has happened to its cells.

What the student sees decides: an answer is all that they put between a question and the lesson's
next heading. What a cell was made for only helps out where that says nothing.
"""

import re
from dataclasses import dataclass, field

from a4kit.assignment import Assignment
from a4kit.cells import QUESTION_HEADING, identify
from a4kit.notebook_file import Cell, source_of

# The picture that a plot question asks for must never pass for the student's own.
_TARGET = re.compile(r"^\*\*Target\.\*\*.*|!\[.*\]\(attachment:[\w-]+-\d+-\d+\.png\)", re.M)
_PLACEHOLDER = re.compile(
    r"^[ \t]*(?:\*Your answer here\.\*|Your answer here\.|# Your code here[ \t]*$)[ \t]*", re.M
)


@dataclass
class Answer:
    # The question's own cell is printed too, so an answer typed into it is not lost.
    prompt: Cell | None = None
    cells: list[Cell] = field(default_factory=list)


@dataclass
class Answers:
    by_question: dict[int, Answer]
    elsewhere: list[Cell] = field(default_factory=list)  # the student's text under no question


def find_answers(cells: list[Cell], assignment: Assignment) -> Answers:
    found = Answers({question.number: Answer() for question in assignment.questions})
    identities = list(identify(cells, assignment.name))
    can_tell_own_cells = any(each.role or each.original for each in identities)
    started = {each.starts for each in identities}
    current: Answer | None = None
    for cell, identity in zip(cells, identities, strict=True):
        if identity.starts in found.by_question:
            current = found.by_question[identity.starts]
            heading = QUESTION_HEADING.match(source_of(cell))
            text = _TARGET.sub("", source_of(cell)[heading.end() if heading else 0 :])
            cell = {**cell, "cell_type": "markdown", "source": text}
            if current.prompt is None and (identity.role == "question" or identity.given):
                current.prompt = cell
            elif current.prompt is None or text != source_of(current.prompt):
                _add(cell, current.cells)
        elif identity.given:
            if cell["cell_type"] == "markdown" and source_of(cell).startswith("#"):
                current = None
        elif identity.role == "answer" and identity.made_for in found.by_question:
            own = found.by_question[identity.made_for]
            if identity.original and identity.made_for not in started:
                current = own  # its question's cell was deleted
            _add(cell, (current or own).cells)
        elif current:
            _add(cell, current.cells)
        elif cell["cell_type"] != "code" and can_tell_own_cells:
            _add(cell, found.elsewhere)
    return found


def _add(cell: Cell, cells: list[Cell]) -> None:
    source = _PLACEHOLDER.sub("", source_of(cell))
    if source.strip() or cell.get("outputs"):
        cells.append({**cell, "source": source})
