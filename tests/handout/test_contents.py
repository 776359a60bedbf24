import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import nbformat
import pytest

import a4
import solutions
from a4kit.assignment import assignments
from grading.authoring.handout import handout_files, wheel
from grading.authoring.lessons import marking_guide
from grading.authoring.libraries import course_requirements, kit_requirements
from grading.reference import solution_path, stub_source
from tests.authoring.helpers import append, canaries_in, refuse, snapshot, succeed
from tests.handout.helpers import MODULE, NOTEBOOK, python, read, replace

ROOT = Path(a4.__file__).parents[1]
SOLUTION_BODY = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?)(?=^\1# END SOLUTION\n)", re.M | re.S)


def with_canaries(region):
    """Change every line of an answer, and none of its results."""
    lines = [f'{region[1]}"CANARY"', *region[2].splitlines()]
    return f"{region[1]}# BEGIN SOLUTION\n" + "".join(f"{line}  # CANARY\n" for line in lines)


def test_with_a_canary_for_every_answer_the_handout_is_the_same(tmp_path, first_edition):
    succeed(tmp_path, "a4-grade new .")
    for assignment in assignments().values():
        solution = tmp_path / "solutions" / f"{assignment.module}.py"
        source, bodies = SOLUTION_BODY.subn(with_canaries, read(solution))
        assert bodies == stub_source(assignment).count("raise NotImplementedError")
        solution.write_text(source, encoding="utf-8")
        (tmp_path / "a4" / solution.name).write_text(source, encoding="utf-8")  # tried out in place
        master = tmp_path / "notebooks" / f"{assignment.name}.py"
        master.write_text(canaries_in(read(master)), encoding="utf-8")
        assert read(master).count("CANARY") > 2 * len(assignment.questions)
    for page in (tmp_path / "solutions" / "answers").rglob("*.md"):
        page.write_text(
            read(page).replace("```python\n", "```python\n# CANARY\n"), encoding="utf-8"
        )
    append(tmp_path / "a4" / ".ipynb_checkpoints" / "reduction-checkpoint.py", "CANARY")

    succeed(tmp_path, "a4-grade handout handout")
    assert snapshot(tmp_path / "handout") == snapshot(first_edition)
    # What the one-notebook edition carries is packed, so only equal bytes prove anything.
    succeed(tmp_path, "a4-grade notebook pca --output canaries.ipynb")
    succeed(ROOT, f"a4-grade notebook pca --output '{tmp_path / 'plain.ipynb'}'")
    assert read(tmp_path / "canaries.ipynb") == read(tmp_path / "plain.ipynb")


def test_no_model_answer_is_repeated_anywhere():
    everything = b" ".join(handout_files().values()).decode(errors="replace")
    for assignment in assignments().values():
        for guide in marking_guide(assignment).values():
            lines = [line for line in guide.model_answer.splitlines() if len(line.split()) > 12]
            assert not [line for line in lines if line in everything]


@pytest.mark.parametrize("name", ["reduction.py.orig", "mine.py", "old/attempt.txt"])
def test_a_stray_copy_of_an_answer_stops_the_build_even_if_it_is_declared(name, tmp_path):
    succeed(tmp_path, "a4-grade new . --only pca")
    append(tmp_path / "a4" / name, read(solution_path(assignments()["pca"])))
    replace(tmp_path / "a4/checks/pca/__init__.py", "files=(", f'files=("a4/{name}",')
    assert f"a4/{name} looks like a copy of {MODULE}" in refuse(tmp_path, "a4-grade handout out")


def test_nothing_of_the_instructors_is_there_or_needed():
    handout = handout_files()
    assert {name.partition("/")[0] for name in handout if "/" in name} == {
        "a4",
        "kit",
        "notebooks",
        "tests",
        ".github",
    }
    imports = re.compile(
        rf"^\s*(from|import) ({solutions.__name__}|grading|nbgrader)\b".encode(), re.M
    )
    assert not [n for n, text in handout.items() if n.endswith(".pyc") or imports.search(text)]


def test_the_engine_comes_as_one_wheel(first_edition):
    assert len(list((first_edition / "a4").iterdir())) <= 12
    [path] = (first_edition / "kit").iterdir()
    project = tomllib.loads(read(first_edition / "pyproject.toml"))["project"]
    pinned = f"a4kit @ {{root:uri}}/kit/{path.name}"
    assert project["dependencies"][0] == pinned
    names = {line.partition("==")[0] for line in project["dependencies"]}
    assert {re.split("[<>]", line)[0] for line in course_requirements()} <= names
    with zipfile.ZipFile(path) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    about = {name.partition("/")[2]: text for name, text in files.items() if ".dist-info/" in name}
    assert set(about) == {"METADATA", "RECORD", "WHEEL"}
    assert about["METADATA"].count(b"Requires-Dist") == len(kit_requirements())
    inside = {name[6:]: text for name, text in files.items() if name.startswith("a4kit/")}
    assert inside == snapshot(ROOT / "a4kit")
    assert len(files) == len(inside) + len(about)


def test_the_wheels_name_changes_exactly_when_its_content_does(tmp_path, monkeypatch):
    name, _ = wheel.kit_wheel()
    monkeypatch.setattr(wheel, "KIT", shutil.copytree(ROOT / "a4kit", tmp_path / "a4kit"))
    append(tmp_path / name, "as an earlier hatchling packed it")
    assert wheel.kit_wheel(onto=tmp_path) == (name, b"as an earlier hatchling packed it")
    append(tmp_path / "a4kit" / "cli.py", "# mended")
    assert wheel.kit_wheel(onto=tmp_path)[0] != name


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


def test_the_command_checks_this_folder_although_another_a4_is_installed(clone):
    shutil.copy(solution_path(assignments()["pca"]), clone / MODULE)
    command = [Path(sys.executable).with_name("a4"), "check", "only_num"]
    done = subprocess.run(command, cwd=clone / "notebooks", capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout
    assert "not started" not in done.stdout.lower()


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
