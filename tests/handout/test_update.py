import os
import re
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from a4.checks.pca import assignment as PCA
from a4kit.commands.update import command
from a4kit.errors import A4Error
from a4kit.report.answers import find_answers
from a4kit.update import leftovers, update
from a4kit.workspace.folder import MANIFEST
from a4kit.workspace.git import Repository
from grading.authoring.handout import write_handout
from tests.handout.helpers import (
    MODULE,
    NOTEBOOK,
    STUB_LINE,
    commit,
    git,
    python,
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


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX system")


def contents(folder):
    return {name: (folder / name).read_bytes() for name in (MODULE, NOTEBOOK)}


def correct(handout, name, old, new):
    """Publish one more edition."""
    replace(handout / name, old, new)
    replace(handout / MANIFEST, "{", "{ ")
    commit(handout)


def test_a_save_from_another_editor_is_mended_by_the_next_update(student, second_edition, tmp_path):
    in_the_editor = contents(student)
    update(student)
    teacher = shutil.copytree(second_edition, tmp_path / "third")
    correct(teacher, MODULE, "Exercise 4.", "Exercise 4 (also corrected).")
    update(student, str(teacher))
    for name, content in in_the_editor.items():
        (student / name).write_bytes(content)
    replace(student / MODULE, STUB_LINE, "    return 'the newest answer'\n")

    assert update(student).changed == [MODULE, NOTEBOOK]
    assert "the newest answer" in read(student / MODULE)
    assert "(also corrected)" in read(student / MODULE)
    assert_corrected_with_work_kept(student)
    assert update(student).changed == []


def test_work_on_corrected_lines_is_not_taken_for_an_old_edition(clone, first_edition, tmp_path):
    teacher = shutil.copytree(first_edition, tmp_path / "teacher")
    stub = 'def extra(X):\n    """New.\n\n    In some\n    detail.\n    """\n    raise ValueError\n'
    correct(teacher, MODULE, "def pca(", f"{stub}def pca(")
    update(clone, str(teacher))
    replace(clone / MODULE, stub, "def extra(X):\n    return X\n")
    assert update(clone).changed == []


@posix_only
def test_a_full_disk_cuts_no_file_short(student):
    before = contents(student)
    room = len(before[NOTEBOOK]) - 1000
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    done = python(student, "-B", "-c", f"{limit}; from a4kit.cli import main; main(['update'])")
    assert "Your work is safe" in done.stderr
    assert "Traceback" not in done.stderr
    assert contents(student) == before
    update(student)
    assert_corrected_with_work_kept(student)


def test_an_update_that_is_killed_at_any_step_is_finished_by_the_next(student, monkeypatch):
    def killing(function, changes_something):
        def step(*arguments, **options):
            if changes_something(arguments) and next(steps) == last_step:
                raise SystemExit
            return function(*arguments, **options)

        return step

    writes = {"add", "update-index", "update-ref"}.intersection
    monkeypatch.setattr(Repository, "run", killing(Repository.run, writes))
    monkeypatch.setattr(Path, "replace", killing(Path.replace, bool))
    for last_step in count():
        steps, folder = count(), shutil.copytree(student, student.with_name(f"run {last_step}"))
        try:
            update(folder)
            break
        except SystemExit:
            for lock in ("index.lock", "HEAD.lock", "refs/heads/main.lock"):
                (folder / ".git" / lock).touch()
                os.utime(folder / ".git" / lock, (0, 0))
        assert update(folder).notes == []
        assert_corrected_with_work_kept(folder)
    assert last_step > 5


def test_the_lock_of_a_git_that_is_at_work_stays(student, monkeypatch):
    monkeypatch.setattr(leftovers, "_PATIENCE", 0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["git", "update-ref", "--stdin"], cwd=student, **pipes) as other:
        other.stdin.write(b"start\nupdate refs/heads/spare HEAD\nprepare\n")
        other.stdin.flush()
        assert [other.stdout.readline() for _ in range(2)] == [b"start: ok\n", b"prepare: ok\n"]
        os.utime(lock := student / ".git/refs/heads/spare.lock", (0, 0))
        with pytest.raises(A4Error, match="Another git command is at work"):
            update(student)
        assert lock.exists()


@posix_only
def test_git_may_speak_any_language(student, second_edition, tmp_path, monkeypatch):
    git(tmp_path, "clone", "--bare", str(second_edition), "new.git")
    git(tmp_path / "new.git", "symbolic-ref", "HEAD", "refs/heads/missing")
    foreign = tmp_path / "bin" / "git"
    foreign.parent.mkdir()
    foreign.write_text(f'#!/bin/sh\necho "Schwerwiegend" >&2\nexec {shutil.which("git")} "$@" 2>&-')
    foreign.chmod(0o755)
    monkeypatch.setenv("PATH", str(foreign.parent), prepend=os.pathsep)
    update(student, str(tmp_path / "new.git"))
    assert_corrected_with_work_kept(student)


def test_no_folder_stays_for_its_bytecode_alone(clone, first_edition, tmp_path):
    teacher = shutil.copytree(first_edition, tmp_path / "teacher")
    git(teacher, "rm", "-r", "a4/solvers", "a4/checks/ssc")
    commit(teacher)
    for folder in ("a4/solvers", "a4/checks/ssc", "a4/long/gone", "a4/mine"):
        (clone / folder / "__pycache__").mkdir(parents=True)
        (clone / folder / "__pycache__" / "module.cpython-311.pyc").touch()
    (clone / "a4/mine/module.py").touch()
    (clone / "empty").mkdir()
    update(clone, str(teacher))
    assert not any((clone / name).exists() for name in ("a4/solvers", "a4/checks/ssc", "a4/long"))
    assert all((clone / name).exists() for name in ("a4/mine/module.py", "empty"))


def test_a_running_kernel_takes_up_corrected_checks(clone, first_edition, tmp_path):
    teacher = shutil.copytree(first_edition, tmp_path / "teacher")
    correct(teacher, "a4/checks/pca/only_num.py", "at the front must", "at the very front must")
    with (clone / MODULE).open("a") as file:
        file.write("def only_num(X, non_num_idx): return X")
    kernel = f"""if True:
        import a4, a4kit.update, IPython, pathlib
        IPython.InteractiveShell.instance().run_cell("%load_ext a4.lesson\\nimport a4.reduction")
        print(a4.check("only_num"))
        a4kit.update.update(pathlib.Path.cwd(), {str(teacher)!r})
        print(a4.check("only_num"))
        pathlib.Path("kit/a4kit-0+hlater.whl").touch()
        pathlib.Path({MANIFEST!r}).write_text("{{}}")
        a4.check("only_num")
    """
    done = python(clone, "-c", kernel, IPYTHONDIR=str(tmp_path))
    assert re.findall("at the .*front", done.stdout) == ["at the front", "at the very front"], done
    assert "run `a4 lab` again" in done.stderr
