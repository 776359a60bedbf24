import shutil

import pytest

from tests.authoring.helpers import succeed


@pytest.fixture(scope="session")
def untouched_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    succeed(folder, "a4-grade new mine --only pca")
    succeed(folder / "mine", "a4-grade add extra")
    return folder / "mine"


@pytest.fixture
def copy(untouched_copy, tmp_path):
    """A lecturer's own course, with `pca` and the starter assignment `extra`."""
    without_caches = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(untouched_copy, tmp_path / "mijn cursus é", ignore=without_caches)
