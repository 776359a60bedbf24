import pytest

from grading.nbgrader.setup import init_course
from tests.edition.conftest import blank, editions  # noqa: F401
from tests.marking.conftest import browser  # noqa: F401


@pytest.fixture
def course(tmp_path):
    return init_course(tmp_path / "course")
