import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import nbformat
import pytest

import a4
import solutions
from a4kit.assignment import assignments
from a4kit.errors import A4Error
from grading import material
from grading.authoring.handout import files, handout_files
from grading.authoring.lessons import marking_guide
from grading.reference import solution_path, stub_source
from tests.handout.helpers import MODULE, NOTEBOOK, python, read

ROOT = Path(a4.__file__).parents[1]
SOLUTION_BODY = re.compile(r"^( *)(# BEGIN SOLUTION\n).*?(^\1# END SOLUTION\n)", re.M | re.S)
SECRET_CELL = re.compile(r"^(# %%[^\n]*tags=[^\n]*\n).*?(?=^# %%(?:$| )|\Z)", re.M | re.S)


def test_with_a_canary_for_every_answer_the_handout_is_the_same(tmp_path, first_edition):
    for folder in ("a4", "solutions", "grading", "notebooks", "tests/exercises"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for assignment in assignments().values():
        solution = tmp_path / "solutions" / f"{assignment.module}.py"
        source, bodies = SOLUTION_BODY.subn(r'\1\2\1return "CANARY"\n\3', read(solution))
        assert bodies == stub_source(assignment).count("raise NotImplementedError")
        solution.write_text(source, encoding="utf-8")
        (tmp_path / "a4" / solution.name).write_text(source, encoding="utf-8")  # tried out in place
        master = tmp_path / "notebooks" / f"{assignment.name}.py"
        master.write_text(SECRET_CELL.sub(r"\1# CANARY\n\n", read(master)), encoding="utf-8")
    (tmp_path / "a4" / ".ipynb_checkpoints").mkdir()
    (tmp_path / "a4" / ".ipynb_checkpoints" / "reduction-checkpoint.py").write_text("CANARY")

    script = """
from pathlib import Path
from a4kit.assignment import assignments
from grading.authoring.handout import write_handout
from grading.authoring.lessons import marking_guide
from grading.reference import solution_path
for assignment in assignments().values():
    assert "CANARY" in solution_path(assignment).read_text(encoding="utf-8")
    for guide in marking_guide(assignment).values():
        assert "CANARY" in guide.model_answer and guide.rubric == "CANARY"
write_handout(Path("handout"))
"""
    built = python(tmp_path, "-c", script)
    assert built.returncode == 0, built.stderr
    for name, content in handout_files().items():
        assert (tmp_path / "handout" / name).read_bytes() == content, name
    assert read(tmp_path / "handout" / ".handout.json") == read(first_edition / ".handout.json")


def test_no_model_answer_is_repeated_anywhere():
    everything = b" ".join(handout_files().values()).decode(errors="replace")
    for assignment in assignments().values():
        for guide in marking_guide(assignment).values():
            lines = [line for line in guide.model_answer.splitlines() if len(line.split()) > 12]
            assert not [line for line in lines if line in everything]


@pytest.mark.parametrize("name", ["reduction.py.orig", "mine.py", "old/attempt.txt"])
def test_a_stray_copy_of_an_answer_stops_the_build(name, tmp_path, monkeypatch):
    copy = tmp_path / name
    copy.parent.mkdir(exist_ok=True)
    shutil.copy(solution_path(assignments()["pca"]), copy)
    monkeypatch.setattr(files.a4, "__file__", str(tmp_path / "__init__.py"))
    with pytest.raises(A4Error, match=f"a4/{name} looks like a copy of {MODULE}"):
        handout_files()


def test_nothing_of_the_instructors_is_there_or_needed():
    handout = handout_files()
    assert {name.partition("/")[0] for name in handout if "/" in name} == {
        "a4",
        "notebooks",
        "tests",
        ".github",
    }
    imports = re.compile(
        rf"^\s*(from|import) ({solutions.__name__}|grading|nbgrader)\b".encode(), re.M
    )
    assert not [n for n, text in handout.items() if n.endswith(".pyc") or imports.search(text)]


def test_both_environments_hold_just_what_everyone_needs():
    handout = handout_files()
    ours = tomllib.loads(read(material.PYPROJECT))["project"]["dependencies"]
    theirs = tomllib.loads(handout["pyproject.toml"].decode())["project"]["dependencies"]
    assert theirs == ours[: len(theirs)]
    assert {"jupyterlab", "typst"} <= {re.match(r"[\w-]+", line)[0] for line in theirs}
    conda = handout["environment.yml"].decode()
    assert all(f"- {line}\n" in conda for line in theirs if line.startswith(("numpy", "jupyter")))
    assert "typst-py>=" in conda
    assert "nbgrader" not in conda + str(theirs)


def test_saving_a_notebook_in_jupyter_changes_no_line(clone):
    before = read(clone / NOTEBOOK)
    notebook = nbformat.read(clone / NOTEBOOK, 4)
    nbformat.validate(notebook)
    nbformat.write(notebook, clone / NOTEBOOK)
    assert read(clone / NOTEBOOK) == before


def test_pytest_tests_the_students_file(clone):
    options = ("-m", "pytest", "-q", "-k", "test_exercise and (only_num or mean_impute)")
    with (clone / MODULE).open("a") as file:
        file.write("def only_num(X, non_num_idx):\n    return np.delete(X, non_num_idx, axis=1)\n")
    printed = python(clone, *options).stdout
    assert "1 failed, 1 passed" in printed
    assert "FAILED tests/test_exercises.py::test_exercise[pca-mean_impute]" in printed


def test_the_workflows_command_is_green_until_an_assignment_is_started_and_wrong(clone, tmp_path):
    command = re.search(r"run: uv run (.*)", read(clone / ".github/workflows/check.yml"))[1].split()
    summary = tmp_path / "summary.md"
    assert (
        python(clone, "-m", "a4kit", *command[1:], GITHUB_STEP_SUMMARY=str(summary)).returncode == 0
    )
    assert "not started" in read(summary).lower()
    (clone / MODULE).write_text("def only_num(X, non_num_idx):\n    return X\n")
    assert (
        python(clone, "-m", "a4kit", *command[1:], GITHUB_STEP_SUMMARY=str(summary)).returncode == 1
    )


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_passes_both_workflows(first_edition):
    workflows = [*first_edition.glob(".github/workflows/*"), *ROOT.glob(".github/workflows/*")]
    assert len(workflows) == 2
    subprocess.run(["actionlint", *workflows], check=True)
