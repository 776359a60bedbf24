import copy

import nbformat
import pytest

from a4kit.assignment import assignments
from grading.authoring.single_notebook import write_single_notebook
from tests.collecting.conftest import cli, course, download, empty_course, templates  # noqa: F401
from tests.collecting.helpers import PCA
from tests.edition.helpers import with_answers, with_code


@pytest.fixture(scope="session")
def editions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edition")
    for name, assignment in assignments().items():
        write_single_notebook(assignment, folder / f"{name}.ipynb")
    return {name: nbformat.read(folder / f"{name}.ipynb", 4) for name in assignments()}


@pytest.fixture
def blank(editions):
    return copy.deepcopy(editions["pca"])


@pytest.fixture(scope="session")
def first_solved(editions):
    return with_answers(with_code(editions["pca"], PCA), PCA)


@pytest.fixture
def solved(first_solved):
    return copy.deepcopy(first_solved)
