"""What was handed out or copied with the released lessons, under today's code."""

import copy
import shutil
import subprocess

import nbformat
import pytest

from a4kit.assignment import assignments
from a4kit.report.answers import find_answers
from grading.authoring.handout import write_handout
from grading.material import BUNDLED
from tests.authoring.helpers import succeed
from tests.collecting.helpers import PCA, write
from tests.edition.helpers import exercise_cell, saved, with_answers, with_code
from tests.handout.helpers import commit, git, python
from tests.lessons.helpers import Kernel, text_of
from tests.marking.helpers import ADA, BOB, CY, DEE, read_rows

RELEASED = "1df998c"
each_lesson = pytest.mark.parametrize("assignment", assignments().values(), ids=assignments())


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """Runs the released a4-grade."""
    folder = tmp_path_factory.mktemp("released")
    archive = ["git", "archive", "--output", folder / "source.zip", RELEASED]
    subprocess.run(archive, cwd=BUNDLED, check=True)
    shutil.unpack_archive(folder / "source.zip", folder)

    def run(*arguments):
        done = python(folder, "-m", "grading", *map(str, arguments))
        assert done.returncode == 0, done.stdout + done.stderr

    run.folder = folder
    return run


def said_by(notebook):
    return text_of([output for cell in notebook.cells for output in cell.get("outputs", [])])


@each_lesson
def test_a_released_notebook_gives_its_code_and_its_answers(assignment, old, tmp_path):
    old("notebook", assignment.name, "--output", tmp_path / "blank.ipynb")
    blank = nbformat.read(tmp_path / "blank.ipynb", 4)
    solved = with_answers(with_code(blank, assignment), assignment)
    (tmp_path / "solved.ipynb").write_bytes(saved(solved))
    said = succeed(
        tmp_path, f"a4-grade score --assignment {assignment.name} blank.ipynb solved.ipynb"
    )
    assert "blank.ipynb: 0 of 8" in said and "solved.ipynb: 8 of 8" in said
    for notebook, is_answered in ((blank, False), (solved, True)):
        answers = find_answers(notebook.cells, assignment)
        assert {bool(each.cells) for each in answers.by_question.values()} == {is_answered}
        assert not answers.elsewhere


def test_released_notebooks_are_collected_and_graded_as_the_release_did(old, tmp_path):
    """Each release has a course of its own, and the same download."""
    old("notebook", "pca", "--output", tmp_path / "blank.ipynb")
    blank = nbformat.read(tmp_path / "blank.ipynb", 4)
    solved = with_answers(with_code(blank, PCA), PCA)
    wrong = copy.deepcopy(solved)
    exercise_cell(wrong, "only_num").source = "def only_num(X, idx):\n    return X"
    with Kernel(tmp_path) as kernel:  # on the engine that the notebook carries
        ran = kernel.run(solved)
    assert said_by(ran).endswith("8 of 8 exercises pass.")
    notebooks = dict(zip((ADA, BOB, CY, DEE), (blank, solved, wrong, ran), strict=True))
    write(tmp_path / "in", {f"{id_}/pca.ipynb": saved(each) for id_, each in notebooks.items()})
    heading = ",".join(f"Q{question.number}" for question in PCA.questions)
    marks = "".join(f"{id_}{',1' * len(PCA.questions)}\n" for id_ in (BOB, CY, DEE))
    (tmp_path / "marks.csv").write_text(f"student_id,{heading}\n{marks}")

    outcomes = []
    for name, source in (("before", old.folder), ("now", BUNDLED)):
        (course := tmp_path / name).mkdir()
        for command in (
            "grading init .",
            "grading collect pca ../in",
            "nbgrader autograde pca",
            "grading marks pca --import ../marks.csv",
            "grading export pca --output grades.csv",
        ):
            done = python(course, "-m", *command.split(), PYTHONPATH=str(source))
            assert done.returncode == 0, done.stdout + done.stderr
        rows = read_rows(course / "grades.csv")
        outcomes.append([(r["student_id"], r["code_score"], r["grade"], r["status"]) for r in rows])
    assert outcomes[0] == outcomes[1]
    assert [(float(code), status) for _, code, _, status in outcomes[1][1:]] == [
        (score, "final") for score in (8, 7, 8)
    ]


def test_a_repository_takes_the_new_lessons_with_its_own_update(old, tmp_path):
    teacher, student = tmp_path / "handout", tmp_path / "student"
    old("handout", teacher)
    git(tmp_path, "clone", "handout", "student")
    for assignment in assignments().values():
        shutil.copy(old.folder / "solutions" / f"{assignment.module}.py", student / "a4")
        notebook = nbformat.read(student / assignment.notebook, 4)
        nbformat.write(with_answers(notebook, assignment), student / assignment.notebook)
    commit(student)
    [wheel] = (student / "kit").iterdir()
    shutil.unpack_archive(wheel, tmp_path / "kit", "zip")

    write_handout(teacher)
    done = python(student, "-m", "a4kit", "update", PYTHONPATH=str(tmp_path / "kit"))
    assert "with your work kept" in done.stdout, done
    for assignment in assignments().values():
        mine = nbformat.read(student / assignment.notebook, 4)
        new = with_answers(nbformat.read(teacher / assignment.notebook, 4), assignment)
        assert [(c.id, c.source) for c in mine.cells] == [(c.id, c.source) for c in new.cells]
        with Kernel(student) as kernel:
            assert said_by(kernel.run(mine)).endswith("8 of 8 exercises pass.")


def test_a_lecturers_copy_builds_and_runs_its_own_lessons(old, tmp_path):
    old("new", tmp_path)
    succeed(tmp_path, "a4-grade build")
    succeed(tmp_path, "a4-grade handout handout")
    for assignment in assignments().values():
        notebook = nbformat.read(tmp_path / "notebooks" / f"{assignment.name}-instructor.ipynb", 4)
        assert "40% of your grade" in str(notebook)
        with Kernel(tmp_path) as kernel:
            said = said_by(kernel.run(notebook))
        assert said.endswith("8 of 8 exercises pass.")
        assert "could not finish" not in said and "works with your" not in said
