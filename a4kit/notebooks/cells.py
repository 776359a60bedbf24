"""What each cell of a lesson's notebook is, whatever has happened to it since it was handed out.

A cell has three clues: its text, its id and its metadata. None is enough alone, because a copy
keeps the metadata, a cell that is typed anew has only the text, and some tools strip the other two.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from a4kit.assignment import Assignment
from a4kit.basics.files import digest
from a4kit.notebooks.file import Cell, source_of

# Cells of the one-notebook edition import this module first. Only its top cell provides it, so no
# cell can load a copy of the course that happens to be installed.
STARTED = "start_here"

# "Question 4" and "Question 4: Why?" are such headings. "Question 4 revisited" is not.
_QUESTION_HEADING = re.compile(r"\s*#{1,6} *Question +(\d{1,3}) *(?:$|[:.(–—-])", re.I | re.M)
_LESSON_HEADING = re.compile(r"##? |### Exercise ")


@dataclass(frozen=True)
class Identity:
    role: str | None  # see role_of
    made_for: int | None  # the question that it, or the cell that it is a copy of, was made for
    original: bool  # it was handed out, and is no copy
    given: bool  # the lesson's own text or code, as opposed to the student's
    starts: int | None  # the question that starts here


def id_of(cell: Cell) -> str | None:
    return cell.get("id")


def role_of(cell: Cell) -> str | None:
    """What the handout made this cell for: "lesson", "question" or "answer"."""
    return cell.get("metadata", {}).get("a4", {}).get("role")


def seal_of(text: str) -> str:
    """The handout stores this with a cell, to tell later whether someone has typed in it."""
    return digest("".join(text.split()).encode())[:8]


def is_edited(cell: Cell) -> bool:
    seal = cell["metadata"]["a4"].get("seal") if role_of(cell) else None
    return seal not in (None, seal_of(source_of(cell)))


def question_named(cell: Cell) -> int | None:
    """The question whose heading the cell starts with. In code, that would be a comment."""
    is_comment = cell["cell_type"] == "code" and role_of(cell) != "question"
    heading = None if is_comment else _QUESTION_HEADING.match(source_of(cell))
    return int(heading[1]) if heading else None


def ends_an_answer(cell: Cell, identity: Identity) -> bool:
    return identity.given and cell["cell_type"] == "markdown" and source_of(cell).startswith("#")


def identify(cells: list[Cell], assignment: Assignment) -> Iterator[Identity]:
    """A heading that a student typed starts a question only where that moves no answer."""
    identities = list(_by_their_clues(cells, assignment))
    started = {identity.starts for identity in identities}
    under = None  # the lesson's question above this cell
    for cell, identity in zip(cells, identities, strict=True):
        named = question_named(cell)
        is_answer = identity.original and identity.made_for not in (None, named)
        if identity.starts or ends_an_answer(cell, identity):
            under = identity.starts
        elif named and not identity.given and not is_answer:
            if named not in started:  # it takes the place of a question that was deleted
                started.add(under := named)
            if under in (None, named):
                identity = replace(identity, starts=named)
        yield identity


def _by_their_clues(cells: list[Cell], assignment: Assignment) -> Iterator[Identity]:
    # The handout's ids start with the assignment's name. Jupyter gives a copy a random one.
    originals = [str(id_of(cell)).startswith(f"{assignment.name}-") for cell in cells]
    has_ids, has_roles, seen = any(originals), any(map(role_of, cells)), set()
    headings = tuple(f"### {question.heading}" for question in assignment.questions)
    for cell, original in zip(cells, originals, strict=True):
        role, id_, text = role_of(cell), str(id_of(cell)), source_of(cell)
        question = cell["metadata"]["a4"].get("question") if role else None
        made_for = question if isinstance(question, int) else None
        if has_ids:
            given = original and id_ not in seen and "answer" not in (role, *id_.split("-"))
            seen.add(id_)
        elif has_roles:
            given = role in ("lesson", "question")
        else:
            is_heading = bool(_LESSON_HEADING.match(text)) or text.startswith(headings)
            given = cell["cell_type"] == "markdown" and is_heading
        starts = (made_for or question_named(cell)) if given and role != "lesson" else None
        yield Identity(role, made_for, original, given, starts)
