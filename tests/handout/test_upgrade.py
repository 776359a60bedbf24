"""A repository that the first release handed out takes today's handout, with its own tools."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import nbformat

from a4kit.assignment import assignments
from a4kit.notebooks.file import read_notebook, source_of
from a4kit.report.answers import find_answers
from grading.authoring.handout import write_handout
from tests.handout.helpers import NOTEBOOK, commit, git, python, run_and_answer


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def environment(folder):
    """A student's own, for the handout and a4kit. It borrows our libraries, to need no network."""
    venv.create(folder)
    own = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (own / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return Path(sysconfig.get_path("scripts", "venv", {"base": str(folder)}))


def test_the_old_update_brings_the_new_handout_and_the_work_still_passes(release, tmp_path):
    teacher = tmp_path / "handout"
    built = python(release, "-m", "grading", "handout", str(teacher))
    assert built.returncode == 0, built.stderr
    student = tmp_path / "José's course"
    git(tmp_path, "clone", str(teacher), student.name)
    scripts = environment(tmp_path / "environment")
    pip = (sys.executable, "-m", "pip", "--python", scripts / "python", "install", "--no-index")
    install = (*pip, "--no-build-isolation", "--editable", ".")
    run(student, *install, "--no-deps")
    for assignment in assignments().values():
        shutil.copy(release / "solutions" / f"{assignment.module}.py", student / "a4")
    commit(student)
    run_and_answer(student)

    write_handout(teacher)
    assert len(list((teacher / "a4").iterdir())) <= 12
    assert "install them again" in run(student, scripts / "a4", "update")
    run(student, *install)

    said = run(student, scripts / "a4", "check")
    assert said.count("8 of 8 exercises pass") == 2
    assert "Note" not in said
    assert "install them again" not in said
    cells = read_notebook(student / NOTEBOOK)["cells"]
    answers = find_answers(cells, assignments()["pca"])
    for number, answer in answers.by_question.items():
        texts = {source_of(cell).removeprefix("# ") for cell in answer.cells}
        assert texts - {"An afterthought."} == {f"My answer to {number}, naïvely."}
    lesson = read_notebook(teacher / NOTEBOOK)["cells"]
    assert [c["id"] for c in cells if source_of(c) != "An afterthought."] == [
        c["id"] for c in lesson
    ]
    nbformat.validate(nbformat.read(student / NOTEBOOK, 4))
    assert git(student, "status", "--porcelain") == ""
    where = run(student, scripts / "python", "-c", "import a4kit; print(a4kit.__file__)")
    assert where.startswith(str(tmp_path / "environment"))

    [wheel] = (student / "kit").iterdir()
    wheel.rename(wheel.with_name("a4kit-0+hlater-py3-none-any.whl"))
    assert "install them again" in run(student, scripts / "a4", "hint", "only_num")
