"""`a4-grade new` and `add`, and a course that runs on a lecturer's own copy."""

import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing

import nbformat
import pytest
from click.testing import CliRunner
from hatchling.builders.wheel import WheelBuilder

from a4kit.assignment import assignments
from grading.authoring import rehearsal
from grading.cli import main
from grading.material import BUNDLED
from grading.scoring import isolation
from grading.scoring.isolation.obstacles import Obstacle
from tests.authoring.helpers import append, refuse, snapshot, succeed
from tests.handout.helpers import read, replace
from tests.lessons.helpers import Kernel, text_of


def test_a_copy_holds_the_whole_course_and_no_engine(tmp_path):
    succeed(tmp_path, "a4-grade new mine")
    files = snapshot(tmp_path / "mine")
    tops = {name.partition("/")[0] for name in files}
    assert tops == {"a4", "solutions", "notebooks", "tests", "README.md", ".gitignore"}
    for top in ("a4", "solutions"):
        assert snapshot(tmp_path / "mine" / top) == snapshot(BUNDLED / top)
    assert "8 of 8" in succeed(tmp_path / "mine", "a4-grade score solutions/reduction.py")


@pytest.mark.parametrize("name", assignments())
def test_each_assignment_stands_alone_and_judges_every_known_answer_rightly(name, tmp_path):
    succeed(tmp_path, f"a4-grade new mine --only {name}")
    copy, others = tmp_path / "mine", [a for a in assignments().values() if a.name != name]
    assert not [p for p in snapshot(copy) for a in others if a.name in p or a.module in p]

    said = succeed(copy, "a4-grade verify --secret tests")  # handout, init, collect and autograde
    assert said.count(f"✓ {name} Exercise") == len(assignments()[name].exercises)

    succeed(copy, "a4-grade build")
    with Kernel(copy / "notebooks") as kernel:
        lesson = kernel.run(nbformat.read(copy / "notebooks" / f"{name}-instructor.ipynb", 4))
        assert kernel.value("a4.__file__") == str(copy / "a4" / "__init__.py")
    assert not [c for c in lesson.cells if "This cell waits" in text_of(c.get("outputs", []))]


def test_new_overwrites_nothing_and_knows_its_assignments(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    assert "is not empty" in refuse(tmp_path, "a4-grade new .")
    assert "Choose pca or ssc" in refuse(tmp_path, "a4-grade new mine --only svm")
    assert snapshot(tmp_path) == {"thesis.txt": b"years of work"}


def test_the_course_in_an_installed_wheel_is_verified_and_copied_but_never_edited(
    tmp_path, monkeypatch
):
    [wheel] = WheelBuilder(str(BUNDLED)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "site-packages"
    shutil.unpack_archive(wheel, installed, "zip")
    monkeypatch.setenv("PYTHONPATH", str(installed))
    before = snapshot(installed)
    for line in ("a4-grade build", "a4-grade add extra"):
        assert "a4-grade new DIR" in refuse(tmp_path, line)
    assert "✓ pca Exercise 5" in succeed(tmp_path, "a4-grade verify only_num")
    succeed(tmp_path, "a4-grade gradescope pca --output pca.zip")
    succeed(tmp_path, "a4-grade new mine")
    assert snapshot(tmp_path / "mine/tests/exercises") == snapshot(BUNDLED / "tests/exercises")
    succeed(tmp_path / "mine", "a4-grade handout ../handout")
    assert "osqp==" in read(tmp_path / "handout/pyproject.toml")
    assert (installed / "solutions/__pycache__").is_dir(), "the installed course was not in use"
    assert snapshot(installed) == before


def test_verify_says_so_where_it_cannot_confine(tmp_path, monkeypatch):
    commands = []

    def spy(line, folder):
        commands.append((line, read(folder / "course.toml")))
        succeed(folder, line)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(isolation, "obstacle", lambda: Obstacle("that needs Linux", ()))
    monkeypatch.setattr(rehearsal, "run_command", spy)
    said = CliRunner().invoke(main, ["verify", "only_num"]).output
    assert "without confinement" in said
    assert "✓ pca Exercise 5" in said
    assert "confine = false" in dict(commands)["nbgrader autograde pca"]


@pytest.mark.parametrize("name", ["../up", "Week-3", "class", "extra", "a4", "hint", "random"])
def test_add_refuses_a_name_that_is_unfit_or_taken(name, copy):
    before = snapshot(copy)
    assert repr(name) in refuse(copy, f"a4-grade add {name}")
    assert snapshot(copy) == before


def test_added_assignments_work_at_once(copy):
    succeed(copy / "notebooks", "a4-grade add week_3")
    assert "✓ week_3 Exercise 1" in succeed(copy, "a4-grade verify week_3")
    with Kernel(copy / "notebooks") as kernel:
        lesson = kernel.run(nbformat.read(copy / "notebooks" / "week_3-instructor.ipynb", 4))
    shown = "\n".join(text_of(cell.get("outputs", [])) for cell in lesson.cells)
    assert "1 of 1 exercises pass" in shown
    assert "array([68.,  3.])" in shown


def test_other_points_and_wording_reach_the_grades_once_they_are_built(copy):
    succeed(copy, "a4-grade init course")
    course, master = copy / "course", copy / "notebooks" / "pca.py"
    append(copy / "work" / "s1" / "a4" / "reduction.py", read(copy / "solutions" / "reduction.py"))
    succeed(course, "a4-grade collect pca ../work")

    replace(master, '"When would PCA not help?"', '"Wanneer helpt PCA níét?" points=3')
    replace(master, "**0.5** A concrete situation", "**2.5** A concrete situation")
    replace(copy / "a4/checks/pca/only_num.py", "number=5,", "number=5, points=4,")
    for line in ("nbgrader autograde pca", "a4-grade export pca --output grades.csv"):
        assert "Run `a4-grade build`" in refuse(course, line)

    succeed(course, "a4-grade build")
    succeed(course, "nbgrader autograde pca")
    succeed(course, "a4-grade export pca --format csv --output grades.csv")
    [row] = csv.DictReader((course / "grades.csv").read_text(encoding="utf-8-sig").splitlines())
    assert float(row["code_score"]) == 11
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        query = "SELECT max_score FROM grade_cells NATURAL JOIN base_cell WHERE name = 'question_7'"
        assert database.execute(query).fetchall() == [(3,)]
    assert "Question 7 (3 points): Wanneer helpt PCA níét?" in read(copy / "notebooks/pca.ipynb")


def test_the_handout_has_fresh_records_without_a_build_and_leaves_the_copy_alone(copy):
    replace(copy / "a4/checks/extra/extra_example.py", "[3.0, 8.0]", "[30.0, 80.0]")
    replace(copy / "notebooks/extra.py", "When is the average row misleading?", "Why?")
    append(copy / "a4/checks/extra/records/dropped.json", "{}")
    before, handout = snapshot(copy), copy.with_name("handout")
    succeed(copy, "a4-grade handout ../handout")
    assert snapshot(copy) == before

    (handout / "a4/extra.py").write_bytes(before["solutions/extra.py"])
    assert "✓" in succeed(handout / "notebooks", "a4 check extra")  # not the `a4` that is installed
    records = snapshot(handout / "a4/checks/extra/records")
    assert set(records) == {"extra_example.json", "questions.json"}
    assert json.loads(records["questions.json"])["questions"][0]["title"] == "Why?"


def test_the_handouts_pages_follow_the_declarations(copy):
    for name in ("pca", "extra"):
        master = copy / "notebooks" / f"{name}.py"
        question = r'(?ms)^# %% \[markdown\] question=.*?\[markdown\] tags=\["solution"\].*?\n$'
        master.write_text(re.sub(question, "", read(master)), encoding="utf-8")
    succeed(copy, "a4-grade handout handout")
    readme = read(copy / "handout/README.md")
    assert "| `extra` | `notebooks/extra.ipynb` | `a4/extra.py` | None |" in readme
    assert "a4 report" not in readme
    settings = read(copy / "handout/pyproject.toml") + read(copy / "handout/environment.yml")
    assert "scikit-learn==" in settings
    assert not re.search(r"ssc|cvxpy|numba|\$(?!maths|`)", readme + settings)
