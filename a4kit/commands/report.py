"""`a4 report`"""

import re
import time
from collections.abc import Iterable
from pathlib import Path

import click

from a4kit.assignment import Assignment, find_assignment
from a4kit.errors import A4Error


def _student_number(context: click.Context, parameter: click.Parameter, typed: str | None) -> str:
    if typed is None:
        return ""
    if number := re.fullmatch(r"[sS]?([0-9]{1,30})", typed.strip()):
        return f"s{number[1]}"
    if not re.fullmatch(r"\w[\w.@-]{0,63}", typed.strip()):
        raise click.BadParameter("give your student number, such as s1234567.")
    return typed.strip()


@click.command("report")
@click.argument("assignment_name", metavar="ASSIGNMENT")
@click.option("--student", callback=_student_number, help="Your student number.")
@click.option("--name", default="", help="Your name, to print beside your number.")
@click.option("--template", is_flag=True, help="Write a document for Word or LibreOffice instead.")
def command(assignment_name: str, student: str, name: str, template: bool) -> None:
    """Make the PDF of your answers, and see what is left to do before you hand in.

    Save the notebook first.
    """
    from a4kit.workspace.folder import find_workspace

    assignment, root = find_assignment(assignment_name), find_workspace()
    pdf = root / f"{assignment.stem}_{student}.pdf"
    if assignment.questions and not student:
        raise click.UsageError("Give your student number, as in --student s1234567.")
    if assignment.questions and template:
        _write_template(pdf, assignment, student, name)
        return

    from a4kit.checks.local import warm_launcher

    warm_launcher()  # the checks' process starts up while the PDF is being made

    from a4kit.report import obstacles
    from a4kit.report.pdf import is_typeset_here

    left: list[str] = []
    if not assignment.questions:
        click.echo(f"{assignment.name} has no report. You hand in only your code.")
    elif pdf.is_file() and not is_typeset_here(pdf.read_bytes()):
        click.echo(
            f"{pdf} is a PDF of your own, so it stays as it is, and its answers are not checked.\n"
            "To make the report from the notebook instead, rename that file."
        )
    else:
        left += _write_pdf(pdf, assignment, student, name)
    left += [*obstacles.in_the_code(root, assignment), *obstacles.in_git(root, assignment)]
    _show("Before you hand in:", left, "red")
    if not left:
        upload = f" Read {pdf.name}, and upload it." if assignment.questions else ""
        click.secho(f"\nNothing stands in the way.{upload}", fg="green")


def _write_pdf(pdf: Path, assignment: Assignment, student: str, name: str) -> Iterable[str]:
    from a4kit.notebooks.file import read_notebook
    from a4kit.report import obstacles
    from a4kit.report.answers import find_answers
    from a4kit.report.pdf import typeset

    notebook = pdf.parent / assignment.notebook
    answers = find_answers(read_notebook(notebook)["cells"], assignment)
    report = typeset(assignment, student, answers, name=name, folder=notebook.parent)
    _save(pdf, report.pdf)
    saved = time.strftime("%d %B at %H:%M", time.localtime(notebook.stat().st_mtime))
    click.echo(f"Wrote {pdf}\nfrom {assignment.notebook}, as you saved it on {saved}.")
    _show("Worth a look:", list(obstacles.remarks(assignment, answers, report)), "yellow")
    return obstacles.in_the_report(assignment, answers, report)


def _write_template(pdf: Path, assignment: Assignment, student: str, name: str) -> None:
    from a4kit.report.pdf import byline
    from a4kit.report.template import SAVING, template_docx

    document = pdf.with_suffix(".docx")
    if document.exists():
        raise A4Error(f"{document} is there already. Rename it if you want an empty one.")
    _save(document, template_docx(assignment, byline(student, name)))
    click.echo(f"Wrote {document}\nFill it in, and save it as {pdf.name}. {SAVING}")


def _save(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise A4Error(
            f"Cannot write {path}: {error.strerror}. If it is open in another program, close it."
        ) from None


def _show(title: str, lines: list[str], colour: str) -> None:
    if lines:
        click.secho(f"\n{title}", fg=colour, bold=True)
        click.echo("\n".join(f"  - {line}" for line in lines))
