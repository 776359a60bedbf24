"""The notebooks that a master yields."""

import base64
import re
from collections import Counter
from collections.abc import Callable, Iterator

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from a4kit.assignment import Assignment, find_assignment
from a4kit.checks.files import use_file
from a4kit.errors import A4Error
from a4kit.exercise import Exercise
from a4kit.material import use_material
from a4kit.notebooks.cells import role_of, seal_of
from grading.authoring.lessons.master import MasterCell, QuestionBlock, heading_of, read_master
from grading.authoring.lessons.rubric import rubric_text
from grading.authoring.lessons.targets import read_targets, target_paths
from grading.course import material_here
from grading.files import write_atomically
from grading.material import masters_folder
from grading.reference import solution_path

EMPTY_CODE = "# Your code here"
EMPTY_TEXT = "*Your answer here.*"

_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}
_USE_SOLUTIONS = """\
# The instructor's version: it runs on the solutions and holds the model answers. Do not share it.
from grading.authoring.lessons import use_solutions

use_solutions("{name}")"""


def student_notebook(assignment: Assignment) -> NotebookNode:
    """The lesson with empty answer cells and a target picture for each plot question."""
    return notebook_of(list(lesson_cells(assignment, blank_question)))


def notebook_of(cells: list[NotebookNode]) -> NotebookNode:
    """As it is handed out."""
    for cell in cells:
        if cell.cell_type == "markdown" and role_of(cell) != "answer":
            cell.metadata.a4.seal = seal_of(cell.source)
    return new_notebook(cells=cells, metadata=from_dict(_METADATA))


def instructor_notebook(assignment: Assignment) -> NotebookNode:
    """The lesson with its rubrics and model answers, running on `solutions`."""
    setup = _USE_SOLUTIONS.format(name=assignment.name)
    first = new_cell("code", setup, f"{assignment.name}-use-solutions", role="lesson")
    cells = lesson_cells(assignment, _answered_question, show_scratch=True)
    return new_notebook(cells=[first, *cells], metadata=from_dict(_METADATA))


def use_solutions(name: str) -> None:
    """Make the instructor's notebook run on the solutions of the course that it lies in."""
    use_material(material_here())
    use_file(name, solution_path(find_assignment(name)))


def draw_targets(assignment: Assignment) -> None:
    """Run the instructor's notebook and store the pictures that its target cells end with."""
    from nbclient import execute
    from nbclient.exceptions import CellExecutionError

    try:
        notebook = execute(instructor_notebook(assignment), cwd=str(masters_folder()))
    except CellExecutionError as error:
        raise A4Error(f"The lesson {assignment.name} does not run. {error}") from None
    cells = [cell for cell in notebook.cells if "target" in cell.metadata.a4]
    paths = [path for q in assignment.questions for path in target_paths(assignment, q)]
    for cell, path in zip(cells, paths, strict=True):
        shown = cell.outputs[-1].get("data", {}) if cell.outputs else {}
        if not {"image/png", "text/html"} <= shown.keys():
            raise A4Error(f"The target cell {cell.id} must end with picture(figure, alt).")
        write_atomically(path, base64.b64decode(shown["image/png"]))


def lesson_cells(
    assignment: Assignment,
    question_cells: Callable[[Assignment, QuestionBlock], Iterator[NotebookNode]],
    exercise_cells: Callable[[Exercise], list[MasterCell]] | None = None,
    show_scratch: bool = False,
    edition: str = "repository",
) -> Iterator[NotebookNode]:
    # Ids count within a section, so that a correction leaves the ids elsewhere alone.
    section, counts, marks = "start", Counter[str](), dict[str, int]()
    for part in read_master(assignment):
        if isinstance(part, QuestionBlock):
            yield from question_cells(assignment, part)
            marks = {"follows_question": part.question.number}
            continue
        if part.details.get("edition", edition) != edition:
            continue
        if part.kind == "exercise":
            section, given = str(part.subject), _exercise(assignment, part, exercise_cells)
        elif part.kind == "scratch":
            given = [MasterCell("code", part.source if show_scratch else EMPTY_CODE)]
        elif part.kind == "markdown":
            section, given = heading_of(part) or section, [part]
        else:
            given = [MasterCell(part.kind, _marked(part.source))]
        slug = "-".join(re.findall("[a-z0-9]+", section.lower()))[:40].rstrip("-")
        for cell in given:
            counts[slug] += 1
            cell_id = f"{assignment.name}-{slug}-{counts[slug]}"
            if cell.kind == "markdown" and cell.source.startswith("#"):
                marks = {}
            yield new_cell(cell.kind, cell.source, cell_id, role="lesson", **marks)


def _marked(source: str) -> str:
    """Add the line by which a kernel knows the lesson's own code, below any opening comment."""
    if "%reload_ext a4.lesson" in source:
        return source
    mark = "import a4.lesson"
    if needs := re.match(r"%%needs(.*)\n?", source):
        mark, source = f"{mark}  # needs {needs[1].strip()}", source[needs.end() :]
    if source.startswith("%%"):
        return source
    return re.sub(r"\A(#.*\n)?", rf"\g<0>{mark}\n", source)


def _exercise(
    assignment: Assignment,
    intro: MasterCell,
    exercise_cells: Callable[[Exercise], list[MasterCell]] | None,
) -> list[MasterCell]:
    """Without `exercise_cells`, it is written in a file."""
    [exercise] = [e for e in assignment.exercises if e.name == intro.subject]
    functions = " and ".join(f"`{function}`" for function in exercise.functions)
    where = f"in [{assignment.file}](../{assignment.file}), save, and run the next cell"
    if exercise_cells:
        where = "in the next code cell, run it, and then run the check"
    stuck = f' Stuck? Run `a4.hint("{exercise.name}")`.' if exercise.hints else ""
    text = (
        f"### Exercise {exercise.number}: {exercise.title}\n\n{intro.source}\n\n"
        f"Write {functions} {where}.{stuck}"
    )
    return [MasterCell("markdown", text), *(exercise_cells or check_cells)(exercise)]


def check_cells(exercise: Exercise) -> list[MasterCell]:
    return [MasterCell("code", f'import a4\na4.check("{exercise.name}")')]


def blank_question(assignment: Assignment, block: QuestionBlock) -> Iterator[NotebookNode]:
    prompt = _prompt(assignment, block)
    if targets := read_targets(assignment, block.question):
        prompt.source += "\n\n**Target.** Your plot must show the same; its style is up to you.\n\n"
        prompt.source += "\n".join(f"![{t.alt}](attachment:{t.name})" for t in targets)
        prompt.attachments = from_dict({t.name: {"image/png": t.base64} for t in targets})
    yield prompt
    for n in range(1, max(block.question.plots, bool(block.code)) + 1):
        yield _answer(assignment, block, "code", EMPTY_CODE, f"code-{n}")
    yield _answer(assignment, block, "markdown", EMPTY_TEXT, "text")


def _answered_question(assignment: Assignment, block: QuestionBlock) -> Iterator[NotebookNode]:
    yield _prompt(assignment, block)
    number = block.question.number
    rubric = f"**Rubric**\n\n{rubric_text(block.items, block.notes)}"
    yield new_cell(
        "markdown", rubric, f"{assignment.name}-rubric-{number}", role="question", question=number
    )
    for n, code in enumerate(block.code, start=1):
        cell = _answer(assignment, block, "code", code.source, f"code-{n}")
        if code.kind == "target":
            cell.metadata.a4.target = True
        yield cell
    yield _answer(assignment, block, "markdown", block.model_answer, "text")


def _prompt(assignment: Assignment, block: QuestionBlock) -> NotebookNode:
    number = block.question.number
    text = f"### {block.question.heading}\n\n{block.prompt}"
    cell_id = f"{assignment.name}-question-{number}"
    return new_cell("markdown", text, cell_id, role="question", question=number)


def _answer(
    assignment: Assignment, block: QuestionBlock, cell_type: str, source: str, suffix: str
) -> NotebookNode:
    number = block.question.number
    cell_id = f"{assignment.name}-answer-{number}-{suffix}"
    return new_cell(cell_type, source, cell_id, role="answer", question=number)


def new_cell(kind: str, source: str, cell_id: str, **marks: str | int) -> NotebookNode:
    make = new_markdown_cell if kind == "markdown" else new_code_cell
    folded = {"jupyter": {"source_hidden": True}} if kind == "hidden code" else {}
    return make(source, id=cell_id, metadata=from_dict({"a4": marks, **folded}))
