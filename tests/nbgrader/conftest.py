import shutil

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import capture_log
from traitlets.config.loader import PyFileConfigLoader

from a4.checks.pca import assignment as PCA
from grading.course import Course
from grading.ledger.rebuild import load_standings
from grading.nbgrader.setup import init_course
from tests.nbgrader.helpers import (
    DOUBLED,
    NOT_SEVENTEEN,
    REFERENCE,
    WRONG,
    configure,
    hand_in,
    mark,
)


@pytest.fixture(scope="session")
def open_api():
    """nbgrader as formgrader's server uses it, which spares a test the seconds of a new process."""

    def open_(course, **settings):
        config = PyFileConfigLoader(str(course.root / "nbgrader_config.py")).load_config()
        return NbGraderAPI(CourseDirectory(config=config, **settings), config=config)

    return open_


@pytest.fixture(scope="session")
def autograde(open_api):
    def run(course, succeeds=True, create_student=True, **settings):
        api = open_api(course, **{"assignment_id": "pca"} | settings)
        converter = Autograde(api.coursedir, parent=api, create_student=create_student)
        outcome = capture_log(converter)
        assert outcome["success"] == succeeds, outcome
        return outcome["log"]

    return run


@pytest.fixture
def course(tmp_path):
    course = init_course(tmp_path / "course")
    configure(course, "jobs = 1")
    return course


@pytest.fixture(scope="session")
def _marked(tmp_path_factory, autograde):
    course = init_course(tmp_path_factory.mktemp("marked"))
    configure(course, "jobs = 1")
    sources = {"ada": REFERENCE + NOT_SEVENTEEN, "bob": WRONG, "cy": WRONG + DOUBLED}
    for student, source in sources.items():
        hand_in(course, student, source)
        hand_in(course, student, b"%PDF-1.7 first", f"A4_{student}.pdf")
        hand_in(course, student, "2027-03-27 22:00:00 UTC", "timestamp.txt")
    autograde(course)
    for student in ("ada", "bob", "cy"):
        mark(course, student, "question_1", 0.5, f"Half right, {student}.")
        mark(course, student, "mean_impute", 0.75)
    load_standings(course, PCA)
    return course


@pytest.fixture
def marked(_marked, tmp_path):
    """A graded class (ada 8, bob 7, cy 7), each with one mark, one comment and one override."""
    return Course(shutil.copytree(_marked.root, tmp_path / "marked"))
