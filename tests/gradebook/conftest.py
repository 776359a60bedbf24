import shutil

import pytest

from a4.checks.pca import assignment as PCA
from grading.course import Course
from grading.nbgrader import autograde
from grading.nbgrader.setup import init_course
from grading.scoring.grader import Grader
from grading.scoring.isolation import can_confine, grading_launcher
from tests.gradebook.helpers import ROSTER, Term
from tests.marking.conftest import browser  # noqa: F401


@pytest.fixture(scope="package")
def warm_pool():
    """The real grader, but started once for all these tests, and never asked the same twice."""
    grader, known = Grader(PCA, b"a secret for the tests"), {}

    class WarmPool:
        def __init__(self, *_):
            pass

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

        def grade(self, folders):
            for folder in folders:
                if (key := folder.name) not in known:
                    known[key] = grader.grade(folder, launcher)
                yield folder, known[key]

    with grading_launcher(PCA, can_confine()) as launcher:
        yield WarmPool


@pytest.fixture(scope="package")
def _enrolled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("enrolled")
    term = Term(init_course(folder / "course"))
    term.set_rules()
    term.run("roster", term.file("roster.csv", ROSTER))
    return term.course


@pytest.fixture
def new_term(_enrolled, warm_pool, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(autograde, "Pool", warm_pool)
    monkeypatch.setenv("COLUMNS", "300")
    return lambda: Term(Course(shutil.copytree(_enrolled.root, tmp_path_factory.mktemp("t") / "c")))


@pytest.fixture
def term(new_term):
    """Ada, Bob and Cy are enrolled. The deadline is 1 May 2023, 23:59 in Amsterdam."""
    return new_term()


@pytest.fixture
def ten(term):
    """Ada and Bob were on time, and have been marked 10 and 7."""
    term.collect(term.upload(0, code=8, report=9), term.upload(0, "Bob", code=8, report=4.5))
    term.settle()
    return term
