"""What still stands in the way of handing in."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from a4kit.assignment import Assignment, Question, assignments
from a4kit.checks.files import use_file
from a4kit.checks.local import check
from a4kit.errors import A4Error
from a4kit.notebooks.cells import question_named
from a4kit.notebooks.file import source_of
from a4kit.report.answers import Answer, Answers
from a4kit.workspace.git import Repository

if TYPE_CHECKING:
    from a4kit.report.pdf import Report
    from a4kit.report.sections import Section

_PANELS = re.compile(r"<Figure size \S+ with (\d+) Axes>")  # the text that comes with a picture
_STATES = {
    "failed": "failing",
    "waiting": "waiting for an earlier one",
    "not started": "not started",
}


def in_the_report(assignment: Assignment, answers: Answers, report: "Report") -> Iterator[str]:
    for question in assignment.questions:
        if not (answers.by_question[question.number].cells or question.bonus):
            yield f"Question {question.number} has no answer in the cells below it."
    yield from in_the_answers(assignment, answers, report.sections)
    if report.letters_without_font:
        yield (
            f"No font on this computer has {_short(report.letters_without_font)}, so the PDF may "
            "show boxes instead. Install a font that has them, such as one of the Noto fonts."
        )


def in_the_answers(
    assignment: Assignment, answers: Answers, sections: list["Section"]
) -> Iterator[str]:
    """With no `sections`, only what can be told without drawing the answers."""
    figures = {section.number: section.figures for section in sections}
    for question in assignment.questions:
        if (answer := answers.by_question[question.number]).cells:
            shown = figures.get(question.number, question.plots)
            for problem in _in_an_answer(question, answer, shown):
                yield f"Question {question.number} {problem}."
    for section in sections:
        for image in section.lost_images:
            yield (
                f"{_place(section)} shows an image that cannot be read: {_short(image)}. "
                "Paste the image itself into the cell."
            )


def flaws(sections: list["Section"]) -> Iterator[str]:
    for section in sections:
        for flaw in dict.fromkeys(section.flaws):
            yield f"{_place(section)}: {_short(flaw, 120)}"


def remarks(assignment: Assignment, answers: Answers, report: "Report") -> Iterator[str]:
    """What is worth a look, but need not be changed."""
    for question in assignment.questions:
        answer = answers.by_question[question.number]
        cells = answer.cells
        if question.bonus and not cells:
            yield f"Question {question.number}, the bonus, has no answer."
        if answer.is_in_the_question:
            yield (
                f"You typed in the cell of question {question.number} itself, so all of that cell "
                "counts as your answer."
            )
        for other in sorted(set(filter(None, map(question_named, cells))) - {question.number}):
            yield (
                f'Question {question.number} has a cell headed "Question {other}". '
                f"If it answers question {other}, move it below that question."
            )
    yield from flaws(report.sections)
    if not answers.can_tell_own_cells:
        yield (
            "A tool has removed the marks that tell your cells from the lesson's. So an answer "
            "ends at any heading with # or ##, and text under no question is left out."
        )
    elif answers.left_out:
        yield (
            "Code cells that you added under no question are not in the report. The first starts "
            f'"{_short(source_of(answers.left_out[0]))}".'
        )
    if answers.elsewhere:
        yield (
            "Cells under no question that you wrote or typed in are on the last page. If one holds "
            "an answer, move that below its question. The first starts "
            f'"{_short(source_of(answers.elsewhere[0]))}".'
        )


def _place(section: "Section") -> str:
    return f"Question {section.number}" if section.number else "Your text under no question"


def _in_an_answer(question: Question, answer: Answer, figures: int) -> Iterator[str]:
    code = [cell for cell in answer.cells if cell["cell_type"] == "code"]
    outputs = [output for cell in code for output in cell.get("outputs", [])]
    captions = [output.get("data", {}).get("text/plain") for output in outputs]
    panels = sum(map(int, _PANELS.findall(str(captions))))
    if max(figures, panels) < question.plots:
        plots = "a plot" if question.plots == 1 else f"{question.plots} plots"
        yield f"asks for {plots}, and your answer shows {figures or 'none'}"
    if answer.has_unrun_code:
        yield "has a code cell that was not run (for text, make it a Markdown cell)"
    for output in outputs:
        if output["output_type"] == "error":
            yield f"has a code cell that ends in an error: {_short(output['ename'])}"


def in_the_code(root: Path, assignment: Assignment) -> Iterator[str]:
    use_file(assignment.name, root / assignment.file)
    try:
        status = {result.name: result.status for result in check(assignment.name).results}
    except A4Error as error:
        yield f"The exercises could not be checked. {error}"
        return
    for state, words in _STATES.items():
        if numbers := [str(e.number) for e in assignment.exercises if status[e.name] == state]:
            subject = "Exercise {} is" if len(numbers) == 1 else "Exercises {} are"
            yield f"{subject.format(', '.join(numbers))} {words}. See `a4 check {assignment.name}`."


def in_git(root: Path, assignment: Assignment) -> Iterator[str]:
    """Goes by what git remembers of the last push, so it needs no network."""
    repository = Repository(root)

    def is_missing_from(branches: str) -> bool:
        return bool(repository.ask("rev-list", "-1", "HEAD", "--not", branches))

    try:
        if not (repository.exists() and repository.commit_id("HEAD")):
            yield "This folder has no git history, so your code cannot be pushed. Use `git clone`."
            return
        changed = repository.changed()
    except A4Error as error:
        yield error.message
        return
    others = [other for other in assignments().values() if other != assignment]
    unrelated = {name for other in others for name in (other.file, other.notebook)}
    work = [
        name
        for name in changed
        if name == assignment.notebook or (name.endswith(".py") and name not in unrelated)
    ]
    if work:
        yield (
            f"Not committed: {_short(', '.join(work), 120)}. "
            'Run `git add --all`, `git commit -m "My work"` and `git push`.'
        )
    if not repository.ask("remote"):
        yield "git knows no repository to push to. Add yours with `git remote add origin ADDRESS`."
    elif is_missing_from("--remotes"):
        yield "Your last commit is not pushed. Run `git push`."
    elif is_missing_from("origin/HEAD") and not is_missing_from("--remotes=origin"):
        graded = str(repository.ask("rev-parse", "--abbrev-ref", "origin/HEAD")).partition("/")[2]
        yield (
            f"Only the branch {graded} is graded, and your last commit is not on it. "
            f"Merge your work into {graded}, and push that."
        )


def _short(text: str, width: int = 40) -> str:
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line if len(line) <= width else f"{line[: width - 3]}..."
