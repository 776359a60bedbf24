import shutil
import subprocess

import docx
import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_output

from a4.checks.pca import assignment as PCA
from a4.checks.ssc import assignment as SSC
from a4kit.checks import files
from a4kit.commands.report import command
from grading.authoring.handout import write_handout
from tests.handout.helpers import MODULE, NOTEBOOK, commit, git, run_and_answer, solve
from tests.report.helpers import bookmarks, image_base64, text_of


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "handout"
    write_handout(folder)
    return folder


@pytest.fixture
def work(handout, tmp_path, monkeypatch):
    git(tmp_path, "clone", "--bare", str(handout), "remote.git")
    git(tmp_path, "clone", "remote.git", "work")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(files, "_elsewhere", {})
    return tmp_path / "work"


def report(*arguments, exit_code=0):
    arguments = arguments or ("pca", "--student", "s1234567")
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def set_outputs(work, **outputs):
    notebook = nbformat.read(work / NOTEBOOK, 4)
    for cell in notebook.cells:
        cell.update({"outputs": outputs[cell.id]} if cell.id in outputs else {})
    nbformat.write(notebook, work / NOTEBOOK)


def test_from_a_blank_handout_to_nothing_in_the_way(work):
    said = report()
    assert said.count("has no answer in the cells") == 8
    assert "Question 6, the bonus, has no answer." in said
    assert "Exercises 1, 2, 3, 4, 5, 6, 7, 8 are not started" in said
    assert "git" not in said.partition("Before you hand in")[2]

    run_and_answer(work)
    (work / MODULE).write_text("def only_num(X, non_num_idx):\n    return X\n")
    plot = [new_output("display_data", {"image/png": image_base64()})]
    error = [new_output("error", ename="NameError", evalue="plt", traceback=[])]
    set_outputs(work, **{"pca-answer-2-code-1": error, "pca-answer-8-code-1": plot})
    said = report()
    assert "has no answer" not in said
    assert "Question 2 asks for a plot, and your answer shows none." in said
    assert "Question 2 has a code cell that ends in an error: NameError." in said
    assert "Question 8 asks for 2 plots, and your answer shows 1." in said
    assert "Exercise 5 is failing" in said
    assert f"Not committed: {MODULE}, {NOTEBOOK}." in said

    both = {"image/png": image_base64(), "text/plain": "<Figure size 640x480 with 2 Axes>"}
    set_outputs(work, **{"pca-answer-8-code-1": [new_output("display_data", both)]})
    assert "asks for 2 plots" not in report()

    solve(work)
    set_outputs(work, **{"pca-answer-2-code-1": plot, "pca-answer-8-code-2": plot})
    commit(work)
    assert report().endswith("hand in:\n  - Your last commit is not pushed. Run `git push`.\n")

    git(work, "push", "origin", "HEAD:my-work")
    assert "is graded, and your last commit is not on it" in report()

    git(work, "push")
    assert "Nothing stands in the way" in report()
    pdf = (work / "A4_s1234567.pdf").read_bytes()
    assert list(bookmarks(pdf)) == [question.heading for question in PCA.questions]
    assert all(f"Myanswerto{n},naïvely." in text_of(pdf) for n in range(1, 10))


@pytest.mark.parametrize("typed", ["s0012345", "S0012345", " 0012345 "])
def test_the_file_is_named_after_the_assignment_and_the_student(work, typed):
    report("SSC", "--student", typed)
    assert list(bookmarks((work / "SSC_s0012345.pdf").read_bytes())) == [
        question.heading for question in SSC.questions
    ]


def test_bad_input_is_named(work):
    assert "student number" in report("pca", "--student", "../s1", exit_code=2)
    assert "student number" in report("pca", exit_code=2)
    (work / NOTEBOOK).write_text('{\n<<<<<<< HEAD\n"cells": []}')
    assert "Run `a4 update`" in report(exit_code=1)
    (work / NOTEBOOK).write_text("[]")
    assert "not a Jupyter notebook" in report(exit_code=1)
    (work / NOTEBOOK).unlink()
    assert "is missing" in report(exit_code=1)


def test_a_download_without_git_still_gets_its_report(work):
    (work / ".git").rename(work.parent / "history")
    assert "no git history" in report()
    assert (work / "A4_s1234567.pdf").is_file()


def test_a_pdf_of_the_students_own_is_never_overwritten(work):
    (work / "A4_s1234567.pdf").write_bytes(b"%PDF-1.7 from a word processor")
    said = report()
    assert "stays as it is" in said
    assert "not started" in said
    assert (work / "A4_s1234567.pdf").read_bytes() == b"%PDF-1.7 from a word processor"


def test_the_template_has_a_heading_per_question_and_is_written_once(work):
    report("pca", "--student", "s1", "--template")
    paragraphs = docx.Document(work / "A4_s1.docx").paragraphs
    headings = [p.text for p in paragraphs if p.style.name.startswith("Heading")]
    assert headings == [question.heading for question in PCA.questions]
    assert "there already" in report("pca", "--student", "s1", "--template", exit_code=1)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_templates_headings_become_bookmarks(work, tmp_path):
    report("pca", "--student", "s1", "--template")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "pdf", "A4_s1.docx"], check=True)
    assert list(bookmarks((work / "A4_s1.pdf").read_bytes())) == [q.heading for q in PCA.questions]
