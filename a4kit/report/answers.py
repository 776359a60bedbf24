"""Find each question's answer in a notebook, whatever has happened to its cells.

What the student sees decides: an answer is all that they put between a question and the lesson's
next heading. The cells' metadata only helps out where that says nothing, because copying a cell
copies its metadata, and typing a cell anew loses it.
"""

import re
from dataclasses import dataclass, field

from a4kit.assignment import Assignment
from a4kit.notebook_file import Cell, role_of, source_of

_QUESTION_HEADING = re.compile(r"\s*#{1,6} *Question +(\d{1,3})\b.*\n?", re.IGNORECASE)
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
    given = _handed_out(cells, assignment)
    can_tell_own_cells = any(role_of(cell) or _is_original(cell, assignment) for cell in cells)
    headed = {_question_headed_by(cell) for cell in cells}
    current: Answer | None = None
    for index, cell in enumerate(cells):
        role, made_for = role_of(cell), cell.get("metadata", {}).get("a4", {}).get("question")
        number = _question_headed_by(cell)
        if number is None and role == "question" and index in given:
            number = made_for
            headed.add(number)

        if number in found.by_question and not (role == "lesson" and index in given):
            current = found.by_question[number]
            heading = _QUESTION_HEADING.match(source_of(cell))
            text = _TARGET.sub("", source_of(cell)[heading.end() if heading else 0 :])
            cell = {**cell, "cell_type": "markdown", "source": text}
            if current.prompt is None and (role == "question" or index in given):
                current.prompt = cell
            elif current.prompt is None or text != source_of(current.prompt):
                _add(cell, current.cells)
        elif index in given:
            if cell["cell_type"] == "markdown" and source_of(cell).startswith("#"):
                current = None
        elif role == "answer" and made_for in found.by_question:
            if made_for not in headed and _is_original(cell, assignment):
                current = found.by_question[made_for]  # its question's cell was deleted
            _add(cell, (current or found.by_question[made_for]).cells)
        elif current:
            _add(cell, current.cells)
        elif cell["cell_type"] != "code" and can_tell_own_cells:
            _add(cell, found.elsewhere)
    return found


def _is_original(cell: Cell, assignment: Assignment) -> bool:
    """Jupyter gives a copy a random id."""
    return str(cell.get("id")).startswith(f"{assignment.name}-")


def _handed_out(cells: list[Cell], assignment: Assignment) -> set[int]:
    """The positions of the lesson's own text and code, as opposed to the student's."""
    has_ids = any(_is_original(cell, assignment) for cell in cells)
    has_roles = any(map(role_of, cells))
    positions, seen = set(), set()
    for index, cell in enumerate(cells):
        if has_ids:
            is_slot = role_of(cell) == "answer" or "answer" in str(cell.get("id")).split("-")
            given = _is_original(cell, assignment) and not is_slot and cell["id"] not in seen
            seen.add(cell.get("id"))
        elif has_roles:
            given = role_of(cell) in ("lesson", "question")
        else:  # some tools strip both; then only the headings are left to go by
            given = cell["cell_type"] == "markdown" and bool(
                re.match(r"##? |### (?:Question|Exercise) ", source_of(cell))
            )
        if given:
            positions.add(index)
    return positions


def _question_headed_by(cell: Cell) -> int | None:
    heading = _QUESTION_HEADING.match(source_of(cell))
    is_comment = cell["cell_type"] == "code" and role_of(cell) != "question"
    return int(heading[1]) if heading and not is_comment else None


def _add(cell: Cell, cells: list[Cell]) -> None:
    source = _PLACEHOLDER.sub("", source_of(cell))
    if source.strip() or cell.get("outputs"):
        cells.append({**cell, "source": source})
