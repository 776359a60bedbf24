"""What each cell of a lesson's notebook is, whatever has happened to it since it was handed out.

A cell has three clues: its text, its id and its metadata. None is enough alone, because a copy
keeps the metadata, a cell that is typed anew has only the text, and some tools strip the other two.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from a4kit.notebook_file import Cell, source_of

QUESTION_HEADING = re.compile(r"\s*#{1,6} *Question +(\d{1,3})\b.*\n?", re.IGNORECASE)
_LESSON_HEADING = re.compile(r"##? |### (?:Question|Exercise) ")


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


def identify(cells: list[Cell], assignment_name: str) -> Iterator[Identity]:
    # The handout's ids start with the assignment's name. Jupyter gives a copy a random one.
    originals = [str(id_of(cell)).startswith(f"{assignment_name}-") for cell in cells]
    has_ids, has_roles, seen = any(originals), any(map(role_of, cells)), set()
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
            given = cell["cell_type"] == "markdown" and bool(_LESSON_HEADING.match(text))

        heading = QUESTION_HEADING.match(text)
        is_comment = cell["cell_type"] == "code" and role != "question"
        if heading and not is_comment and not (given and role == "lesson"):
            starts: int | None = int(heading[1])
        else:
            starts = made_for if given and role == "question" else None
        yield Identity(role, made_for, original, given, starts)
