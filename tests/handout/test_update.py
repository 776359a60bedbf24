import shutil

import nbformat
import pytest
from click.testing import CliRunner

from a4.checks.pca import assignment as PCA
from a4kit.commands.update import command
from a4kit.errors import A4Error
from a4kit.report.answers import find_answers
from a4kit.update import update
from grading.authoring.handout import write_handout
from tests.handout.helpers import (
    MODULE,
    NOTEBOOK,
    STUB_LINE,
    commit,
    git,
    read,
    replace,
    run_and_answer,
)


def work_in(folder):
    replace(folder / MODULE, STUB_LINE, "    return my_own_idea(X)\n")
    run_and_answer(folder)


def assert_corrected_with_work_kept(folder):
    assert "(corrected)" in read(folder / MODULE)
    assert "return my_own_idea(X)" in read(folder / MODULE)
    compile(read(folder / MODULE), MODULE, "exec")

    notebook = nbformat.reader.reads(read(folder / NOTEBOOK))
    assert len({cell.id for cell in notebook.cells}) == len(notebook.cells)
    nbformat.validate(notebook)
    for correction in ("# corrected code", "A corrected prompt.", "A new cell."):
        assert sum(correction in cell.source for cell in notebook.cells) == 1
    answers = find_answers(notebook.cells, PCA).by_question
    assert all(f"My answer to {n}, naïvely." in str(answers[n].cells) for n in answers)
    assert answers[1].cells[-1]["source"] == "An afterthought."
    assert notebook.cells[[c.cell_type for c in notebook.cells].index("code", 9)].outputs
    assert git(folder, "status", "--porcelain") == ""


@pytest.fixture
def student(clone, second_edition):
    """A clone of the first edition with work in it, whose origin has since been corrected."""
    git(clone, "remote", "set-url", "origin", str(second_edition))
    work_in(clone)
    return clone


@pytest.fixture
def from_template(first_edition, tmp_path):
    folder = shutil.copytree(first_edition, tmp_path / "own", ignore=shutil.ignore_patterns(".git"))
    git(folder, "init", "--initial-branch=main")
    commit(folder, "Initial commit")
    git(tmp_path, "clone", "--bare", "own", "own.git")
    git(folder, "remote", "add", "origin", str(tmp_path / "own.git"))
    return folder


def test_plain_git_pull_keeps_the_work(student):
    commit(student)
    git(student, "pull", "--no-rebase", "--no-edit")
    assert_corrected_with_work_kept(student)


@pytest.mark.parametrize("committed", [False, True])
def test_update_keeps_the_work(student, second_edition, committed, monkeypatch):
    if committed:
        commit(student)
    (student / "private notes.txt").write_text("Not for git.")
    monkeypatch.chdir(student / "notebooks")
    assert f"work kept:\n  {MODULE}\n  {NOTEBOOK}\n" in CliRunner().invoke(command).output
    assert git(student, "ls-files", "private notes.txt") == ""
    (student / "private notes.txt").unlink()
    assert_corrected_with_work_kept(student)
    assert git(student, "rev-parse", "HEAD^2") == git(second_edition, "rev-parse", "HEAD")
    assert "no new correction" in CliRunner().invoke(command).output


def test_an_untouched_clone_just_moves_forward(clone, second_edition):
    update(clone, str(second_edition))
    assert git(clone, "rev-parse", "HEAD") == git(second_edition, "rev-parse", "HEAD")


def test_a_copy_of_a_template_needs_the_address_once(from_template, second_edition):
    work_in(from_template)
    commit(from_template)
    assert "a4 update ADDRESS" in update(from_template).notes[0]
    update(from_template, str(second_edition))
    assert_corrected_with_work_kept(from_template)
    assert update(from_template).notes == []


def test_a_download_that_was_committed_only_after_the_work(first_edition, second_edition, tmp_path):
    folder = shutil.copytree(first_edition, tmp_path / "zip", ignore=shutil.ignore_patterns(".git"))
    work_in(folder)
    with pytest.raises(A4Error, match="no git history"):
        update(folder, str(second_edition))
    git(folder, "init")
    commit(folder)
    update(folder, str(second_edition))
    assert_corrected_with_work_kept(folder)


def test_the_published_address_needs_no_asking(clone, tmp_path):
    write_handout(clone, url=str(clone))
    copy = shutil.copytree(clone, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    git(copy, "init")
    commit(copy)
    (clone / "syllabus.md").write_text("Week 1")
    commit(clone)
    assert update(copy).changed == ["syllabus.md"]


def test_update_mends_a_git_pull_that_conflicted(student):
    replace(student / MODULE, '"""Exercise 1a.', '"""My exercise 1a.')
    replace(student / NOTEBOOK, 'board(\\"pca\\")"', 'board(\\"pca\\")  # my remark"')
    commit(student)
    git(student, "pull", "--no-rebase", "--no-edit", check=False)
    assert "<<<<<<<" in read(student / MODULE)
    assert "<<<<<<<" in read(student / NOTEBOOK)
    replace(student / MODULE, STUB_LINE, "    return 'written after the pull'\n")

    [note] = update(student).notes
    assert "Yours stay" in note
    assert "Exercise 1a (corrected)." in note
    assert "written after the pull" in read(student / MODULE)
    assert "# my remark" in read(student / NOTEBOOK)
    replace(student / MODULE, '"""My exercise 1a.', '"""Exercise 1a (corrected).')
    git(student, "commit", "-m", "Take the correction", MODULE)
    assert_corrected_with_work_kept(student)


def test_windows_line_endings_do_not_get_in_the_way(student):
    for name in (MODULE, NOTEBOOK):
        (student / name).write_bytes((student / name).read_bytes().replace(b"\n", b"\r\n"))
    update(student)
    assert_corrected_with_work_kept(student)


def test_a_wrong_address_changes_nothing(student, tmp_path):
    git(tmp_path, "init", "other")
    git(tmp_path / "other", "commit", "--allow-empty", "-m", "Something else")
    before = git(student, "diff"), git(student, "rev-parse", "HEAD")
    with pytest.raises(A4Error, match="Cannot fetch the handout"):
        update(student, str(tmp_path / "nowhere"))
    with pytest.raises(A4Error, match="There is no handout at"):
        update(student, str(tmp_path / "other"))
    assert (git(student, "diff"), git(student, "rev-parse", "HEAD")) == before
    assert update(student).changed  # and neither address was remembered


def test_a_damaged_notebook_changes_nothing(student):
    (student / NOTEBOOK).write_text(read(student / NOTEBOOK)[:5000])
    before = git(student, "diff")
    with pytest.raises(A4Error, match="Nothing was updated"):
        update(student)
    assert git(student, "diff") == before
