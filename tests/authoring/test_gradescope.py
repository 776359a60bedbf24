"""`a4-grade gradescope`, and the zip's `run_autograder` with this Python in place of setup.sh's."""

import json
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from a4.checks.pca import assignment as PCA
from a4kit.checks.records import public_arguments
from grading.material import PYTHON
from grading.scoring.resit import RESIT_FILE
from tests.authoring.helpers import append, refuse, succeed
from tests.runner import container
from tests.runner.helpers import IS_ROOT, confined_only, write

pytestmark = confined_only


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    succeed(folder, "a4-grade init course")
    settings = folder / "course/course.toml"
    settings.write_text("[grading]\ncpu_seconds = 7\nconfine = false\n")
    succeed(folder / "course", "a4-grade gradescope pca --output pca.zip")
    return folder / "course"


def install(archive, home):
    """As Gradescope builds its image."""
    shutil.unpack_archive(archive, home / "source")
    shutil.copy(home / "source/run_autograder", home)
    (home / "python").symlink_to(sys.prefix)
    return home


@pytest.fixture
def home(course, tmp_path):
    return install(course / "pca.zip", tmp_path)


def start(home, files, **options):
    shutil.rmtree(home / "submission", ignore_errors=True)
    write(home / "submission", files).mkdir(exist_ok=True)
    command = ["bash", home / "run_autograder"]
    return subprocess.run(command, cwd=home, capture_output=True, text=True, **options)


def grade(home, files, **options):
    done = start(home, files, **options)
    assert done.returncode == 0, done.stderr
    return json.loads((home / "results/results.json").read_bytes())


def with_visibility(results, visibility):
    return [test for test in results["tests"] if test["visibility"] == visibility]


def solution(home, module="reduction"):
    return (home / f"source/solutions/{module}.py").read_text("utf-8")


MISTAKES = """
def mean_impute(X_train, X_test):
    raise ValueError("<b>bold</b> \\udc80")
def only_num(X, non_num_idx):
    return open("/home/ada/data.csv").read()
"""


def test_scores_and_messages_are_those_of_the_course_also_without_landlock(course, home):
    code = f"{solution(home)}\n1 / 0\n{MISTAKES}"
    files = {"repository/a4/reduction.py": code}
    results = grade(home, files, preexec_fn=container.enter if IS_ROOT else None)
    expected = json.loads(succeed(course, f"a4-grade score --json {home / 'submission'}"))

    graded = with_visibility(results, "after_published")
    assert [(t["score"], t["max_score"], t["output"]) for t in graded] == [
        (each["score"], each["max_score"], each["message"]) for each in expected["exercises"]
    ]
    assert sum(test["score"] for test in results["tests"]) == expected["score"] == 6
    assert sum(test["max_score"] for test in results["tests"]) == 8
    assert results["output"].splitlines()[1:] == expected["notes"] != []
    assert any("<b>bold</b>" in test["output"] for test in with_visibility(results, "visible"))
    assert results["output_format"] == results["test_output_format"] == "text"


ONLY_PUBLIC = """
right = approx_X_from_X_with_score
def approx_X_from_X_with_score(X, *others):
    is_public = repr(X.tolist()) in {known!r}
    return right(X, *others) if is_public or {always} else None
"""


def test_nothing_visible_tells_how_the_secret_cases_went(home):
    [exercise] = [each for each in PCA.exercises if each.name == "approx_X_from_X_with_score"]
    cases = [case for check in exercise.checks for case in public_arguments(check)]
    known = [repr(case["X_with_score"].tolist()) for case in cases]
    endings = [ONLY_PUBLIC.format(known=known, always=always) for always in (True, False)]
    both = [grade(home, {"A4.py": solution(home) + end, RESIT_FILE: ""}) for end in endings]
    right, learnt = (sum(test["score"] for test in results["tests"]) for results in both)
    assert right == 8 > learnt
    first, second = (results | {"tests": with_visibility(results, "visible")} for results in both)
    assert first == second
    assert "score" not in first
    assert first["stdout_visibility"] == "hidden"


def test_no_code_scores_nothing_but_a_fault_leaves_no_score(home):
    results = grade(home, {"report.pdf": "%PDF"})
    assert {(t["score"], t["status"]) for t in results["tests"]} == {(0, "failed")}
    assert "no code was found" in with_visibility(results, "visible")[0]["output"]

    append(home / "source/a4kit/runner/worker/warm_parent.py", "raise OSError('half installed')")
    done = start(home, {"A4.py": solution(home)})
    assert (done.returncode, list((home / "results").iterdir())) == (1, [])
    assert "half installed" in done.stderr


def test_the_zip_has_the_courses_rules_and_names_all_that_it_needs(course, home):
    with zipfile.ZipFile(course / "pca.zip") as archive:
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
        assert archive.read("secret.txt") == (course / "secret.txt").read_bytes()
        assert b" pca 7" in archive.read("run_autograder")
        assert f'"python={PYTHON}"' in archive.read("setup.sh").decode()
        pins = list(map(Requirement, archive.read("requirements.txt").decode().splitlines()))
    assert (course / "pca.zip").stat().st_mode & 0o077 == 0
    assert {specifier.operator for pin in pins for specifier in pin.specifier} == {"=="}
    names = {canonicalize_name(pin.name) for pin in pins}
    assert names.isdisjoint({"jupyterlab", "nbgrader"})

    # Of what is installed here, the grader may import only what setup.sh installs there.
    owners = packages_distributions().items()
    absent = [m for m, each in owners if names.isdisjoint(map(canonicalize_name, each))]
    for module in set(absent) - {"a4", "a4kit", "grading", "solutions", *sys.stdlib_module_names}:
        write(home / "source", {f"{module}.py": "raise ModuleNotFoundError(__name__)"})
    cell = {"cell_type": "code", "source": solution(home), "metadata": {}, "outputs": []}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    assert sum(test["score"] for test in grade(home, {"mine.ipynb": notebook})["tests"]) == 8


@pytest.mark.parametrize("name", ["gradebook.db", "release/pca.zip", "marks.zip"])
def test_it_replaces_only_its_own_zip(course, name):
    with zipfile.ZipFile(course / "marks.zip", "w") as archive:
        archive.writestr("secret.txt", "marks")
    assert "Choose another name" in refuse(course, f"a4-grade gradescope pca --output {name}")


def test_a_copy_gets_a_secret_of_its_own_and_keeps_it(copy, tmp_path):
    def secret(name):
        succeed(copy, f"a4-grade gradescope extra --output {name}")
        with zipfile.ZipFile(copy / name) as archive:
            return archive.read("secret.txt")

    assert secret("one.zip") == secret("one.zip") != secret("other.zip")
    assert "Students get" in refuse(copy, "a4-grade gradescope extra --output a4/extra.zip")
    home = install(copy / "one.zip", tmp_path / "autograder")
    graded = with_visibility(grade(home, {"extra.py": solution(home, "extra")}), "after_published")
    assert [test["status"] for test in graded] == ["passed"]
