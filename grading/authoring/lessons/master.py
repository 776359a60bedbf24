"""Read a lesson's master, a jupytext percent file, and refuse any that could leak an answer.

    # %%                                     given code
    # %% [markdown]                          given text
    # %% tags=["scratch"]                    an example for an ungraded step; students get it empty
    # %% [markdown] exercise="NAME"          the introduction to an exercise
    # %% [markdown] question=3               a question's prompt, followed in this order by
    # %% [markdown] tags=["rubric"]            its rubric,
    # %% tags=["solution"]                     any code that the model answer needs,
    # %% tags=["target"]                       the code of each plot that it asks for,
    # %% [markdown] tags=["solution"]          and its model answer.

The order is strict so that a forgotten tag is an error too, just like a mistyped one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode

from a4kit.assignment import Assignment, Question
from a4kit.errors import A4Error
from grading import material

_TAGGED_KINDS = {
    ("markdown", "rubric"): "rubric",
    ("markdown", "solution"): "model answer",
    ("code", "solution"): "solution code",
    ("code", "target"): "target",
    ("code", "scratch"): "scratch",
}
# A damaged "# %%" line starts no cell, so what follows it would join the cell before.
_STRAY_MARKER = re.compile(r"\btags\s*=\s*\[|\[markdown\]")


@dataclass(frozen=True)
class Cell:
    kind: str  # "markdown", "code", "exercise", "question" or a value of _TAGGED_KINDS
    source: str
    subject: str | int | None = None  # the exercise's name or the question's number


@dataclass(frozen=True)
class QuestionBlock:
    question: Question
    prompt: str
    rubric: str
    code: tuple[Cell, ...]
    model_answer: str


def read_master(assignment: Assignment) -> list[Cell | QuestionBlock]:
    """The lesson in order. Whatever is secret about a question is inside its block."""
    import jupytext  # slow to import, and nbgrader loads this module for every command

    path = material.masters_folder() / f"{assignment.name}.py"
    notebook = jupytext.reads(path.read_text(encoding="utf-8"), fmt="py:percent")
    try:
        cells = [_classify(cell) for cell in notebook.cells]
        _require_each_once(cells, "question", [q.number for q in assignment.questions])
        _require_each_once(cells, "exercise", [e.name for e in assignment.exercises])
        return list(_group(iter(cells), assignment))
    except A4Error as error:
        raise A4Error(f"{path}: {error.message}") from None


def _classify(cell: NotebookNode) -> Cell:
    marks = {key: value for key, value in cell.metadata.items() if key != "lines_to_next_cell"}
    if _STRAY_MARKER.search(cell.source):
        raise A4Error(f"the cell {_quote(cell.source)} holds a damaged '# %%' line.")
    match cell.cell_type, list(marks.items()):
        case "markdown" | "code", []:
            return Cell(cell.cell_type, cell.source)
        case "markdown", [("exercise" | "question" as kind, subject)]:
            return Cell(kind, cell.source, subject)
        case _, [("tags", [str(tag)])] if (cell.cell_type, tag) in _TAGGED_KINDS:
            return Cell(_TAGGED_KINDS[cell.cell_type, tag], cell.source)
    known = ", ".join(f"{tag} ({cell_type})" for cell_type, tag in _TAGGED_KINDS)
    raise A4Error(
        f"the {cell.cell_type} cell {_quote(cell.source)} is marked {marks}. A cell may have one "
        f"of the tags {known}, or be a markdown cell with exercise= or question=."
    )


def _require_each_once(cells: list[Cell], kind: str, expected: list[str] | list[int]) -> None:
    found = [cell.subject for cell in cells if cell.kind == kind]
    if found != expected:
        raise A4Error(f"the {kind}s must be {expected}, in that order, but they are {found}.")


def _group(cells: Iterator[Cell], assignment: Assignment) -> Iterator[Cell | QuestionBlock]:
    questions = iter(assignment.questions)
    after_question = False
    for cell in cells:
        if cell.kind not in ("markdown", "code", "scratch", "exercise", "question"):
            raise A4Error(f"the {cell.kind} {_quote(cell.source)} belongs to no question.")
        # The report builder relies on this too: an answer runs up to the next heading.
        if after_question and cell.subject is None and not heading_of(cell):
            raise A4Error(
                f"the cell {_quote(cell.source)} follows a model answer, so it must start with "
                "a heading. If it is part of the answer, move it there."
            )
        after_question = cell.kind == "question"
        yield _read_question(next(questions), cell.source, cells) if after_question else cell


def _read_question(question: Question, prompt: str, cells: Iterator[Cell]) -> QuestionBlock:
    def take(*kinds: str) -> Cell:
        cell = next(cells, Cell("end", "(the end of the file)"))
        if cell.kind not in kinds:
            raise A4Error(
                f"question {question.number} needs its {' or '.join(kinds)} where "
                f"{_quote(cell.source)} stands. Is a tag missing?"
            )
        return cell

    rubric = take("rubric")
    code = []
    while (cell := take("solution code", "target", "model answer")).kind != "model answer":
        code.append(cell)
    n_targets = sum(cell.kind == "target" for cell in code)
    if n_targets != question.plots:
        raise A4Error(
            f"question {question.number} needs {question.plots} target cell(s), not {n_targets}."
        )
    return QuestionBlock(question, prompt, rubric.source, tuple(code), cell.source)


def heading_of(cell: Cell) -> str | None:
    heading = re.match(r"#+ (.+)", cell.source) if cell.kind == "markdown" else None
    return heading[1] if heading else None


def _quote(source: str) -> str:
    return repr(source.strip().partition("\n")[0][:50])
