"""Read a lesson's master, a jupytext percent file, and refuse any that could leak an answer.

    # %%                                     given code
    # %% hide=true                           given code that is folded away behind its first line
    # %% [markdown]                          given text
    # %% [markdown] edition="notebook"       given text for one edition: this, or "repository"
    # %% tags=["scratch"]                    an example for an ungraded step; students get it empty
    # %% [markdown] exercise="NAME"          the introduction to an exercise
    # %% [markdown] question=3 title="..."   a question's prompt, followed in this order by
    # %% [markdown] tags=["rubric"]            its rubric,
    # %% tags=["solution"]                     any code that the model answer needs,
    # %% tags=["target"]                       the code of each plot that it asks for,
    # %% [markdown] tags=["solution"]          and its model answer.

A question may also have `points=2` and `bonus=true`.
The order is strict so that a forgotten tag is an error too, just like a mistyped one.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

from a4kit.assignment import Assignment, Question
from a4kit.checks.catalogue import select
from a4kit.errors import A4Error
from grading import material
from grading.authoring.lessons.rubric import read_rubric
from grading.gradebook.kinds import Item

_TAGGED_KINDS = {
    ("markdown", "rubric"): "rubric",
    ("markdown", "solution"): "model answer",
    ("code", "solution"): "solution code",
    ("code", "target"): "target",
    ("code", "scratch"): "scratch",
}
# A damaged "# %%" line starts no cell, so what follows it would join the cell before.
_STRAY_MARKER = re.compile(r"\btags\s*=\s*\[|\[markdown\]")
_SOLUTION_MARKER = re.compile(r"#\s*(BEGIN[ _]*SOLUTION|SOLUTION( NO PROMPT)?) *$", re.MULTILINE)
_NEEDS = re.compile(r"^[# ]*%%needs\b(.*)", re.MULTILINE)


@dataclass(frozen=True)
class MasterCell:
    kind: str  # "markdown", "code", "hidden code", "exercise", "question" or in _TAGGED_KINDS
    source: str
    subject: str | int | None = None  # the exercise's name or the question's number
    details: dict[str, Any] = field(default_factory=dict)  # a question's other marks, or edition


@dataclass(frozen=True)
class QuestionBlock:
    question: Question
    prompt: str
    items: tuple[Item, ...]
    notes: str  # what the rubric says besides its items
    code: tuple[MasterCell, ...]
    model_answer: str


def read_master(assignment: Assignment) -> list[MasterCell | QuestionBlock]:
    """The lesson in order. Whatever is secret about a question is inside its block."""
    with _cells_of(assignment) as cells:
        n_questions = sum(cell.kind == "question" for cell in cells)
        _require_each_once(cells, "question", list(range(1, n_questions + 1)))
        _require_each_once(cells, "exercise", [each.name for each in assignment.exercises])
        _require_known_needs(cells, assignment)
        return list(_group(iter(cells)))


def given_code(assignment: Assignment) -> list[str]:
    """The code that students get. Grading reads it too, so the lesson may lag behind the checks."""
    with _cells_of(assignment) as cells:
        return [cell.source for cell in cells if cell.kind in ("code", "hidden code")]


@contextmanager
def _cells_of(assignment: Assignment) -> Iterator[list[MasterCell]]:
    """An error about them names the file."""
    import jupytext  # slow to import, and nbgrader loads this module for every command

    path = material.master_path(assignment)
    notebook = jupytext.reads(material.read_source(path), fmt="py:percent")
    try:
        yield [_classify(cell) for cell in notebook.cells]
    except A4Error as error:
        raise A4Error(f"{path}: {error.message}") from None


def _classify(cell: NotebookNode) -> MasterCell:
    marks = {key: value for key, value in cell.metadata.items() if key != "lines_to_next_cell"}
    if _STRAY_MARKER.search(cell.source):
        raise A4Error(f"the cell {_quote(cell.source)} holds a damaged '# %%' line.")
    match cell.cell_type, list(marks.items()):
        case "markdown" | "code", []:
            return MasterCell(cell.cell_type, cell.source)
        case "code", [("hide", True)]:
            return MasterCell("hidden code", cell.source)
        case "markdown", [("edition", "repository" | "notebook")]:
            return MasterCell("markdown", cell.source, details=marks)
        case "markdown", [("exercise", name)]:
            return MasterCell("exercise", cell.source, name)
        case "markdown", _ if "question" in marks:
            return MasterCell("question", cell.source, marks.pop("question"), marks)
        case _, [("tags", [str(tag)])] if (cell.cell_type, tag) in _TAGGED_KINDS:
            return MasterCell(_TAGGED_KINDS[cell.cell_type, tag], cell.source)
    known = ", ".join(f"{tag} ({cell_type})" for cell_type, tag in _TAGGED_KINDS)
    raise A4Error(
        f"the {cell.cell_type} cell {_quote(cell.source)} is marked {marks}. A cell may have one "
        f"of the tags {known}, or hide=true (code), or exercise= or question= (markdown). "
        'Text for one edition has edition="repository" or edition="notebook".'
    )


def _require_each_once(cells: list[MasterCell], kind: str, expected: list[str] | list[int]) -> None:
    found = [cell.subject for cell in cells if cell.kind == kind]
    if found != expected:
        raise A4Error(f"the {kind}s must be {expected}, in that order, but they are {found}.")


def _require_known_needs(cells: list[MasterCell], assignment: Assignment) -> None:
    lines = _NEEDS.findall("\n".join(cell.source for cell in cells if cell.kind != "markdown"))
    for name in sorted(set(" ".join(lines).split()) - set(assignment.functions)):
        try:
            select(name)
        except A4Error as error:
            raise A4Error(f"a cell would wait for ever at `%%needs {name}`. {error}") from None


def _group(cells: Iterator[MasterCell]) -> Iterator[MasterCell | QuestionBlock]:
    after_question = False
    for cell in cells:
        if cell.kind not in ("markdown", "code", "hidden code", "scratch", "exercise", "question"):
            raise A4Error(f"the {cell.kind} {_quote(cell.source)} belongs to no question.")
        if cell.kind != "scratch" and _SOLUTION_MARKER.search(cell.source):
            raise A4Error(
                f"the cell {_quote(cell.source)} marks a solution, but students get it whole. "
                "Make that an exercise in solutions/, or a question's model answer."
            )
        if after_question and "edition" in cell.details:
            raise A4Error(
                f"the cell {_quote(cell.source)} ends an answer, so both editions need it."
            )
        # The report builder relies on this too: an answer runs up to the next heading.
        if after_question and cell.subject is None and not heading_of(cell):
            raise A4Error(
                f"the cell {_quote(cell.source)} follows a model answer, so it must start with "
                "a heading. If it is part of the answer, move it there."
            )
        after_question = cell.kind == "question"
        yield _read_question(cell, cells) if after_question else cell


def _read_question(prompt: MasterCell, cells: Iterator[MasterCell]) -> QuestionBlock:
    def take(*kinds: str) -> MasterCell:
        cell = next(cells, MasterCell("end", "(the end of the file)"))
        if cell.kind not in kinds:
            raise A4Error(
                f"question {prompt.subject} needs its {' or '.join(kinds)} where "
                f"{_quote(cell.source)} stands. Is a tag missing?"
            )
        return cell

    items, notes = read_rubric(take("rubric").source)
    code = []
    while (cell := take("solution code", "target", "model answer")).kind != "model answer":
        code.append(cell)
    question = _question(prompt, plots=sum(cell.kind == "target" for cell in code))
    total = round(sum(item.points for item in items), 6)
    if total != question.points:
        raise A4Error(
            f"question {question.number} has points={question.points:g}, but its rubric adds up to "
            f"{total:g}. Start each item with its points, as in '- **0.5** Names the cause.'"
        )
    return QuestionBlock(question, prompt.source, items, notes, tuple(code), cell.source)


def _question(prompt: MasterCell, plots: int) -> Question:
    match {"points": 1, "bonus": False} | prompt.details:
        case {"title": str(title), "points": int(n) | float(n), "bonus": bool(bonus), **others} if (
            title and n > 0 and not others
        ):
            return Question(int(prompt.subject or 0), title, n, bonus, plots)
    raise A4Error(
        f'question {prompt.subject} is marked {prompt.details}. It needs title="...", and may '
        "have points=2 (any number above 0) and bonus=true."
    )


def heading_of(cell: MasterCell) -> str | None:
    heading = re.match(r"#+ (.+)", cell.source) if cell.kind == "markdown" else None
    return heading[1] if heading else None


def _quote(source: str) -> str:
    return repr(source.strip().partition("\n")[0][:50])
