import pytest

from a4.checks.pca import assignment as PCA
from a4kit.runner.worker import local_launcher
from grading.scoring.isolation import can_confine, grading_launcher


@pytest.fixture(scope="package")
def local():
    with local_launcher() as launcher:
        yield launcher


@pytest.fixture(scope="package")
def spawned():
    with local_launcher("spawn") as launcher:
        yield launcher


@pytest.fixture(scope="package")
def confined():
    if not can_confine():
        pytest.skip("this system cannot confine")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADEBOOK_PASSWORD", "canary")
        launcher = grading_launcher(PCA)
    with launcher:
        yield launcher


@pytest.fixture(params=["spawned", "confined"])
def launcher(request):
    """The two extremes: a student on Windows or macOS, and the grader."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="package")
def at_home():
    with local_launcher(at_home=True) as launcher:
        yield launcher
