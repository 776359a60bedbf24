import pytest

from a4.checks.pca import assignment as PCA
from a4kit.runner.worker import local_launcher
from grading.scoring.isolation import can_confine, grading_launcher, landlock
from grading.scoring.isolation.obstacles import to_landlock


@pytest.fixture(scope="package")
def local():
    with local_launcher() as launcher:
        yield launcher


@pytest.fixture(scope="package")
def spawned():
    with local_launcher("spawn") as launcher:
        yield launcher


def started(has_landlock):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADEBOOK_PASSWORD", "canary")
        if not has_landlock:
            patch.setattr(landlock, "abi_version", int)
        if not can_confine() or has_landlock != (to_landlock() is None):
            pytest.skip("this system cannot confine in this way")
        return grading_launcher(PCA)


@pytest.fixture(scope="package")
def landlocked():
    with started(has_landlock=True) as launcher:
        yield launcher


@pytest.fixture(scope="package")
def jailed():
    with started(has_landlock=False) as launcher:
        yield launcher


@pytest.fixture(params=["landlocked", "jailed"])
def confined(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["spawned", "landlocked", "jailed"])
def launcher(request):
    """The two extremes: a student on Windows or macOS, and the grader."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="package")
def at_home():
    with local_launcher(at_home=True) as launcher:
        yield launcher
